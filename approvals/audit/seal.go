package audit

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
)

// sealDelay lets events gather, so that sealing costs the store one write a second.
const sealDelay = time.Second

// Related names other parts' records of a request, session or stop, which are pruned with it.
type Related func(c *approvals.Channel, id string) []string

// Run seals every channel's new events, and prunes those that are past the
// channel's retention, until ctx ends. One replica does so at a time.
func Run(ctx context.Context, service *approvals.Service, related Related) {
	service.EachChannel(ctx, func(ctx context.Context, c *approvals.Channel) {
		// Every write checks what it has read, so a former leader does no harm.
		c.Lead(ctx, "audit", func(ctx context.Context, _ *approvals.Term) error {
			group, ctx := errgroup.WithContext(ctx)
			group.Go(func() error { return keepSealed(ctx, c) })
			group.Go(func() error { return keepPruned(ctx, c, related) })
			return group.Wait()
		})
	})
}

// Head seals the log up to now, and returns its last [Link] as text, for a
// digest to publish. Any replica may call it.
func Head(ctx context.Context, c *approvals.Channel) (string, error) {
	head, err := sealAll(ctx, c)
	if err != nil {
		return "", err
	}
	return head.String(), nil
}

func keepSealed(ctx context.Context, c *approvals.Channel) error {
	for {
		head, err := sealAll(ctx, c)
		if err != nil {
			return err
		}
		if _, err := c.Await(ctx, head.Position); err != nil {
			return err
		}
		if !approvals.Sleep(ctx, sealDelay) {
			return ctx.Err()
		}
	}
}

func sealAll(ctx context.Context, c *approvals.Channel) (Link, error) {
	for {
		ch, err := loadChain(ctx, c)
		if err == nil {
			err = ch.checkEnd() // sealing again would cover that up
		}
		if err != nil {
			return Link{}, err
		}
		entries, err := c.Records().Read(ctx, approvals.LogRange{After: ch.Head.Position, Limit: readPage})
		if err != nil || len(entries) == 0 {
			return ch.Head, err
		}
		err = c.Records().Commit(ctx, ch.extend(entries))
		if !errors.Is(err, approvals.ErrConflict) && (err != nil || len(entries) < readPage) {
			return ch.Head, err
		}
	}
}

// extend seals the entries that follow the head, and returns the commit that stores that.
func (ch *chain) extend(entries []approvals.Entry) approvals.Commit {
	// Marks that have gone missing are left blank, for verification to find.
	page := make([]byte, ch.Sealed%pageMarks*markSize)
	copy(page, ch.last)
	var pages []approvals.Put
	for i, entry := range entries {
		ch.Head = ch.Head.then(entry)
		if page = appendMark(page, ch.Head); len(page) == pageMarks*markSize || i == len(entries)-1 {
			pages, page = append(pages, approvals.Put{Key: pageKey(ch.Sealed), Value: page}), nil
		}
		ch.Sealed++
	}
	commit := ch.commit()
	commit.Puts = append(commit.Puts, pages...)
	return commit
}
