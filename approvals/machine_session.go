package approvals

import (
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/approvals/screen"
)

// open starts a session, or reopens one that has ended. Only a new session
// takes the project, workspace and mode.
func (s *state) open(agent, name, project, workspace string, mode Mode) {
	switch {
	case !s.session.exists():
		s.session = sessionRecord{ID: SessionID(agent, name), Agent: agent, Name: screen.Mask(name), StartedAt: s.now}
		if name != "" {
			s.session.Project, s.session.Workspace, s.session.Mode = screen.Mask(project), screen.Mask(workspace), mode
		}
		s.announce(Event{Type: EventSessionStarted, Mode: s.mode("")})
	case !s.session.EndedAt.IsZero():
		s.session.EndedAt = never
		s.announce(Event{Type: EventSessionStarted, Mode: s.mode(""), Note: "reopened"})
	}
	s.touch()
}

// end closes the session. What it has pending is withdrawn and its own rules
// lapse, but a stop or pause stays.
func (s *state) end(note string) {
	if !s.session.EndedAt.IsZero() {
		return
	}
	s.session.EndedAt = s.now
	if s.session.Name == "" {
		s.session.Planned = false // the standing session reopens for other work
	}
	s.announce(Event{Type: EventSessionEnded, Note: note})
	s.forget(Actor{}, func(rule Rule) bool { return rule.SessionID == s.session.ID })
	s.ripple(choreSettle, s.session.ID)
}

// endIfIdle ends a session that has had nothing to do for SessionLife.
func (s *state) endIfIdle(pending bool) {
	switch {
	case !s.session.exists() || s.now.Sub(s.session.ActiveAt) < SessionLife:
	case pending:
		s.touch()
	default:
		s.session.Runners = nil
		s.end("nothing happened for a day")
	}
}

// stopSession is one write. That every pending request is stopped follows from it.
func (s *state) stopSession(by Actor) {
	if s.setLatch(&s.session.Stop, by, EventSessionStopped) {
		s.ripple(choreSettle, s.session.ID)
		s.catchUp()
	}
}

func (s *state) stopChannel(by Actor) {
	if s.setLatch(&s.channel.Stop, by, EventChannelStopped) {
		s.ripple(choreSettle, "")
	}
}

func (s *state) setLatch(latch *Latch, by Actor, kind EventType) bool {
	if latch.On {
		return false
	}
	*latch = Latch{On: true, Count: latch.Count + 1, By: by.Name, Via: by.Via, At: s.now}
	e := by.did(kind)
	if e.Stop = latch.Count; by.Name == "" {
		e.Note = unansweredWarning
	}
	s.announce(e)
	return true
}

// liftLatch resumes. Unless stop is zero, it lifts only the stop with that
// count, so that an old Resume button cannot undo a newer stop.
func (s *state) liftLatch(latch *Latch, by Actor, stop int, kind EventType) error {
	switch {
	case !latch.On:
	case stop != 0 && stop != latch.Count:
		return Errorf(Conflict, "it was stopped again since; use the Resume of the latest stop")
	default:
		latch.On, latch.ResumedBy = false, by.Name
		e := by.did(kind)
		e.Stop = latch.Count
		s.announce(e)
	}
	return nil
}

func (s *state) resumeSession(by Actor, stop int) error {
	if s.channel.Stop.On && !s.session.Stop.On {
		return Errorf(Conflict, "the whole channel is stopped; resume the channel")
	}
	stopped := s.session.Stop.On
	err := s.liftLatch(&s.session.Stop, by, stop, EventSessionResumed)
	if stopped && !s.stopped() {
		s.session.Runners = nil // none outlives a stop, so those that never confirmed it were killed
	}
	return err
}

// setMode changes the mode of the session, or with none loaded of the channel.
func (s *state) setMode(by Actor, mode Mode) {
	switch {
	case !s.session.exists() && s.channelMode() != mode:
		s.channel.Mode, s.channel.ModeOver = mode, s.settings.Mode
	case s.session.exists() && (s.session.Mode != mode || s.session.Planned):
		s.session.Mode, s.session.Planned = mode, false
	default:
		return
	}
	s.announceMode(by, mode)
}

func (s *state) announceMode(by Actor, mode Mode) {
	e := by.did(EventModeChanged)
	e.Mode = mode
	s.announce(e)
}

// pause holds the session, and asks people about what the screen found in an
// action's output. The question is a request like any other.
func (s *state) pause(id string, source *Request, finding screen.Finding) {
	if source.basis.Flagged {
		return
	}
	source.basis.Flagged = true

	r := s.newRequest(id, s.now, s.settings.Timeout)
	r.Injection, r.Class, r.Why = true, risk.Impact, finding.Why
	r.Action = Action{
		Kind:    risk.KindCustom,
		Summary: "Suspected prompt injection",
		Target:  string(source.Action.Kind) + " " + source.Gist,
		Data:    finding.Passage,
	}
	r.Gist = Line(r.Action.Summary+" in "+r.Action.Target, 160)

	s.session.Pauses++
	s.announce(Event{Type: EventSessionPaused, Note: finding.Why})
	if s.stopped() {
		s.admit(r, ruling{outcome: Stopped})
	} else {
		s.admit(r, ruling{outcome: Pending})
	}
}

// endPause follows the outcome of a warning. Any outcome but Continue stops the
// session itself, so that resuming the whole channel does not let it go on.
func (s *state) endPause(warning *Request) {
	s.session.Pauses--
	switch {
	case warning.Status != Approved:
		s.stopSession(Actor{Name: strings.Join(warning.DecidedBy, ""), Via: warning.Via}) // one person, or nobody
	case s.session.Pauses == 0:
		s.announce(Event{Type: EventSessionContinued, By: warning.DecidedBy, Via: warning.Via})
		s.ripple(choreReview, s.session.ID)
	}
}

// attach notes a process that will end the session's work on Stop, and say when it has.
// One that was killed never says so, and makes room for newer ones in the end.
func (s *state) attach(agent string, a Attachment) {
	const most = 256
	s.open(agent, a.Session, a.Project, a.Workspace, a.Mode)
	if r := (runner{a.Runner, a.CanUndo}); !s.stopped() && !slices.Contains(s.session.Runners, r) {
		s.session.Runners = append(slices.Clip(s.session.Runners[max(len(s.session.Runners)-most+1, 0):]), r)
		s.announce(Event{Type: EventAttached})
	}
}

// detach notes that a process has ended, which confirms a stop.
func (s *state) detach(id string) {
	rest := slices.DeleteFunc(slices.Clone(s.session.Runners), func(r runner) bool { return r.ID == id })
	if len(rest) == len(s.session.Runners) {
		return
	}
	s.session.Runners = rest
	e := Event{Type: EventDetached}
	if s.stopped() {
		s.session.Confirmed, e.Stop, e.Note = s.stops(), s.session.Stop.Count, "confirms the stop"
	}
	s.announce(e)
}

func (s *state) canUndo() bool {
	return slices.ContainsFunc(s.session.Runners, func(r runner) bool { return r.CanUndo })
}

func (s *state) requestUndo(id string, by Actor, path string) error {
	if !s.canUndo() {
		return Errorf(Conflict, "nod run is not running this session; use nod undo on the agent's machine")
	}
	s.session.Undo = Undo{ID: id, Path: path, By: by.Name}
	e := by.did(EventUndoRequested)
	e.Note = path
	s.announce(e)
	return nil
}

func (s *state) finishUndo(id, report string) {
	if undo := &s.session.Undo; undo.ID == id && id != "" && !undo.Done {
		undo.Done, undo.Report = true, screen.Mask(report)
		s.announce(Event{Type: EventUndone, Note: undo.Report})
	}
}

// sessionView returns the session as readers see it.
func (s *state) sessionView() Session {
	r := s.session
	view := Session{
		ID: r.ID, Agent: r.Agent, Name: r.Name, Project: r.Project, Workspace: r.Workspace,
		State: s.sessionState(), Mode: s.mode(""),
		StartedAt: r.StartedAt, ActiveAt: r.ActiveAt, EndedAt: r.EndedAt,
		Stops: s.stops(), Stop: r.Stop, CanUndo: s.canUndo(), Undo: r.Undo,
	}
	if s.channel.Stop.On {
		view.ChannelStop = s.channel.Stop
	}
	switch {
	case !s.stopped():
	case len(r.Runners) > 0:
		view.Confirmation = StopRequested
	case r.Confirmed == s.stops():
		view.Confirmation = StopConfirmed
	default:
		view.Confirmation = StopUnwatched
	}
	view.Version = fingerprint(string(encode(view)))[:12]
	return view
}
