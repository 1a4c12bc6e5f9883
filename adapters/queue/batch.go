package queue

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
)

// A batch is the start of one agent's queue.
type batch struct {
	agent   string
	entries []*entry
	epoch   uint64 // the replier's, from before the entries were applied
}

// apply commits the entries, side by side as far as their order allows, so that
// they share the store's writes. It may be repeated.
func (b batch) apply(ctx context.Context, c *approvals.Channel, l *ledger) error {
	// A result that knows its request's ID has no ask to wait for. Taking those
	// first keeps each from holding up the asks behind it.
	var early, rest []*entry
	for _, e := range b.entries {
		switch {
		case e.refusal != nil:
		case e.kind == typeResult && e.about.id != "":
			early = append(early, e)
		default:
			rest = append(rest, e)
		}
	}

	var group errgroup.Group
	var running []*entry
	for _, e := range append(early, rest...) {
		if slices.ContainsFunc(running, e.follows) {
			if err := group.Wait(); err != nil {
				return err
			}
			running = nil
		}
		if ctx.Err() != nil || l.term.Over() {
			_ = group.Wait()
			return errReplaced
		}
		running = append(running, e)
		e.ask.ID = approvals.NewID()
		group.Go(func() error {
			// What has started is finished, or a later entry might be committed without it.
			err := b.applyOne(context.WithoutCancel(ctx), c, l, e)
			if approvals.CodeOf(err) == approvals.Unavailable {
				return err
			}
			e.refusal = err
			return nil
		})
	}
	return group.Wait()
}

func (b batch) applyOne(ctx context.Context, c *approvals.Channel, l *ledger, e *entry) (err error) {
	by := approvals.AgentActor(b.agent)
	switch e.kind {
	case typeAsk:
		e.request, err = c.Ask(ctx, by, e.ask)
		return err
	case typeEnd:
		e.ended, err = c.EndSession(ctx, by, approvals.SessionID(b.agent, e.session))
		return err
	}
	id, err := b.resolve(ctx, c, l, e)
	switch {
	case err != nil:
	case e.kind == typeResult:
		e.request, err = c.Report(ctx, by, id, e.report)
	default:
		e.request, err = c.Withdraw(ctx, by, id)
	}
	return err
}

// resolve returns the ID of the request that a result or withdrawal names.
func (b batch) resolve(ctx context.Context, c *approvals.Channel, l *ledger, e *entry) (id string, err error) {
	switch {
	case e.about.id != "":
		return e.about.id, nil
	case e.about.key != "":
		r, err := c.Find(ctx, approvals.AgentActor(b.agent), e.about.key)
		return r.ID, err
	}
	earlier := b.entries[:slices.Index(b.entries, e)]
	if i := slices.IndexFunc(earlier, func(ask *entry) bool { return ask.kind == typeAsk && ask.id == e.about.entry }); i >= 0 {
		id = earlier[i].request.ID
	} else if id, err = l.requestOf(ctx, addressOf(b.agent, e.about.entry)); err != nil {
		return "", err
	}
	if id == "" {
		return "", approvals.Errorf(approvals.NotFound, "entry %q made no request", approvals.Line(e.about.entry, 48))
	}
	return id, nil
}
