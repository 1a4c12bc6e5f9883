package slack

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
)

const (
	// Slack replaces a socket every few hours and never repeats a tap. With two
	// of different ages, one is always open.
	socketCount = 2

	slowestRedial = 15 * time.Second
	steadyAfter   = 10 * time.Second // a socket that lasted this long is redialled at once
)

type handler = func(context.Context, bot.Input) bot.Reply

// A listener is one run of Listen.
type listener struct {
	*Chat
	handle handler
	work   context.Context // outlasts Listen's context, so that a tap in hand is finished
	tasks  sync.WaitGroup
}

// Listen implements bot.Chat.
func (c *Chat) Listen(ctx context.Context, handle func(context.Context, bot.Input) bot.Reply) {
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	l := &listener{Chat: c, handle: handle, work: work}

	l.tasks.Go(func() { l.introduce(ctx) })
	for i := range socketCount {
		l.tasks.Go(func() {
			if approvals.Sleep(ctx, time.Duration(i)*c.cfg.Stagger) {
				l.stayConnected(ctx)
			}
		})
	}
	<-ctx.Done()
	defer time.AfterFunc(ackWithin, abandon).Stop()
	l.tasks.Wait()
	c.http.CloseIdleConnections()
}

// introduce learns who the bot is, for Link, and warms a connection for the first card.
func (l *listener) introduce(ctx context.Context) {
	for r := l.retrier("cannot sign in to Slack with SLACK_BOT_TOKEN"); ; {
		if _, err := l.identity(ctx); err == nil || !r.wait(ctx, err) {
			return
		}
	}
}

// stayConnected keeps one socket open until ctx ends.
func (l *listener) stayConnected(ctx context.Context) {
	const complaint = "a socket to Slack is down; redialling"
	for r := l.retrier(complaint); ctx.Err() == nil; {
		start := time.Now()
		s, err := l.dial(ctx)
		if err == nil {
			l.tasks.Go(func() { l.serve(ctx, s) })
			err = <-s.ending
			if time.Since(start) > steadyAfter {
				r = l.retrier(complaint)
			}
		} else {
			l.sockets.fail(err)
		}
		r.wait(ctx, err)
	}
}

// A retrier paces attempts, and logs each new reason for one.
type retrier struct {
	*Chat
	complaint string
	delays    *backoff.ExponentialBackOff
	last      string
}

func (c *Chat) retrier(complaint string) *retrier {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier, delays.MaxInterval = 20*time.Millisecond, 3, slowestRedial
	return &retrier{Chat: c, complaint: complaint, delays: delays}
}

// wait pauses after an attempt that ended with err, and reports whether to go on.
func (r *retrier) wait(ctx context.Context, err error) bool {
	delay := r.delays.NextBackOff()
	if err != nil && ctx.Err() == nil {
		f := sorted(err)
		if delay = max(delay, f.Wait); f.Kind == bot.Denied {
			delay = slowestRedial
		}
		if f.Reason != r.last {
			r.last = f.Reason
			r.log.Warn(r.complaint, "err", f)
		}
	}
	return approvals.Sleep(ctx, delay)
}

// sockets is what Health knows.
type sockets struct {
	mu      sync.Mutex
	live    int   // greeted by Slack and still read
	retired int   // of those, how many are being replaced
	err     error // the latest failure
}

// Health implements bot.Chat.
func (c *Chat) Health() error {
	c.sockets.mu.Lock()
	defer c.sockets.mu.Unlock()
	if c.sockets.live > 0 {
		return nil
	}
	return cmp.Or(c.sockets.err, errors.New("not connected to Slack"))
}

func (s *sockets) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
}

// add changes the counts, and returns how many sockets are being replaced.
func (s *sockets) add(live, retired int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live += live
	s.retired += retired
	return s.retired
}
