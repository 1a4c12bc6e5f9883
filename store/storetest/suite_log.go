package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

func positionsOnlyRise(f fixture) {
	before := f.get().Now
	f.commit(approvals.Commit{Append: events("now")})
	if at := f.log()[0].Position; at.Compare(approvals.PositionAt(before)) < 0 || at.Time().After(f.get().Now) {
		f.Errorf("an entry written at %v has position %v", before, at)
	}

	// An entry from the future leaves the log as a clock that fell would.
	future := approvals.PositionAt(before.Add(time.Hour)).Millis
	f.commit(approvals.Commit{Append: []approvals.Entry{eventAt(future, 7)}})
	f.commit(approvals.Commit{Trim: approvals.Position{Millis: future + 1}})
	same(f, "trimmed log", f.log(), nil)

	if f.try(approvals.Commit{Puts: put("k", "v"), Append: []approvals.Entry{eventAt(future, 7)}}) == nil {
		f.Error("a position was used twice")
	}
	same(f, "record of the refused commit", f.get("k").Records, []approvals.Record{{}})
	f.commit(approvals.Commit{Append: events("event", "event")})
	same(f, "log", f.log(), []approvals.Entry{eventAt(future, 8), eventAt(future, 9)})
}

func everyAwaiterGetsEveryEntry(f fixture) {
	const awaiters = 20
	names := numbered(40)
	ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
	defer cancel()
	must(f, together(awaiters+1, func(i int) error {
		if i == awaiters {
			var err error
			for _, name := range names {
				err = errors.Join(err, f.try(approvals.Commit{Append: events(name)}))
			}
			return err
		}
		var (
			seen []string
			at   approvals.Position
		)
		for len(seen) < len(names) {
			entries, err := f.store.Await(ctx, f.channel, at)
			if len(entries) == 0 {
				return errors.Join(errors.New("no entries from Await"), err)
			}
			for _, entry := range entries {
				seen, at = append(seen, string(entry.Data)), entry.Position
			}
		}
		if !slices.Equal(seen, names) {
			return fmt.Errorf("an awaiter saw %v", seen)
		}
		return nil
	}))
}

func awaitEndsWithItsContext(f fixture) {
	f.commit(approvals.Commit{Append: events("old")})
	ctx, cancel := context.WithTimeout(f.Context(), 20*time.Millisecond)
	defer cancel()
	if entries, err := f.store.Await(ctx, f.channel, f.log()[0].Position); !errors.Is(err, context.DeadlineExceeded) {
		f.Errorf("got %v and %v, want the context's error", entries, err)
	}
	entries, err := f.store.Await(f.Context(), f.channel, approvals.Position{})
	must(f, err)
	same(f, "entries for an awaiter further back", entries, f.log())
}
