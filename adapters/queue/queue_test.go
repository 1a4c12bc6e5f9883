package queue_test

import (
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

func TestEachEntryGetsItsOwnOutcome(t *testing.T) {
	r := served(t)
	a, b, c := r.post(inSession("s", "A")), r.post(inSession("s", "B")), r.post(inSession("s", "C"))
	pending := r.pending(3)

	r.decide(pending[1].ID, approvals.Approve)
	if got := r.expect(b, approvals.Approved); got.Action.Summary != "B" || got.DecidedBy[0] != "alice" || got.SessionState != approvals.SessionRunning {
		t.Errorf("got %+v", got)
	}
	r.decide(pending[0].ID, approvals.Cancel)
	r.expect(a, approvals.Cancelled)
	r.stop("s")
	r.expect(c, approvals.Stopped)
	r.expect(b, approvals.Approved, approvals.Stopped)
	r.expect(r.post(inSession("s", "D")), approvals.Stopped)
	r.expect(r.post(`{"timeout":"50ms","action":{"summary":"E"}}`), approvals.Expired)
	r.expect(r.post(harmless), approvals.Approved)

	if ttl := r.rdb.TTL(t.Context(), r.replyKey(a)).Val(); ttl < 23*time.Hour || ttl > 24*time.Hour {
		t.Errorf("the reply lasts %v", ttl)
	}
}
