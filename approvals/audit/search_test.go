package audit_test

import (
	"bufio"
	"context"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/store/storetest"
)

func collect(t testing.TB, events iter.Seq2[approvals.Event, error]) (all []approvals.Event) {
	t.Helper()
	for e, err := range events {
		check(t, err)
		all = append(all, e)
	}
	return all
}

func TestQueriesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, time.January, 10, 0, 30, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"7d":                        "01-02T23:30 01-02T23:30",
		" 90M ":                     "01-09T22:00 01-09T22:00",
		"Today":                     "01-09T23:00 01-10T23:00",
		"yesterday":                 "01-08T23:00 01-09T23:00",
		"2027-01":                   "12-31T23:00 01-31T23:00",
		"2027-01-02":                "01-01T23:00 01-02T23:00",
		"2027-01-02 15:04":          "01-02T14:04 01-02T14:04",
		"2027-01-02t15:04:05z":      "01-02T15:04 01-02T15:04",
		"2027-01-02T15:04:05-05:00": "01-02T20:04 01-02T20:04",
	} {
		since, until := must(audit.Query{Since: text}.Filter(now))(t).Since, must(audit.Query{Until: text}.Filter(now))(t).Until
		if got := since.UTC().Format("01-02T15:04 ") + until.UTC().Format("01-02T15:04"); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
	for query, cause := range map[audit.Query]string{
		{Since: "01/02/2027"}:      "not a time",
		{Until: "2027-02-30"}:      "not a time",
		{Since: "7"}:               "not a time",
		{Since: "1d", Until: "7d"}: "must be before",
		{Outcome: "denied"}:        "approved, cancelled",
	} {
		if _, err := query.Filter(now); approvals.CodeOf(err) != approvals.Invalid || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: %v", query, err)
		}
	}
	if !must(audit.Query{Since: " ", Text: " "}.Filter(now))(t).IsZero() {
		t.Error("an empty form filters")
	}
}

func TestFiltersSelectTheSameForwardsAndBackwards(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, store approvals.Store) {
		c := still(t, store)
		fill(t, c, 0, 120)
		record(t, c, approvals.Event{Type: approvals.EventCancelled, Agent: "mail-bot", By: []string{"bob"}, Note: `Ask alice: "ÜBER" <a&b> C:\tmp`})
		commit(t, c, approvals.Commit{Append: []approvals.Entry{{Data: []byte("damaged")}}})
		for query, want := range map[audit.Query]int{
			{}:                                      122,
			{Agent: "Mail-Bot"}:                     1,
			{Agent: "bot"}:                          0,
			{Session: "release-42"}:                 120,
			{Session: "k3jd8s7ahq2m4n5b6v7c"}:       120,
			{Person: "@alice"}:                      60,
			{Outcome: "Cancelled"}:                  1,
			{Outcome: "requested", Text: "PLAN-7."}: 1,
			{Text: "roll out"}:                      60,
			{Text: `"über" <a&b> c:\TMP`}:           1,
			{Text: "gist"}:                          0,
			{Until: "2026-03-01"}:                   120,
			{Until: "1960-01-01"}:                   0,
			{Since: "2026-03-01 00:00:10", Until: "2026-03-01 00:00:20"}: 10,
		} {
			f := must(query.Filter(time.Now().UTC()))(t)
			forwards := collect(t, audit.Events(t.Context(), c, f))
			backwards, _ := allPages(t, c, f, 20)
			slices.Reverse(backwards)
			if len(forwards) != want || !slices.EqualFunc(forwards, backwards, func(a, b approvals.Event) bool { return a.Position == b.Position }) {
				t.Errorf("%+v: %d forwards and %d backwards, want %d", query, len(forwards), len(backwards), want)
			}
		}
	})
}

func allPages(t *testing.T, c *approvals.Channel, f audit.Filter, limit int) (all []approvals.Event, pages int) {
	t.Helper()
	for before := (approvals.Position{}); pages == 0 || !before.IsZero(); pages++ {
		events, next, err := audit.Page(t.Context(), c, f, before, limit)
		if check(t, err); len(events) > limit {
			t.Fatalf("a page of %d", len(events))
		}
		all, before = append(all, events...), next
	}
	return all, pages
}

func TestAPageDoesBoundedWork(t *testing.T) {
	t.Parallel()
	c := still(t, storetest.Bolt(t))
	fill(t, c, 0, 10_000)
	if found, pages := allPages(t, c, audit.Filter{Text: "plan-0."}, 50); len(found) != 2 || pages < 2 {
		t.Errorf("%d events in %d pages", len(found), pages)
	}
}

func TestFollowing(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, store approvals.Store) {
		fill(t, still(t, store), 0, 2)
		_, c := approvalstest.Start(t, store, approvalstest.Settings())
		f := audit.Filter{Person: "alice"}
		pipe, out := io.Pipe()
		stop := approvalstest.Go(t, func(ctx context.Context) { out.CloseWithError(audit.Stream(ctx, out, c, f, audit.JSONLines)) })
		lines := bufio.NewScanner(pipe)
		for _, want := range []string{"plan-0.out", "first", "second"} {
			if want != "plan-0.out" {
				record(t, c, approvals.Event{By: []string{"bob"}}, approvals.Event{By: []string{"alice"}, Note: want})
			}
			if !lines.Scan() || !strings.Contains(lines.Text(), want) {
				t.Fatalf("got %q, want %q", lines.Text(), want)
			}
		}
		if stop(); lines.Scan() || lines.Err() != nil {
			t.Errorf("at the end: %q, %v", lines.Text(), lines.Err())
		}

		f.Since, f.Until = at(2).Time(), time.Now().Add(20*time.Millisecond)
		var got strings.Builder
		check(t, audit.Stream(t.Context(), &got, c, f, audit.JSONLines))
		if strings.Count(got.String(), "\n") != 2 {
			t.Errorf("following until the period ends: %s", &got)
		}
	})
}
