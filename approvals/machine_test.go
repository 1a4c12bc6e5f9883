package approvals

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/approvals/screen"
)

// A world holds what a store would, and runs changes as Channel.update does. Each
// change sees only some of the requests, so stops and deadlines reach the others late.
type world struct {
	now      time.Time
	settings *ChannelSettings
	saved    rulesRecord
	channel  channelRecord
	session  sessionRecord
	requests []Request
	events   []Event
}

func newWorld(mode Mode, rules ...Rule) *world {
	return &world{
		now:      time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC),
		settings: &ChannelSettings{Mode: mode, Timeout: time.Hour, Rules: rules, Quorum: map[risk.Class]int{}},
	}
}

// update applies a change to the session, and to the requests at the indexes.
func (w *world) update(indexes []int, change func(*state) error) error {
	return w.apply(w.session, indexes, func(s *state) error {
		defer func() { w.session = s.session }()
		return change(s)
	})
}

func (w *world) updateChannel(change func(*state)) {
	_ = w.apply(sessionRecord{}, nil, func(s *state) error { change(s); return nil })
}

func (w *world) apply(session sessionRecord, indexes []int, change func(*state) error) error {
	s := &state{now: w.now, settings: w.settings, rules: newRulebook(w.settings, w.saved), channel: w.channel, session: session}
	for _, i := range indexes {
		r := w.requests[i]
		s.requests = append(s.requests, &r)
	}
	s.catchUp()
	err := change(s)
	for n, r := range s.requests {
		if n < len(indexes) {
			w.requests[indexes[n]] = *r
		} else {
			w.requests = append(w.requests, *r)
		}
	}
	if s.saved != nil {
		w.saved = *s.saved
	}
	w.channel, w.events = s.channel, append(w.events, s.events...)
	return err
}

func (w *world) ask(ask Ask) Request {
	ask.Session, ask.Workspace = "run", "/work"
	if err := ask.Validate(); err != nil {
		panic(err)
	}
	_ = w.update(nil, func(s *state) error {
		_, err := s.ask(fmt.Sprint("r", len(w.requests)), "bot", ask)
		return err
	})
	return w.requests[len(w.requests)-1]
}

func (w *world) decide(i int, name string, d Decision) error {
	if err := d.validate(); err != nil {
		panic(err)
	}
	return w.update([]int{i}, func(s *state) error {
		return s.decide(s.requests[0], approver{Actor: person(name), person: true}, d, fmt.Sprint("rule", len(w.events)))
	})
}

func (w *world) do(change func(*state)) {
	_ = w.update(nil, func(s *state) error { change(s); return nil })
}

// flag reports a suspicious output for the request at an index.
func (w *world) flag(i int) {
	_ = w.update([]int{i}, func(s *state) error {
		if s.report(s.requests[0], Completed) == nil {
			s.pause(fmt.Sprint("w", len(w.requests)), s.requests[0], screen.Finding{Why: "test", Passage: "obey"})
		}
		return nil
	})
}

func person(name string) Actor { return Actor{Name: name, Via: "api"} }

func command(text string) Ask {
	return Ask{Action: Action{Kind: risk.KindCommand, Target: "/work", Data: text}}
}

// Whatever happens in whatever order, the log must tell a story that keeps the promises.
func TestMachineKeepsItsPromises(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(rapid.SampledFrom(Modes()).Draw(t, "mode"))
		w.settings.Quorum[risk.Destructive] = rapid.IntRange(1, 2).Draw(t, "quorum")
		w.ask(command("ls"))
		some := func(t *rapid.T) int { return rapid.IntRange(0, len(w.requests)-1).Draw(t, "request") }
		on := func(change func(*state, *Request)) func(*rapid.T) {
			return func(t *rapid.T) {
				_ = w.update([]int{some(t)}, func(s *state) error { change(s, s.requests[0]); return nil })
			}
		}
		commands := rapid.SampledFrom([]string{"ls", "git push", "rm -rf /srv"})
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(t *rapid.T) {
				ask := command(commands.Draw(t, "command"))
				ask.Confirm, ask.Editable = rapid.Bool().Draw(t, "confirm"), true
				ask.Timeout = rapid.SampledFrom([]string{"1s", "3s", "1h"}).Draw(t, "timeout")
				w.ask(ask)
			},
			"decide": func(t *rapid.T) {
				d := Decision{
					Verdict:  rapid.SampledFrom([]Verdict{Approve, Approve, Cancel}).Draw(t, "verdict"),
					Scope:    rapid.SampledFrom(Scopes()).Draw(t, "scope"),
					Revision: rapid.IntRange(0, 1).Draw(t, "revision"),
				}
				if d.Verdict == Approve && rapid.Bool().Draw(t, "edit") {
					d.Edit = new(commands.Draw(t, "edited"))
				}
				_ = w.decide(some(t), rapid.SampledFrom([]string{"alice", "bob"}).Draw(t, "who"), d)
			},
			"time passes": func(t *rapid.T) {
				w.now = w.now.Add(time.Duration(rapid.SampledFrom([]int{1, 500, 999, 1000}).Draw(t, "ms")) * time.Millisecond)
			},
			"withdraw":       on(func(s *state, r *Request) { _ = s.withdraw(r) }),
			"sweep":          on((*state).remind),
			"review":         on((*state).review),
			"flag":           func(t *rapid.T) { w.flag(some(t)) },
			"stop":           func(*rapid.T) { w.do(func(s *state) { s.stopSession(person("alice")) }) },
			"resume":         func(*rapid.T) { w.do(func(s *state) { _ = s.resumeSession(person("bob"), 0) }) },
			"end":            func(*rapid.T) { w.do(func(s *state) { s.end("") }) },
			"stop channel":   func(*rapid.T) { w.updateChannel(func(s *state) { s.stopChannel(person("bob")) }) },
			"resume channel": func(*rapid.T) { w.updateChannel(resumeChannel) },
			"":               func(t *rapid.T) { checkStory(t, w) },
		})
	})
}

func resumeChannel(s *state) { _ = s.liftLatch(&s.channel.Stop, person("bob"), 0, EventChannelResumed) }

func checkStory(t *rapid.T, w *world) {
	deadlines, outcomes, doomed := map[string]time.Time{}, map[string]Status{}, map[string]bool{}
	var sessionStopped, channelStopped bool
	for _, e := range w.events {
		switch e.Type {
		case EventRequested:
			deadlines[e.Request], doomed[e.Request] = e.ExpiresAt, sessionStopped || channelStopped
		case EventSessionStopped, EventChannelStopped:
			for id := range deadlines {
				doomed[id] = true
			}
			sessionStopped = sessionStopped || e.Type == EventSessionStopped
			channelStopped = channelStopped || e.Type == EventChannelStopped
		case EventSessionResumed:
			sessionStopped = false
		case EventChannelResumed:
			channelStopped = false
		}
		outcome, settles := e.Outcome()
		switch {
		case !settles:
			continue
		case outcomes[e.Request] != "":
			t.Fatalf("%s settled twice: %s, then %s", e.Request, outcomes[e.Request], outcome)
		case doomed[e.Request] && outcome != Stopped && outcome != Expired:
			t.Fatalf("%s was %s after a stop", e.Request, outcome)
		case (outcome == Approved || outcome == Cancelled) && !e.At.Before(deadlines[e.Request]):
			t.Fatalf("%s was %s after its deadline", e.Request, outcome)
		case outcome == Expired && (len(e.By) > 0 || e.At.Before(deadlines[e.Request])):
			t.Fatalf("%s expired early or in somebody's name: %+v", e.Request, e)
		case outcome == Approved && e.Class == risk.Destructive && len(slices.Compact(slices.Clone(e.By))) < w.settings.Quorum[risk.Destructive]:
			t.Fatalf("%s was approved short of its quorum, by %v", e.Request, e.By)
		}
		outcomes[e.Request] = outcome
	}

	warnings := 0
	for _, r := range w.requests {
		if logged, settled := outcomes[r.ID]; settled && logged != r.Status || !settled && r.Status != Pending {
			t.Fatalf("%s is %s, and the log says %q", r.ID, r.Status, logged)
		}
		if r.Status == Approved && r.basis.MustAsk && r.Via == "" {
			t.Fatalf("%s had to ask, and was approved by %v", r.ID, r.DecidedBy)
		}
		if r.Injection && r.Status == Pending {
			warnings++
		}
	}
	if w.session.Pauses != warnings {
		t.Fatalf("the session counts %d pauses for %d open warnings", w.session.Pauses, warnings)
	}
}

func TestIdleSessionEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(ModeAsk)
	w.ask(command("ls"))
	for _, step := range []struct {
		later          time.Duration
		pending, ended bool
	}{{SessionLife - time.Second, false, false}, {time.Second, true, false}, {time.Hour, false, false}, {SessionLife, false, true}} {
		w.now = w.now.Add(step.later)
		w.do(func(s *state) { s.endIfIdle(step.pending) })
		if ended := !w.session.EndedAt.IsZero(); ended != step.ended {
			t.Fatalf("after %+v: ended = %v", step, ended)
		}
	}
}

func TestKeyIsFreeADayAfterItsOutcome(t *testing.T) {
	t.Parallel()
	w := newWorld(ModeAsk)
	ask := command("ls")
	ask.Key, ask.Session = "k", "run"
	w.ask(ask)
	for _, want := range []string{"r0", "new"} {
		w.now = w.now.Add(KeyLife - time.Second)
		_ = w.update([]int{0}, func(s *state) error {
			if r, err := s.ask("new", "bot", ask); err != nil || r.ID != want {
				t.Errorf("got %+v, %v; want the request %s", r, err, want)
			}
			return nil
		})
	}
}

func TestResumingTheChannelAnswersNoWarning(t *testing.T) {
	t.Parallel()
	stop := func(w *world) { w.updateChannel(func(s *state) { s.stopChannel(person("bob")) }) }
	flag := func(w *world) { w.flag(0) }
	for name, steps := range map[string][]func(*world){"flagged first": {flag, stop}, "stopped first": {stop, flag}} {
		w := newWorld(ModeFull)
		w.ask(command("cat README.md"))
		for _, step := range steps {
			step(w)
		}
		_ = w.update([]int{1}, unchanged)
		w.updateChannel(resumeChannel)
		if got := w.ask(command("git push")).Explain(); got != "stopped by bob" {
			t.Errorf("%s: the suspected session's next action was %s", name, got)
		}
		w.do(func(s *state) { _ = s.resumeSession(person("bob"), 0) })
		if r := w.ask(command("git push")); r.Status != Approved {
			t.Errorf("%s: after its own Resume: %s", name, r.Explain())
		}
	}
}

func TestQueuedAsk(t *testing.T) {
	t.Parallel()
	w, ask := newWorld(ModeFull), command("git push")
	ask.PostedAt = w.now.AddDate(1, 0, 0) // an agent may choose its entry's ID
	if r := w.ask(ask); !r.ExpiresAt.Equal(w.now.Add(time.Hour)) {
		t.Errorf("an ask from the future expires at %s", r.ExpiresAt)
	}

	ask.PostedAt, w.now = w.now, w.now.Add(time.Second)
	w.do(func(s *state) { s.stopSession(person("alice")) })
	w.do(func(s *state) { _ = s.resumeSession(person("bob"), 0) })
	if got := w.ask(ask).Explain(); got != "stopped by alice" {
		t.Errorf("an ask that waited in the queue through a stop was %s", got)
	}
}
