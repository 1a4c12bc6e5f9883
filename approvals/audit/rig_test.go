package audit_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/approvals/risk"
)

// still returns the channel ops of a service that is not running, so that only the test writes to its log.
func still(t testing.TB, store approvals.Store) *approvals.Channel {
	t.Helper()
	return must(approvals.New(store, approvalstest.Settings(), approvalstest.Log(t)).Channel("ops"))(t)
}

// must is called as must(f())(t).
func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func commit(t testing.TB, c *approvals.Channel, change approvals.Commit) {
	t.Helper()
	change.ID = approvals.NewID()
	check(t, c.Records().Commit(t.Context(), change))
}

var epoch = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)

// at is the position of the nth event that fill writes: one a second from the epoch.
func at(n int) approvals.Position {
	return approvals.PositionAt(epoch.Add(time.Duration(n) * time.Second))
}

// fill writes the events numbered from up to to: requests, each followed by its approval.
func fill(t testing.TB, c *approvals.Channel, from, to int) {
	t.Helper()
	var entries []approvals.Entry
	for n := from; n < to; n++ {
		command := fmt.Sprintf("terraform apply plan-%d.out", n/2)
		e := approvals.Event{
			At: at(n).Time(), Type: approvals.EventApproved, By: []string{"alice"}, Via: "slack", WaitedMillis: 1000,
			Agent: "deploy-bot", Session: "release-42", SessionID: "k3jd8s7ahq2m4n5b6v7c", Request: fmt.Sprintf("%026d", n/2),
			Kind: risk.KindCommand, Class: risk.Impact, Gist: command, Asked: true,
		}
		if n%2 == 0 {
			e.Type, e.By, e.Via, e.WaitedMillis, e.ExpiresAt = approvals.EventRequested, nil, "", 0, e.At.Add(time.Hour)
			e.Action = &approvals.Action{Kind: e.Kind, Target: "/srv/shop", Data: command, Reason: "Roll out v42"}
		}
		if entries = append(entries, approvals.Entry{Position: at(n), Data: e.Entry().Data}); len(entries) == 5000 || n == to-1 {
			commit(t, c, approvals.Commit{Append: entries})
			entries = nil
		}
	}
}

func record(t testing.TB, c *approvals.Channel, events ...approvals.Event) {
	t.Helper()
	var change approvals.Commit
	for _, e := range events {
		change.Append = append(change.Append, e.Entry())
	}
	commit(t, c, change)
}

func export(t testing.TB, c *approvals.Channel, f audit.Filter, format audit.Format) string {
	t.Helper()
	var out bytes.Buffer
	check(t, audit.Export(t.Context(), &out, c, f, format))
	return out.String()
}

func exportLines(t testing.TB, c *approvals.Channel) []string {
	t.Helper()
	return slices.Collect(strings.Lines(export(t, c, audit.Filter{}, audit.JSONLines)))
}

func verifyLines(t testing.TB, lines []string, head string) audit.Verification {
	t.Helper()
	return must(audit.VerifyExport(strings.NewReader(strings.Join(lines, "")), head))(t)
}

func wantIntact(t testing.TB, report audit.Verification, events int) {
	t.Helper()
	if report.Fault != nil || report.Events != events {
		t.Fatalf("want %d intact events, got: %v", events, report)
	}
}

func wantFault(t testing.TB, report audit.Verification, problem audit.Problem, at approvals.Position) {
	t.Helper()
	if f := report.Fault; f == nil || f.Problem != problem || f.Position != at || !at.IsZero() && !strings.Contains(report.String(), at.String()) {
		t.Fatalf("want the fault %s at %s, got %+v", problem, at, report.Fault)
	}
}
