package discord

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
