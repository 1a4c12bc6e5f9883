package discord

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bwmarrin/discordgo"
	"go.uber.org/goleak"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

func TestMain(m *testing.M) {
	// discordgo sleeps for a second as it closes, and holds up its heartbeat meanwhile.
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/bwmarrin/discordgo.(*Session).CloseWithCode"),
		goleak.IgnoreAnyFunction("github.com/bwmarrin/discordgo.(*Session).heartbeat"),
	)
}

func (f *fixture) takesTaps() {
	f.t.Helper()
	f.tap(f.post(f.room, cards("a")), "Approve")
	if got := receive(f, f.inputs); got.Action != "approve:a" || f.chat.Health() != nil {
		f.t.Errorf("got %+v, with the health %v", got, f.chat.Health())
	}
}

func TestABadStartIsOvercome(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		mishap     discordtest.Mishap
		identifies int
	}{
		"reconnect for hello": {discordtest.ReconnectForHello, 1},
		"reconnect for ready": {discordtest.ReconnectForReady, 2},
		"ack for ready":       {discordtest.AckForReady, 1},
		"invalid session":     {discordtest.InvalidSession, 2},
		"closed early":        {discordtest.CloseEarly, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.Spoil(c.mishap)
			f.listen()
			f.takesTaps()
			if got := f.Gateway(); got.Identifies != c.identifies {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAConnectionThatNeverGetsReadyIsGivenUp(t *testing.T) {
	f := setUp(t)
	f.chat.readyWithin = 200 * time.Millisecond
	f.Spoil(discordtest.NoHello, discordtest.NoReady)
	f.listen()
	f.post(f.room, cards("early")) // posting waits for no gateway
	f.connected()
	if got := f.Gateway(); got.Dials < 3 {
		t.Errorf("healthy after %+v", got)
	}
}

func TestASessionIsResumedWhereItCanBe(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		end     func(*fixture)
		resumes int
	}{
		"dropped":         {func(f *fixture) { f.Disconnect() }, 1},
		"reconnect":       {func(f *fixture) { f.SendFrame([]byte(`{"op":7,"d":null}`)) }, 1},
		"may resume":      {func(f *fixture) { f.SendFrame([]byte(`{"op":9,"d":true}`)) }, 1},
		"session expired": {func(f *fixture) { f.CloseWith(4009) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.listen()
			f.takesTaps()
			c.end(f)
			f.must(f.Await(f.ctx, func() bool { got := f.Gateway(); return got.Dials > 1 && got.Connected == 1 }))
			f.takesTaps()
			if got := f.Gateway(); got.Resumes != c.resumes || got.Identifies != 2-c.resumes || len(f.inputs) > 0 {
				t.Errorf("got %+v and %d inputs again", got, len(f.inputs))
			}
		})
	}
}

func TestASilentSocketIsReplacedAndItsTapsAreReplayed(t *testing.T) {
	f := setUpWith(t, discordtest.Options{Heartbeat: 200 * time.Millisecond})
	f.listen()
	f.must(f.Await(f.ctx, func() bool { return f.Gateway().Heartbeats > 1 }))
	f.Silence()
	f.Dispatch("INTERACTION_CREATE", []byte(`{"id":"1","type":3,"user":{"id":"2"},"data":{"custom_id":"0:missed"}}`))
	if got := receive(f, f.inputs); got.Action != "missed" || !f.logged("gone silent") {
		t.Errorf("got %+v", got)
	}
}

func TestARefusedTokenIsNotTriedAgainUntilACallSucceeds(t *testing.T) {
	f := setUp(t)
	f.listen()
	f.must(f.Command(f.ctx, f.alice, f.room.Room, "", "help"))
	receive(f, f.inputs)
	f.Inject(chattest.Any, chattest.Revoked, -1)
	f.until("the log", func() bool { return f.logged("cannot reach nod") })
	if err := f.chat.Health(); err == nil || !strings.Contains(err.Error(), "DISCORD_TOKEN") {
		t.Errorf("the health is %v", err)
	}
	f.Heal()
	f.until("the gateway", func() bool { return f.tryPost(f.room, cards("a")) == nil && f.chat.Health() == nil })
	if got := f.Gateway(); got.Dials != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestFatalCloseCodesEndTheAttempts(t *testing.T) {
	t.Parallel()
	for code := 4010; code <= 4014; code++ {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			f := setUp(t)
			stop := f.listen()
			f.must(f.Await(f.ctx, func() bool { return f.Gateway().Heartbeats > 0 }))
			f.CloseWith(code)
			f.until("the log", func() bool { return f.logged("cannot reach nod") })
			err := f.chat.Health()
			if stop(); err == nil || !strings.Contains(err.Error(), fmt.Sprint(code)) || f.Gateway().Dials != 1 {
				t.Errorf("the health is %v after %+v", err, f.Gateway())
			}
		})
	}
}

func TestAWrongTokenNeverReachesTheGateway(t *testing.T) {
	f := setUp(t)
	f.chat.api.token = "wrong"
	stop := f.listen()
	f.until("the log", func() bool { return f.logged("cannot reach nod") })
	if stop(); f.Calls(chattest.Any) != 1 || f.Gateway().Dials != 0 {
		t.Errorf("got %d calls and %+v", f.Calls(chattest.Any), f.Gateway())
	}
}

func TestAnOutageAtTheStartIsWaitedOut(t *testing.T) {
	f := setUp(t)
	f.Down()
	f.listen()
	f.until("the log", func() bool { return f.logged("no answer from Discord") })
	f.fails(f.tryPost(f.room, cards("a")), bot.Unsure)
	f.Heal()
	f.takesTaps()
}

func TestTheLastIdentifiesAreKept(t *testing.T) {
	f := setUpWith(t, discordtest.Options{Identifies: 5})
	stop := f.listen()
	f.until("the log", func() bool { return f.logged("only 5 of today's") })
	if stop(); f.Gateway().Dials != 0 {
		t.Errorf("got %+v", f.Gateway())
	}
}

func TestACrashLoopCannotSpendADaysIdentifies(t *testing.T) {
	t.Parallel()
	limit := discordgo.SessionInformation{Total: 1000, Remaining: 1000}
	for left := 24 * time.Hour; left > 0; limit.Remaining-- {
		limit.ResetAfter = int(left.Milliseconds())
		left -= rationed(limit) + time.Second
	}
	if limit.Remaining < 10 {
		t.Errorf("%d are left", limit.Remaining)
	}
}

func TestLinksAreKnownFromTheGateway(t *testing.T) {
	f := setUp(t)
	at := bot.Place{Room: f.room.Room, Thread: "2"}
	if link := f.chat.Link(at, "3"); link != "" {
		t.Errorf("got %q too early", link)
	}
	f.listen()
	f.until("a link", func() bool { return strings.HasSuffix(f.chat.Link(at, "3"), discordtest.Guild+"/2/3") })
}

func TestOddEventsDoNoHarm(t *testing.T) {
	f := setUp(t)
	f.listen()
	f.connected()
	for _, event := range []string{"INTERACTION_CREATE", "GUILD_CREATE", "THREAD_UPDATE", "SOMETHING_NEW"} {
		for _, data := range []string{`null`, `[]`, `{"id":5}`, `{"type":3,"data":{"custom_id":"0:nobody"}}`, `{"type":2,"data":{"options":[null]}}`} {
			f.Dispatch(event, []byte(data))
		}
	}
	f.takesTaps()
	if got := f.Gateway(); got.Dials != 1 {
		t.Errorf("got %+v", got)
	}
}
