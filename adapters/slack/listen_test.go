package slack

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/bot"
)

func bothSockets(c *Config) { c.Stagger = time.Millisecond }

func TestRefreshLosesNoTap(t *testing.T) {
	r := newRig(t, bothSockets)
	r.listen(nil)
	m := r.post(r.room, card("a"))
	r.must(r.AwaitSockets(r.ctx, 2))

	hangUp := r.Dismiss("warning")
	for range 10 { // on the old sockets too, while the new ones are dialled
		r.tap(m, "Approve")
		r.must(r.chat.Health())
	}
	r.must(r.AwaitSockets(r.ctx, 4))
	hangUp()
	r.tap(m, "Approve")
	expect(t, r.log.String(), "")
}

func TestDroppedSocketAndTap(t *testing.T) {
	r := newRig(t)
	r.listen(nil)
	m := r.post(r.room, card("a"))
	r.awaitHealth("")
	r.Disconnect()
	r.DropTaps(1)
	if err := r.Tap(r.ctx, r.alice, m, m.Buttons[1]); !errors.Is(err, slacktest.ErrNoAck) {
		t.Fatalf("the dropped tap gave %v", err)
	}
	expect(t, r.tap(m, "Approve").Action, "approve:a")
}

func TestStrangeConnectionsAreReported(t *testing.T) {
	r := newRig(t)
	r.SetGhosts(9)
	r.listen(nil)
	r.awaitLog("connections=10 expected=2")
}

func TestReplicasAreExpected(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Replicas = 2 })
	r.SetGhosts(3)
	r.listen(nil)
	r.tap(r.post(r.room, card("a")), "Approve")
	expect(t, r.log.String(), "")
}

func TestSilentSocket(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Silence = time.Second })
	r.PingEvery(20 * time.Millisecond)
	r.listen(nil)
	r.awaitHealth("")
	r.Slow(time.Hour) // holds up the redial, so that Health can be seen
	r.StopPinging()
	r.awaitHealth("silent")
	r.awaitLog("silent")
	r.until("it redials", func() bool { return r.CallsTo("apps.connections.open") > 1 })
}

func TestPingsKeepASocketOpen(t *testing.T) {
	const silence = 300 * time.Millisecond
	r := newRig(t, func(c *Config) { c.Silence = silence })
	r.PingEvery(20 * time.Millisecond)
	r.listen(nil)
	dials, since := 0, time.Now()
	r.until("an idle socket outlives the limit on silence", func() bool {
		if n := r.CallsTo("apps.connections.open"); n != dials || r.chat.Health() != nil {
			dials, since = n, time.Now()
		}
		return time.Since(since) > 2*silence
	})
}

func TestOutage(t *testing.T) {
	r := newRig(t)
	r.listen(nil)
	m := r.post(r.room, card("a"))
	r.awaitHealth("")
	r.Down()
	r.awaitHealth("no answer")
	r.Heal()
	r.tap(m, "Approve")
	r.must(r.chat.Health())
}

func TestRefusalsAreRetriedSlowly(t *testing.T) {
	for reason, cause := range map[string]func(*rig){
		"token_revoked":       func(r *rig) { r.Revoke() },
		"link_disabled":       func(r *rig) { r.Dismiss("link_disabled") },
		"too_many_websockets": func(r *rig) { r.SetGhosts(10); r.Disconnect() },
	} {
		t.Run(reason, func(t *testing.T) {
			r := newRig(t)
			r.listen(nil)
			r.awaitHealth("")
			cause(r)
			r.awaitHealth(reason)
			r.awaitLog(reason)
			time.Sleep(300 * time.Millisecond) // long enough for an ordinary redial
			if n := r.CallsTo("apps.connections.open"); n > 2 {
				t.Errorf("%d dials", n)
			}
		})
	}
}

func TestPostsNeedNoSocket(t *testing.T) {
	r := newRig(t, func(c *Config) { c.AppToken = "xapp-wrong" })
	r.listen(nil)
	r.awaitHealth("SLACK_APP_TOKEN")
	expect(t, strings.Join(r.post(r.room, card("a")).Parts, ""), "a")
}

func TestTapInHandSurvivesShutdown(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	stop := r.listen(func(bot.Input) bot.Reply {
		<-release
		return say("done")
	})
	m := r.post(r.room, card("a"))
	acked := make(chan error, 1)
	go func() { acked <- r.Tap(r.ctx, r.alice, m, m.Buttons[0]) }()
	next(r, r.inputs)
	stop()
	r.awaitHealth("not connected")
	close(release)
	r.must(next(r, acked))
	expect(t, next(r, r.shown).Text, "done")
}
