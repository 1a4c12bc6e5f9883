package client

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/nod-approvals/nod/approvals"
)

// withdrawTimeout is how long Ask goes on after its context has ended.
const withdrawTimeout = 2 * time.Second

// AskOptions says what happens while Ask waits. The callbacks run on Ask's goroutine.
type AskOptions struct {
	// OnPending is called when the request turns out to wait for people, and
	// again each time that the server is back after OnRetry.
	OnPending func(approvals.Request)
	// OnRetry is called when the server stops answering, once for each outage.
	OnRetry func(error)
	// LeavePending keeps the request open when the context ends, for a later
	// Ask with the same key to join.
	LeavePending bool
}

// Ask makes a request and waits until it settles. Act on the answer's Outcome,
// not its Status, and if it is Edited run its Action in place of your own.
//
// Once the server has the request, Ask waits through restarts and outages until
// the request's deadline. If nothing listens at first, it fails at once.
//
// When ctx ends, Ask withdraws the request and returns it without an error:
// withdrawn, or as somebody settled it first. With LeavePending, or if the
// withdrawal fails, it returns the pending request and an error that wraps ctx's.
func (c *Client) Ask(ctx context.Context, ask approvals.Ask, opts AskOptions) (approvals.Request, error) {
	if err := errors.Join(prepare(&ask), ctx.Err()); err != nil {
		return approvals.Request{}, err
	}
	r, err := c.submit(ctx, ask, opts.OnRetry)
	if err == nil {
		r, err = c.Wait(ctx, r, opts)
	}
	if err == nil || ctx.Err() == nil || opts.LeavePending {
		return r, err
	}

	// The server may have the request even if its answer never came.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	settled, err := c.Withdraw(grace, Keyed(ask.Key))
	switch {
	case settled.ID != "":
		return settled, nil
	case approvals.CodeOf(err) == approvals.NotFound:
		return r, ctx.Err()
	}
	return r, fmt.Errorf("%w, and the request could not be withdrawn: %w", ctx.Err(), err)
}

// Submit makes a request and returns it at once, settled or pending.
func (c *Client) Submit(ctx context.Context, ask approvals.Ask) (approvals.Request, error) {
	if err := prepare(&ask); err != nil {
		return approvals.Request{}, err
	}
	return c.submit(ctx, ask, nil)
}

// prepare checks an ask, resolves its paths, and gives it the key that makes a retry safe.
func prepare(ask *approvals.Ask) error {
	if err := ask.Validate(); err != nil {
		return err
	}
	ResolveAsk(ask)
	a := ask.Action
	// JSON would replace such bytes, and the card would not show what runs.
	if slices.ContainsFunc([]string{a.Summary, a.Target, a.Data, a.Reason, ask.Key, ask.Session}, notUTF8) {
		return approvals.Errorf(approvals.Invalid, "the request holds text that is not UTF-8, which cannot be shown as it is")
	}
	if ask.Key == "" {
		ask.Key = approvals.NewID()
	}
	return nil
}

func notUTF8(text string) bool { return !utf8.ValidString(text) }

func (c *Client) submit(ctx context.Context, ask approvals.Ask, onRetry func(error)) (approvals.Request, error) {
	p := persistence{until: time.Now().Add(restartGrace), onRetry: (&outage{tell: onRetry}).begin}
	r, err := persist(ctx, p, func() (approvals.Request, error) {
		return post[approvals.Request](ctx, c, c.channel+"/requests", ask)
	})
	if err == nil && r.ID == "" {
		return approvals.Request{}, approvals.Errorf(approvals.Invalid, "cannot reach nod at %s: something else answers there", c.base)
	}
	return r, err
}

// Wait is the second half of Ask, for a request from Submit, Get or Find. It never withdraws.
func (c *Client) Wait(ctx context.Context, r approvals.Request, opts AskOptions) (approvals.Request, error) {
	away := outage{tell: opts.OnRetry}
	// The two clocks may differ, so the deadline is taken as a length of time.
	p := persistence{until: time.Now().Add(r.ExpiresAt.Sub(r.CreatedAt)), known: true, onRetry: away.begin}
	for news := true; r.Status == approvals.Pending; news, away.on = away.on, false {
		if news && opts.OnPending != nil {
			opts.OnPending(r)
		}
		next, err := persist(ctx, p, func() (approvals.Request, error) {
			if away.on {
				return c.Get(ctx, r.ID) // to learn at once that the server is back
			}
			return get[approvals.Request](ctx, c, c.requestPath(r.ID), url.Values{"wait": {longPoll.String()}})
		})
		if err != nil {
			return r, err
		}
		r = next
	}
	return r, nil
}

// An outage passes on the first of a run of failures.
type outage struct {
	tell func(error)
	on   bool
}

func (o *outage) begin(err error) {
	if !o.on && o.tell != nil {
		o.tell(err)
	}
	o.on = true
}

// Get returns a request as it stands, with its action's data.
func (c *Client) Get(ctx context.Context, request string) (approvals.Request, error) {
	return get[approvals.Request](ctx, c, c.requestPath(request), nil)
}

// Find returns the agent's request with a key, or an error with the code NotFound.
func (c *Client) Find(ctx context.Context, key string) (approvals.Request, error) {
	return c.Get(ctx, Keyed(key))
}

// Withdraw takes back a pending request. If it has settled otherwise, the error
// has the code Conflict and comes with the request.
func (c *Client) Withdraw(ctx context.Context, request string) (approvals.Request, error) {
	return orWinner(deliver[approvals.Request](ctx, c, c.requestPath(request)+"/withdraw", struct{}{}))
}
