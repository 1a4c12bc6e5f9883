package bot

import (
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// Wording is what all cards of a request say alike, in a chat or in the console.
type Wording struct {
	Wish         string // follows the agent's name
	Yes          string // on the button that approves
	Target, Data string // the labels of the action's texts
	DataFirst    bool   // the data is read before the target
	SummaryFirst bool   // the summary is the question itself, and is read first
}

// WordingOf returns the wording of a request's cards.
func WordingOf(r approvals.Request) Wording {
	w := Wording{Yes: yes(r), Target: "Target", Data: "Data"}
	if r.Injection {
		w.Wish, w.Target, w.Data = "is paused", "Found in the output of", "Passage"
		return w
	}
	switch r.Action.Kind {
	case risk.KindCommand:
		w.Wish, w.Target, w.Data, w.DataFirst = "wants to run a command", "In", "Command", true
	case risk.KindRead:
		w.Wish, w.Target = "wants to read a file", "File"
	case risk.KindEdit:
		w.Wish, w.Target = "wants to edit a file", "File"
	case risk.KindNetwork:
		w.Wish, w.Target = "wants to use the network", "To"
	case risk.KindTool:
		w.Wish, w.Target = "wants to call a tool", "Tool"
	case risk.KindPlan:
		w.Wish, w.SummaryFirst = "proposes a plan", true
	default:
		w.Wish, w.SummaryFirst = "asks for approval", true
	}
	return w
}

func yes(r approvals.Request) string {
	if r.Injection {
		return "Continue"
	}
	return "Approve"
}

func icon(status approvals.Status) string {
	switch status {
	case approvals.Pending:
		return "⏳"
	case approvals.Approved:
		return "✅"
	case approvals.Cancelled:
		return "🚫"
	case approvals.Expired:
		return "⌛"
	case approvals.Stopped:
		return "🛑"
	}
	return "↩️"
}

func toneOf(status approvals.Status) Tone {
	switch status {
	case approvals.Pending:
		return Waiting
	case approvals.Approved:
		return Good
	case approvals.Cancelled, approvals.Stopped:
		return Bad
	}
	return Neutral
}
