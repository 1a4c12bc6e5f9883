package discord

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

// A fixture is a Chat and the stand-in that it talks to. At the end of a test
// it checks that nothing was refused as malformed and no secret was logged.
type fixture struct {
	*discordtest.Server
	t     testing.TB
	ctx   context.Context
	chat  *Chat
	room  bot.Place
	alice string

	inputs  chan bot.Input
	private chan chattest.Message

	mu  sync.Mutex
	log strings.Builder
}

func setUp(t *testing.T) *fixture { return setUpWith(t, discordtest.Options{}) }

func setUpWith(t testing.TB, options discordtest.Options) *fixture {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	f := &fixture{
		Server: discordtest.New(options), t: t, ctx: ctx,
		inputs: make(chan bot.Input, 100), private: make(chan chattest.Message, 100),
	}
	f.chat, f.room, f.alice = f.replica(), bot.Place{Room: f.Room(1)}, f.User(1)
	f.Watch(func(m chattest.Message) {
		if m.Private != "" {
			f.private <- m
		}
	})
	t.Cleanup(func() {
		cancel()
		f.Close()
		for _, why := range f.Refusals() {
			t.Error("refused:", why)
		}
		if f.logged(discordtest.Token) || f.logged(discordtest.InteractionToken) {
			t.Error("the log holds a secret:", f.log.String())
		}
	})
	return f
}

func (f *fixture) replica() *Chat {
	return New(Config{Token: discordtest.Token, APIURL: f.URL(), Log: slog.New(slog.NewTextHandler(f, nil))})
}

func (f *fixture) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(p)
}

func (f *fixture) logged(text string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Contains(f.log.String(), text)
}

// listen answers inputs with the replies in turn, and after that with none.
func (f *fixture) listen(replies ...bot.Reply) (stop func()) {
	queue := make(chan bot.Reply, len(replies))
	for _, r := range replies {
		queue <- r
	}
	close(queue)
	return f.listenWith(f.chat, func(_ context.Context, in bot.Input) bot.Reply {
		f.inputs <- in
		return <-queue
	})
}

func (f *fixture) listenWith(c *Chat, handle handler) (stop func()) {
	ctx, cancel := context.WithCancel(f.ctx)
	var listening sync.WaitGroup
	listening.Go(func() { c.Listen(ctx, handle) })
	stop = func() {
		cancel()
		listening.Wait()
	}
	f.t.Cleanup(stop)
	return stop
}

// until waits for a state that announces itself to nobody, such as health.
func (f *fixture) until(what string, done func() bool) {
	f.t.Helper()
	for !done() {
		if !approvals.Sleep(f.ctx, 2*time.Millisecond) {
			f.t.Fatal("gave up waiting for", what)
		}
	}
}

func (f *fixture) connected() {
	f.t.Helper()
	f.until("the gateway", func() bool { return f.chat.Health() == nil })
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// fails checks that err is a Failure of a kind, and returns it.
func (f *fixture) fails(err error, kind bot.FailureKind) bot.Failure {
	f.t.Helper()
	failure, ok := errors.AsType[*bot.Failure](err)
	if !ok || failure.Kind != kind {
		f.t.Fatalf("got %#v, want a failure of kind %d", err, kind)
	}
	return *failure
}

func (f *fixture) post(to bot.Place, m bot.Message) chattest.Message {
	f.t.Helper()
	id, err := f.chat.Post(f.ctx, to, m)
	f.must(err)
	return f.shown(to.Room, id)
}

func (f *fixture) tryPost(to bot.Place, m bot.Message) error {
	_, err := f.chat.Post(f.ctx, to, m)
	return err
}

func (f *fixture) shown(room, id string) chattest.Message {
	f.t.Helper()
	for _, m := range f.Messages(room) {
		if m.ID == id {
			return m
		}
	}
	f.t.Fatalf("message %s is not shown", id)
	return chattest.Message{}
}

// thread posts a panel, and returns the place of its cards.
func (f *fixture) thread(panel string) bot.Place {
	return bot.Place{Room: f.room.Room, Thread: f.post(f.room, notice(panel, "running")).ID}
}

func (f *fixture) tap(m chattest.Message, label string) {
	f.t.Helper()
	for _, b := range m.Buttons {
		if b.Label == label {
			f.must(f.Tap(f.ctx, f.alice, m, b))
			return
		}
	}
	f.t.Fatalf("no button %q among %v", label, m.Buttons)
}

func receive[T any](f *fixture, from <-chan T) (v T) {
	f.t.Helper()
	select {
	case v = <-from:
	case <-f.ctx.Done():
		f.t.Fatalf("gave up waiting for a %T", v)
	}
	return v
}

func line(style bot.Style, text string) bot.Block {
	return bot.Block{Spans: []bot.Span{{Style: style, Text: text}}}
}

func notice(id, text string) bot.Message {
	return bot.Message{Parts: []bot.Part{{ID: id, Blocks: []bot.Block{line(bot.Plain, text)}}}}
}

func cards(ids ...string) bot.Message {
	m := bot.Message{Alert: "deploy-bot asks: Deploy v42", Topic: "release-42"}
	for _, id := range ids {
		m.Parts = append(m.Parts, bot.Part{
			ID: id, Tone: bot.Waiting,
			Blocks: []bot.Block{line(bot.Strong, "Run a command"), {Code: "terraform apply plan.out"}, line(bot.Quoted, "Roll out v42")},
			Buttons: []bot.Button{
				{Label: "Approve", Action: "approve:" + id, Tone: bot.Good},
				{Label: "Cancel", Action: "cancel:" + id},
				{Label: "Stop All", Action: "stop:session", Tone: bot.Bad},
			},
			Menu: []bot.Button{{Label: "Always allow", Action: "always:" + id}},
		})
	}
	return m
}
