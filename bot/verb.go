package bot

import (
	"strconv"
	"strings"
)

// A verb is the first word of a button's action; its arguments follow after
// colons. Buttons outlive the process that made them, so this is a stored format.
type verb string

// The verbs, each with its arguments. REVISION is the version of the action
// that was shown, STOP a Latch.Count, and an empty SESSION the whole channel.
const (
	verbApprove  verb = "approve"  // REQUEST:REVISION
	verbCancel   verb = "cancel"   // REQUEST
	verbRead     verb = "read"     // REQUEST:PAGE:REVISION, the whole text
	verbNote     verb = "note"     // REQUEST, a form that submits cancel
	verbEdit     verb = "edit"     // REQUEST, a form that submits edited
	verbEdited   verb = "edited"   // REQUEST:REVISION
	verbRemember verb = "remember" // REQUEST, and from the whole text :REVISION
	verbSave     verb = "save"     // REQUEST:REVISION:VERDICT:SCOPE:SIMILAR
	verbMenu     verb = "menu"     // PART, for a chat with no room for the menu itself

	verbStop     verb = "stop"     // SESSION, and on a card :REQUEST
	verbResume   verb = "resume"   // SESSION:STOP
	verbSessions verb = "sessions" // LIST:AFTER
	verbModes    verb = "modes"    // SESSION
	verbMode     verb = "mode"     // SESSION:MODE
	verbFiles    verb = "files"    // SESSION:OFFSET
	verbDiff     verb = "diff"     // SESSION:REQUEST:PAGE, all changes to that request's file
	verbUndo     verb = "undo"     // SESSION, and for one file :REQUEST
	verbRules    verb = "rules"    // OFFSET
	verbRevoke   verb = "revoke"   // RULE
	verbHistory  verb = "history"  // see historyButton
)

func (v verb) button(label string, tone Tone, args ...string) Button {
	return Button{Label: label, Tone: tone, Action: strings.Join(append([]string{string(v)}, args...), ":")}
}

// arguments are those of an action. Missing ones are empty, or zero.
type arguments []string

func parseAction(action string) (verb, arguments) {
	words := strings.Split(action, ":")
	return verb(words[0]), words[1:]
}

func (a arguments) text(i int) string {
	if i < len(a) {
		return a[i]
	}
	return ""
}

func (a arguments) number(i int) int {
	n, _ := strconv.Atoi(a.text(i))
	return max(n, 0)
}

// A part's ID starts with what kind of part it is. A card's is its request's ID.
const (
	panelPart    = "p-" // SESSION
	reminderPart = "r-" // REQUEST
	stopPart     = "s-" // SESSION-STOP
	digestPart   = "d-" // the event's position
)

func stopPartID(session string, stop int) string {
	return stopPart + session + "-" + strconv.Itoa(stop)
}

func isCard(part string) bool { return !strings.Contains(part, "-") }
