package slack

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = 30 * time.Second

// A rig is a Chat on its own stand-in.
type rig struct {
	*slacktest.Server
	t      testing.TB
	ctx    context.Context
	chat   *Chat
	room   bot.Place
	alice  string
	shown  chan chattest.Message
	inputs chan bot.Input
	log    logBook
}

// newRig fails the test if the stand-in refuses anything.
func newRig(t testing.TB, tune ...func(*Config)) *rig {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	r := &rig{Server: slacktest.New(), t: t, ctx: t.Context(), shown: make(chan chattest.Message, 1000), inputs: make(chan bot.Input, 1000)}
	r.room, r.alice = bot.Place{Room: r.Room(0)}, r.User(0)
	cfg := Config{
		BotToken: slacktest.BotToken, AppToken: slacktest.AppToken, APIURL: r.APIURL(),
		Log: slog.New(slog.NewTextHandler(&r.log, nil)), Stagger: time.Hour,
	}
	for _, f := range tune {
		f(&cfg)
	}
	r.chat = New(cfg)
	r.Watch(func(m chattest.Message) { offer(r.shown, m) })
	t.Cleanup(func() {
		r.Close()
		if refused := r.Refusals(); len(refused) > 0 {
			t.Errorf("Slack refused: %q", refused)
		}
		if log := r.log.String(); strings.Contains(log, "-stand-in") || strings.Contains(log, "secret-") || strings.Contains(log, "ticket") {
			t.Errorf("the log holds a secret:\n%s", log)
		}
	})
	return r
}

func offer[T any](c chan T, v T) {
	select {
	case c <- v:
	default:
	}
}

// listen runs Listen until stop or the test's end. reply may be nil.
func (r *rig) listen(reply func(bot.Input) bot.Reply) (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	var wg sync.WaitGroup
	wg.Go(func() {
		r.chat.Listen(ctx, func(_ context.Context, in bot.Input) bot.Reply {
			offer(r.inputs, in)
			if reply == nil {
				return bot.Reply{}
			}
			return reply(in)
		})
	})
	r.t.Cleanup(wg.Wait)
	return cancel
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) post(to bot.Place, m bot.Message) chattest.Message {
	r.t.Helper()
	_, err := r.chat.Post(r.ctx, to, m)
	r.must(err)
	return next(r, r.shown)
}

// thread posts a parent message, and returns its thread.
func (r *rig) thread() bot.Place {
	return bot.Place{Room: r.room.Room, Thread: r.post(r.room, card("panel")).ID}
}

// tap has alice press a button, and returns what the bot was handed.
func (r *rig) tap(m chattest.Message, label string) bot.Input {
	r.t.Helper()
	for _, b := range m.Buttons {
		if b.Label == label {
			r.must(r.Tap(r.ctx, r.alice, m, b))
			return next(r, r.inputs)
		}
	}
	r.t.Fatalf("no %q among %v", label, m.Buttons)
	return bot.Input{}
}

func next[T any](r *rig, c chan T) T {
	r.t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(patience):
		r.t.Fatalf("nothing came; log:\n%s", r.log.String())
		panic("unreachable")
	}
}

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	for end := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(end) {
			r.t.Fatalf("gave up waiting until %s; health: %v; log:\n%s", what, r.chat.Health(), r.log.String())
		}
	}
}

func (r *rig) awaitLog(text string) {
	r.t.Helper()
	r.until("the log says "+text, func() bool { return strings.Contains(r.log.String(), text) })
}

func (r *rig) awaitHealth(text string) {
	r.t.Helper()
	r.until("health says "+text, func() bool {
		err := r.chat.Health()
		return err == nil && text == "" || err != nil && text != "" && strings.Contains(err.Error(), text)
	})
}

type logBook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func kindOf(t testing.TB, err error) bot.FailureKind {
	t.Helper()
	f, ok := errors.AsType[*bot.Failure](err)
	if !ok {
		t.Fatalf("got %v, want a *bot.Failure", err)
	}
	return f.Kind
}

// card is a message with a typical card for each ID.
func card(ids ...string) bot.Message {
	m := bot.Message{Alert: "deploy-bot asks to run terraform apply plan.out"}
	for _, id := range ids {
		m.Parts = append(m.Parts, bot.Part{
			ID: id,
			Blocks: []bot.Block{
				{Spans: []bot.Span{{Text: "🟡 "}, {Style: bot.Strong, Text: "deploy-bot asks"}, {Text: " in "}, {Style: bot.Quoted, Text: "/srv/shop"}}},
				{Code: "terraform apply plan.out"},
				{Spans: []bot.Span{{Text: "Expires "}, {Style: bot.Relative, Time: time.Unix(1798761600, 0)}}},
			},
			Buttons: []bot.Button{
				{Label: "Approve", Action: "approve:" + id, Tone: bot.Good},
				{Label: "Cancel", Action: "cancel:" + id},
				{Label: "Stop All", Action: "stop", Tone: bot.Bad},
			},
			Menu: []bot.Button{{Label: "Always allow", Action: "always:" + id}, {Label: "Add a note", Action: "note:" + id}},
		})
	}
	return m
}
