package audit

import (
	"context"
	"errors"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// keepPruned prunes now and then, if the channel has a retention.
func keepPruned(ctx context.Context, c *approvals.Channel, related Related) error {
	retention := c.Settings().Retention
	for retention > 0 {
		// A failure waits for the next turn, since it must not stop the sealing.
		if err := prune(ctx, c, retention, related); err != nil && ctx.Err() == nil {
			c.Log().Error("could not prune old records", "error", err)
		}
		if !approvals.Sleep(ctx, min(max(retention/10, time.Second), time.Hour)) {
			return ctx.Err()
		}
	}
	return nil
}

func prune(ctx context.Context, c *approvals.Channel, retention time.Duration, related Related) error {
	now, err := c.Records().Now(ctx)
	if err != nil {
		return err
	}
	before := now.Add(-retention)
	if _, err := sealAll(ctx, c); err != nil {
		return err
	}
	for {
		switch more, err := trim(ctx, c, approvals.PositionAt(before)); {
		case errors.Is(err, approvals.ErrConflict):
		case err != nil:
			return err
		case !more:
			return c.Prune(ctx, before, func(id string) []string { return related(c, id) })
		}
	}
}

// trim drops some of the sealed events before a position, and moves the
// checkpoint over them. It verifies them first, so that it destroys no evidence.
func trim(ctx context.Context, c *approvals.Channel, before approvals.Position) (more bool, _ error) {
	ch, err := loadChain(ctx, c)
	if err != nil {
		return false, err
	}
	w, err := startWalk(ctx, c, ch)
	if err != nil {
		return false, err
	}
	v := newVerifier(ch.Start, w.next.position, nil)
	for e, err := range w.entries(ctx) {
		if err != nil {
			return false, err
		}
		if more = v.events == readPage; more || e.Position.Compare(before) >= 0 {
			break
		}
		if err := v.add(e); err != nil {
			return false, err
		}
	}
	if v.events == 0 {
		return false, nil
	}

	from := ch.Pruned
	ch.Start, ch.Pruned = v.link, from+v.events
	commit := ch.commit()
	commit.Trim = justAfter(ch.Start.Position)
	for page := from / pageMarks; page < ch.Pruned/pageMarks; page++ {
		commit.Deletes = append(commit.Deletes, pageKey(page*pageMarks))
	}
	return more, c.Records().Commit(ctx, commit)
}
