package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/nod-approvals/nod/bot"
)

// Diagnose checks the token, the application and each room. It posts nothing.
func (c *Chat) Diagnose(ctx context.Context, rooms []string) []bot.Checkup {
	var (
		me     user
		app    application
		guilds []bot.Named
	)
	token := bot.Checkup{What: "Discord token"}
	if c.api.token == "" {
		token.Err, token.Fix = errors.New("DISCORD_TOKEN is not set"), fixToken
		return []bot.Checkup{token}
	}
	err := c.fetch(ctx, &me, "/users/@me")
	if err == nil {
		err = cmp.Or(c.fetch(ctx, &app, "/applications/@me"), c.fetch(ctx, &guilds, "/users/@me/guilds"))
	}
	if err != nil {
		token.Fix, token.Err = explain(err)
		return []bot.Checkup{token}
	}

	taps := bot.Checkup{What: "Discord sends taps over the gateway"}
	if app.Endpoint != "" {
		taps.Err = errors.New("the application has an Interactions Endpoint URL, which gets them instead")
		taps.Fix = "clear it on the General Information page of the Developer Portal"
	}
	invited := bot.Checkup{What: "Discord bot " + me.Username + " is in a server"}
	if len(guilds) == 0 {
		invited.Err, invited.Fix = errors.New("the bot has not been invited"), "open "+app.inviteLink()
	}
	checks := []bot.Checkup{token, taps, invited}
	for _, room := range rooms {
		check := bot.Checkup{What: "Discord channel " + room}
		check.Fix, check.Err = c.diagnoseRoom(ctx, room, me, app)
		checks = append(checks, check)
	}
	return checks
}

// explain parts a failure from its cure.
func explain(f *failure) (fix string, err error) {
	fix = cmp.Or(f.cure(), "check the network, and DISCORD_API_URL if it is set")
	if f.status == http.StatusUnauthorized {
		fix += "; the client secret and the public key are not the token"
	}
	return fix, errors.New(strings.TrimSuffix(f.Reason, ": "+f.cure()))
}

func (c *Chat) diagnoseRoom(ctx context.Context, room string, me user, app application) (fix string, err error) {
	if err := checkRoom(room); err != nil {
		return c.suggestID(ctx, room), err
	}
	var ch discordgo.Channel
	switch err := c.fetch(ctx, &ch, "/channels/{}", room); {
	case err.is(codeUnknownChannel):
		return fixRoomID, errors.New("no channel has this ID")
	case err.is(codeNoAccess):
		return fixAccess + ": " + app.inviteLink(), errors.New("the bot cannot see this channel")
	case err != nil:
		return explain(err)
	case !holdsCards(ch.Type):
		return fixKind, fmt.Errorf("%q is not a text channel", ch.Name)
	}

	var guild discordgo.Guild
	self := discordgo.Member{GuildID: ch.GuildID}
	if err := cmp.Or(c.fetch(ctx, &guild, "/guilds/{}", ch.GuildID), c.fetch(ctx, &self, "/guilds/{}/members/{}", ch.GuildID, me.ID)); err != nil {
		return explain(err)
	}
	guild.Channels, guild.Members = []*discordgo.Channel{&ch}, []*discordgo.Member{&self}
	missing, err := missingPermissions(&guild, me.ID, room)
	if err != nil || missing == "" {
		return "", err
	}
	return fmt.Sprintf("allow them for %s under Edit Channel, Permissions", me.Username), fmt.Errorf("in #%s the bot lacks: %s", ch.Name, missing)
}

func missingPermissions(guild *discordgo.Guild, user, room string) (string, error) {
	state := discordgo.NewState()
	if err := state.GuildAdd(guild); err != nil {
		return "", err
	}
	held, err := state.UserChannelPermissions(user, room)
	// discordgo's idea of all permissions is older than threads.
	if err != nil || held&discordgo.PermissionAdministrator != 0 {
		return "", err
	}
	var missing []string
	for _, p := range neededPermissions() {
		if held&p.bit == 0 {
			missing = append(missing, p.name)
		}
	}
	return strings.Join(missing, ", "), nil
}

// suggestID helps someone who typed a channel's name for its ID.
func (c *Chat) suggestID(ctx context.Context, name string) string {
	name = strings.TrimPrefix(name, "#")
	rooms, _ := c.Rooms(ctx) // without them, the general advice will do
	for _, r := range rooms {
		if strings.EqualFold(r.Name[strings.LastIndex(r.Name, "/")+1:], name) {
			return fmt.Sprintf("for #%s, write discord: %q", r.Name, r.ID)
		}
	}
	return fixRoomID
}
