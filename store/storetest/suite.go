package storetest

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
)

// Run checks a store against the contract of approvals.Store and
// approvals.Dumper. Each case has a channel to itself.
func Run(t *testing.T, s Store) {
	for name, test := range map[string]func(fixture){
		"empty":         emptyChannel,
		"records":       recordsKeepAnyBytes,
		"conditions":    failedConditionWritesNothing,
		"retry":         retryAppliesOnce,
		"malformed":     malformedCallsAreRefused,
		"large":         largeCommit,
		"race":          racingCommitsHaveOneWinner,
		"race-cap":      racingCommitsRespectACap,
		"instant":       getReadsOneInstant,
		"apart":         channelsAreApart,
		"ended":         endedContextWritesNothing,
		"lease":         leaseHasOneHolder,
		"positions":     positionsOnlyRise,
		"await":         everyAwaiterGetsEveryEntry,
		"await-ended":   awaitEndsWithItsContext,
		"dump-instant":  dumpIsOneInstant,
		"dump-stopped":  dumpStopsAtAnError,
		"dump-channels": channelsListsWhatHoldsAnything,
	} {
		t.Run(name, func(t *testing.T) { test(fixture{t, s, name}) })
	}
}

func emptyChannel(f fixture) {
	same(f, "records", f.get("a", "").Records, []approvals.Record{{}, {}})
	same(f, "members", f.members(approvals.Range{Index: "i", Reverse: true}), nil)
	same(f, "count", f.count("i"), 0)
	same(f, "log", f.log(), nil)
	if now := f.get().Now; time.Since(now).Abs() > time.Hour {
		f.Errorf("the clock says %v", now)
	}
	f.commit(approvals.Commit{Deletes: []string{"a", ""}, Remove: in("i", "m"), Trim: approvals.Position{Millis: 1}})
}

func recordsKeepAnyBytes(f fixture) {
	const key = "a key\x00{é}*"
	for i, value := range []string{"\x00\xff\r\n[]", "", strings.Repeat("x", 1<<20), strings.Repeat("y", 1<<20), "small"} {
		id := strconv.Itoa(i)
		f.commit(approvals.Commit{ID: id, Puts: put(key, value), Append: events(value)})
		record := f.get("missing", key).Records[1]
		same(f, "version", record.Version, id)
		same(f, "value", string(record.Value), value)
		same(f, "event", string(f.read(approvals.LogRange{Reverse: true, Limit: 1})[0].Data), value)
	}
	f.commit(approvals.Commit{Deletes: []string{key}})
	same(f, "deleted record", f.get(key).Records, []approvals.Record{{}})
}

func failedConditionWritesNothing(f fixture) {
	f.commit(approvals.Commit{ID: "v1", Puts: put("k", "old"), Add: in("i", "a", "b"), Append: events("first")})
	now := f.get().Now
	attempt := func(c approvals.Commit) error {
		c.ID, c.Puts, c.Add, c.Append = "v2", put("k", "new"), in("i", "c"), events("second")
		c.Remove, c.Trim = in("i", "a"), approvals.PositionAt(now.Add(time.Hour))
		return f.try(c)
	}
	for name, c := range map[string]approvals.Commit{
		"another version": {Checks: []approvals.Check{{Key: "other"}, {Key: "k", Version: "v0"}}},
		"not missing":     {Checks: []approvals.Check{{Key: "k"}}},
		"missing":         {Checks: []approvals.Check{{Key: "other", Version: "v1"}}},
		"too late":        {Before: now},
	} {
		if err := attempt(c); !errors.Is(err, approvals.ErrConflict) {
			f.Errorf("%s: got %v, want a conflict", name, err)
		}
	}
	caps := []approvals.Cap{{Index: "other", Max: 1}, {Index: "i", Max: 2}}
	full, _ := errors.AsType[*approvals.FullError](attempt(approvals.Commit{Caps: caps}))
	same(f, "refusal", full, &approvals.FullError{Cap: caps[1]})

	same(f, "record", f.get("k").Records, []approvals.Record{{Version: "v1", Value: []byte("old")}})
	same(f, "members", f.members(approvals.Range{Index: "i"}), []string{"a", "b"})
	same(f, "events", len(f.log()), 1)

	must(f, attempt(approvals.Commit{
		Checks: []approvals.Check{{Key: "k", Version: "v1"}, {Key: "other"}},
		Before: now.Add(time.Hour),
		Caps:   []approvals.Cap{{Index: "i", Max: 3}},
	}))
	same(f, "members once all held", f.members(approvals.Range{Index: "i"}), []string{"b", "c"})
}

func retryAppliesOnce(f fixture) {
	c := approvals.Commit{ID: "once", Checks: []approvals.Check{{Key: "k"}}, Puts: put("k", "first"), Append: events("e")}
	must(f, together(16, func(int) error { return f.try(c) }))
	f.commit(approvals.Commit{Puts: put("k", "later")})
	c.Before = f.get().Now // not even a deadline that has since passed changes the answer
	f.commit(c)
	same(f, "value", string(f.get("k").Records[0].Value), "later")
	same(f, "events", len(f.log()), 1)
}

func malformedCallsAreRefused(f fixture) {
	ctx := f.Context()
	_, errRange := f.store.Range(ctx, f.channel, approvals.Range{Index: "i"})
	_, errRead := f.store.Read(ctx, f.channel, approvals.LogRange{Limit: -1})
	for name, err := range map[string]error{
		"no ID":          f.store.Commit(ctx, f.channel, approvals.Commit{Append: events("e")}),
		"no channel":     f.store.Commit(ctx, "", approvals.Commit{ID: "id"}),
		"braces":         f.store.Commit(ctx, "a}:queue:b", approvals.Commit{ID: "id"}),
		"no key":         f.try(approvals.Commit{Append: events("e"), Puts: put("", "v")}),
		"long key":       f.try(approvals.Commit{Append: events("e"), Puts: put(strings.Repeat("k", 40000), "v")}),
		"empty member":   f.try(approvals.Commit{Append: events("e"), Add: in("i", "")}),
		"control member": f.try(approvals.Commit{Append: events("e"), Add: in("i\x00j", "m")}),
		"disorder":       f.try(approvals.Commit{Append: []approvals.Entry{eventAt(2, 0), eventAt(1, 0)}}),
		"Range's limit":  errRange,
		"Read's limit":   errRead,
	} {
		if err == nil || errors.Is(err, approvals.ErrConflict) {
			f.Errorf("%s: got %v, want an error of its own", name, err)
		}
	}
	same(f, "log", f.log(), nil)
}

func largeCommit(f fixture) {
	names := numbered(8500) // more than Lua can unpack
	c := bulk(names...)
	c.ID = "large"
	f.commit(c)
	same(f, "members", f.members(approvals.Range{Index: "all"}), names)
	same(f, "events", len(f.log()), len(names))

	undo := approvals.Commit{Deletes: names, Remove: c.Add}
	for i, record := range f.get(names...).Records {
		if string(record.Value) != names[i] {
			f.Fatalf("record %s holds %q", names[i], record.Value)
		}
		undo.Checks = append(undo.Checks, approvals.Check{Key: names[i], Version: "large"})
	}
	last := &undo.Checks[len(names)-1]
	last.Version = "other"
	same(f, "the last check counts", errors.Is(f.try(undo), approvals.ErrConflict), true)
	last.Version = "large"
	f.commit(undo)
	same(f, "count", f.count("all"), 0)
	same(f, "record", f.get(last.Key).Records, []approvals.Record{{}})
}

func racingCommitsHaveOneWinner(f fixture) {
	const racers, rounds = 32, 8
	for round := range rounds {
		version := f.get("k").Records[0].Version
		var won [racers]bool
		must(f, together(racers, func(i int) error {
			name := strconv.Itoa(i)
			err := f.try(approvals.Commit{Checks: []approvals.Check{{Key: "k", Version: version}}, Puts: put("k", name), Append: events(name)})
			if won[i] = err == nil; errors.Is(err, approvals.ErrConflict) {
				return nil
			}
			return err
		}))
		stored := string(f.get("k").Records[0].Value)
		for i := range racers {
			same(f, "told that it won", won[i], strconv.Itoa(i) == stored)
		}
		same(f, "events", len(f.log()), round+1)
	}
}

func racingCommitsRespectACap(f fixture) {
	must(f, together(64, func(i int) error {
		err := f.try(approvals.Commit{Caps: []approvals.Cap{{Index: "i", Max: 10}}, Add: in("i", strconv.Itoa(i))})
		if _, full := errors.AsType[*approvals.FullError](err); full {
			return nil
		}
		return err
	}))
	same(f, "count", f.count("i"), 10)
}

func getReadsOneInstant(f fixture) {
	const writes = 30
	var writer errgroup.Group
	writer.Go(func() error {
		return together(writes, func(int) error {
			return f.try(approvals.Commit{Puts: append(put("a", ""), put("b", "")...)})
		})
	})
	for range 3 * writes {
		records := f.get("a", "b").Records
		same(f, "versions", records[0].Version, records[1].Version)
	}
	must(f, writer.Wait())
}

func channelsAreApart(f fixture) {
	other := fixture{f.T, f.store, f.channel + "-2"}
	c := bulk("a")
	c.ID = "same"
	f.commit(c)
	same(f, "record", other.get("a").Records, []approvals.Record{{}})
	same(f, "count", other.count("all"), 0)
	other.commit(c)
	same(f, "events", len(other.log()), 1)
}

func endedContextWritesNothing(f fixture) {
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	_, errGet := f.store.Get(ctx, f.channel)
	for _, err := range []error{errGet, f.store.Commit(ctx, f.channel, approvals.Commit{ID: "id", Append: events("e")})} {
		same(f, "cancelled", errors.Is(err, context.Canceled), true)
	}
	same(f, "log", f.log(), nil)
}

func leaseHasOneHolder(f fixture) {
	lease := func(name, holder string, ttl time.Duration) bool {
		held, err := f.store.Lease(f.Context(), f.channel, name, holder, ttl)
		must(f, err)
		return held
	}
	same(f, "taken", lease("slack", "a", time.Hour), true)
	same(f, "taken by another", lease("slack", "b", time.Hour), false)
	same(f, "another lease", lease("discord", "b", time.Hour), true)
	lease("slack", "b", 0)
	same(f, "given up by another", lease("slack", "c", time.Hour), false)
	same(f, "held once given up", lease("slack", "a", 0), false)
	same(f, "taken once given up", lease("slack", "b", time.Hour), true)
	same(f, "renewed", lease("slack", "b", time.Microsecond), true)
	Eventually(f, "the lease lapses", func() bool { return lease("slack", "c", time.Hour) })
}

// together runs n calls at once and returns the first error.
func together(n int, call func(i int) error) error {
	var group errgroup.Group
	for i := range n {
		group.Go(func() error { return call(i) })
	}
	return group.Wait()
}

// Eventually waits for something that announces itself by no event.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
