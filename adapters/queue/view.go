package queue

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
)

// A view is some requests and their sessions, read together.
type view struct {
	requests map[string]approvals.Request
	sessions map[string]*approvals.Session
	wanted   []string
}

func newView() *view {
	return &view{requests: map[string]approvals.Request{}, sessions: map[string]*approvals.Session{}}
}

func (v *view) want(session, request string) {
	v.sessions[session], v.wanted = &approvals.Session{}, append(v.wanted, request)
}

// recall adds a request that this process has just settled, which saves reading it.
func (v *view) recall(c *approvals.Channel, request string) bool {
	r, ok := c.RecallOutcome(request)
	if ok {
		v.requests[request] = r
	}
	return ok
}

// load reads what is wanted, all at once, so that it takes one trip to the store.
func (v *view) load(ctx context.Context, c *approvals.Channel) error {
	var group errgroup.Group
	for id, session := range v.sessions {
		group.Go(func() (err error) {
			if *session, err = c.Session(ctx, id); approvals.CodeOf(err) == approvals.NotFound {
				return nil // pruned, with its requests
			}
			return err
		})
	}
	requests, err := c.Requests(ctx, slices.Compact(slices.Sorted(slices.Values(v.wanted))), true)
	if sessionsErr := group.Wait(); sessionsErr != nil {
		return sessionsErr
	}
	for _, r := range requests {
		r.SessionState = v.sessions[r.SessionID].State
		v.requests[r.ID] = r
	}
	return err
}

// request returns a request that was wanted, unless it has been pruned.
func (v *view) request(id string) (approvals.Request, bool) {
	r := v.requests[id]
	return r, r.ID != ""
}
