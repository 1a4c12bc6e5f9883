package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// The calls in this file need a person's token. Each is tried once, because a
// late repeat could undo what somebody else has done since.

// Decide approves or cancels a request. If another outcome came first, the
// error has the code Conflict and comes with the request, which says who won.
func (c *Client) Decide(ctx context.Context, request string, d approvals.Decision) (approvals.Request, error) {
	return orWinner(post[approvals.Request](ctx, c, c.requestPath(request)+"/decision", d))
}

// Pending lists the pending requests, oldest first, without their data.
func (c *Client) Pending(ctx context.Context) iter.Seq2[approvals.Request, error] {
	return pages[approvals.Request](ctx, c, c.channel+"/requests", url.Values{})
}

// History lists settled requests, the last to settle first, without their data.
func (c *Client) History(ctx context.Context, f approvals.Filter) iter.Seq2[approvals.Request, error] {
	return pages[approvals.Request](ctx, c, c.channel+"/history", url.Values{
		"agent": {f.Agent}, "person": {f.Person}, "outcome": {string(f.Outcome)},
		"since": {stamp(f.Since)}, "until": {stamp(f.Until)},
	})
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// Sessions lists sessions, the last to start first.
func (c *Client) Sessions(ctx context.Context, list approvals.SessionList) iter.Seq2[approvals.Session, error] {
	return pages[approvals.Session](ctx, c, c.channel+"/sessions", url.Values{"list": {string(list)}})
}

// Timeline lists a session's requests, newest first, without their data.
func (c *Client) Timeline(ctx context.Context, session string) iter.Seq2[approvals.Request, error] {
	return pages[approvals.Request](ctx, c, c.sessionPath(session)+"/timeline", url.Values{})
}

// pages fetches a list as far as the caller reads it. An error is its last item.
func pages[T any](ctx context.Context, c *Client, path string, query url.Values) iter.Seq2[T, error] {
	query.Set("limit", "250")
	path = withQuery(path, query)
	return func(yield func(T, error) bool) {
		for after := ""; ; {
			page, err := get[List[T]](ctx, c, path+"&after="+url.QueryEscape(after), nil)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if after = page.Next; after == "" {
				return
			}
		}
	}
}

// StopSession is Stop All: nothing in the session is approved until ResumeSession.
func (c *Client) StopSession(ctx context.Context, session string) (approvals.Session, error) {
	return post[approvals.Session](ctx, c, c.sessionPath(session)+"/stop", struct{}{})
}

// ResumeSession lifts a session's stop: the one with that Latch.Count, or with zero whichever holds.
func (c *Client) ResumeSession(ctx context.Context, session string, stop int) (approvals.Session, error) {
	return post[approvals.Session](ctx, c, c.sessionPath(session)+"/resume", Resumption{stop})
}

// SetSessionMode gives a session its own mode.
func (c *Client) SetSessionMode(ctx context.Context, session string, mode approvals.Mode) (approvals.Session, error) {
	return post[approvals.Session](ctx, c, c.sessionPath(session)+"/mode", ModeChange{mode})
}

// RequestUndo asks a session's process to restore a file, or with no path all that it changed.
func (c *Client) RequestUndo(ctx context.Context, session, path string) (approvals.Session, error) {
	return post[approvals.Session](ctx, c, c.sessionPath(session)+"/undo", UndoRequest{path})
}

// Overview tells how the channel stands.
func (c *Client) Overview(ctx context.Context) (approvals.Overview, error) {
	return get[approvals.Overview](ctx, c, c.channel, nil)
}

// Stop stops every session of the channel, new ones included, until Resume.
func (c *Client) Stop(ctx context.Context) (approvals.Overview, error) {
	return post[approvals.Overview](ctx, c, c.channel+"/stop", struct{}{})
}

// Resume lifts the channel's stop, as ResumeSession does a session's.
func (c *Client) Resume(ctx context.Context, stop int) (approvals.Overview, error) {
	return post[approvals.Overview](ctx, c, c.channel+"/resume", Resumption{stop})
}

// SetMode changes the channel's mode.
func (c *Client) SetMode(ctx context.Context, mode approvals.Mode) (approvals.Overview, error) {
	return post[approvals.Overview](ctx, c, c.channel+"/mode", ModeChange{mode})
}

// Rules lists the configuration's rules and then the remembered ones.
func (c *Client) Rules(ctx context.Context) ([]approvals.Rule, error) {
	list, err := get[List[approvals.Rule]](ctx, c, c.channel+"/rules", nil)
	return list.Items, err
}

// Revoke drops a remembered rule.
func (c *Client) Revoke(ctx context.Context, rule string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, c.channel+"/rules/"+segment(rule), nil)
	return err
}
