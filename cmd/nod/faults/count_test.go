//go:build unix

package faults

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

// A breach is a way of breaking a promise.
type breach string

const (
	lost         breach = "acknowledged, then lost or changed"
	doubled      breach = "requests doubled"
	twoOutcomes  breach = "requests without exactly one outcome"
	afterStop    breach = "approved after a stop"
	afterExpiry  breach = "approved after the deadline"
	unanswered   breach = "calls or queue entries unanswered"
	falseCard    breach = "cards missing or untrue"
	secondCard   breach = "cards doubled"
	malformed    breach = "calls that a chat refused"
	brokenChain  breach = "faults in the audit chain"
	inexplicable breach = "histories that are not linearisable"
)

// findings are the breaches that a trial has found.
type findings struct {
	mu    sync.Mutex
	cases map[breach][]string
}

func (f *findings) add(b breach, format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.cases == nil {
		f.cases = map[breach][]string{}
	}
	f.cases[b] = append(f.cases[b], fmt.Sprintf(format, args...))
}

func (f *findings) any() bool { return len(f.cases) > 0 }

func (f *findings) String() string {
	var b strings.Builder
	for _, breach := range slices.Sorted(maps.Keys(f.cases)) {
		cases := f.cases[breach]
		fmt.Fprintf(&b, "%d %s, such as:\n  %s\n", len(cases), breach, strings.Join(cases[:min(len(cases), 3)], "\n  "))
	}
	return b.String()
}

// count compares what agents and approvers were told with the chats, the queue, the records and the log.
func (r *rig) count(sessions []*session) {
	var jobs []*job
	for _, s := range sessions {
		for i := range s.jobs {
			jobs = append(jobs, &s.jobs[i])
		}
	}
	for _, room := range r.rooms {
		r.countCards(room, jobs)
	}
	if r.redis != nil {
		r.countReplies(jobs)
	}
	report := r.sealed()
	if report.Fault != nil {
		r.findings.add(brokenChain, "%s", report)
	}
	for _, p := range r.replicas {
		p.kill()
	}
	channel := r.openStore()
	r.countRecords(channel, jobs)
	r.countEvents(channel, jobs)

	ops := 0
	for _, s := range sessions {
		if ops += len(s.ops); !s.linearisable() {
			r.findings.add(inexplicable, "%s:%s", s.name, &s.history)
		}
	}
	r.Logf("%d events verified in the chain; %d operations checked in %d histories", report.Events, ops, len(sessions))
}

// sealed verifies the log, once all of it is sealed.
func (r *rig) sealed() (report audit.Verification) {
	r.eventually("the log is sealed", func() bool {
		report = r.verify(r.replicas[0].URL, "")
		return report.Unsealed == 0 || report.Fault != nil
	})
	return report
}

func (r *rig) verify(server, head string) audit.Verification {
	var reports []audit.Verification
	r.must(json.Unmarshal(r.fetch(server, "/events/verify?head="+head), &reports))
	return reports[0]
}

func (r *rig) place() storage.Place {
	return storage.Place{RedisURL: r.site.RedisURL, DataDir: r.site.DataDir()}
}

// openStore reads the store in this process. The embedded one must not be in use.
func (r *rig) openStore() *approvals.Channel {
	store, err := r.place().Open(r.Context())
	r.must(err)
	r.Cleanup(func() { store.Close() })
	channel, err := approvals.New(store, approvalstest.Settings(), slog.New(slog.DiscardHandler)).Channel(nodtest.Channel)
	r.must(err)
	return channel
}

// countCards gives delivery as long as it is seen to need, and then takes the room as it stands.
func (r *rig) countCards(room *room, jobs []*job) {
	const stuck = 20 * time.Second
	for began := time.Now(); ; time.Sleep(time.Duration(len(jobs)) * 100 * time.Microsecond) {
		var found findings
		cards := room.compare(jobs, &found)
		if found.any() && min(room.quietFor(), time.Since(began)) < stuck {
			continue
		}
		for breach, cases := range found.cases {
			for _, text := range cases {
				r.findings.add(breach, "%s: %s", room.Name(), text)
			}
		}
		for _, refusal := range room.Refusals() {
			if !strings.HasSuffix(refusal, "EOF") { // that is a replica killed in mid-call
				r.findings.add(malformed, "%s: %s", room.Name(), refusal)
			}
		}
		r.Logf("%d cards in %s", cards, room.Name())
		return
	}
}

func (r *room) compare(jobs []*job, found *findings) (cards int) {
	shown := r.shown()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, j := range jobs {
		now, ever := shown[j.id], r.sighting(j.id).outcomes
		switch differs := func(s approvals.Status) bool { return s != j.outcome.status }; {
		case len(now) > 1:
			found.add(secondCard, "%s, %s: %v", j.ask.Key, j.id, now)
		case slices.ContainsFunc(now, differs), slices.ContainsFunc(ever, differs):
			found.add(falseCard, "%s, %s is %s, but shows %v and has shown %v", j.ask.Key, j.id, j.outcome.status, now, ever)
		case len(now) == 0 && j.outcome.by != "" && !j.unasked: // one that ends unanswered may get none
			found.add(falseCard, "%s, %s has no card", j.ask.Key, j.id)
		}
	}
	return len(shown)
}

// countReplies checks that the queues are empty, and that no reply has been lost since it was read.
func (r *rig) countReplies(jobs []*job) {
	for _, agent := range []string{nodtest.Agent, otherAgent} {
		r.eventually(agent+"'s queue is empty", func() bool {
			n, err := r.redis.XLen(r.Context(), redisKey("queue:"+agent)).Result()
			return err == nil && n == 0
		})
	}
	var keys []string
	for _, j := range jobs {
		keys = append(keys, j.replies...)
	}
	for chunk := range slices.Chunk(keys, 1000) {
		n, err := r.redis.Exists(r.Context(), chunk...).Result()
		r.must(err)
		for range len(chunk) - int(n) {
			r.findings.add(unanswered, "a reply near %s is missing", chunk[0])
		}
	}
	r.Logf("%d queue entries", len(keys))
}

func (r *rig) countRecords(channel *approvals.Channel, jobs []*job) {
	tally := map[approvals.Status]int{}
	for chunk := range slices.Chunk(jobs, 500) {
		var ids []string
		for _, j := range chunk {
			ids = append(ids, j.id)
		}
		records, err := channel.Requests(r.Context(), ids, true)
		r.must(err)
		for _, j := range chunk {
			var record approvals.Request
			if len(records) > 0 && records[0].ID == j.id {
				record, records = records[0], records[1:]
			}
			tally[record.Status]++
			if outcomeOf(record) != j.outcome || record.Result != j.result ||
				record.Action.Summary != j.ask.Action.Summary || record.Action.Data != j.ask.Action.Data {
				r.findings.add(lost, "%s was %v %s, and is now %s", j.ask.Key, j.outcome, j.result, encode(record))
			}
		}
	}
	r.Logf("outcomes: %v", tally)
}

// countEvents replays the log.
func (r *rig) countEvents(channel *approvals.Channel, jobs []*job) {
	const commitTime = time.Second // between a commit's look at the clock and its event's position
	var (
		asked     = map[string]int{} // by summary, which is the key
		deadlines = map[string]time.Time{}
		outcomes  = map[string][]approvals.Status{}
		halted    = map[string]bool{} // by session
		stopCount = map[string]int{}  // of a session so far, and of a request's when it was made
	)
	for e, err := range audit.Events(r.Context(), channel, audit.Filter{}) {
		r.must(err)
		if status, ok := e.Outcome(); ok {
			outcomes[e.Request] = append(outcomes[e.Request], status)
		}
		switch e.Type {
		case approvals.EventRequested:
			asked[e.Action.Summary]++
			deadlines[e.Request], stopCount[e.Request] = e.ExpiresAt, stopCount[e.SessionID]
		case approvals.EventSessionStopped:
			halted[e.SessionID] = true
			stopCount[e.SessionID]++
		case approvals.EventSessionResumed:
			halted[e.SessionID] = false
		case approvals.EventApproved:
			if halted[e.SessionID] || stopCount[e.Request] != stopCount[e.SessionID] {
				r.findings.add(afterStop, "%s at %s", e.Request, e.Position)
			}
			if deadline := deadlines[e.Request]; !e.At.Before(deadline) || e.Position.Time().Sub(deadline) > commitTime {
				r.findings.add(afterExpiry, "%s at %s", e.Request, e.Position)
			}
		}
	}
	for _, j := range jobs {
		if n := asked[j.ask.Key]; n > 1 {
			r.findings.add(doubled, "%s was requested %d times", j.ask.Key, n)
		}
		if got := outcomes[j.id]; len(got) != 1 || got[0] != j.outcome.status {
			r.findings.add(twoOutcomes, "%s was %s, and the log has %v", j.ask.Key, j.outcome.status, got)
		}
	}
}
