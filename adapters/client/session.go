package client

import (
	"context"
	"net/url"

	"github.com/nod-approvals/nod/approvals"
)

// Session returns a session as it stands.
func (c *Client) Session(ctx context.Context, session string) (approvals.Session, error) {
	return get[approvals.Session](ctx, c, c.sessionPath(session), nil)
}

// Watch waits until a session differs from seen, and returns it. It waits
// through restarts and outages for as long as ctx lives. A process must end
// when Stops has risen, even if the session is running again by then.
func (c *Client) Watch(ctx context.Context, seen approvals.Session) (approvals.Session, error) {
	for {
		now, err := persist(ctx, persistence{known: true}, func() (approvals.Session, error) {
			return get[approvals.Session](ctx, c, c.sessionPath(seen.ID), url.Values{"version": {seen.Version}, "wait": {longPoll.String()}})
		})
		if err != nil {
			return seen, err
		}
		if now.Version != seen.Version {
			return now, nil
		}
	}
}

// WaitWhilePaused waits until people have answered a warning of prompt
// injection, and returns the state that follows: stopped, unless the agent may
// go on. It takes a session's ID, such as a request's SessionID.
func (c *Client) WaitWhilePaused(ctx context.Context, id string) (approvals.SessionState, error) {
	first, err := c.Watch(ctx, approvals.Session{ID: id})
	now := first
	for err == nil && now.State == approvals.SessionPaused && now.Stops == first.Stops {
		now, err = c.Watch(ctx, now)
	}
	switch {
	case err != nil:
		return approvals.SessionPaused, err
	case now.Stops != first.Stops:
		return approvals.SessionStopped, nil
	}
	return now.State, nil
}

// Attach tells nod of a process that will end a session's work on Stop. If the
// returned session is stopped, nothing is attached and the work must not start.
func (c *Client) Attach(ctx context.Context, a approvals.Attachment) (approvals.Session, error) {
	a.Workspace = Resolve(a.Workspace)
	return deliver[approvals.Session](ctx, c, c.channel+"/sessions", a)
}

// Detach says that an attached process has ended with all its children, which confirms a stop.
func (c *Client) Detach(ctx context.Context, session, runner string) (approvals.Session, error) {
	return deliver[approvals.Session](ctx, c, c.sessionPath(session)+"/detach", Detachment{runner})
}

// EndSession closes the agent's session, and withdraws what it has pending. A
// session that never asked does not exist, so the error then has the code NotFound.
func (c *Client) EndSession(ctx context.Context, session string) (approvals.Session, error) {
	return deliver[approvals.Session](ctx, c, c.sessionPath(session)+"/end", struct{}{})
}

// FinishUndo says what was done about the session's Undo with that ID.
func (c *Client) FinishUndo(ctx context.Context, session, undo, report string) (approvals.Session, error) {
	return deliver[approvals.Session](ctx, c, c.sessionPath(session)+"/undo/report", UndoReport{undo, report})
}
