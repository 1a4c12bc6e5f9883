package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
)

type permission struct {
	bit  int64
	name string // as Discord's settings show it
}

func neededPermissions() []permission {
	return []permission{
		{discordgo.PermissionViewChannel, "View Channel"},
		{discordgo.PermissionSendMessages, "Send Messages"},
		{discordgo.PermissionEmbedLinks, "Embed Links"},
		{discordgo.PermissionAttachFiles, "Attach Files"},
		{discordgo.PermissionReadMessageHistory, "Read Message History"},
		{discordgo.PermissionCreatePublicThreads, "Create Public Threads"},
		{discordgo.PermissionSendMessagesInThreads, "Send Messages in Threads"},
	}
}

type application struct {
	ID       string `json:"id"`
	Endpoint string `json:"interactions_endpoint_url"`
}

func (a application) inviteLink() string {
	var bits int64
	for _, p := range neededPermissions() {
		bits |= p.bit
	}
	return fmt.Sprintf("https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d", a.ID, bits)
}

// InviteLink returns the URL that adds the bot to a server, with the
// permissions that it needs.
func (c *Chat) InviteLink(ctx context.Context) (string, error) {
	var app application
	if err := c.fetch(ctx, &app, "/applications/@me"); err != nil {
		return "", err.public()
	}
	return app.inviteLink(), nil
}

// fetch reads something for a person who would rather wait out a rate limit
// than be told of it.
func (c *Chat) fetch(ctx context.Context, out any, route string, args ...string) *failure {
	for {
		err := c.api.get(ctx, out, route, args...)
		if err == nil || err.Kind != bot.Limited || err.Wait > callTimeout || !approvals.Sleep(ctx, err.Wait) {
			return err
		}
	}
}

// Rooms lists the text channels of the servers that the bot is in. With more
// than one server, a name is "server/channel".
func (c *Chat) Rooms(ctx context.Context) ([]bot.Named, error) {
	var guilds []bot.Named
	if err := c.fetch(ctx, &guilds, "/users/@me/guilds"); err != nil {
		return nil, err.public()
	}
	var rooms []bot.Named
	for _, guild := range guilds {
		var channels []discordgo.Channel
		if err := c.fetch(ctx, &channels, "/guilds/{}/channels", guild.ID); err != nil {
			return nil, err.public()
		}
		slices.SortStableFunc(channels, func(a, b discordgo.Channel) int { return cmp.Compare(a.Position, b.Position) })
		for _, ch := range channels {
			if len(guilds) > 1 {
				ch.Name = guild.Name + "/" + ch.Name
			}
			if holdsCards(ch.Type) {
				rooms = append(rooms, bot.Named{ID: ch.ID, Name: ch.Name})
			}
		}
	}
	return rooms, nil
}

func holdsCards(t discordgo.ChannelType) bool {
	return t == discordgo.ChannelTypeGuildText || t == discordgo.ChannelTypeGuildNews
}

// Users lists the server's owner, and then those who wrote in a room lately.
// Listing all members would take a privileged intent.
func (c *Chat) Users(ctx context.Context, room string) ([]bot.Named, error) {
	id, err := c.guildOf(ctx, room)
	if err != nil {
		return nil, err
	}
	var guild discordgo.Guild
	if err := c.fetch(ctx, &guild, "/guilds/{}", id); err != nil {
		return nil, err.public()
	}
	var owner member
	if err := c.fetch(ctx, &owner, "/guilds/{}/members/{}", id, guild.OwnerID); err != nil {
		return nil, err.public()
	}
	var recent []message
	if err := c.fetch(ctx, &recent, "/channels/{}/messages?limit=100", room); err != nil {
		return nil, err.public()
	}
	users := []bot.Named{{ID: owner.User.ID, Name: owner.User.Username}}
	for _, m := range recent {
		if u := (bot.Named{ID: m.Author.ID, Name: m.Author.Username}); !m.Author.Bot && !slices.Contains(users, u) {
			users = append(users, u)
		}
	}
	return users, nil
}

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
