package queue_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

func durable(b *testing.B, settings *approvals.Settings) *rig {
	server := redistest.Start(b)
	r := rigOn(b, server, server.URL, settings)
	r.serve()
	r.expect(r.post(harmless), approvals.Approved)
	return r
}

// A stopwatch reports the median of each step.
type stopwatch map[string][]time.Duration

func (s stopwatch) time(step string, do func()) {
	start := time.Now()
	do()
	s[step] = append(s[step], time.Since(start))
}

func (s stopwatch) report(b *testing.B) {
	for step, times := range s {
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)/2].Microseconds()), "µs/"+step)
	}
}

func BenchmarkLatency(b *testing.B) {
	r, watch := durable(b, approvalstest.Settings()), stopwatch{}
	for b.Loop() {
		watch.time("bare-write", func() { check(b, r.rdb.Set(b.Context(), "floor", "x", 0).Err()) })
		at, err := r.ops.Head(b.Context())
		check(b, err)
		var entry, id string
		watch.time("post-to-commit", func() {
			for entry = r.post(deploy); id == ""; {
				events, err := r.ops.Await(b.Context(), at)
				check(b, err)
				at, id = events[len(events)-1].Position, events[len(events)-1].Request
			}
		})
		r.pending(1)
		watch.time("tap-to-reply", func() { r.decide(id, approvals.Approve); r.expect(entry, approvals.Approved) })
		watch.time("unasked", func() { r.expect(r.post(harmless), approvals.Approved) })
	}
	watch.report(b)
}

func BenchmarkStopWith200Pending(b *testing.B) {
	r, watch := durable(b, approvalstest.Settings()), stopwatch{}
	for b.Loop() {
		for range 200 {
			r.post(inSession("s", "x"))
		}
		r.pending(200)
		watch.time("stop", func() {
			for r.stop("s"); r.rdb.Exists(b.Context(), "nod:{ops}:q:waiting").Val() > 0; {
				time.Sleep(200 * time.Microsecond)
			}
		})
		r.resume("s")
	}
	watch.report(b)
}

func Benchmark64Agents(b *testing.B) {
	for _, names := range []int{1, 64} {
		b.Run(fmt.Sprint(names, " queues"), func(b *testing.B) {
			settings := approvalstest.Settings()
			for i := range names {
				settings.Agents[fmt.Sprint("a", i)] = approvals.Agent{Channels: []string{"ops"}}
			}
			r := durable(b, settings)
			b.ResetTimer()
			var made atomic.Int64
			var wg sync.WaitGroup
			for i := range 64 {
				wg.Go(func() {
					for a := r.as(fmt.Sprint("a", i%names)); made.Add(1) <= int64(b.N); {
						a.expect(a.post(harmless), approvals.Approved)
					}
				})
			}
			wg.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
		})
	}
}
