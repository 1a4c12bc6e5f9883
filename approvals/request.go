package approvals

import (
	"cmp"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals/risk"
)

// A Status is where a request stands. It leaves Pending once, for good.
type Status string

// The statuses.
const (
	Pending   Status = "pending"
	Approved  Status = "approved"
	Cancelled Status = "cancelled"
	Expired   Status = "expired"
	Stopped   Status = "stopped"
	Withdrawn Status = "withdrawn"
)

// Outcomes lists the statuses of settled requests.
func Outcomes() []Status { return []Status{Approved, Cancelled, Expired, Stopped, Withdrawn} }

// A Result is how an approved action went.
type Result string

// The results.
const (
	Completed Result = "completed"
	Failed    Result = "failed"
)

// A Request is an action and what became of it. Its text is masked.
type Request struct {
	ID           string       `json:"id"`
	Key          string       `json:"key"`
	Status       Status       `json:"status"`
	SessionState SessionState `json:"session_state,omitempty"`

	Agent     string `json:"agent"`
	Session   string `json:"session,omitempty"`
	SessionID string `json:"session_id"`
	Project   string `json:"project,omitempty"`
	Workspace string `json:"workspace,omitempty"`

	Action  Action     `json:"action"`
	Gist    string     `json:"gist"` // the action in one visible line
	Class   risk.Class `json:"class"`
	Why     string     `json:"why"`
	Masked  bool       `json:"masked,omitempty"`
	Added   int        `json:"lines_added,omitempty"` // of an edit
	Removed int        `json:"lines_removed,omitempty"`

	Asked     bool     `json:"asked,omitempty"`     // it was put to people, so it has a card
	Held      bool     `json:"held,omitempty"`      // it waits for its session's pause to be lifted
	Injection bool     `json:"injection,omitempty"` // nod made it, to ask whether a paused session may continue
	Quorum    int      `json:"quorum,omitempty"`    // approvals needed, if more than one
	Votes     []string `json:"votes,omitempty"`     // who has approved so far
	Grantable bool     `json:"grantable,omitempty"` // an approval may be remembered
	Similar   string   `json:"similar,omitempty"`   // a pattern for actions of the same type

	Editable bool `json:"editable,omitempty"`
	Edited   bool `json:"edited,omitempty"`   // the agent must run Action, not its own version
	Revision int  `json:"revision,omitempty"` // how often it was edited

	DecidedBy []string `json:"decided_by"` // people, or "mode:NAME" or "rule:ID"
	Via       string   `json:"via,omitempty"`
	Note      string   `json:"note"`
	Result    Result   `json:"result,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	DecidedAt time.Time `json:"decided_at,omitzero"`

	basis basis
}

// basis is what nod stores about a request but tells nobody. Its hashes are of
// unmasked text, and would let a reader test guesses at a secret.
type basis struct {
	Key      string     `json:"key,omitempty"`      // the key's record
	Print    string     `json:"print,omitempty"`    // tells a retry from another action with that key
	Identity string     `json:"identity,omitempty"` // what exact rules compare
	Stops    int        `json:"stops,omitempty"`    // how many stops its session had seen before it
	Floor    risk.Class `json:"floor,omitempty"`    // the class that the agent gave
	Mode     Mode       `json:"mode,omitempty"`     // the mode that it brought to a standing session
	MustAsk  bool       `json:"must_ask,omitempty"` // no rule or mode may approve it
	Reminded bool       `json:"reminded,omitempty"`
	Flagged  bool       `json:"flagged,omitempty"` // its output has paused the session already
}

// Outcome is the status that an agent must act on. It differs from Status when
// the session was stopped after the approval and before a result.
func (r Request) Outcome() Status {
	if r.Status == Approved && r.Result == "" && r.SessionState == SessionStopped {
		return Stopped
	}
	return r.Status
}

// Deciders returns the people who decided, which is nobody when a mode, a rule
// or the clock did.
func (r Request) Deciders() []string {
	if r.Via == "" {
		return nil
	}
	return r.DecidedBy
}

// Explain says what became of the request, as in "approved by alice".
func (r Request) Explain() string {
	switch {
	case r.Status == Expired:
		return "expired: nobody answered"
	case r.Status == Withdrawn:
		return "withdrawn by the agent"
	case len(r.DecidedBy) == 0:
		return string(r.Status)
	}
	return string(r.Status) + " by " + strings.Join(r.DecidedBy, " and ")
}

// A Stage is how far an action has come, which is what a session's report counts.
type Stage string

// The stages.
const (
	StageWaiting   Stage = "waiting"
	StageRunning   Stage = "running"
	StageCompleted Stage = "completed"
	StageFailed    Stage = "failed"
	StageNeverRan  Stage = "never-ran"
)

// Stages lists every stage.
func Stages() []Stage {
	return []Stage{StageWaiting, StageRunning, StageCompleted, StageFailed, StageNeverRan}
}

// Stage returns how far the action has come.
func (r Request) Stage() Stage {
	switch r.Status {
	case Pending:
		return StageWaiting
	case Approved:
		return cmp.Or(Stage(r.Result), StageRunning)
	}
	return StageNeverRan
}

// Progress words the request's stage for a list of a session's actions.
func (r Request) Progress() string {
	word := cmp.Or(string(r.Result), string(r.Status))
	switch {
	case r.Status == Pending:
		return "Waiting"
	case r.Status == Approved && r.Injection:
		return "Continued"
	case r.Stage() == StageRunning:
		return "In progress"
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// remindAt is when half of the request's time has passed.
func (r Request) remindAt() time.Time { return r.CreatedAt.Add(r.ExpiresAt.Sub(r.CreatedAt) / 2) }

// project is what rules of the scope "project" compare.
func (r Request) project() string { return cmp.Or(r.Project, r.Workspace) }

func (r Request) holdsKey(now time.Time) bool {
	return r.Status == Pending || now.Sub(r.DecidedAt) < KeyLife
}
