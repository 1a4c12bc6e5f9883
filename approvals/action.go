package approvals

import (
	"cmp"
	"strings"

	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/approvals/screen"
)

// An Action is what an agent wants to do. Summary and Reason are the agent's own claims.
type Action struct {
	Kind    risk.Kind `json:"kind,omitempty"`
	Summary string    `json:"summary,omitempty"`
	Target  string    `json:"target,omitempty"`
	Data    string    `json:"data,omitempty"`
	Reason  string    `json:"reason,omitempty"`
}

// Main returns the text that is the heart of the action, which is the one that
// approvers may edit: its data, or else its target, or else its summary.
func (a Action) Main() string { return *a.main() }

func (a *Action) main() *string {
	switch {
	case a.Data != "":
		return &a.Data
	case a.Target != "":
		return &a.Target
	}
	return &a.Summary
}

// gist says in one line what the action is. It prefers facts to the agent's claims.
func (a Action) gist() string {
	const limit = 160
	switch a.Kind {
	case risk.KindCommand:
		return Line(cmp.Or(a.Data, a.Summary, a.Target), limit)
	case risk.KindPlan, risk.KindCustom:
		return Line(cmp.Or(a.Summary, a.Target, a.Data), limit)
	}
	return Line(cmp.Or(a.Target, a.Summary, a.Data), limit)
}

func (a Action) masked() Action {
	return Action{a.Kind, screen.Mask(a.Summary), screen.Mask(a.Target), screen.Mask(a.Data), screen.Mask(a.Reason)}
}

func (a *Action) validate() error {
	a.Kind = cmp.Or(a.Kind, risk.KindCustom)
	if strings.TrimSpace(a.Summary) == "" && strings.TrimSpace(a.Target) == "" && strings.TrimSpace(a.Data) == "" {
		return Errorf(Invalid, "action needs a summary, a target or data")
	}
	return cmp.Or(
		tidy("action.kind", &a.Kind, risk.Kinds()),
		checkSize("action.summary", a.Summary, MaxTextBytes),
		checkSize("action.target", a.Target, MaxTextBytes),
		checkSize("action.reason", a.Reason, MaxTextBytes),
		checkSize("action.data", a.Data, MaxDataBytes),
	)
}
