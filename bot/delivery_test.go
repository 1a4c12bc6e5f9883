package bot_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

func timeAgo(d string) time.Time { return time.Now().Add(-must(time.ParseDuration(d))) }

func (r *rig) decide(request approvals.Request, verdict approvals.Verdict) {
	must(r.ops.Decide(r.ctx, approvalstest.Alice, request.ID, approvals.Decision{Verdict: verdict}))
}

func TestOneRightCardDespiteFaults(t *testing.T) {
	inEachChat(t, func(r *rig) {
		for i, fault := range []chattest.Fault{chattest.ServerError, chattest.LostAnswer, chattest.RateLimit} {
			for _, session := range []string{"", fmt.Sprint("s", i)} {
				n := 2
				if fault == chattest.RateLimit {
					n = 1
				}
				r.Inject(chattest.Post, fault, n)
				asked := r.ask(command(session, "make"))
				card := r.card(asked)
				r.Heal()
				r.Inject(chattest.Edit, fault, 1)
				r.tap(alice, card, asked.ID, "Approve")
				r.settled(asked, "Approved")
				r.Heal()
			}
		}
		if all := r.Messages(r.Room(1)); len(all) != 9 {
			r.Errorf("want 6 cards and 3 panels, got %+v", all)
		}
	})
}

func TestTapAfterADroppedSocket(t *testing.T) {
	inEachChat(t, func(r *rig) {
		first, second := r.ask(command("s", "make a")), r.ask(command("s", "make b"))
		r.tap(alice, r.card(first), first.ID, "Approve")
		r.Disconnect()
		r.tap(alice, r.card(second), second.ID, "Approve")
		r.settled(second, "Approved")
	})
}

func TestUndeliveredSaysWhy(t *testing.T) {
	inEachChat(t, func(r *rig) {
		r.Inject(chattest.Post, chattest.Forbidden, -1)
		waiting := r.ask(command("", "make later"))
		r.eventually("the agent is told why", func() bool {
			ask := command("s", "make")
			ask.Timeout = "100ms"
			return strings.HasPrefix(strings.ToLower(r.want(r.ask(ask), "expired").Note), "not delivered to "+r.chat.Name()+": ")
		})
		r.Heal()
		r.card(waiting)
	})
}

func TestDeletedMessagesComeBack(t *testing.T) {
	inEachChat(t, func(r *rig) {
		asked := r.ask(command("s", "make"))
		r.Delete(r.card(asked))
		r.command(alice, "", "status", "make")
		r.decide(asked, approvals.Cancel)
		r.settled(asked, "Cancelled")

		r.Delete(r.panel(asked, "Cancelled"))
		next := r.ask(command("s", "make again"))
		r.panel(asked, "make again")
		r.tap(alice, r.card(next), next.ID, "Approve")
		r.settled(next, "Approved")
	})
}

// forgetful is a store that loses what delivery notes, as a crash just after a post does.
type forgetful struct {
	approvals.Store
	on atomic.Bool
}

func (s *forgetful) Commit(ctx context.Context, channel string, c approvals.Commit) error {
	if s.on.Load() && len(c.Puts) > 0 && strings.HasPrefix(c.Puts[0].Key, "chat/") {
		<-ctx.Done()
		return errors.New("the process has died")
	}
	return s.Store.Commit(ctx, channel, c)
}

func TestUnnotedPostsAreFoundAfterARestart(t *testing.T) {
	inEachChat(t, func(r *rig) {
		store := r.store.(*forgetful)
		store.on.Store(true)
		requests := []approvals.Request{r.ask(command("s", "make a")), r.ask(command("", "make b")), r.ask(command("t", "make c"))}
		for _, asked := range requests {
			r.card(asked)
		}
		r.stop()
		store.on.Store(false)
		r.decide(requests[2], approvals.Approve)
		unposted := r.ask(command("s", "make d"))
		posts := r.Calls(chattest.Post)

		r.start()
		r.settled(requests[2], "Approved")
		for _, asked := range []approvals.Request{requests[0], requests[1], unposted} {
			r.tap(alice, r.card(asked), asked.ID, "Cancel")
			r.settled(asked, "Cancelled")
		}
		if n := r.Calls(chattest.Post) - posts; n != 1 {
			r.Errorf("%d posts after the restart, want 1", n)
		}
	}, func(r *rig) { r.store = &forgetful{Store: r.store} })
}

// late is a chat whose first post times out, and lands only after it was repeated.
type late struct {
	bot.Chat
	calls atomic.Int32
}

func (l *late) Post(ctx context.Context, to bot.Place, m bot.Message) (string, error) {
	switch l.calls.Add(1) {
	case 1:
		return "", &bot.Failure{Kind: bot.Unsure, Reason: "timeout"}
	case 2:
		defer func() { _, _ = l.Chat.Post(ctx, to, m) }()
	}
	return l.Chat.Post(ctx, to, m)
}

// Discord merges such posts by their nonce, so only Slack can show a duplicate.
func TestLateDuplicateIsRetiredWhenTapped(t *testing.T) {
	t.Parallel()
	r := newRig(t, []string{"slack"}, func(r *rig) {
		connect := r.connect
		r.connect = func() bot.Chat { return &late{Chat: connect()} }
	})
	asked := r.ask(command("", "make"))
	r.eventually("both have landed", func() bool { return len(r.Messages(r.Room(1))) == 2 })
	r.tap(alice, r.Messages(r.Room(1))[1], asked.ID, "Approve")
	r.want(asked, "approved by alice")
	r.message("retired duplicate", func(m chattest.Message) bool { return says(m, "sent twice") && len(m.Buttons) == 0 })
	r.settled(asked, "Approved")
}

func TestBurstSharesMessages(t *testing.T) {
	inEachChat(t, func(r *rig) {
		r.Inject(chattest.Post, chattest.ServerError, -1)
		var requests []approvals.Request
		for i := range 30 {
			requests = append(requests, r.ask(command("burst", fmt.Sprint("make target-", i, "."))))
		}
		quiet := r.ask(command("quiet", "make one"))
		r.Heal()
		for _, asked := range requests {
			r.card(asked, asked.Gist)
		}
		r.card(quiet)
		cards := r.showing(func(m chattest.Message) bool { return m.Thread != "" })
		if turn := slices.IndexFunc(cards, func(m chattest.Message) bool { return m.Parts[0] == quiet.ID }); len(cards) > 7 || turn > 1 {
			r.Errorf("%d messages, and the quiet session's is number %d", len(cards), turn+1)
		}

		r.tap(alice, r.card(requests[1]), requests[1].ID, "Approve")
		r.settled(requests[1])
		r.want(requests[0], "pending")
		r.tap(alice, r.card(requests[2]), requests[2].ID, "Cancel")
		r.want(requests[2], "cancelled")
	})
}

func TestStopDoesNotWaitForQueuedCards(t *testing.T) {
	inEachChat(t, func(r *rig) {
		first := r.ask(command("s", "make"))
		card := r.card(first)
		r.Inject(chattest.Post, chattest.RateLimit, -1)
		var last approvals.Request
		for range 200 {
			last = r.ask(command("s", "make more"))
		}
		r.tap(alice, card, first.ID, "Stop All")
		r.want(last, "stopped by alice")
		r.Heal()
		r.part("s-" + first.SessionID + "-1")
		r.panel(first, "Never ran: 201")
		if cards := r.showing(func(m chattest.Message) bool { return m.Thread != "" }); len(cards) != 1 {
			r.Errorf("%d messages in the thread, want 1", len(cards))
		}
	})
}

func TestOneChatFailsAndTheOtherWorks(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*chat){
		"down":    func(c *chat) { c.Inject(chattest.Any, chattest.ServerError, -1) },
		"revoked": func(c *chat) { c.Inject(chattest.Any, chattest.Revoked, -1) },
		"slow":    func(c *chat) { c.Slow(2 * time.Second) },
	} {
		for _, chats := range [][]string{{"slack", "discord"}, {"discord", "slack"}} {
			t.Run(chats[1]+" "+name, func(t *testing.T) {
				t.Parallel()
				r := newRig(t, chats)
				spoil(r.chats[1])
				asked := r.ask(command("", "make"))
				r.tap(alice, r.card(asked), asked.ID, "Approve")
				r.settled(asked, "Approved")
				r.chats[1].Heal()
				r.chats[1].settled(asked, "Approved by alice")
			})
		}
	}
}

// halting is a store that notes posts but never that their tasks are done, as a crash in the middle of a save does.
type halting struct {
	approvals.Store
	on atomic.Bool
}

func (s *halting) Commit(ctx context.Context, channel string, c approvals.Commit) error {
	if s.on.Load() && len(c.Puts) > 0 && strings.HasPrefix(c.Puts[0].Key, "chat/") {
		c.Remove = nil
	}
	return s.Store.Commit(ctx, channel, c)
}

func TestNotedCardIsNotPostedAgain(t *testing.T) {
	inEachChat(t, func(r *rig) {
		store := r.store.(*halting)
		store.on.Store(true)
		r.Inject(chattest.Post, chattest.ServerError, -1)
		asked := r.ask(command("", "make"))
		r.eventually("the task is stored", func() bool {
			return must(store.Count(r.ctx, "ops", "chat/"+r.chat.Name()+"/"+r.Room(1)+"/tasks")) > 0
		})
		r.Heal()
		r.eventually("the post is noted", func() bool {
			return must(store.Get(r.ctx, "ops", "chat/"+r.chat.Name()+"/"+r.Room(1)+"/post/"+asked.ID)).Records[0].Version != ""
		})
		r.stop()
		store.on.Store(false)
		r.decide(asked, approvals.Approve)

		r.start()
		r.card(r.ask(command("", "make more")))
		r.settled(asked, "Approved")
	}, func(r *rig) { r.store = &halting{Store: r.store} })
}

// threadless is a chat in which every thread is closed as soon as it opens.
type threadless struct{ bot.Chat }

func (c threadless) Post(ctx context.Context, to bot.Place, m bot.Message) (string, error) {
	if to.Thread != "" {
		return "", &bot.Failure{Kind: bot.Gone, Reason: "cannot_reply_to_message"}
	}
	return c.Chat.Post(ctx, to, m)
}

func TestCardGoesInTheRoomWhenNoThreadTakesIt(t *testing.T) {
	inEachChat(t, func(r *rig) {
		asked := r.ask(command("s", "make"))
		r.eventually("something ends the attempts", func() bool {
			all := r.Messages(r.Room(1))
			if len(all) > 4 {
				r.Fatalf("%d messages for one request", len(all))
			}
			return slices.ContainsFunc(all, func(m chattest.Message) bool { return slices.Contains(m.Parts, asked.ID) })
		})
		r.tap(alice, r.card(asked), asked.ID, "Approve")
		r.settled(asked, "Approved")
	}, func(r *rig) {
		connect := r.connect
		r.connect = func() bot.Chat { return threadless{connect()} }
	})
}
