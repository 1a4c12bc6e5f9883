package audit_test

import (
	"testing"

	"github.com/nod-approvals/nod/approvals"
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
			for _, report := range []audit.Report{must(audit.Verify(t.Context(), c, head))(t), verifyLines(t, lines, head)} {
				if wantIntact(t, report, sealed); !report.Anchored || report.Head.String() != heads[len(heads)-1] {
					t.Errorf("against %s: %v", head, report)
				}
			}
		}
	})
}
