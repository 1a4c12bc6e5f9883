package approvals

import "github.com/nod-approvals/nod/approvals/risk"

// A Mode says which actions run without asking.
type Mode string

// The modes.
const (
	ModeAll     Mode = "all"
	ModeChanges Mode = "changes"
	ModeAsk     Mode = "ask"
	ModeAuto    Mode = "auto"
	ModeMinimal Mode = "minimal"
	ModePlan    Mode = "plan"
	ModeFull    Mode = "full"
)

// Modes lists every mode.
func Modes() []Mode {
	return []Mode{ModeAll, ModeChanges, ModeAsk, ModeAuto, ModeMinimal, ModePlan, ModeFull}
}

// Explain says in a few words what the mode does.
func (m Mode) Explain() string {
	switch m {
	case ModeAll:
		return "every action asks"
	case ModeChanges:
		return "only file reads run unasked"
	case ModeAsk:
		return "reads, and edits in the workspace, run unasked"
	case ModeAuto:
		return "all changes in the workspace run unasked"
	case ModeMinimal:
		return "all but destructive actions run unasked"
	case ModePlan:
		return "only reads, until a plan is approved"
	case ModeFull:
		return "everything runs unasked"
	}
	return ""
}

// Loose reports whether the mode lets so much through that people must see that it is on.
func (m Mode) Loose() bool { return m == ModeAuto || m == ModeMinimal || m == ModeFull }

// allows reports whether the mode runs an action without asking.
func (m Mode) allows(kind risk.Kind, class risk.Class) bool {
	if kind == risk.KindCustom || kind == risk.KindPlan {
		return m == ModeFull
	}
	switch m {
	case ModeChanges:
		return kind == risk.KindRead && class == risk.Read
	case ModeAsk:
		return class == risk.Read || kind == risk.KindEdit && class == risk.Change
	case ModeAuto:
		return !class.Above(risk.Change)
	case ModeMinimal:
		return class != risk.Destructive
	}
	return m == ModeFull
}
