//go:build unix

package faults

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/nod-approvals/nod/approvals"
)

// An outcome is what everybody must agree on about a request.
type outcome struct {
	status approvals.Status
	by     string
}

func outcomeOf(r approvals.Request) outcome {
	if r.Status == approvals.Approved || r.Status == approvals.Cancelled {
		return outcome{r.Status, strings.Join(r.DecidedBy, ",")}
	}
	return outcome{status: r.Status}
}

var pending, stopped = outcome{status: approvals.Pending}, outcome{status: approvals.Stopped}

// An op is something that was done to a session, or seen of it.
type op struct {
	verb    verb
	request int // its place in the session
	outcome outcome
}

type verb string

const (
	asks    verb = "ask"    // the outcome is what the policy gives it
	settles verb = "settle" // a decision, a withdrawal or the deadline
	sees    verb = "see"
	stops   verb = "stop"
	resumes verb = "resume"
)

// A world is a session as nod promises it to be.
type world struct {
	stopped  bool
	requests [sessionSize]outcome
}

// step is the specification: the first outcome stands, a stop settles what is
// pending and what comes until the resume, and all see the same.
func step(w world, o op) (world, bool) {
	r := &w.requests[o.request]
	switch o.verb {
	case sees:
		return w, *r == o.outcome
	case asks:
		if *r = o.outcome; w.stopped {
			*r = stopped
		}
	case settles:
		if *r == pending {
			*r = o.outcome
		}
	case stops:
		w.stopped = true
		for i := range w.requests {
			if w.requests[i] == pending {
				w.requests[i] = stopped
			}
		}
	case resumes:
		w.stopped = false
	}
	return w, true
}

// A history is all that a session's agent and approvers did and saw.
type history struct {
	mu  sync.Mutex
	ops []porcupine.Operation
}

var epoch = time.Now()

func now() int64 { return int64(time.Since(epoch)) }

// never is the end of an op that may take effect at any later time, or not at all.
const never = math.MaxInt64

// add notes an op that took effect at some instant between from and to.
func (h *history) add(from, to int64, o op) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ops = append(h.ops, porcupine.Operation{Input: o, Call: from, Return: max(from, to)})
}

// linearisable reports whether one order of the ops explains all that was seen.
func (h *history) linearisable() bool {
	return porcupine.CheckOperationsTimeout(porcupine.Model{
		Init: func() any { return world{} },
		Step: func(state, input, _ any) (bool, any) {
			next, ok := step(state.(world), input.(op))
			return ok, next
		},
	}, h.ops, time.Minute) == porcupine.Ok
}

func (h *history) String() string {
	var b strings.Builder
	for _, o := range h.ops {
		fmt.Fprintf(&b, "\n\t%v to %v: %v", time.Duration(o.Call), time.Duration(o.Return), o.Input)
	}
	return b.String()
}

func TestSpecification(t *testing.T) {
	t.Parallel()
	yes, no := outcome{approvals.Approved, "alice"}, outcome{approvals.Cancelled, "bob"}
	for name, c := range map[string]struct {
		ops  []op
		want bool
	}{
		"the first decision stands": {[]op{{asks, 0, pending}, {settles, 0, yes}, {settles, 0, no}, {sees, 0, yes}}, true},
		"the second decision wins":  {[]op{{asks, 0, pending}, {settles, 0, yes}, {settles, 0, no}, {sees, 0, no}}, false},
		"a decision is lost":        {[]op{{asks, 0, pending}, {settles, 0, yes}, {sees, 0, pending}}, false},
		"approved by nobody":        {[]op{{asks, 0, pending}, {sees, 0, yes}}, false},
		"approved during a stop":    {[]op{{verb: stops}, {asks, 0, yes}, {sees, 0, yes}}, false},
		"revived by a resume":       {[]op{{asks, 0, pending}, {verb: stops}, {verb: resumes}, {sees, 0, pending}}, false},
	} {
		var h history
		for i, o := range c.ops {
			h.add(int64(2*i), int64(2*i+1), o)
		}
		if got := h.linearisable(); got != c.want {
			t.Errorf("%s: linearisable is %t", name, got)
		}
	}
}
