package audit_test

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/store/storetest"
)

// retain runs the audit with a retention, and reports through failed whether pruning has failed.
func retain(t *testing.T, store approvals.Store, retention time.Duration) (failed func() bool) {
	settings := approvalstest.Settings()
	settings.Channels["ops"].Retention = retention
	var logged complaints
	service := approvals.New(store, settings, slog.New(slog.NewTextHandler(&logged, nil)))
	approvalstest.Go(t, func(ctx context.Context) { audit.Run(ctx, service, cardOf) })
	return logged.Load
}

func cardOf(_ *approvals.Channel, id string) []string { return []string{"card/" + id} }

type complaints struct{ atomic.Bool }

func (c *complaints) Write(line []byte) (int, error) {
	c.CompareAndSwap(false, strings.Contains(string(line), "could not prune"))
	return len(line), nil
}

func TestPruningLeavesACheckpointThatVerifies(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, store approvals.Store) {
		const old = 2500
		c := still(t, store)
		fill(t, c, 0, 10)
		early := must(audit.Head(t.Context(), c))(t)
		fill(t, c, 10, old)
		checkpoint := must(audit.Head(t.Context(), c))(t)
		record(t, c, approvals.Event{Type: approvals.EventDigest}, approvals.Event{Type: approvals.EventRefused})
		head := must(audit.Head(t.Context(), c))(t)

		retain(t, store, time.Hour)
		approvalstest.Eventually(t, "the old events are pruned", func() bool {
			report := must(audit.Verify(t.Context(), c, head))(t)
			if report.Fault != nil {
				t.Fatalf("while pruning: %v", report)
			}
			return report.Start.String() == checkpoint
		})
		lines := exportLines(t, c)
		for _, anchor := range []string{checkpoint, head} {
			wantIntact(t, must(audit.Verify(t.Context(), c, anchor))(t), 2)
			wantIntact(t, verifyLines(t, lines, anchor), 2)
		}
		wantFault(t, verifyLines(t, lines, early), audit.CutOff, at(9))
		for _, page := range must(store.Get(t.Context(), "ops", "audit/marks/0", "audit/marks/8"))(t).Records {
			if page.Version != "" {
				t.Error("the seals of pruned events are still there")
			}
		}
	})
}

func TestPruningDestroysNoEvidence(t *testing.T) {
	t.Parallel()
	c, _ := sealedLog(t, storetest.Bolt(t), 10)
	c = restored(t, c, func(log []approvals.Entry) []approvals.Entry { log[4].Data = []byte("{}"); return log })
	approvalstest.Eventually(t, "pruning fails", retain(t, c.Store(), time.Hour))
	wantFault(t, must(audit.Verify(t.Context(), c, ""))(t), audit.Changed, at(4))
}

// A pastStore's clock is ten days behind.
type pastStore struct{ approvals.Store }

func (s pastStore) Get(ctx context.Context, channel string, keys ...string) (approvals.Snapshot, error) {
	snapshot, err := s.Store.Get(ctx, channel, keys...)
	snapshot.Now = snapshot.Now.AddDate(0, 0, -10)
	return snapshot, err
}

func TestOldRecordsArePrunedWithTheirRelatives(t *testing.T) {
	t.Parallel()
	store, ctx := storetest.Bolt(t), t.Context()
	withdrawn := func(c *approvals.Channel) string {
		id := must(c.Ask(ctx, approvalstest.Agent, approvals.Ask{Action: approvals.Action{Summary: "Deploy"}}))(t).ID
		must(c.Withdraw(ctx, approvalstest.Agent, id))(t)
		commit(t, c, approvals.Commit{Puts: []approvals.Put{{Key: "card/" + id}}})
		return id
	}
	c := still(t, store)
	old, recent := withdrawn(still(t, pastStore{store})), withdrawn(c)

	retain(t, store, 7*24*time.Hour)
	approvalstest.Eventually(t, "the old card is gone", func() bool {
		return must(store.Get(ctx, "ops", "card/"+old))(t).Records[0].Version == ""
	})
	if left := must(c.Requests(ctx, []string{old, recent}, false))(t); len(left) != 1 || left[0].ID != recent {
		t.Errorf("left: %+v", left)
	}
}
