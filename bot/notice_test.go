package bot_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

func TestLiftedStopSaysWhoseItWas(t *testing.T) {
	inEachChat(t, func(r *rig) {
		asked := r.ask(command("s", "make"))
		must(r.ops.StopSession(r.ctx, approvalstest.Alice, asked.SessionID))
		r.command(bob, "", "stop all")
		for part, by := range map[string]string{"s-" + asked.SessionID + "-1": "alice", "s--1": "bob"} {
			r.tap(alice, r.part(part, "Stop All by "+by), "", "Resume")
			r.part(part, "Resumed by alice", "It was stopped by "+by)
		}
	})
}

// The stand-ins refuse what does not fit, and these characters grow most when they are escaped or encoded.
func TestEveryListFitsAMessage(t *testing.T) {
	inEachChat(t, func(r *rig) {
		for _, character := range []string{"😀", "`", "<"} {
			var last approvals.Request
			for i := range 9 {
				text := fmt.Sprint(i, strings.Repeat(character, 400))
				ask := approvals.Ask{Session: text, Project: text, Action: approvals.Action{Kind: "edit", Target: "/" + text, Data: text}}
				scope := approvals.Decision{Verdict: approvals.Cancel, Scope: approvals.ScopeProject}
				must(r.ops.Decide(r.ctx, approvalstest.Alice, r.ask(ask).ID, scope))
				ask.Action.Target += "x"
				last = r.ask(ask)
			}
			r.command(alice, "", "status", "open sessions")
			r.command(alice, "", "stop", "Running sessions")
			r.command(alice, "", "history", "Cancelled by alice")
			r.command(alice, "", "rules", "saved by alice")
			r.command(alice, "", "digest", "Still waiting")
			r.choose(alice, r.card(last), last.ID, "Remember a decision", "Reject")
		}
	})
}

// past is a store whose clock shows a quarter of an hour ago.
type past struct{ approvals.Store }

func (s past) Get(ctx context.Context, channel string, keys ...string) (approvals.Snapshot, error) {
	snapshot, err := s.Store.Get(ctx, channel, keys...)
	snapshot.Now = snapshot.Now.Add(-15 * time.Minute)
	return snapshot, err
}

func TestSessionThatWaitsIsNotQuiet(t *testing.T) {
	inEachChat(t, func(r *rig) {
		waiting := r.ask(command("waiting", "make"))
		for i := range 7 {
			r.ask(command("waiting", fmt.Sprint("ls dir", i)))
		}
		r.panel(waiting, "ls dir6", "Running")
		r.panel(r.ask(command("quiet", "ls")), "Quiet")
	}, func(r *rig) { r.store = past{r.store} })
}

// straggling is a chat whose first post times out, and lands only when it is let go.
type straggling struct {
	bot.Chat
	land chan func()
	lose atomic.Bool
}

func (s *straggling) Post(ctx context.Context, to bot.Place, m bot.Message) (string, error) {
	if s.lose.Swap(false) {
		s.land <- func() { must(s.Chat.Post(ctx, to, m)) }
	} else if !strings.Contains(m.Alert, "straggler") {
		return s.Chat.Post(ctx, to, m)
	}
	return "", &bot.Failure{Kind: bot.Unsure, Reason: "timeout"}
}

func TestCardThatLandsAfterItsOutcomeIsCorrectedWhenFound(t *testing.T) {
	t.Parallel()
	s := &straggling{land: make(chan func(), 1)}
	s.lose.Store(true)
	r := newRig(t, []string{"slack"}, func(r *rig) {
		s.Chat = r.connect()
		r.connect = func() bot.Chat { return s }
	})
	asked := r.ask(command("", "make straggler"))
	land := <-s.land
	must(r.ops.Withdraw(r.ctx, approvalstest.Agent, asked.ID))
	r.card(r.ask(command("", "make"))) // so the first is no longer waiting to be posted
	land()

	r.Inject(chattest.Post, chattest.LostAnswer, 1)
	r.ask(command("", "make more"))
	r.settled(asked, "Withdrawn")
}
