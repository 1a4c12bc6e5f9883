package audit_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/store/redis"
	"github.com/nod-approvals/nod/store/storetest"
)

func sealedLog(t *testing.T, store approvals.Store, events int) (c *approvals.Channel, head string) {
	t.Helper()
	c = still(t, store)
	fill(t, c, 0, events)
	return c, must(audit.Head(t.Context(), c))(t)
}

type edit func([]approvals.Entry) []approvals.Entry

// restored returns a copy of a channel in a new embedded store, with its log edited.
func restored(t *testing.T, c *approvals.Channel, change edit) *approvals.Channel {
	t.Helper()
	twin := still(t, storetest.Bolt(t))
	var log []approvals.Entry
	check(t, c.Store().(approvals.Dumper).Dump(t.Context(), c.Name(), func(part approvals.Commit) error {
		log, part.Append = append(log, part.Append...), nil
		commit(t, twin, part)
		return nil
	}))
	commit(t, twin, approvals.Commit{Append: change(log)})
	return twin
}

// tampered edits the log as somebody who controls the store could, until the test ends.
func tampered(t *testing.T, c *approvals.Channel, change edit) *approvals.Channel {
	t.Helper()
	store, ok := c.Store().(*redis.Store)
	if !ok {
		return restored(t, c, change)
	}
	const key = "nod:{ops}:log"
	log := change(must(store.Read(t.Context(), "ops", approvals.LogRange{Limit: 1000}))(t))
	check(t, store.Client().Rename(t.Context(), key, "original").Err())
	must(store.Client().Pipelined(t.Context(), func(p goredis.Pipeliner) error {
		for _, entry := range log {
			p.XAdd(t.Context(), &goredis.XAddArgs{Stream: key, ID: entry.Position.String(), Values: []string{"json", string(entry.Data)}})
		}
		return nil
	}))(t)
	t.Cleanup(func() { check(t, store.Client().Rename(context.Background(), "original", key).Err()) })
	return c
}

func TestTamperingWithAnyOneEventIsNamed(t *testing.T) {
	t.Parallel()
	const events = 5
	storetest.Each(t, func(t *testing.T, store approvals.Store) {
		c, head := sealedLog(t, store, events)
		try := func(name string, problem audit.Problem, at approvals.Position, change edit) {
			t.Run(fmt.Sprint(name, " ", at), func(t *testing.T) {
				c := tampered(t, c, change)
				wantFault(t, must(audit.Verify(t.Context(), c, ""))(t), problem, at)
				wantFault(t, must(audit.Verify(t.Context(), c, head))(t), problem, at)
				// Exporting must not launder it.
				if report, err := audit.VerifyExport(strings.NewReader(export(t, c, audit.Filter{}, audit.JSONLines)), ""); err == nil && report.Fault == nil {
					t.Errorf("its export verifies: %v", report)
				}
			})
		}
		for i := range events {
			early := approvals.Position{Millis: at(i).Millis - 1}
			try("change", audit.Changed, at(i), func(log []approvals.Entry) []approvals.Entry {
				log[i].Data = bytes.Replace(log[i].Data, []byte("apply"), []byte("plan "), 1)
				return log
			})
			try("garble", audit.Changed, at(i), func(log []approvals.Entry) []approvals.Entry { log[i].Data = []byte("\x1b[2J\n"); return log })
			try("backdate", audit.Inserted, early, func(log []approvals.Entry) []approvals.Entry { log[i].Position = early; return log })
			try("insert", audit.Inserted, early, func(log []approvals.Entry) []approvals.Entry {
				return slices.Insert(log, i, approvals.Entry{Position: early, Data: log[i].Data})
			})
			problem := audit.CutOff
			if i < events-1 {
				problem = audit.Removed
				try("swap", audit.Changed, at(i), func(log []approvals.Entry) []approvals.Entry {
					log[i].Data, log[i+1].Data = log[i+1].Data, log[i].Data
					return log
				})
			}
			try("remove", problem, at(i), func(log []approvals.Entry) []approvals.Entry { return slices.Delete(log, i, i+1) })
		}
		try("empty", audit.CutOff, at(0), func([]approvals.Entry) []approvals.Entry { return nil })
		wantIntact(t, must(audit.Verify(t.Context(), c, head))(t), events)
	})
}

func TestRemovedSealsAreNoticed(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		keys []string
		at   approvals.Position
	}{
		"the first page": {[]string{"audit/marks/0"}, at(0)},
		"a middle page":  {[]string{"audit/marks/1"}, at(256)},
		"the last page":  {[]string{"audit/marks/2"}, at(512)},
		"the head":       {[]string{"audit/chain"}, at(0)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, _ := sealedLog(t, storetest.Bolt(t), 600)
			commit(t, c, approvals.Commit{Deletes: test.keys})
			fill(t, c, 600, 610)
			_, _ = audit.Head(t.Context(), c) // sealing must not cover it up
			wantFault(t, must(audit.Verify(t.Context(), c, ""))(t), audit.SealsDamaged, test.at)
		})
	}
}

func TestAHeadShowsAChainThatWasDroppedOrRewritten(t *testing.T) {
	t.Parallel()
	c, head := sealedLog(t, storetest.Bolt(t), 5)
	c = restored(t, c, func(log []approvals.Entry) []approvals.Entry { log[1].Data = log[0].Data; return log })
	commit(t, c, approvals.Commit{Deletes: []string{"audit/chain", "audit/marks/0"}})
	wantFault(t, must(audit.Verify(t.Context(), c, head))(t), audit.CutOff, at(4))

	record(t, c, approvals.Event{Type: approvals.EventDigest, Digest: &approvals.Digest{Head: head}})
	wantFault(t, must(audit.Verify(t.Context(), c, ""))(t), audit.SealsDamaged, at(4))

	lines := exportLines(t, c) // which seals it anew
	wantFault(t, must(audit.Verify(t.Context(), c, head))(t), audit.Rewritten, at(4))
	wantFault(t, verifyLines(t, lines, head), audit.Rewritten, at(4))
}

func TestTamperingWithAnExportIsNamed(t *testing.T) {
	t.Parallel()
	const events = 5
	c, _ := sealedLog(t, storetest.Bolt(t), events)
	lines := exportLines(t, c)
	for i := range events {
		verify := func(to int, with ...string) audit.Verification {
			return verifyLines(t, slices.Replace(slices.Clone(lines), i, to, with...), "")
		}
		changed := verify(i+1, strings.Replace(lines[i], "apply", "plan", 1))
		if wantFault(t, changed, audit.Changed, at(i)); changed.Fault.Line != i+1 {
			t.Errorf("line %d, want %d", changed.Fault.Line, i+1)
		}
		wantFault(t, verify(i+1, lines[i], lines[i]), audit.Inserted, at(i))
		switch i {
		case 0:
			wantFault(t, verify(1), audit.CutOff, at(1))
			wantFault(t, verify(2, lines[1], lines[0]), audit.CutOff, at(1))
			continue
		case events - 1:
			wantFault(t, verify(i+1, lines[i], `{"type":"approved"}`), audit.Inserted, approvals.Position{})
		default:
			wantFault(t, verify(i+1), audit.Removed, at(i))
			wantFault(t, verify(i+2, lines[i+1], lines[i]), audit.Removed, at(i))
		}
		wantFault(t, verify(events), audit.CutOff, at(i))
		wantFault(t, verify(events, lines[i][:50]), audit.Changed, at(i))
	}
}

func TestAnExportAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	c, head := sealedLog(t, storetest.Bolt(t), 4)
	text := export(t, c, audit.Filter{}, audit.JSONLines)
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n"), "\n" + strings.TrimSpace(text)} {
		wantIntact(t, verifyLines(t, []string{saved}, " `"+strings.ToUpper(head)+"`\n"), 4)
	}

	for _, test := range []struct{ text, head, cause string }{
		{"\n", "", "empty"},
		{export(t, c, audit.Filter{}, audit.CSV), "", "JSON Lines"},
		{export(t, c, audit.Filter{Person: "alice"}, audit.JSONLines), "", "unfiltered"},
		{strings.Repeat("x", 17<<20), "", "longer than"},
		{text, head[:30], "not a head"},
	} {
		if _, err := audit.VerifyExport(strings.NewReader(test.text), test.head); err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("got %v, want %q", err, test.cause)
		}
	}
}
