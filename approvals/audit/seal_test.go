package audit_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/store/storetest"
)

func TestEveryHeadStaysPartOfTheChain(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, store approvals.Store) {
		c := still(t, store)
		var heads []string
		sealed := 0
		for _, total := range []int{0, 1, 255, 256, 257, 512, 2600} { // around the ends of pages
			fill(t, c, sealed, total)
			report := must(audit.Verify(t.Context(), c, ""))(t)
			if wantIntact(t, report, sealed); report.Unsealed != total-sealed {
				t.Errorf("%d are unsealed, want %d", report.Unsealed, total-sealed)
			}
			heads, sealed = append(heads, must(audit.Head(t.Context(), c))(t)), total
		}
		lines := exportLines(t, c)
		for _, head := range heads {
			for _, report := range []audit.Verification{must(audit.Verify(t.Context(), c, head))(t), verifyLines(t, lines, head)} {
				if wantIntact(t, report, sealed); !report.Anchored || report.Head.String() != heads[len(heads)-1] {
					t.Errorf("against %s: %v", head, report)
				}
			}
		}
	})
}

func TestReplicasSealOneChain(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, store approvals.Store) {
		var wg sync.WaitGroup
		heads := make([][]string, 4)
		for i := range heads {
			c := still(t, store)
			wg.Go(func() {
				for range 10 {
					_ = c.Refuse(t.Context(), approvalstest.Viewer, approvals.Attempt{What: "approve"}, nil)
					head, err := audit.Head(t.Context(), c)
					if heads[i] = append(heads[i], head); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		for _, head := range slices.Concat(heads...) {
			wantIntact(t, must(audit.Verify(t.Context(), still(t, store), head))(t), 40)
		}
	})
}

func TestRunSealsAndByDefaultPrunesNothing(t *testing.T) {
	t.Parallel()
	store := storetest.Bolt(t)
	fill(t, still(t, store), 0, 10)
	service, c := approvalstest.Start(t, store, approvalstest.Settings())
	approvalstest.Go(t, func(ctx context.Context) { audit.Run(ctx, service, cardOf) })
	sealed := func() bool {
		report := must(audit.Verify(t.Context(), c, ""))(t)
		if report.Fault != nil || !report.Start.Position.IsZero() {
			t.Fatal(report)
		}
		return report.Unsealed == 0
	}
	approvalstest.Eventually(t, "the old events are sealed", sealed)
	must(c.Ask(t.Context(), approvalstest.Agent, approvals.Ask{Action: approvals.Action{Summary: "Deploy"}}))(t)
	approvalstest.Eventually(t, "the new events are sealed", sealed)
}

// A fullStore refuses every write.
type fullStore struct{ approvals.Store }

func (fullStore) Commit(context.Context, string, approvals.Commit) error {
	return errors.New("no space left on device")
}

func TestAFullStoreStillExports(t *testing.T) {
	t.Parallel()
	store := storetest.Bolt(t)
	fill(t, still(t, store), 0, 3)
	if lines := exportLines(t, still(t, fullStore{store})); len(lines) != 3 {
		t.Errorf("got %q", lines)
	}
}
