package bot_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

func TestUnnotedThreadsAreFoundAfterARestart(t *testing.T) {
	inEachChat(t, func(r *rig) {
		store := r.store.(*forgetful)
		store.on.Store(true)
		var requests []approvals.Request
		for i := range 8 {
			requests = append(requests, r.ask(command(fmt.Sprint("s", i), "make")))
			r.card(requests[i])
		}
		r.stop()
		store.on.Store(false)
		must(r.ops.Withdraw(r.ctx, approvalstest.Agent, requests[0].ID))
		posts := r.Calls(chattest.Post)

		r.start()
		r.settled(requests[0], "Withdrawn")
		for _, asked := range requests[1:] {
			r.decide(asked, approvals.Cancel)
			r.settled(asked, "Cancelled")
		}
		if n := r.Calls(chattest.Post) - posts; n != 0 {
			r.Errorf("%d posts after the restart", n)
		}
	}, func(r *rig) { r.store = &forgetful{Store: r.store} })
}

// A sleeper is a process that is paused just as it sends a card, and so renews no lease.
type sleeper struct {
	approvals.Store
	posting, editing atomic.Bool // where it will fall asleep
	asleep, woken    chan struct{}
	sent             chan struct{}
}

func (s *sleeper) Lease(ctx context.Context, channel, name, holder string, ttl time.Duration) (bool, error) {
	select {
	case <-s.asleep:
		return false, context.DeadlineExceeded
	default:
		return s.Store.Lease(ctx, channel, name, holder, ttl)
	}
}

type sleepyChat struct {
	bot.Chat
	*sleeper
}

func (s *sleeper) doze(ctx context.Context, now *atomic.Bool, send func(context.Context)) {
	if now.Swap(false) {
		close(s.asleep)
		<-s.woken
		defer close(s.sent)
		ctx = context.WithoutCancel(ctx)
	}
	send(ctx)
}

func (c sleepyChat) Post(ctx context.Context, to bot.Place, m bot.Message) (id string, err error) {
	c.doze(ctx, &c.posting, func(ctx context.Context) { id, err = c.Chat.Post(ctx, to, m) })
	return id, err
}

func (c sleepyChat) Edit(ctx context.Context, at bot.Place, id string, m bot.Message) (err error) {
	c.doze(ctx, &c.editing, func(ctx context.Context) { err = c.Chat.Edit(ctx, at, id, m) })
	return err
}

// withSleeper returns a rig whose leader can be paused, and a function that has another take over and then wakes it.
func withSleeper(t *testing.T) (r *rig, s *sleeper, succeed func(meanwhile func())) {
	t.Parallel()
	s = &sleeper{asleep: make(chan struct{}), woken: make(chan struct{}), sent: make(chan struct{})}
	var connect func() bot.Chat
	r = newRig(t, []string{"slack"}, func(r *rig) {
		s.Store, r.store, connect = r.store, s, r.connect
		r.connect = func() bot.Chat { return sleepyChat{connect(), s} }
	})
	wake := sync.OnceFunc(func() { close(s.woken) })
	t.Cleanup(wake)
	return r, s, func(meanwhile func()) {
		<-s.asleep
		r.store, r.connect = s.Store, connect
		r.start()
		meanwhile()
		wake()
		<-s.sent
	}
}

func TestPausedLeadersPostIsRetired(t *testing.T) {
	r, s, succeed := withSleeper(t)
	s.posting.Store(true)
	asked := r.ask(command("", "make"))
	succeed(func() {
		r.card(asked)
		r.decide(asked, approvals.Cancel)
		r.settled(asked, "Cancelled")
	})
	r.message("retired duplicate", func(m chattest.Message) bool { return says(m, "sent twice") })
	r.settled(asked, "Cancelled")
}

func TestPausedLeadersEditIsUndone(t *testing.T) {
	r, s, succeed := withSleeper(t)
	r.Inject(chattest.Post, chattest.RateLimit, 1) // so that the two share a message
	first, second := r.ask(command("", "make a")), r.ask(command("", "make b"))
	r.card(second, "make a")
	r.eventually("the message is noted", func() bool {
		return must(s.Get(r.ctx, "ops", "chat/slack/"+r.Room(1)+"/post/"+second.ID)).Records[0].Version != ""
	})
	s.editing.Store(true)
	r.decide(first, approvals.Approve)
	succeed(func() {
		r.decide(second, approvals.Cancel)
		r.settled(second, "Cancelled")
	})
	r.settled(second, "Cancelled")
}

// echoing is a chat that keeps its last input, to hand it over again as a replica that was held up would.
type echoing struct {
	bot.Chat
	again chan func()
}

func (e echoing) Listen(ctx context.Context, handle func(context.Context, bot.Input) bot.Reply) {
	e.Chat.Listen(ctx, func(inputCtx context.Context, in bot.Input) bot.Reply {
		e.again <- func() { handle(ctx, in) }
		return handle(inputCtx, in)
	})
}

// Only Discord hands a tap to every replica.
func TestLateCopyOfAStopChangesNothing(t *testing.T) {
	t.Parallel()
	again := make(chan func(), 1)
	r := newRig(t, []string{"discord"}, func(r *rig) {
		connect := r.connect
		r.connect = func() bot.Chat { return echoing{connect(), again} }
	})
	asked := r.ask(command("s", "make"))
	r.tap(alice, r.card(asked), asked.ID, "Stop All")
	r.want(asked, "stopped by alice")
	must(r.ops.ResumeSession(r.ctx, approvalstest.Alice, asked.SessionID, 0))
	(<-again)()
	r.want(r.ask(command("s", "make")), "pending")
}

func TestFloodOfSessionsStarvesNobody(t *testing.T) {
	inEachChat(t, func(r *rig) {
		const flood = 60
		var last approvals.Request
		r.Inject(chattest.Post, chattest.RateLimit, -1)
		for i := range flood {
			last = r.ask(command(fmt.Sprint("flood ", i), "make"))
		}
		asking := must(r.ops.Ask(r.ctx, approvalstest.OtherAgent, command("asking", "make")))
		reading := must(r.ops.Ask(r.ctx, approvalstest.OtherAgent, command("reading", "ls")))
		r.eventually("the reading session waits for its panel", func() bool {
			tasks := must(r.store.Range(r.ctx, "ops", approvals.Range{Index: "chat/" + r.chat.Name() + "/" + r.Room(1) + "/tasks", Limit: 1000}))
			return strings.Contains(strings.Join(tasks, " "), reading.SessionID+"/panel/")
		})
		r.Heal()
		r.card(last)
		all := r.Messages(r.Room(1))
		for part, within := range map[string]int{asking.ID: 8, "p-" + reading.SessionID: flood} {
			if i := slices.IndexFunc(all, func(m chattest.Message) bool { return m.Parts[0] == part }); i < 0 || i >= within {
				r.Errorf("%s is message %d of %d", part, i+1, len(all))
			}
		}
	})
}
