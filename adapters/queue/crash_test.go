package queue_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
)

// onWrite is a hook that stands between the queue and its writes.
type onWrite func(send func() error) error

func (onWrite) DialHook(next redis.DialHook) redis.DialHook { return next }

func (onWrite) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (h onWrite) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() != "evalsha" {
			return next(ctx, cmd)
		}
		return h(func() error { return next(context.WithoutCancel(ctx), cmd) })
	}
}

func (r *rig) serveThrough(hook onWrite) (stop func()) {
	client := connect(r.t, &redis.Options{Addr: r.server.Addr})
	client.AddHook(hook)
	return r.serveWith(client)
}

var errCut = errors.New("the connection was cut")

func (r *rig) countEvents(kind approvals.EventType) (n int) {
	events, err := r.ops.Events(r.t.Context(), approvals.LogRange{Limit: 100_000})
	check(r.t, err)
	for _, e := range events {
		if e.Type == kind {
			n++
		}
	}
	return n
}

func TestAnEntryIsOneRequestAfterACrashBeforeItsDeletion(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	entry := r.post(deploy)
	reached := make(chan struct{})
	once := sync.OnceFunc(func() { close(reached) })
	crash := r.serveThrough(func(func() error) error { once(); return errCut })
	<-reached
	crash()
	if r.countEvents(approvals.EventRequested) != 1 || r.rdb.XLen(t.Context(), deployQueue).Val() != 1 {
		t.Fatal("the crash did not fall between the commit and the deletion")
	}

	r.serve()
	r.decide(r.pending(1)[0].ID, approvals.Approve)
	r.expect(entry, approvals.Approved)
}

func TestLostAndRepeatedWritesNeitherLoseNorDoubleAReply(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var faults atomic.Int32
	random := rand.New(rand.NewPCG(1, 2))
	r.serveThrough(func(send func() error) error {
		switch dice := random.IntN(6); {
		case dice == 0 && faults.Add(1) <= 8:
			return errCut
		case dice == 1 && faults.Add(1) <= 8:
			return errors.Join(errCut, send())
		}
		_ = send() // as a Cluster client repeats a command
		return send()
	})

	const rounds = 8
	want := map[string][]approvals.Status{}
	for i := range rounds {
		session := fmt.Sprint("s", i)
		approved, stopped := r.post(inSession(session, "a")), r.post(inSession(session, "b"))
		r.decide(r.pending(2)[0].ID, approvals.Approve)
		r.expect(approved, approvals.Approved)
		r.stop(session)
		want[approved], want[stopped] = []approvals.Status{approvals.Approved, approvals.Stopped}, []approvals.Status{approvals.Stopped}
	}
	for range 2 { // the second time, a double would be there
		for entry, statuses := range want {
			r.expect(entry, statuses...)
		}
		r.expect(r.post("{}"), "invalid")
	}
	if got := r.countEvents(approvals.EventRequested); got != 2*rounds || faults.Load() == 0 {
		t.Errorf("%d requests through %d faults, want %d", got, faults.Load(), 2*rounds)
	}
}

func TestAFormerLeadersLateWriteDoesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	late := make(chan func() error, 1)
	var holding atomic.Bool
	halt := r.serveThrough(func(send func() error) error {
		if !holding.Load() {
			return send()
		}
		select {
		case late <- send:
		default:
		}
		return errCut
	})
	entry := r.post(deploy)
	id := r.pending(1)[0].ID
	holding.Store(true)
	r.decide(id, approvals.Approve)
	send := <-late
	halt()

	rigOn(t, r.server, r.server.URL, approvalstest.Settings()).serve()
	r.expect(entry, approvals.Approved)
	check(t, send())
	r.expect(entry, approvals.Approved)
}

func TestASurvivorTakesOver(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	halt := r.serve()
	entry := r.post(deploy)
	id := r.pending(1)[0].ID
	rigOn(t, r.server, r.server.URL, approvalstest.Settings()).serve()
	halt()
	r.decide(id, approvals.Approve)
	r.expect(entry, approvals.Approved)
	r.expect(r.post(harmless), approvals.Approved)
}

func TestTheDeadlineRunsWhileNodIsDown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	posted := time.Now().Add(-10 * time.Minute).Truncate(time.Millisecond)
	late := r.add(fmt.Sprint(posted.UnixMilli(), "-0"), "json", `{"timeout":"5m",`+harmless[1:])
	r.add(fmt.Sprint(posted.UnixMilli(), "-1"), "json", deploy)
	r.serve()
	if got := r.expect(late, approvals.Expired); !strings.Contains(got.Note, "not delivered") {
		t.Errorf("the note is %q", got.Note)
	}
	if got := r.pending(1)[0].ExpiresAt; !got.Equal(posted.Add(approvals.DefaultTimeout)) {
		t.Errorf("posted at %v, it expires at %v", posted, got)
	}
}

func TestAWaitIsAnsweredEvenIfItsEventWasPruned(t *testing.T) {
	r, entry, id := downWithOnePending(t)
	r.decide(id, approvals.Cancel)
	check(t, r.rdb.XTrimMaxLen(t.Context(), "nod:{ops}:log", 0).Err())
	rigOn(t, r.server, r.server.URL, approvalstest.Settings()).serve()
	r.expect(entry, approvals.Cancelled)
}

func TestAnOutageLosesNothing(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t), t.Context()
	r.serve()
	r.rdb = connect(t, &redis.Options{Addr: r.server.Addr, MaxRetries: 10})
	waiting := r.post(deploy)
	id := r.pending(1)[0].ID

	// Redis refuses every write from the moment that this entry is added.
	var posted *redis.StringCmd
	_, err := r.rdb.TxPipelined(ctx, func(p redis.Pipeliner) error {
		posted = p.XAdd(ctx, &redis.XAddArgs{Stream: deployQueue, Values: []string{"json", harmless}})
		p.ConfigSet(ctx, "min-replicas-to-write", "1")
		return nil
	})
	check(t, err)
	approvalstest.Eventually(t, "a write is refused", func() bool {
		return strings.Contains(r.rdb.Info(ctx, "errorstats").Val(), "NOREPLICAS")
	})
	r.server.Restart()

	r.expect(posted.Val(), approvals.Approved)
	r.decide(id, approvals.Approve)
	r.expect(waiting, approvals.Approved)
}
