package bot_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// unclaimable is a store on which some claims of inputs time out.
type unclaimable struct {
	approvals.Store
	failures atomic.Int32
}

func (s *unclaimable) Lease(ctx context.Context, channel, name, holder string, ttl time.Duration) (bool, error) {
	if strings.HasPrefix(name, "input/") && s.failures.Add(-1) >= 0 {
		return false, context.DeadlineExceeded
	}
	return s.Store.Lease(ctx, channel, name, holder, ttl)
}

// An input that could not be claimed may be the late copy of one that has been undone since.
func TestInputCountsOnlyOnceClaimed(t *testing.T) {
	t.Parallel()
	r := newRig(t, []string{"discord"}, func(r *rig) { r.store = &unclaimable{Store: r.store} })
	store := r.store.(*unclaimable)

	store.failures.Store(2)
	r.command(alice, "", "mode full", "may not have counted")
	r.want(r.ask(command("s", "git push")), "pending")

	store.failures.Store(1)
	r.command(alice, "", "mode full", "is now in")
	r.want(r.ask(command("s", "git push")), "approved by mode:full")
}
