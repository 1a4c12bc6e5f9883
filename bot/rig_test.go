package bot_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/discord"
	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/adapters/slack"
	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/store/storetest"
)

// The users of every stand-in.
const (
	alice = iota + 1
	bob
	viewer
	neighbour
	stranger
)

// A rig is the real engine, bot and adapters, in front of stand-ins.
type rig struct {
	*testing.T
	*chat            // the first of chats
	chats    []*chat // all that the channel ops uses
	ctx      context.Context
	store    approvals.Store
	settings *approvals.Settings
	ops      *approvals.Channel
	stop     func()
}

// A chat is a stand-in, and what its users have been shown privately.
type chat struct {
	chattest.StandIn
	t       *testing.T
	connect func() bot.Chat

	mu      sync.Mutex
	private []chattest.Message
}

func newChat(t *testing.T, name string) *chat {
	c := &chat{t: t}
	if log := approvalstest.Log(t); name == "slack" {
		server := slacktest.New()
		c.StandIn, c.connect = server, func() bot.Chat {
			return slack.New(slack.Config{BotToken: slacktest.BotToken, AppToken: slacktest.AppToken, APIURL: server.APIURL(), Log: log, Replicas: 2})
		}
	} else {
		server := discordtest.New(discordtest.Options{})
		c.StandIn, c.connect = server, func() bot.Chat {
			return discord.New(discord.Config{Token: discordtest.Token, APIURL: server.URL(), Log: log})
		}
	}
	c.Watch(func(m chattest.Message) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if m.Private != "" {
			c.private = append(c.private, m)
		}
	})
	t.Cleanup(func() {
		if refusals := c.Refusals(); len(refusals) > 0 {
			t.Errorf("%s refused: %v", name, refusals)
		}
		c.Close()
	})
	return c
}

// inEachChat runs one test of behaviour against Slack and against Discord.
func inEachChat(t *testing.T, test func(*rig), adjust ...func(*rig)) {
	t.Parallel()
	for _, name := range []string{"slack", "discord"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newRig(t, []string{name}, adjust...))
		})
	}
}

func newRig(t *testing.T, chats []string, adjust ...func(*rig)) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	r := &rig{T: t, ctx: ctx, store: storetest.Bolt(t), settings: approvalstest.Settings()}
	for _, name := range chats {
		c := newChat(t, name)
		r.chats = append(r.chats, c)
		r.settings.Channels["ops"].Rooms[name], r.settings.Channels["lab"].Rooms[name] = c.Room(1), c.Room(2)
		for i, person := range []string{"alice", "bob", "audra", "lena"} {
			r.settings.People[person].Accounts[name] = c.User(i + 1)
		}
	}
	r.chat = r.chats[0]
	for _, adjust := range adjust {
		adjust(r)
	}
	r.start()
	return r
}

func (r *rig) start() {
	service := approvals.New(r.store, r.settings, approvalstest.Log(r.T))
	var chats []bot.Chat
	for _, c := range r.chats {
		chats = append(chats, hurried{c.connect()})
	}
	b := bot.New(service, "https://nod.example", chats...)
	stopService, stopBot := approvalstest.Go(r.T, service.Run), approvalstest.Go(r.T, b.Run)
	r.ops, r.stop = must(service.Channel("ops")), func() {
		stopBot()
		stopService()
		for _, c := range r.chats {
			c.Disconnect() // or a tap could go to a socket that the stand-in has not yet seen close
		}
	}
	r.eventually("delivery has begun", func() bool { return len(b.Backlogs()) == 2*len(chats) })
}

// hurried is a chat whose panels need not wait for their share of the rate limit.
type hurried struct{ bot.Chat }

func (h hurried) Traits() bot.Traits {
	traits := h.Chat.Traits()
	traits.PanelEvery = 100 * time.Millisecond
	return traits
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	approvalstest.Eventually(r.T, what, holds)
}

func command(session, text string) approvals.Ask {
	return approvals.Ask{Session: session, Project: "shop", Workspace: "/work", Action: approvals.Action{Kind: risk.KindCommand, Target: "/work", Data: text}}
}

func (r *rig) ask(ask approvals.Ask) approvals.Request {
	return must(r.ops.Ask(r.ctx, approvalstest.Agent, ask))
}

// want checks how a request stands now. A tap is acknowledged only after it is committed.
func (r *rig) want(request approvals.Request, explanation string) approvals.Request {
	r.Helper()
	patience := time.Minute
	if explanation == "pending" {
		patience = 0
	}
	got := must(r.ops.Wait(r.ctx, approvalstest.Agent, request.ID, patience))
	if !strings.HasPrefix(got.Explain(), explanation) {
		r.Fatalf("%q is %s, want %s", got.Gist, got.Explain(), explanation)
	}
	return got
}

func (c *chat) showing(keep func(chattest.Message) bool) []chattest.Message {
	return slices.DeleteFunc(c.Messages(c.Room(1)), func(m chattest.Message) bool { return !keep(m) })
}

// message waits for exactly one message that keep selects.
func (c *chat) message(what string, keep func(chattest.Message) bool) chattest.Message {
	c.t.Helper()
	var found []chattest.Message
	defer func() {
		if len(found) != 1 {
			c.t.Logf("the room shows %+v", c.Messages(c.Room(1)))
		}
	}()
	approvalstest.Eventually(c.t, c.Name()+" shows one "+what, func() bool {
		found = c.showing(keep)
		return len(found) == 1
	})
	return found[0]
}

// part waits until exactly one message has a part, and that message says all of the words.
func (c *chat) part(id string, words ...string) chattest.Message {
	c.t.Helper()
	has := func(m chattest.Message) bool { return slices.Contains(m.Parts, id) }
	c.message(id+" that says "+strings.Join(words, ", "), func(m chattest.Message) bool { return has(m) && says(m, words...) })
	return c.message(id, has)
}

func (c *chat) card(r approvals.Request, words ...string) chattest.Message {
	c.t.Helper()
	return c.part(r.ID, words...)
}

func (c *chat) panel(r approvals.Request, words ...string) chattest.Message {
	c.t.Helper()
	return c.part("p-"+r.SessionID, words...)
}

// settled waits until a request's one card shows an outcome, and offers no decision.
func (c *chat) settled(r approvals.Request, words ...string) {
	c.t.Helper()
	c.message("settled card for "+r.Gist, func(m chattest.Message) bool {
		_, open := button(m, r.ID, "Cancel")
		return slices.Contains(m.Parts, r.ID) && !open
	})
	if _, open := button(c.card(r, words...), r.ID, "Approve"); open {
		c.t.Error("a settled card still has Approve")
	}
}

func says(m chattest.Message, words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(m.Text, word) })
}

// button finds a button by its label, in a part or, with none, anywhere.
func button(m chattest.Message, part, label string) (chattest.Button, bool) {
	for _, b := range m.Buttons {
		if b.Label == label && (part == "" || b.Part == part) {
			return b, true
		}
	}
	return chattest.Button{}, false
}

func (c *chat) tap(user int, m chattest.Message, part, label string) {
	c.t.Helper()
	b, ok := button(m, part, label)
	if !ok {
		c.t.Fatalf("no button %q in %+v", label, m)
	}
	if err := c.Tap(c.t.Context(), c.User(user), m, b); err != nil {
		c.t.Fatal(err)
	}
}

// reply returns the private answer to what act does.
func (c *chat) reply(act func(), words ...string) chattest.Message {
	c.t.Helper()
	all := func() []chattest.Message {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.private
	}
	seen := len(all())
	act()
	approvalstest.Eventually(c.t, "a private reply comes", func() bool { return len(all()) > seen })
	m := all()[seen]
	if !says(m, words...) {
		c.t.Fatalf("the reply lacks one of %q: %s", words, m.Text)
	}
	return m
}

func (c *chat) press(user int, m chattest.Message, part, label string, words ...string) chattest.Message {
	c.t.Helper()
	return c.reply(func() { c.tap(user, m, part, label) }, words...)
}

// choose picks from a part's menu, which Discord opens as a private message.
func (c *chat) choose(user int, m chattest.Message, part, label string, words ...string) chattest.Message {
	c.t.Helper()
	if _, ok := button(m, part, label); !ok {
		m, part = c.press(user, m, part, "More"), ""
	}
	return c.press(user, m, part, label, words...)
}

func (c *chat) submit(user int, m chattest.Message, text string, words ...string) {
	c.t.Helper()
	c.reply(func() {
		if err := c.Submit(c.t.Context(), c.User(user), m, text); err != nil {
			c.t.Fatal(err)
		}
	}, words...)
}

func (c *chat) command(user int, thread, text string, words ...string) chattest.Message {
	c.t.Helper()
	return c.reply(func() {
		if err := c.Command(c.t.Context(), c.User(user), c.Room(1), thread, text); err != nil {
			c.t.Fatal(err)
		}
	}, words...)
}
