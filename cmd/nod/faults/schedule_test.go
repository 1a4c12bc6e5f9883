//go:build unix

package faults

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/nod-approvals/nod/bot/chattest"
)

// A fault is one way in which the servers, the store or the network fail.
type fault string

const (
	killReplica  fault = "replicas killed"
	stopReplica  fault = "replicas shut down"
	pauseLeader  fault = "leaders paused"
	killRedis    fault = "Redis killed"
	failOver     fault = "primaries failed over"
	cutLink      fault = "links cut"
	loseReplies  fault = "links that lost Redis's replies"
	slowLink     fault = "links slowed"
	outlastLease       = 3500 * time.Millisecond
)

// shuffle returns each fault as often as counts says, in a seed's order.
func shuffle(dice *rand.Rand, counts map[fault]int) (schedule []fault) {
	for _, f := range slices.Sorted(maps.Keys(counts)) {
		schedule = append(schedule, slices.Repeat([]fault{f}, counts[f])...)
	}
	dice.Shuffle(len(schedule), func(i, j int) { schedule[i], schedule[j] = schedule[j], schedule[i] })
	return schedule
}

// inflict causes a fault, and repairs what nod cannot.
func (r *rig) inflict(dice *rand.Rand, f fault) {
	victim, lease := pick(dice, r.replicas...), pick(dice, leases...)
	switch f {
	case killReplica:
		if dice.IntN(2) == 0 {
			victim = r.leader(lease)
		}
		victim.kill()
		r.start(victim)
	case stopReplica:
		r.must(victim.stop())
		r.start(victim)
	case pauseLeader:
		r.freeze(r.leader(lease), func() { time.Sleep(outlastLease) })
	case killRedis:
		r.backend.primary.Restart()
	case failOver:
		r.failOver()
	case cutLink:
		r.must(victim.link.poison(`{"type":"limit_data","stream":"upstream","attributes":{"bytes":2000}}`, 500*time.Millisecond))
	case loseReplies:
		r.must(victim.link.poison(`{"type":"timeout","stream":"downstream"}`, pick(dice, 500*time.Millisecond, outlastLease)))
	case slowLink:
		r.must(victim.link.poison(`{"type":"latency","stream":"upstream","attributes":{"latency":200,"jitter":150}}`, time.Second))
	}
}

// freeze pauses a replica for as long as meanwhile runs.
func (r *rig) freeze(p *replica, meanwhile func()) {
	r.must(p.Process().Signal(syscall.SIGSTOP))
	// Its threads run on for a moment, in which it could still claim a tap.
	for err := error(syscall.EINTR); errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(p.Process().Pid, nil, syscall.WUNTRACED, nil)
	}
	meanwhile()
	r.must(p.Process().Signal(syscall.SIGCONT))
}

// troubleChats makes the chats fail now and then until ctx ends, and returns how often.
func (r *rig) troubleChats(ctx context.Context, dice *rand.Rand, every time.Duration) (n int) {
	for ; pause(ctx, every); n++ {
		room, call := pick(dice, r.rooms...), pick(dice, chattest.Post, chattest.Post, chattest.Edit, chattest.Find)
		room.Heal() // or failures would pile up faster than a lane that backs off can meet them
		switch dice.IntN(8) {
		case 0:
			room.Disconnect()
		case 1:
			room.Slow(100 * time.Millisecond)
			pause(ctx, every/2)
			room.Heal()
		case 2:
			room.Inject(call, chattest.RateLimit, 1)
		case 3, 4:
			room.Inject(call, chattest.ServerError, 2)
		default:
			room.Inject(call, chattest.LostAnswer, 1)
		}
	}
	for _, room := range r.rooms {
		room.Heal()
	}
	return n
}
