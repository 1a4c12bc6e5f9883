package bot

import "time"

// A Message is what a chat shows, in no chat's markup. Text in it has passed
// through approvals.Visible, so it holds no control characters but line breaks
// and tabs. Adapters must keep all of it from pinging, linking or formatting.
type Message struct {
	Alert  string    // one line for a phone's notification; may quote an agent
	Notify []Mention // who is alerted when the message is posted
	Topic  string    // names the thread, where a chat must first create it; may quote an agent
	Parts  []Part
}

// A Mention is a user, or a user group or role, by the chat's own ID.
type Mention struct {
	ID    string
	Group bool
}

// A Part is one card, panel or notice. Cards that wait together share a message.
type Part struct {
	ID      string // up to 40 of a-z, 0-9 and "-"; Chat.Find returns it. Empty in private messages
	Tone    Tone
	Blocks  []Block
	Buttons []Button // at most 4
	Menu    []Button // at most 5 further choices, behind one menu
}

// A Tone colours a part, where a chat has colours.
type Tone int

// The tones.
const (
	Neutral Tone = iota
	Waiting
	Good
	Bad
)

// A Block is a line of spans or, when Code is set, a box of literal text.
type Block struct {
	Spans []Span
	Code  string
}

// A Span is a piece of a line.
type Span struct {
	Style Style
	Text  string // for Person, the chat's user ID; for Moment and Relative, a fallback
	URL   string // for Link; always nod's own
	Time  time.Time
}

// A Style says how a Span is shown.
type Style int

// The styles.
const (
	Plain    Style = iota // nod's own words
	Strong                // nod's own words, in bold
	Quoted                // somebody else's words: one line, set apart as inline code
	Person                // a user's name, which alerts nobody
	Moment                // a date and time in the reader's zone
	Relative              // "in 5 minutes", kept current by the chat, or else a Moment
	Link
)

// A Button is a choice. Tapping it comes back as an Input with its Action.
type Button struct {
	Label  string // nod's own words, up to 40 characters
	Action string // up to 75 ASCII characters; may repeat in another part
	Tone   Tone   // Good for the main choice, Bad for a dangerous one
}

// A Form asks for one text.
type Form struct {
	Title    string // up to 24 characters
	Label    string // up to 45 characters
	Value    string // filled in already; must come back byte for byte if left alone
	Optional bool
	Submit   Button // its label has up to 24 characters
}

// A Sheet shows a long text whole, or one page of a very long one.
type Sheet struct {
	Title   string // up to 24 characters
	Intro   []Block
	Text    string   // at most Traits.SheetBytes
	File    string   // a name for the text, where the chat shows it as a file
	Buttons []Button // at most 4, to turn pages
	Submit  *Button  // comes after the text; its label has up to 24 characters
}
