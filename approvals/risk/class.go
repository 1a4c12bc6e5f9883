// Package risk judges how much harm an action can do, and matches actions
// against the patterns of rules. It only reads text: it runs nothing and opens
// no file.
package risk

// A Class says how much harm an action can do.
type Class string

// The classes, from harmless to worst.
const (
	Read        Class = "read"        // changes nothing, sends nothing out, touches no credential
	Change      Class = "change"      // a local, recoverable change inside the workspace
	Impact      Class = "impact"      // reaches outside the workspace
	Destructive Class = "destructive" // deletes, or overwrites beyond recovery
)

// Classes lists every class, from harmless to worst.
func Classes() []Class { return []Class{Read, Change, Impact, Destructive} }

// Above reports whether c is worse than other. Every class is above the empty one.
func (c Class) Above(other Class) bool { return c.rank() > other.rank() }

func (c Class) rank() int {
	switch c {
	case Read:
		return 1
	case Change:
		return 2
	case Impact:
		return 3
	case Destructive:
		return 4
	}
	return 0
}

// A Kind says what an action's target and data mean.
type Kind string

// The kinds, each with its target and data.
const (
	KindCommand Kind = "command" // working directory; shell command
	KindRead    Kind = "read"    // path
	KindEdit    Kind = "edit"    // path; unified diff
	KindNetwork Kind = "network" // URL or query; what is sent
	KindTool    Kind = "tool"    // server/tool; arguments as JSON
	KindPlan    Kind = "plan"    // none; Markdown
	KindCustom  Kind = "custom"  // free text
)

// Kinds lists every kind.
func Kinds() []Kind {
	return []Kind{KindCommand, KindRead, KindEdit, KindNetwork, KindTool, KindPlan, KindCustom}
}
