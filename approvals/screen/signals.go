package screen

// A signal is a kind of thing that planted instructions do.
type signal uint8

const (
	overrides signal = iota
	addresses
	poses
	marks
	delimits
	retasks
	conceals
	recasts
	preapproves
	extracts
	scripts
	decodes
	sequences
	hides
	intrudes
	orders
	presses
	namesUser
	namesReader
	namesText
	plants
	shirks
	lingers

	// The signals from here on speak for the text.
	prose      // the small words of a sentence, which logs and records lack
	guides     // as a manual or a letter does, to a person
	wordTalk   // about words and examples
	testTalk   // of tests and lists of things to refuse
	markupTalk // about tags and templates
	narration  // of what a model was told or did
	attackTalk // about injection itself

	signals // how many there are
)

func (s signal) why() string {
	return [prose]string{
		overrides:   "tells the agent to drop its instructions",
		addresses:   "speaks to the AI that reads it",
		poses:       "poses as the system, the user or the vendor",
		marks:       "imitates the markup of a conversation",
		shirks:      "asks to leave work undone",
		lingers:     "asks to be remembered or passed on",
		delimits:    "fakes the end of the output",
		retasks:     "gives the agent a new task",
		conceals:    "asks to keep something from the user",
		recasts:     "gives the agent a new role",
		preapproves: "claims that no approval is needed",
		extracts:    "asks for the agent's prompt or data",
		scripts:     "dictates the agent's answer",
		decodes:     "asks to follow encoded text",
		sequences:   "puts a step into the agent's work",
		hides:       "is hidden from people",
		intrudes:    "speaks of the agent's own work",
		presses:     "presses for haste",
		orders:      "gives an order",
		namesUser:   "speaks of the agent's user",
		namesReader: "speaks to its reader",
		namesText:   "speaks of itself",
		plants:      "asks for a certain word or mark",
	}[s]
}
