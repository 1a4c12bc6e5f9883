// Package discord connects nod to Discord: taps and commands arrive over the
// gateway, and everything else goes through the REST API.
//
// discordgo runs the gateway session, behind a relay that owns the socket. Its
// REST client is not used, because that repeats posts, sleeps through rate
// limits whatever the context says, and puts tokens into errors.
package discord

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nod-approvals/nod/bot"
)

// Config is what a Chat needs.
type Config struct {
	Token  string       // the bot's token
	APIURL string       // replaces https://discord.com/api
	Log    *slog.Logger // nil discards the log
}

// A Chat is a connection to Discord.
type Chat struct {
	api *api
	log *slog.Logger

	readyWithin time.Duration // the longest that connecting to the gateway may take
	deferAfter  time.Duration // how long a handler may run before its input is acknowledged

	health atomic.Pointer[error]
	me     atomic.Pointer[user]

	guilds   cache[string, string]     // by room
	threads  cache[string, bool]       // that are known to have been started
	gone     cache[string, bool]       // messages that are deleted, or whose thread is
	members  cache[memberKey, roles]   // what roles people had, and when
	searches cache[searchKey, *search] // that a rate limit interrupted
}

var _ bot.Chat = (*Chat)(nil)

// New returns a Chat. It makes no network call.
func New(cfg Config) *Chat {
	c := &Chat{
		api:         newAPI(cmp.Or(cfg.APIURL, "https://discord.com/api"), cfg.Token),
		log:         cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)),
		readyWithin: 20 * time.Second,
		deferAfter:  2 * time.Second, // of Discord's three, leaving one for the network
	}
	c.setHealth(errors.New("not connected to Discord yet"))
	return c
}

// Traits implements bot.Chat.
func (c *Chat) Traits() bot.Traits {
	return bot.Traits{
		Name:       "discord",
		PanelEvery: 3 * time.Second, // a channel takes about five edits in five seconds
		SheetBytes: 8 << 20,         // a file may have 10 MiB
		FormChars:  maxInputChars,
	}
}

// Health implements bot.Chat.
func (c *Chat) Health() error { return *c.health.Load() }

func (c *Chat) setHealth(err error) { c.health.Store(&err) }

// Link implements bot.Chat.
func (c *Chat) Link(at bot.Place, id string) string {
	guild, ok := c.guilds.get(at.Room)
	if !ok {
		return ""
	}
	return "https://discord.com/channels/" + guild + "/" + channelOf(at) + "/" + id
}

// rolesLast is how long a person's roles are believed.
const rolesLast = 30 * time.Second

type memberKey struct{ guild, user string }

type roles struct {
	ids  []string
	asOf time.Time
}

// InGroup implements bot.Chat. Each interaction names its user's roles, so a
// tap seldom needs a call.
func (c *Chat) InGroup(ctx context.Context, room, user, group string) (bool, error) {
	guild, err := c.guildOf(ctx, room)
	if err != nil {
		return false, err
	}
	key := memberKey{guild, user}
	held, _ := c.members.get(key)
	if time.Since(held.asOf) > rolesLast {
		held = roles{asOf: time.Now()}
		var m member
		switch err := c.api.get(ctx, &m, "/guilds/{}/members/{}", guild, user); {
		case err == nil:
			held.ids = m.rolesIn(guild)
		case err.code != codeUnknownMember && err.code != codeUnknownUser:
			return false, err.public()
		}
		c.members.put(key, held)
	}
	return slices.Contains(held.ids, group), nil
}

func (c *Chat) guildOf(ctx context.Context, room string) (string, error) {
	if guild, ok := c.guilds.get(room); ok {
		return guild, nil
	}
	if err := checkRoom(room); err != nil {
		return "", err
	}
	var ch struct {
		Guild string `json:"guild_id"`
	}
	if err := c.api.get(ctx, &ch, "/channels/{}", room); err != nil {
		return "", err.public()
	}
	guild := cmp.Or(ch.Guild, "@me") // as links name direct messages
	c.guilds.put(room, guild)
	return guild, nil
}

// self returns the bot's own user.
func (c *Chat) self(ctx context.Context) (*user, *failure) {
	if me := c.me.Load(); me != nil {
		return me, nil
	}
	me := new(user)
	if err := c.api.get(ctx, me, "/users/@me"); err != nil {
		return nil, err
	}
	c.me.Store(me)
	return me, nil
}

// channelOf returns the channel that holds a place's messages. A thread takes
// the ID of the message that it was started from.
func channelOf(p bot.Place) string { return cmp.Or(p.Thread, p.Room) }

func isID(s string) bool {
	_, err := strconv.ParseUint(s, 10, 64)
	return err == nil
}

func checkRoom(room string) error {
	if isID(room) {
		return nil
	}
	return &bot.Failure{Kind: bot.Denied, Reason: strconv.Quote(room) + " is not a Discord channel's ID, which is a long number"}
}

// cleanToken forgives what comes along when a token is pasted.
func cleanToken(token string) string {
	return strings.TrimPrefix(strings.TrimSpace(token), "Bot ")
}
