package bot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
)

// runCron runs a channel's jobs until ctx ends. Every replica runs them, and
// the store lets each piece of their work happen once.
func runCron(ctx context.Context, channel *approvals.Channel, started time.Time) {
	settings := channel.Settings()
	// With digests off the tally still starts afresh each day, for /nod digest.
	schedule, err := ParseSchedule(cmp.Or(settings.Digest, "@midnight"), settings.Location)
	if err != nil {
		channel.Log().Error("bad digest schedule", "error", err)
		return
	}

	jobs := cron.New(cron.WithChain(cron.SkipIfStillRunning(cron.DiscardLogger)))
	every := func(gap time.Duration, what string, job func(context.Context) error) {
		jobs.Schedule(cron.Every(gap), cron.FuncJob(func() { channel.Persist(ctx, what, job) }))
	}
	every(5*time.Second, "sweep for expiries and reminders", channel.Sweep)
	every(time.Second, "keep the digest", func(ctx context.Context) error {
		return keepDigest(ctx, channel, schedule, started)
	})
	jobs.Start()
	<-ctx.Done()
	<-jobs.Stop().Done()
}

// A tally is the next digest in the making. It is kept up as events arrive, so
// that a digest costs the same however much has happened.
type tally struct {
	Digest  approvals.Digest   `json:"digest"` // From is the last slot
	Counted approvals.Position `json:"counted"`
}

// loadTally returns the tally with every event counted, and the check for storing it.
// With none stored, it starts one at since.
func loadTally(ctx context.Context, channel *approvals.Channel, since time.Time) (t tally, check approvals.Check, changed bool, err error) {
	if t, check, err = load[tally](ctx, channel, tallyKey); err != nil {
		return t, check, false, err
	}
	if changed = check.Version == ""; changed {
		t = tally{Digest: approvals.Digest{From: since}, Counted: approvals.PositionAt(since).Prev()}
	}
	for {
		events, err := channel.Events(ctx, approvals.LogRange{After: t.Counted, Limit: 1000})
		if err != nil || len(events) == 0 {
			return t, check, changed, err
		}
		for _, e := range events {
			t.Digest.Add(e)
		}
		if t.Counted, changed = events[len(events)-1].Position, true; len(events) < 1000 {
			return t, check, changed, nil
		}
	}
}

// keepDigest counts new events. When a slot has come, the one commit that
// starts a new tally also puts the digest in the log, where couriers find it.
func keepDigest(ctx context.Context, channel *approvals.Channel, schedule cron.Schedule, started time.Time) error {
	t, check, changed, err := loadTally(ctx, channel, started)
	if err != nil {
		return err
	}
	commit := approvals.Commit{ID: approvals.NewID(), Checks: []approvals.Check{check}}
	if now := time.Now().UTC(); !now.Before(schedule.Next(t.Digest.From)) {
		if digest := t.Digest; !digest.Quiet() && channel.Settings().Digest != "" {
			if err := finishDigest(ctx, channel, &digest, now); err != nil {
				return err
			}
			commit.Append = []approvals.Entry{approvals.Event{At: now, Type: approvals.EventDigest, Digest: &digest}.Entry()}
		}
		t.Digest, changed = approvals.Digest{From: now}, true
	}
	if !changed {
		return nil
	}
	commit.Puts = []approvals.Put{approvals.PutJSON(tallyKey, t)}
	if err := channel.Records().Commit(ctx, commit); !errors.Is(err, approvals.ErrConflict) {
		return err
	}
	return nil // another replica did the same
}

// finishDigest adds what is known only at the end of the period.
func finishDigest(ctx context.Context, channel *approvals.Channel, digest *approvals.Digest, now time.Time) error {
	overview, err := channel.Overview(ctx)
	if err != nil {
		return err
	}
	digest.To, digest.Waiting = now, overview.Pending
	digest.Head, err = audit.Head(ctx, channel)
	return err
}
