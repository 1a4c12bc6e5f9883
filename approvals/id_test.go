package approvals_test

import (
	"sync"
	"testing"

	"github.com/nod-approvals/nod/approvals"
)

func TestIDsRiseWhileOthersAreMade(t *testing.T) {
	t.Parallel()
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			last := ""
			for range 10_000 {
				id := approvals.NewID()
				if id <= last {
					t.Errorf("%s was made after %s", id, last)
					return
				}
				last = id
			}
		})
	}
	wg.Wait()
}
