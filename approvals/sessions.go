package approvals

import (
	"context"
	"strings"
	"time"
)

// updateSession changes one session that the actor may see.
func (c *Channel) updateSession(ctx context.Context, by Actor, id string, change func(*state) error) (Session, error) {
	missing := Errorf(NotFound, "there is no session %q in channel %s", Line(id, 40), c.name)
	if !isID(id) {
		return Session{}, missing
	}
	s, err := c.inTurn(ctx, by, c.update, focus{session: id}, func(s *state) error {
		if !s.session.exists() || !by.sees(s.session.Agent) {
			return missing
		}
		return change(s)
	})
	if err != nil {
		return Session{}, err
	}
	return s.sessionView(), nil
}

// steerSession is updateSession for what only approvers may do.
func (c *Channel) steerSession(ctx context.Context, by Actor, id, what string, change func(*state) error) (Session, error) {
	if err := c.Permit(ctx, by, Attempt{What: what, Session: id}); err != nil {
		return Session{}, err
	}
	return c.updateSession(ctx, by, id, change)
}

// ownSession is updateSession for what only the session's agent may do.
func (c *Channel) ownSession(ctx context.Context, by Actor, id string, change func(*state)) (Session, error) {
	if err := c.Authorize(ctx, by, RoleAgent); err != nil {
		return Session{}, err
	}
	return c.updateSession(ctx, by, id, func(s *state) error { change(s); return nil })
}

// steer changes the channel itself, for an approver.
func (c *Channel) steer(ctx context.Context, by Actor, what string, change func(*state) error) error {
	if err := c.Permit(ctx, by, Attempt{What: what}); err != nil {
		return err
	}
	_, err := c.update(ctx, focus{}, change)
	return err
}

// Session returns a session, for nod's own parts.
func (c *Channel) Session(ctx context.Context, id string) (Session, error) {
	return c.updateSession(ctx, Actor{}, id, unchanged)
}

// WaitSession returns a session to its agent, or to a person who may view the
// channel. While its Version is the given one, it first waits up to patience.
func (c *Channel) WaitSession(ctx context.Context, by Actor, id, version string, patience time.Duration) (s Session, err error) {
	if err := c.authorizeReader(ctx, by); err != nil {
		return s, err
	}
	err = c.watch(ctx, patience, []string{id, wholeChannel}, func(bool) (done bool, err error) {
		s, err = c.updateSession(ctx, by, id, unchanged)
		return s.Version != version, err
	})
	return s, err
}

// StopSession is Stop All: it stops what the session has pending, and all that
// it asks until ResumeSession.
func (c *Channel) StopSession(ctx context.Context, by Actor, id string) (Session, error) {
	return c.steerSession(ctx, by, id, "stop the session", func(s *state) error {
		s.stopSession(by)
		return nil
	})
}

// ResumeSession lifts a session's stop: the one with that Latch.Count, or with zero whichever holds.
func (c *Channel) ResumeSession(ctx context.Context, by Actor, id string, stop int) (Session, error) {
	return c.steerSession(ctx, by, id, "resume the session", func(s *state) error { return s.resumeSession(by, stop) })
}

// Stop stops every session of the channel, new ones included, until Resume.
func (c *Channel) Stop(ctx context.Context, by Actor) error {
	return c.steer(ctx, by, "stop the channel", func(s *state) error {
		s.stopChannel(by)
		return nil
	})
}

// Resume lifts the channel's stop, as ResumeSession does a session's. Sessions
// that were stopped one by one stay stopped.
func (c *Channel) Resume(ctx context.Context, by Actor, stop int) error {
	return c.steer(ctx, by, "resume the channel", func(s *state) error {
		return s.liftLatch(&s.channel.Stop, by, stop, EventChannelResumed)
	})
}

// SetMode changes the channel's mode, which sessions follow unless they have their own.
func (c *Channel) SetMode(ctx context.Context, by Actor, mode Mode) error {
	return c.steer(ctx, by, "change the channel's mode", changeMode(by, mode))
}

// SetSessionMode gives a session its own mode.
func (c *Channel) SetSessionMode(ctx context.Context, by Actor, id string, mode Mode) (Session, error) {
	return c.steerSession(ctx, by, id, "change the session's mode", changeMode(by, mode))
}

func changeMode(by Actor, mode Mode) func(*state) error {
	return func(s *state) error {
		mode, err := OneOf("mode", mode, Modes())
		if err == nil {
			s.setMode(by, mode)
		}
		return err
	}
}

// Revoke drops a remembered rule.
func (c *Channel) Revoke(ctx context.Context, by Actor, id string) error {
	return c.steer(ctx, by, "revoke a rule", func(s *state) error {
		if strings.HasPrefix(id, configRulePrefix) {
			return Errorf(Invalid, "that rule comes from the configuration; remove it there")
		}
		if s.forget(by, func(rule Rule) bool { return rule.ID == id }) == 0 {
			return Errorf(NotFound, "there is no rule %q in channel %s", Line(id, 40), c.name)
		}
		return nil
	})
}

// EndSession closes an agent's session and withdraws what it has pending.
func (c *Channel) EndSession(ctx context.Context, by Actor, id string) (Session, error) {
	return c.ownSession(ctx, by, id, func(s *state) { s.end("") })
}

// Attach opens a session for a process that watches it. If the session is
// stopped, nothing is attached, and the process must not start.
func (c *Channel) Attach(ctx context.Context, by Actor, a Attachment) (Session, error) {
	if err := c.Authorize(ctx, by, RoleAgent); err != nil {
		return Session{}, err
	}
	if err := a.validate(); err != nil {
		return Session{}, err
	}
	s, err := c.inTurn(ctx, by, c.update, focus{session: SessionID(by.Name, a.Session)}, func(s *state) error {
		s.attach(by.Name, a)
		return nil
	})
	if err != nil {
		return Session{}, err
	}
	return s.sessionView(), nil
}

// Detach says that an attached process has ended, with all its children.
func (c *Channel) Detach(ctx context.Context, by Actor, id, runner string) (Session, error) {
	return c.ownSession(ctx, by, id, func(s *state) { s.detach(runner) })
}

// RequestUndo asks the session's process to restore a file, or with no path all that it changed.
func (c *Channel) RequestUndo(ctx context.Context, by Actor, id, path string) (Session, error) {
	undo := NewID()
	return c.steerSession(ctx, by, id, "undo the session's changes", func(s *state) error {
		if err := checkSize("path", path, MaxTextBytes); err != nil {
			return err
		}
		return s.requestUndo(undo, by, path)
	})
}

// FinishUndo stores what the session's process did about an Undo.
func (c *Channel) FinishUndo(ctx context.Context, by Actor, id, undo, report string) (Session, error) {
	if err := checkSize("report", report, MaxTextBytes); err != nil {
		return Session{}, err
	}
	return c.ownSession(ctx, by, id, func(s *state) { s.finishUndo(undo, report) })
}
