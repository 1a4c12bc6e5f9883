package approvals

import (
	"cmp"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals/risk"
)

// An Ask is what an agent sends to make a request. Only Action is required.
type Ask struct {
	Action    Action     `json:"action"`
	Key       string     `json:"key,omitempty"`     // a retry with the same key is the same request
	Session   string     `json:"session,omitempty"` // empty for the agent's standing session
	Project   string     `json:"project,omitempty"`
	Workspace string     `json:"workspace,omitempty"`
	Timeout   string     `json:"timeout,omitempty"`  // at most the channel's
	Confirm   bool       `json:"confirm,omitempty"`  // ask a person whatever the mode
	Editable  bool       `json:"editable,omitempty"` // the agent will run an approver's version
	Class     risk.Class `json:"class,omitempty"`    // can only raise nod's own judgement
	Mode      Mode       `json:"mode,omitempty"`     // all or plan, for a session that starts here

	// PostedAt is when the ask was queued, if it was. The deadline counts from there.
	PostedAt time.Time `json:"-"`
	// ID, from NewID, lets a caller that asks side by side fix the order of its requests.
	ID string `json:"-"`
}

// Validate checks an ask against the limits, and fills in and lower-cases its choices.
func (a *Ask) Validate() error {
	_, timeoutErr := a.timeout(MaxTimeout)
	return cmp.Or(
		a.Action.validate(),
		timeoutErr,
		checkSize("key", a.Key, MaxTextBytes),
		checkSessionFields(a.Session, a.Project, a.Workspace, &a.Mode),
		tidy("class", &a.Class, risk.Classes()),
	)
}

func checkSessionFields(session, project, workspace string, mode *Mode) error {
	return cmp.Or(
		checkSize("session", session, MaxTextBytes),
		checkSize("project", project, MaxTextBytes),
		checkSize("workspace", workspace, MaxTextBytes),
		tidy("an agent's mode", mode, []Mode{ModeAll, ModePlan}),
	)
}

// timeout returns how long the request may wait in a channel that allows longest.
func (a *Ask) timeout(longest time.Duration) (time.Duration, error) {
	if a.Timeout == "" {
		return longest, nil
	}
	d, err := ParseDuration(a.Timeout)
	if err != nil {
		return 0, Errorf(Invalid, "timeout: %v", err)
	}
	if d > MaxTimeout {
		return 0, Errorf(Invalid, "timeout is %s, and the limit is 30 days", Brief(d))
	}
	return min(d, longest), nil
}

// A Verdict is an approver's answer.
type Verdict string

// The verdicts.
const (
	Approve Verdict = "approve"
	Cancel  Verdict = "cancel"
)

// A Decision is a verdict, with what an approver may add to it.
type Decision struct {
	Verdict  Verdict `json:"verdict"`
	Note     string  `json:"note,omitempty"`     // goes to the agent
	Scope    Scope   `json:"scope,omitempty"`    // how widely to remember it; default once
	Similar  bool    `json:"similar,omitempty"`  // remember the request's Similar pattern, not the exact action
	Edit     *string `json:"edit,omitempty"`     // approve this in place of Action.Main
	Revision int     `json:"revision,omitempty"` // the version of the action that the approver saw
}

func (d *Decision) validate() (err error) {
	if d.Verdict, err = OneOf("verdict", d.Verdict, []Verdict{Approve, Cancel}); err != nil {
		return err
	}
	switch {
	case d.Edit == nil:
	case d.Verdict != Approve:
		return Errorf(Invalid, "edit goes only with the verdict approve")
	case strings.TrimSpace(*d.Edit) == "":
		return Errorf(Invalid, "the edit is empty, so nothing was approved; to run nothing, use Cancel")
	}
	d.Scope = cmp.Or(d.Scope, ScopeOnce)
	return cmp.Or(tidy("scope", &d.Scope, Scopes()), checkSize("note", d.Note, MaxTextBytes))
}

// edits reports whether the decision would change a request's action.
func (d Decision) edits(r *Request) bool { return d.Edit != nil && *d.Edit != r.Action.Main() }

// A Report tells how an approved action went.
type Report struct {
	Status Result `json:"status"`
	Output string `json:"output,omitempty"` // screened for injection, not stored
}

func (r *Report) validate() (err error) {
	r.Status, err = OneOf("status", r.Status, []Result{Completed, Failed})
	return cmp.Or(err, checkSize("output", r.Output, MaxOutputBytes))
}

// An Attachment tells nod of a process that runs a session's work and ends it on Stop.
type Attachment struct {
	Runner    string `json:"runner"` // chosen by the process, and unique
	Session   string `json:"session,omitempty"`
	Project   string `json:"project,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	Mode      Mode   `json:"mode,omitempty"`
	CanUndo   bool   `json:"can_undo,omitempty"` // it restores files when an approver asks
}

func (a *Attachment) validate() error {
	if a.Runner == "" || len(a.Runner) > 64 {
		return Errorf(Invalid, "runner must have 1 to 64 bytes")
	}
	return checkSessionFields(a.Session, a.Project, a.Workspace, &a.Mode)
}
