//go:build unix

package faults

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// leaderAndStandby starts one replica that has every lease, and then another.
func (r *rig) leaderAndStandby() (leader, standby *replica) {
	r.addReplicas(1)
	for _, lease := range leases {
		r.leader(lease)
	}
	r.addReplicas(1)
	return r.replicas[0], r.replicas[1]
}

// TestTakeOver logs how long each job rests when its replica goes.
func TestTakeOver(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*replica) error{
		"crash":    func(p *replica) error { p.kill(); return nil },
		"shutdown": (*replica).stop,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t).onRedis()
			r.site.Settings = []string{`digest: "@every 1s"`}
			leader, _ := r.leaderAndStandby()
			channel := r.openStore()

			began := time.Now()
			r.must(end(leader))
			reply, request := r.enqueue(command("", "ls")), r.ask(command("", "make"))
			ctx := r.patience()
			var wg sync.WaitGroup
			for job, works := range map[string]func() bool{
				"the queue": func() bool { return r.reply(ctx, reply).Status == approvals.Approved },
				"Slack":     func() bool { _, ok := r.rooms[0].await(ctx, request.ID); return ok },
				"Discord":   func() bool { _, ok := r.rooms[1].await(ctx, request.ID); return ok },
				"cron, with a slot each second,": func() bool {
					for pause(ctx, 20*time.Millisecond) {
						events, _ := channel.Events(ctx, approvals.LogRange{After: approvals.PositionAt(began), Limit: 100})
						if slices.ContainsFunc(events, func(e approvals.Event) bool { return e.Type == approvals.EventDigest }) {
							return true
						}
					}
					return false
				},
			} {
				wg.Go(func() {
					if !works() {
						t.Errorf("%s did not move", job)
						return
					}
					t.Logf("%s works %s after the %s", job, time.Since(began).Round(time.Millisecond), name)
				})
			}
			wg.Wait()
		})
	}
}

func TestPausedLeaderDoesNoHarm(t *testing.T) {
	t.Parallel()
	r := newRig(t).onRedis()
	leader, standby := r.leaderAndStandby()
	discord := r.rooms[1]
	// A tap that reached the sleeper alone would rightly count when it wakes.
	r.eventually("both hear Discord", func() bool { return strings.Count(r.site.Log(), "connected to Discord") >= 2 })
	ask := command("s", "make")
	ask.Key = "first"
	reply, first := r.enqueue(ask), r.takenUp(ask.Key)
	r.wantCards(first, approvals.Pending)

	// All of this waits in the sleeper's sockets.
	var second approvals.Request
	url := leader.url.Swap(nil)
	r.freeze(leader, func() {
		r.tapCard(discord, first, "Stop All")
		r.wantReply(reply, approvals.Stopped)
		r.do(nodtest.Bob, "/sessions/"+first.SessionID+"/resume", nothing{})
		ask.Key = "second"
		reply, second = r.enqueue(ask), r.takenUp(ask.Key)
		r.wantCards(second, approvals.Pending)
	})
	leader.url.Store(url)

	// Once it leads again, it has done whatever it was going to do.
	r.must(standby.stop())
	r.wantReply(r.enqueue(command("s", "ls")), approvals.Approved)
	r.tapCard(discord, second, "Approve")
	r.wantReply(reply, approvals.Approved)
	r.wantCards(first, approvals.Stopped)
	r.wantCards(second, approvals.Approved)
	if n := r.redis.XLen(r.Context(), reply).Val(); n != 1 {
		t.Errorf("%d replies to one entry", n)
	}
}

func TestOneSlotGivesOneDigest(t *testing.T) {
	t.Parallel()
	const slot, slots = 2 * time.Second, 3
	r := newRig(t).onRedis()
	r.site.Settings = []string{fmt.Sprintf(`digest: "@every %s"`, slot)}
	r.addReplicas(3)
	channel := r.openStore()

	var digests []approvals.Event
	counted := func() (n int) {
		digests = nil
		for e, err := range audit.Events(r.Context(), channel, audit.Filter{}) {
			if r.must(err); e.Type == approvals.EventDigest {
				digests, n = append(digests, e), n+e.Digest.Outcomes[approvals.Approved]
			}
		}
		return n
	}
	for n := 1; n <= slots; n++ {
		r.ask(command("", "ls"))
		r.eventually("a digest has counted it", func() bool { return counted() >= n })
		if n == 1 {
			r.leader("delivery to slack").kill()
		}
	}
	if n := counted(); n != slots {
		t.Errorf("the digests count %d requests of %d", n, slots)
	}
	for i, e := range digests {
		// A schedule counts in whole seconds.
		if d := e.Digest; d.To.Sub(d.From) <= slot-time.Second || i > 0 && d.From.Before(digests[i-1].Digest.To) {
			t.Errorf("digest %d covers %s to %s", i, d.From, d.To)
		}
	}
	for _, room := range r.rooms {
		for _, e := range slices.Backward(digests) {
			part := "d-" + e.Position.String()
			r.part(room, part)
			others := func(m chattest.Message) bool { return !slices.Contains(m.Parts, part) }
			if n := len(slices.DeleteFunc(room.Messages(room.Room(1)), others)); n != 1 {
				t.Errorf("%s shows a digest %d times", room.Name(), n)
			}
		}
	}
}
