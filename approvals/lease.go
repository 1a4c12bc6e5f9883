package approvals

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	leaseLife  = 3 * time.Second // how long a crashed replica keeps its work
	leaseRenew = time.Second
	leaseRetry = 200 * time.Millisecond
)

// Persist runs work until it returns nil or ctx ends. After a failure it logs
// the error, once for as long as that stays the same, and starts work again.
func (c *Channel) Persist(ctx context.Context, what string, work func(context.Context) error) {
	var logged string
	var loggedAt time.Time
	for {
		err := work(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		if err.Error() != logged || time.Since(loggedAt) > time.Minute {
			logged, loggedAt = err.Error(), time.Now()
			c.log.Error("could not "+what+"; trying again", "error", err)
		}
		if !Sleep(ctx, 250*time.Millisecond) {
			return
		}
	}
}

// A Term is one replica's time in charge of some work.
type Term struct{ until atomic.Pointer[time.Time] }

// Over reports whether another replica may have taken over. A process that was
// paused can wake before its context ends, so it asks before each outside call.
func (t *Term) Over() bool { return !time.Now().Before(*t.until.Load()) }

// Lead runs work on one replica at a time, until ctx ends. work runs until its
// own context ends, or fails; either way the replica then stands again.
func (c *Channel) Lead(ctx context.Context, name string, work func(context.Context, *Term) error) {
	c.Persist(ctx, "run "+name, func(ctx context.Context) error {
		for {
			if err := c.serveTerm(ctx, name, work); err != nil || !Sleep(ctx, leaseRetry) {
				return err
			}
		}
	})
}

func (c *Channel) serveTerm(ctx context.Context, name string, work func(context.Context, *Term) error) error {
	var term Term
	renew := func(ctx context.Context) (bool, error) {
		until := time.Now().Add(leaseLife) // counted from before the store sees it
		held, err := c.store.Lease(ctx, c.name, name, c.service.id, leaseLife)
		if held {
			term.until.Store(&until)
		}
		return held, err
	}
	if held, err := renew(ctx); !held {
		return err
	}

	termCtx, end := context.WithCancel(ctx)
	renewed := make(chan struct{})
	go func() {
		defer close(renewed)
		defer end()
		for Sleep(termCtx, leaseRenew) && !term.Over() {
			if held, err := renew(termCtx); !held && err == nil {
				return
			}
		}
	}()
	err := work(termCtx, &term)
	if termCtx.Err() != nil {
		err = nil
	}
	end()
	<-renewed

	// Giving the lease up lets another replica take over at once.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = c.store.Lease(ctx, c.name, name, c.service.id, 0) // it lapses anyway
	return err
}
