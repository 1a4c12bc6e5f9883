//go:build unix

package faults

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	full = flag.Bool("full", false, "run the long trials, and those with a guard taken out")
	seed = flag.Uint64("seed", 1, "chooses the work and the schedule of faults")
)

// A trial is work under a schedule of faults.
type trial struct {
	store    func(*rig) *rig // nil for the embedded store
	replicas int
	requests int // at least: the work goes on until the last fault
	sessions int // at a time
	unasked  int // the percentage of requests that need no person; default 30
	faults   map[fault]int
	chats    time.Duration // between two failures of a chat
	program  string        // if not the real one
}

func TestFaults(t *testing.T) {
	trials := map[string]trial{
		"redis": {store: (*rig).onRedis, replicas: 3, requests: 200, sessions: 4, chats: time.Second, faults: map[fault]int{
			killReplica: 1, pauseLeader: 1, killRedis: 1,
		}},
		"network": {store: (*rig).onProxiedRedis, replicas: 2, requests: 200, sessions: 4, chats: time.Second, faults: map[fault]int{
			stopReplica: 1, cutLink: 1, loseReplies: 1, slowLink: 1,
		}},
		"sentinel": {store: (*rig).onSentinel, replicas: 2, requests: 150, sessions: 4, chats: time.Second, faults: map[fault]int{failOver: 1}},
		"cluster":  {store: (*rig).onCluster, replicas: 2, requests: 100, sessions: 4, chats: time.Second, faults: map[fault]int{stopReplica: 1}},
		"embedded": {replicas: 1, requests: 200, sessions: 4, chats: time.Second, faults: map[fault]int{killReplica: 4}},
	}
	if *full {
		trials = map[string]trial{
			"redis": {store: (*rig).onRedis, replicas: 3, requests: 100_000, sessions: 96, unasked: 75, chats: 3 * time.Second, faults: map[fault]int{
				killReplica: 95, stopReplica: 5, pauseLeader: 5, killRedis: 5,
			}},
			"network": {store: (*rig).onProxiedRedis, replicas: 2, requests: 5_000, sessions: 16, chats: 2 * time.Second, faults: map[fault]int{
				killReplica: 3, pauseLeader: 3, cutLink: 5, loseReplies: 5, slowLink: 5,
			}},
			"sentinel": {store: (*rig).onSentinel, replicas: 2, requests: 5_000, sessions: 16, chats: 2 * time.Second, faults: map[fault]int{
				killReplica: 5, pauseLeader: 2, failOver: 5,
			}},
			"embedded": {replicas: 1, requests: 10_000, sessions: 32, chats: 2 * time.Second, faults: map[fault]int{killReplica: 30}},
		}
	}
	t.Parallel()
	for name, trial := range trials {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if found := trial.run(t); found.any() {
				t.Errorf("with -seed %d:\n%s", *seed, found)
			}
		})
	}
}

// run carries out the trial, and returns the promises that were broken.
func (c trial) run(t *testing.T) *findings {
	r := newRig(t)
	if c.program != "" {
		r.site.Program = c.program
	}
	if c.store != nil {
		c.store(r)
	}
	r.addReplicas(c.replicas)
	began := time.Now()

	w := workload{rig: r, unasked: cmp.Or(c.unasked, 30)}
	ctx, abandon := context.WithCancel(t.Context())
	working, enough := context.WithCancel(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer abandon()
	defer enough()
	for range c.sessions {
		wg.Go(func() { w.work(ctx, working) })
	}
	var chatFaults int
	wg.Go(func() { chatFaults = r.troubleChats(working, rand.New(rand.NewPCG(*seed, 1<<62)), c.chats) })

	// Progress paces the faults, so that each one strikes a working system on any machine.
	dice := rand.New(rand.NewPCG(*seed, 1<<63))
	schedule := shuffle(dice, c.faults)
	stride := c.requests / (len(schedule) + 1)
	for i, f := range schedule {
		w.await(max((i+1)*stride, w.done()+stride/4))
		if *full {
			t.Logf("%s: after %d requests, %s", time.Since(began).Round(time.Second), w.done(), f)
		}
		r.inflict(dice, f)
	}
	w.await(max(c.requests, w.done()+stride/4))
	enough()
	defer time.AfterFunc(time.Minute, abandon).Stop()
	wg.Wait()

	report := fmt.Sprintf("%d requests in %s, through %d failures of a chat", w.done(), time.Since(began).Round(time.Second), chatFaults)
	for _, f := range slices.Sorted(maps.Keys(c.faults)) {
		report += fmt.Sprintf(", %d %s", c.faults[f], f)
	}
	t.Log(report)
	r.count(w.finished)
	return &r.findings
}

// A workload is one session after another.
type workload struct {
	*rig
	unasked  int
	begun    atomic.Int64
	mu       sync.Mutex
	finished []*session
}

func (w *workload) work(ctx, working context.Context) {
	for working.Err() == nil {
		s := w.newSession(*seed, int(w.begun.Add(1)), w.unasked)
		s.run(ctx)
		w.mu.Lock()
		w.finished = append(w.finished, s)
		w.mu.Unlock()
	}
}

// done counts the requests of finished sessions.
func (w *workload) done() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.finished) * sessionSize
}

func (w *workload) await(requests int) {
	for done := w.done(); done < requests; done = w.done() {
		w.eventually("another session finishes", func() bool { return w.done() > done })
	}
}
