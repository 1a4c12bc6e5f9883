package approvals

import "time"

// A SessionState says whether a session's agent may go on.
type SessionState string

// The states. Stopped outranks paused, and paused outranks ended.
const (
	SessionRunning SessionState = "running"
	SessionPaused  SessionState = "paused"
	SessionStopped SessionState = "stopped"
	SessionEnded   SessionState = "ended"
)

// A Session is one run of an agent, as readers see it.
type Session struct {
	ID        string       `json:"id"`
	Agent     string       `json:"agent"`
	Name      string       `json:"name"` // empty for the agent's standing session
	Project   string       `json:"project,omitempty"`
	Workspace string       `json:"workspace,omitempty"`
	State     SessionState `json:"state"`
	Mode      Mode         `json:"mode"`

	StartedAt time.Time `json:"started_at"`
	ActiveAt  time.Time `json:"active_at"` // to the minute
	EndedAt   time.Time `json:"ended_at,omitzero"`

	// Stops counts the stops of the session and of its channel. A process that
	// sees it rise must end, even if a Resume has followed.
	Stops        int          `json:"stops"`
	Stop         Latch        `json:"stop,omitzero"`         // the session's own
	ChannelStop  Latch        `json:"channel_stop,omitzero"` // set while the whole channel is stopped
	Confirmation Confirmation `json:"confirmation,omitempty"`

	CanUndo bool `json:"can_undo,omitempty"` // a process is there to restore files
	Undo    Undo `json:"undo,omitzero"`      // the latest request to do so

	Version string `json:"version"` // changes whenever anything else here does
}

// Standing reports whether this is the session of requests that name none.
func (s Session) Standing() bool { return s.Name == "" }

// A Latch is a stop, which holds until an approver lifts it.
type Latch struct {
	On    bool      `json:"on"`
	Count int       `json:"count"`        // how often it was set
	By    string    `json:"by,omitempty"` // who last set it; nobody, if an injection warning expired
	Via   string    `json:"via,omitempty"`
	At    time.Time `json:"at"`

	ResumedBy string `json:"resumed_by,omitempty"`
}

// A Confirmation says what is known of a stopped session's processes.
type Confirmation string

// The confirmations.
const (
	StopUnwatched Confirmation = "unwatched" // nothing is there to confirm the stop
	StopRequested Confirmation = "requested" // a process has not yet reported its end
	StopConfirmed Confirmation = "confirmed"
)

// Explain words a confirmation. It says "stopped" of a process only once that is known.
func (c Confirmation) Explain() string {
	switch c {
	case StopRequested:
		return "Stop requested: the agent's process has not yet confirmed its end."
	case StopConfirmed:
		return "Confirmed: the process that nod was running has ended."
	case StopUnwatched:
		return "Nothing more will be approved. Nothing is there to confirm that work already running has ended."
	}
	return ""
}

// An Undo is an approver's wish that a session's file changes be taken back.
type Undo struct {
	ID     string `json:"id"`
	Path   string `json:"path,omitempty"` // empty for all files
	By     string `json:"by"`
	Done   bool   `json:"done,omitempty"`
	Report string `json:"report,omitempty"` // what the process says that it did
}

// sessionRecord is a session as it is stored.
type sessionRecord struct {
	ID        string    `json:"id"`
	Agent     string    `json:"agent"`
	Name      string    `json:"name,omitempty"`
	Project   string    `json:"project,omitempty"`
	Workspace string    `json:"workspace,omitempty"`
	StartedAt time.Time `json:"started_at"`
	ActiveAt  time.Time `json:"active_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`

	Mode    Mode  `json:"mode,omitempty"`    // empty while it follows the channel
	Planned bool  `json:"planned,omitempty"` // a person has approved its plan
	Stop    Latch `json:"stop,omitzero"`
	Pauses  int   `json:"pauses,omitempty"` // injection warnings that wait for an answer

	Runners   []runner `json:"runners,omitempty"`
	Confirmed int      `json:"confirmed,omitempty"` // the count of stops that a runner has confirmed
	Undo      Undo     `json:"undo,omitzero"`
}

func (s sessionRecord) exists() bool { return s.ID != "" }

type runner struct {
	ID      string `json:"id"`
	CanUndo bool   `json:"can_undo,omitempty"`
}

// channelRecord is what approvers have changed about a channel. Every approval
// depends on it, so it is written rarely.
type channelRecord struct {
	Stop       Latch  `json:"stop,omitzero"`
	Mode       Mode   `json:"mode,omitempty"`
	ModeOver   Mode   `json:"mode_over,omitempty"` // the configured mode that Mode replaces
	RulesStamp string `json:"rules,omitempty"`     // changes with the saved rules
	Config     string `json:"config,omitempty"`    // a hash of the settings last put on record
}

// Overview is how a channel stands.
type Overview struct {
	Name     string    `json:"name"`
	Mode     Mode      `json:"mode"`
	Stop     Latch     `json:"stop,omitzero"`
	Pending  int       `json:"pending"`
	Oldest   time.Time `json:"oldest,omitzero"` // when the oldest pending request was made
	Sessions int       `json:"sessions"`        // that have not ended
}
