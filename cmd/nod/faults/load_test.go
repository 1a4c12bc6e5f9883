//go:build unix

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// A session's agent makes its requests in several lanes, side by side.
const (
	lanes       = 3
	sessionSize = 4 * lanes
)

// A session is one run of an agent, with the approvers who attend to it.
type session struct {
	*rig
	agent, name string
	jobs        [sessionSize]job
	history
}

// A job is one request: what is to be done about it, and what its agent was told.
type job struct {
	*session
	place int
	dice  *rand.Rand

	ask       approvals.Ask
	queued    bool
	unasked   bool // the mode allows it
	deciders  []decider
	withdraws bool
	stops     bool // its decider stops the session instead
	resumes   bool

	id      string
	outcome outcome
	result  approvals.Result
	replies []string // the keys of the replies that its queue entries are owed
}

// A decider is an approver who acts in a room, or without one through the API.
type decider struct {
	person  int // 1 or 2
	room    *room
	verdict approvals.Verdict
}

func (d decider) name() string { return []string{nodtest.Alice, nodtest.Bob}[d.person-1] }

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// newSession draws up the nth session of a seed. The mode allows a percentage of its requests.
func (r *rig) newSession(seed uint64, n, unasked int) *session {
	dice := rand.New(rand.NewPCG(seed, uint64(n)))
	s := &session{rig: r, agent: pick(dice, nodtest.Agent, otherAgent), name: fmt.Sprint("run ", n)}
	stopAt := dice.IntN(4 * sessionSize) // one session in four is stopped
	for i := range s.jobs {
		j := &s.jobs[i]
		*j = job{session: s, place: i, dice: rand.New(rand.NewPCG(dice.Uint64(), 0)), queued: r.redis != nil && dice.IntN(2) == 0}
		key := fmt.Sprintf("job-%d-%d", n, i)
		j.ask = approvals.Ask{Key: key, Session: s.name, Action: approvals.Action{Summary: key}}
		people := 1
		switch roll := dice.IntN(100); {
		case i == stopAt:
			j.stops, j.resumes = true, dice.IntN(3) > 0
		case dice.IntN(100) < unasked:
			j.unasked, j.ask.Action.Kind, j.ask.Action.Data, people = true, risk.KindCommand, "ls", 0
		case roll < 15:
			j.withdraws, people = true, dice.IntN(2)
		case roll < 30:
			j.ask.Timeout, people = fmt.Sprint(20+dice.IntN(300), "ms"), dice.IntN(2)
		case roll < 60:
			people = 2
		}
		for person := range people {
			j.deciders = append(j.deciders, decider{
				person + 1, pick(dice, nil, r.rooms[0], r.rooms[1]), pick(dice, approvals.Approve, approvals.Approve, approvals.Cancel),
			})
		}
	}
	return s
}

func (s *session) id() string { return approvals.SessionID(s.agent, s.name) }

func (s *session) run(ctx context.Context) {
	var wg sync.WaitGroup
	for lane := range lanes {
		wg.Go(func() {
			for i := lane; i < sessionSize && ctx.Err() == nil; i += lanes {
				s.jobs[i].run(ctx)
			}
		})
	}
	wg.Wait()
}

func (j *job) run(ctx context.Context) {
	asked := now()
	if !j.submit(ctx) {
		return
	}

	// Whatever takes effect after the agent has its answer can change nothing,
	// so an attempt of unknown fate may be taken to end there.
	waiting, settled := context.WithCancel(ctx)
	var others sync.WaitGroup
	for _, d := range j.deciders {
		others.Go(func() { j.decide(ctx, waiting, d) })
	}
	if j.withdraws {
		others.Go(func() { j.settle(ctx, j.agent, "/withdraw", nothing{}, outcome{status: approvals.Withdrawn}) })
	}
	j.outcome = j.await(ctx)
	if j.ask.Timeout != "" {
		j.add(asked, now(), op{settles, j.place, outcome{status: approvals.Expired}})
	}
	settled()
	others.Wait()

	if j.outcome.status == approvals.Approved && j.dice.IntN(2) == 0 {
		j.report(ctx)
	}
	if j.resumes {
		j.resume(ctx, j.deciders[0])
	}
}

// submit asks, sometimes twice, and learns the request's ID.
func (j *job) submit(ctx context.Context) bool {
	from, policy := now(), pending
	if j.unasked {
		policy = outcome{approvals.Approved, "mode:ask"}
	}
	var a answer
	for range pick(j.dice, 1, 1, 1, 1, 2) {
		if j.queued {
			j.replies = append(j.replies, j.post(ctx, j.agent, j.ask))
		} else if a, _ = j.call(ctx, j.agent, "/requests", j.ask); !j.saw(from, a) {
			return false
		}
	}
	if j.queued && j.unasked {
		a = j.reply(ctx, j.replies[0])
	} else if j.queued {
		a = j.find(ctx)
	}
	j.add(from, now(), op{asks, j.place, policy})
	return j.saw(from, a)
}

// find waits until nod has taken up the job's queue entry.
func (j *job) find(ctx context.Context) answer {
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, 500*time.Millisecond) {
		pause(ctx, wait)
		if a, _ := j.call(ctx, j.agent, requestPath("key:"+j.ask.Key), nil); a.Code != approvals.NotFound {
			return a
		}
	}
}

// saw notes what an answer said of the request, and reports whether it said anything.
func (j *job) saw(from int64, a answer) bool {
	switch {
	case a.Code == approvals.Unavailable:
		j.findings.add(unanswered, "%s: %s", j.ask.Key, a.Detail+a.Error)
	case a.ID == "":
		j.findings.add(lost, "%s: %s", j.ask.Key, a.Detail+a.Error)
	case a.Key != j.ask.Key || j.id != "" && a.ID != j.id:
		j.findings.add(doubled, "%s is %s, but an answer is about %s, %s", j.ask.Key, j.id, a.Key, a.ID)
	default:
		if j.id == "" {
			j.id = a.ID
		}
		j.add(from, now(), op{sees, j.place, outcomeOf(a.Request)})
		return true
	}
	return false
}

// await waits for the outcome, as the agent.
func (j *job) await(ctx context.Context) outcome {
	var a answer
	for _, key := range j.replies {
		// A reply tells of some moment since the ask, but an outcome lasts.
		a = j.reply(ctx, key)
		j.saw(now(), a)
	}
	for !j.queued && (a.Status == "" || a.Status == approvals.Pending) {
		from := now()
		if a, _ = j.call(ctx, j.agent, requestPath(j.id)+"?wait=2s", nil); !j.saw(from, a) {
			break
		}
	}
	return outcomeOf(a.Request)
}

func (j *job) report(ctx context.Context) {
	result := pick(j.dice, approvals.Completed, approvals.Failed)
	var a answer
	if j.queued {
		key := j.post(ctx, j.agent, map[string]string{"type": "result", "id": j.id, "status": string(result)})
		j.replies, a = append(j.replies, key), j.reply(ctx, key)
	} else {
		a, _ = j.call(ctx, j.agent, requestPath(j.id)+"/result", approvals.Report{Status: result})
	}
	if j.saw(now(), a) {
		j.result = result
	}
}

// settle tries to give the request an outcome through the API.
func (j *job) settle(ctx context.Context, as, path string, body any, o outcome) {
	from := now()
	a, _ := j.call(ctx, as, requestPath(j.id)+path, body)
	j.add(from, now(), op{settles, j.place, o})
	j.saw(from, a)
}

// decide acts as an approver. In a chat, that goes on for as long as the agent is waiting.
func (j *job) decide(ctx, waiting context.Context, d decider) {
	label, o := "Approve", outcome{approvals.Approved, d.name()}
	if d.verdict == approvals.Cancel {
		label, o.status = "Cancel", approvals.Cancelled
	}
	switch from := now(); {
	case d.room == nil && j.stops:
		j.steer(ctx, d, stops)
	case d.room == nil:
		j.settle(ctx, d.name(), "/decision", approvals.Decision{Verdict: d.verdict}, o)
	case j.stops:
		for range j.tap(waiting, d, j.id, "Stop All") {
			j.add(from, never, op{verb: stops})
		}
	default:
		if j.tap(waiting, d, j.id, label) > 0 {
			j.add(from, now(), op{settles, j.place, o})
		}
	}
}

// tap presses a part's button, and again now and then until ctx ends. It returns how often.
func (j *job) tap(ctx context.Context, d decider, part, label string) (taps int) {
	m, _ := d.room.await(ctx, part)
	b, ok := button(m, part, label)
	for ; ok && ctx.Err() == nil; pause(ctx, time.Second) {
		taps++
		_ = d.room.Tap(ctx, d.room.User(d.person), m, b) // a person only knows that nothing has happened yet
	}
	return taps
}

// steer stops or resumes the session through the API.
func (j *job) steer(ctx context.Context, d decider, v verb) {
	from := now()
	a, unknown := j.call(ctx, d.name(), "/sessions/"+j.session.id()+"/"+string(v), nothing{})
	if a.Code != "" {
		j.findings.add(unanswered, "%s %s: %s", v, j.name, a.Detail)
	}
	j.add(from, now(), op{verb: v})
	for range unknown {
		j.add(from, never, op{verb: v})
	}
}

func (j *job) resume(ctx context.Context, d decider) {
	if d.room == nil {
		j.steer(ctx, d, resumes)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	if from := now(); j.tap(ctx, d, "s-"+j.session.id()+"-1", "Resume") > 0 {
		j.add(from, never, op{verb: resumes})
	}
}
