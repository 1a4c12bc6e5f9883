package mcp

import (
	"cmp"
	"context"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/process"
	"github.com/nod-approvals/nod/approvals"
)

// A grant is an approval, with its session as it stood then.
type grant struct {
	request approvals.Request
	session approvals.Session
}

// A card is the question about a call. It outlives a call that the client gives
// up, because clients time out long before people do, and then try again.
type card struct {
	action   approvals.Action
	editable bool
	pending  chan struct{} // closed if people have to be waited for
	settled  chan struct{} // closed once grant and err are set
	grant    grant
	err      error

	// The proxy's lock guards the rest.
	holder  *call // nil while it waits for a retry
	retried bool
	expiry  *time.Timer
	release context.CancelFunc // withdraws it, unless it has been used
}

// approval waits until the call may run.
func (c *call) approval() (grant, error) {
	p, k := c.proxy, c.card
	var ticks <-chan time.Time
	for pending := k.pending; ; {
		select {
		case <-pending:
			pending, ticks = nil, time.Tick(progressEvery)
			c.reportWaiting()
		case <-ticks:
			c.reportWaiting()
		case <-c.ctx.Done():
			return grant{}, context.Cause(c.ctx)
		case <-k.settled:
			return p.use(k, c)
		}
	}
}

// use gives a card's answer to one call, and no other.
func (p *proxy) use(k *card, c *call) (grant, error) {
	p.mu.Lock()
	mine, retried := k.holder == c && p.cards[k], k.retried
	if mine {
		delete(p.cards, k)
	}
	p.mu.Unlock()
	if !mine {
		return grant{}, cmp.Or(k.err, errClosing)
	}
	k.release()
	if k.err != nil || !retried {
		return k.grant, k.err
	}
	// The approval has been lying about, and a stop may have come and gone.
	err := process.CheckStop(c.ctx, p.Client, k.grant.session)
	if err != nil {
		p.reportFailure(k.grant.request)
	}
	return k.grant, advise(err)
}

// cardFor returns the card that an identical call has left behind, or else asks. The proxy is locked.
func (p *proxy) cardFor(c *call) *card {
	for k := range p.cards {
		if k.holder == nil && k.action == c.action && k.editable == c.editable && k.expiry.Stop() {
			k.holder, k.retried = c, true
			return k
		}
	}
	k := &card{action: c.action, editable: c.editable, holder: c, pending: make(chan struct{}), settled: make(chan struct{})}
	var ctx context.Context
	ctx, k.release = context.WithCancel(p.asking)
	p.cards[k] = true
	p.workers.Go(func() { p.keep(ctx, k) })
	return k
}

// park leaves a call's card for a retry to find.
func (p *proxy) park(c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k := c.card; p.cards[k] && k.holder == c {
		k.holder, k.expiry = nil, time.AfterFunc(p.Linger, k.release)
	}
}

// keep asks, and sees to it that an approval which nobody used is not shown as running.
func (p *proxy) keep(ctx context.Context, k *card) {
	k.grant, k.err = p.ask(ctx, k)
	close(k.settled)
	<-ctx.Done()
	p.mu.Lock()
	unused := p.cards[k]
	delete(p.cards, k)
	p.mu.Unlock()
	if k.grant.request.Status == approvals.Approved && (unused || k.err != nil) {
		p.reportFailure(k.grant.request)
	}
}

func (p *proxy) ask(ctx context.Context, k *card) (g grant, err error) {
	ask := p.Ask
	ask.Action, ask.Editable = k.action, k.editable
	waiting := false
	g.request, err = p.Client.Ask(ctx, ask, client.AskOptions{OnPending: func(approvals.Request) {
		if !waiting {
			waiting = true
			close(k.pending)
		}
	}})
	switch {
	case ctx.Err() != nil:
		return g, context.Cause(ctx)
	case err != nil:
		return g, err
	case g.request.Outcome() == approvals.Stopped:
		return g, advise(process.ErrStopped)
	case g.request.Outcome() != approvals.Approved:
		return g, &process.Refusal{Request: g.request}
	}
	if g.session, err = p.Client.Session(ctx, g.request.SessionID); err == nil && g.session.State == approvals.SessionStopped {
		err = advise(process.ErrStopped)
	}
	return g, err
}
