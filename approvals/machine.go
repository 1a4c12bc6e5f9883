package approvals

import (
	"slices"
	"strings"
	"time"
)

// state is the part of a channel that one change concerns: the channel's own
// record, at most one session, and some of that session's requests.
//
// Its methods, in this and the other machine files, are the state machine. They
// do no I/O and read no clock. They change slices only by replacing them, and
// check before they change, so that a refusal leaves nothing half done.
type state struct {
	now      time.Time
	settings *ChannelSettings
	rules    *rulebook

	channel  channelRecord
	session  sessionRecord
	requests []*Request

	undelivered map[string]string // why an overdue request's card reached no chat, by ID

	// What a change leaves for its commit.
	events   []Event
	saved    *rulesRecord // the remembered rules, if they changed
	deadline time.Time    // the change holds only if it is committed before this
	ripples  []chore      // pending requests that must now be looked at again
}

// stops counts every stop that has ever covered the session. A pending request
// that was made at a lower count is stopped, whether or not a Resume followed.
func (s *state) stops() int { return s.channel.Stop.Count + s.session.Stop.Count }

func (s *state) stopped() bool { return s.channel.Stop.On || s.session.Stop.On }

func (s *state) lastStop() Latch {
	if s.channel.Stop.At.After(s.session.Stop.At) {
		return s.channel.Stop
	}
	return s.session.Stop
}

func (s *state) sessionState() SessionState {
	switch {
	case s.stopped():
		return SessionStopped
	case s.session.Pauses > 0:
		return SessionPaused
	case !s.session.EndedAt.IsZero():
		return SessionEnded
	}
	return SessionRunning
}

// catchUp settles the requests that a stop, their deadline or the session's end
// has overtaken. It runs before every other change, so none of them can approve
// such a request, however late the sweep is.
func (s *state) catchUp() {
	for _, r := range s.requests {
		if r.Status != Pending {
			continue
		}
		switch stop := s.lastStop(); {
		case r.basis.Stops != s.stops() && stop.At.Before(r.ExpiresAt):
			s.settleStopped(r, stop)
		case !s.now.Before(r.ExpiresAt):
			s.expire(r)
		case r.basis.Stops != s.stops(): // the store's clock fell back after the stop
			s.settleStopped(r, stop)
		case !s.session.EndedAt.IsZero() && !r.Injection:
			s.settle(r, Withdrawn, "", "the session ended")
		}
	}
}

func (s *state) settleStopped(r *Request, stop Latch) {
	if stop.By == "" {
		s.settle(r, Stopped, "", unansweredWarning)
		return
	}
	s.settle(r, Stopped, stop.Via, "", stop.By)
}

const unansweredWarning = "nobody answered a warning of prompt injection"

func (s *state) expire(r *Request) {
	note := s.undelivered[r.ID]
	if r.Held {
		note = "not delivered: the session was paused for suspected prompt injection"
	}
	s.settle(r, Expired, "", note)
}

// settle gives a pending request its one outcome. via is empty unless people decided.
func (s *state) settle(r *Request, outcome Status, via, note string, by ...string) {
	r.Status, r.Via, r.Note, r.Held = outcome, via, note, false
	r.DecidedAt, r.DecidedBy = s.now, append([]string{}, by...)
	if outcome == Approved || outcome == Cancelled {
		s.commitBefore(r.ExpiresAt)
	}
	s.record(r, Event{
		Type: EventType(outcome), By: by, Via: via, Note: note,
		WaitedMillis: s.now.Sub(r.CreatedAt).Milliseconds(),
	})
	if r.Injection {
		s.endPause(r)
	}
	s.touch()
}

func (s *state) commitBefore(deadline time.Time) {
	if s.deadline.IsZero() || deadline.Before(s.deadline) {
		s.deadline = deadline
	}
}

// touch notes that the session is in use. It does so once a minute at most,
// because every write to the session makes its concurrent changes start over.
func (s *state) touch() {
	if s.now.Sub(s.session.ActiveAt) >= time.Minute {
		s.session.ActiveAt = s.now
	}
}

// record puts a change of a request on record.
func (s *state) record(r *Request, e Event) {
	e.Request, e.Kind, e.Class, e.Gist, e.Asked = r.ID, r.Action.Kind, r.Class, r.Gist, r.Asked
	if e.Type == EventRequested || e.Type == EventEdited {
		action := r.Action
		if len(action.Data) > MaxTextBytes {
			e.DataSHA256 = HashToken(action.Data)
			action.Data = strings.ToValidUTF8(action.Data[:MaxTextBytes], "")
		}
		e.Action, e.ExpiresAt = &action, r.ExpiresAt
	}
	s.announce(e)
}

// announce puts a change of the session, or with none loaded of the channel, on record.
func (s *state) announce(e Event) {
	e.At, e.Agent, e.Session, e.SessionID = s.now, s.session.Agent, s.session.Name, s.session.ID
	s.events = append(s.events, e)
}

// ripple has the pending requests of a session, or with none of the channel, looked at again.
func (s *state) ripple(kind choreKind, session string) {
	if c := (chore{kind: kind, session: session}); !slices.Contains(s.ripples, c) {
		s.ripples = append(s.ripples, c)
	}
}

// view returns a request as readers see it.
func (s *state) view(r *Request) Request {
	view := *r
	view.SessionState = s.sessionState()
	return view
}
