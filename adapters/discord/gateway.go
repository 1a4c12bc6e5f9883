package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/cenkalti/backoff/v5"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
)

// A next is what to do when a connection has ended.
type next int

const (
	resume     next = iota // the session lives on, and Discord replays what was missed
	identify               // start a new session
	awaitToken             // stay away while Discord refuses the token
	giveUp                 // connecting again would end the same way
)

// A drop is why a connection ended, or never began.
type drop struct {
	err  error
	next next
	wait time.Duration // the least time to stay away
}

// A gateway keeps one session with Discord's gateway alive.
type gateway struct {
	*Chat
	handle handler

	work       sync.WaitGroup // interactions and chores
	registered atomic.Bool

	session   *discordgo.Session // nil when there is none to resume
	resumeURL string
	readyAt   time.Time // zero unless the latest connection got that far
}

// Listen implements bot.Chat.
func (c *Chat) Listen(ctx context.Context, handle func(context.Context, bot.Input) bot.Reply) {
	g := &gateway{Chat: c, handle: handle}
	defer c.api.client.CloseIdleConnections()
	defer g.work.Wait()
	defer c.setHealth(errors.New("no longer listening to Discord"))

	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.Multiplier, pause.MaxInterval = 250*time.Millisecond, 2, time.Minute
	for {
		d := g.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		c.setHealth(d.err)
		if !g.readyAt.IsZero() && time.Since(g.readyAt) > time.Minute {
			pause.Reset()
		}
		if d.next != resume || g.readyAt.IsZero() {
			g.session = nil
		}
		if !g.stayAway(ctx, d, max(d.wait, pause.NextBackOff())) {
			return
		}
	}
}

// stayAway reports whether it is time to connect again.
func (g *gateway) stayAway(ctx context.Context, d drop, wait time.Duration) bool {
	if d.next == resume || d.next == identify {
		g.log.Warn("not connected to Discord", "error", d.err, "retry", wait.Round(time.Millisecond))
		return approvals.Sleep(ctx, wait)
	}
	g.log.Error("Discord's taps cannot reach nod", "error", d.err)
	var accepted chan struct{}
	if d.next == awaitToken { // only a later call's success could show that the refusal was a slip
		accepted = g.api.accepted
	}
	select {
	case <-accepted: // from before the refusal
	default:
	}
	select {
	case <-accepted:
		return approvals.Sleep(ctx, wait)
	case <-ctx.Done():
		return false
	}
}

// connect runs one connection to its end.
func (g *gateway) connect(ctx context.Context) drop {
	g.readyAt = time.Time{}
	if g.session != nil {
		_ = g.session.Close() // waits until discordgo has let go of the last connection
		return g.relay(ctx, g.resumeURL)
	}
	info, err := g.gatewayInfo(ctx)
	switch {
	case err == nil:
	case err.status == http.StatusUnauthorized:
		return drop{err: err.public(), next: awaitToken}
	case err.Kind == bot.Denied:
		return drop{err: err.public(), next: identify, wait: 5 * time.Second}
	default:
		return drop{err: err.public(), next: identify, wait: err.Wait}
	}
	if wait := rationed(info.SessionStartLimit); wait > 0 {
		err := fmt.Errorf("only %d of today's connections to Discord are left, so the next waits %s", info.SessionStartLimit.Remaining, wait.Round(time.Second))
		g.setHealth(err)
		g.log.Warn("not connected to Discord", "error", err)
		if !approvals.Sleep(ctx, wait) {
			return drop{}
		}
	}
	g.session, g.resumeURL = newSession(g.api.token), info.URL
	return g.relay(ctx, info.URL)
}

func (c *Chat) gatewayInfo(ctx context.Context) (info discordgo.GatewayBotResponse, err *failure) {
	err = c.api.get(ctx, &info, "/gateway/bot")
	if err != nil && err.status == http.StatusNotFound { // a proxy that offers only what discordgo asks for
		err = c.api.get(ctx, &info, "/gateway")
	}
	return info, err
}

// rationed returns how long to wait before starting a session. Discord resets
// the token of a bot that starts too many in a day, and its count covers all
// replicas and restarts. So the second half of the allowance is spread over
// the time that remains, and the last few are never used.
func rationed(limit discordgo.SessionInformation) time.Duration {
	const reserve = 20
	if limit.Remaining >= limit.Total/2 {
		return 0
	}
	return time.Duration(limit.ResetAfter) * time.Millisecond / time.Duration(max(1, limit.Remaining-reserve))
}

// dispatch acts on an event. It must not block the socket.
func (g *gateway) dispatch(ctx context.Context, e *discordgo.Event) (err error) {
	switch e.Type {
	case "INTERACTION_CREATE":
		g.work.Go(func() { g.serve(ctx, e.RawData, g.handle) })
	case "READY":
		return g.onReady(ctx, e.RawData)
	case "RESUMED":
		g.connected()
	case "GUILD_CREATE":
		var guild struct {
			ID       string
			Channels []struct{ ID string }
		}
		err = json.Unmarshal(e.RawData, &guild)
		for _, ch := range guild.Channels {
			g.guilds.put(ch.ID, guild.ID)
		}
	case "THREAD_UPDATE":
		var thread discordgo.Channel
		err = json.Unmarshal(e.RawData, &thread)
		if state := thread.ThreadMetadata; state != nil && state.Archived && !state.Locked {
			g.work.Go(func() { g.keepOpen(ctx, &thread) })
		}
	}
	return err
}

func (g *gateway) onReady(ctx context.Context, event json.RawMessage) error {
	var ready struct {
		User        user
		Application struct{ ID string }
		ResumeURL   string `json:"resume_gateway_url"`
	}
	if err := json.Unmarshal(event, &ready); err != nil {
		return err
	}
	g.me.Store(&ready.User)
	g.resumeURL = cmp.Or(ready.ResumeURL, g.resumeURL)
	g.connected()
	if !g.registered.Swap(true) {
		g.work.Go(func() {
			if err := g.register(ctx, cmp.Or(ready.Application.ID, ready.User.ID)); err != nil && ctx.Err() == nil {
				g.registered.Store(false)
				g.log.Error("cannot register /nod with Discord", "error", err)
			}
		})
	}
	return nil
}

func (g *gateway) connected() {
	g.readyAt = time.Now()
	g.setHealth(nil)
	g.log.Info("connected to Discord")
}
