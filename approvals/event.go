package approvals

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/nod-approvals/nod/approvals/risk"
)

// An EventType names a change.
type EventType string

// What can happen to a request.
const (
	EventRequested EventType = "requested"
	EventReleased  EventType = "released" // a pause was lifted, and it now asks
	EventReminded  EventType = "reminded"
	EventVoted     EventType = "voted"
	EventEdited    EventType = "edited"
	EventApproved  EventType = "approved"
	EventCancelled EventType = "cancelled"
	EventExpired   EventType = "expired"
	EventStopped   EventType = "stopped"
	EventWithdrawn EventType = "withdrawn"
	EventCompleted EventType = "completed"
	EventFailed    EventType = "failed"
)

// What can happen to a session.
const (
	EventSessionStarted   EventType = "session_started"
	EventSessionStopped   EventType = "session_stopped"
	EventSessionResumed   EventType = "session_resumed"
	EventSessionPaused    EventType = "session_paused"
	EventSessionContinued EventType = "session_continued"
	EventSessionEnded     EventType = "session_ended"
	EventAttached         EventType = "process_attached"
	EventDetached         EventType = "process_ended"
	EventUndoRequested    EventType = "undo_requested"
	EventUndone           EventType = "undone"
)

// What can happen to a channel.
const (
	EventChannelStopped EventType = "channel_stopped"
	EventChannelResumed EventType = "channel_resumed"
	EventModeChanged    EventType = "mode_changed" // of a session, if the event names one
	EventRuleAdded      EventType = "rule_added"
	EventRuleRevoked    EventType = "rule_revoked"
	EventConfigured     EventType = "config_changed"
	EventRefused        EventType = "refused" // somebody tried what only approvers may do
	EventDigest         EventType = "digest"
)

// An Event is one line of a channel's audit log.
type Event struct {
	Position Position  `json:"position,omitzero"` // set when it is read
	At       time.Time `json:"at"`
	Type     EventType `json:"type"`

	Agent     string `json:"agent,omitempty"`
	Session   string `json:"session,omitempty"`
	SessionID string `json:"session_id,omitempty"`

	Request string     `json:"request,omitempty"`
	Kind    risk.Kind  `json:"kind,omitempty"`
	Class   risk.Class `json:"class,omitempty"`
	Gist    string     `json:"gist,omitempty"`
	Asked   bool       `json:"asked,omitempty"` // the request has a card

	By   []string `json:"by,omitempty"`  // people, or "mode:NAME" or "rule:ID"
	Via  string   `json:"via,omitempty"` // where they acted; empty if no person did
	Note string   `json:"note,omitempty"`

	// Of requested and edited. Data longer than MaxTextBytes is cut, and then
	// DataSHA256 is the hash of all of it.
	Action     *Action   `json:"action,omitempty"`
	DataSHA256 string    `json:"data_sha256,omitempty"`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`

	WaitedMillis int64   `json:"waited_ms,omitempty"` // from request to outcome
	Stop         int     `json:"stop,omitempty"`      // the Latch.Count of a stop or resume
	Mode         Mode    `json:"mode,omitempty"`
	Rule         *Rule   `json:"rule,omitempty"`
	Digest       *Digest `json:"digest,omitempty"`
}

// Outcome returns the status with which the event settles a request, if it does.
func (e Event) Outcome() (Status, bool) {
	switch e.Type {
	case EventApproved, EventCancelled, EventExpired, EventStopped, EventWithdrawn:
		return Status(e.Type), true
	}
	return "", false
}

// Entry encodes the event for the log.
func (e Event) Entry() Entry { return Entry{Data: encode(e)} }

// Event decodes an entry of the log.
func (e Entry) Event() (Event, error) {
	var event Event
	if err := json.Unmarshal(e.Data, &event); err != nil {
		return Event{}, fmt.Errorf("decode event %s: %w", e.Position, err)
	}
	event.Position = e.Position
	return event, nil
}
