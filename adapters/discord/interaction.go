package discord

import (
	"cmp"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/nod-approvals/nod/bot"
)

// An interaction is a tap, a filled-in form or a command. discordgo's type for
// it lacks the channel that a thread is in.
type interaction struct {
	ID          string                    `json:"id"`
	Token       string                    `json:"token"`
	Type        discordgo.InteractionType `json:"type"`
	Application string                    `json:"application_id"`
	Guild       string                    `json:"guild_id"`
	ChannelID   string                    `json:"channel_id"`
	Channel     struct {
		Type   discordgo.ChannelType `json:"type"`
		Parent string                `json:"parent_id"` // of anything but a thread, its category
	} `json:"channel"`
	Member  member `json:"member"` // in a guild
	User    user   `json:"user"`   // in a direct message
	Message struct {
		ID    string                 `json:"id"`
		Flags discordgo.MessageFlags `json:"flags"`
	} `json:"message"`
	Data struct {
		Name       string      `json:"name"`
		Options    []*given    `json:"options"`
		CustomID   string      `json:"custom_id"`
		Components []component `json:"components"`
	} `json:"data"`
}

// input translates the interaction, and reports whether it is one for nod.
func (i *interaction) input() (bot.Input, bool) {
	in := bot.Input{ID: i.ID, User: cmp.Or(i.Member.User.ID, i.User.ID), Place: bot.Place{Room: i.ChannelID}}
	if (&discordgo.Channel{Type: i.Channel.Type}).IsThread() {
		in.Place = bot.Place{Room: i.Channel.Parent, Thread: i.ChannelID}
	}
	switch i.Type {
	case discordgo.InteractionApplicationCommand:
		in.Text = strings.Join(words(i.Data.Options), " ")
		return in, in.User != "" && i.Data.Name == commandName
	case discordgo.InteractionMessageComponent, discordgo.InteractionModalSubmit:
		_, in.Action = i.customID()
		if !i.onPrivate() {
			in.Message = i.Message.ID
		}
		for _, r := range i.Data.Components {
			for _, cell := range r.Components {
				in.Text = formText(cell)
			}
		}
		return in, in.User != "" && in.Action != ""
	}
	return in, false
}

func (i *interaction) customID() (tag, action string) {
	tag, action, ok := strings.Cut(i.Data.CustomID, ":")
	if !ok {
		return "", tag // not one of nod's, as the bot will say
	}
	return tag, action
}

// onMessage reports whether the interaction began with a tap on a message.
func (i *interaction) onMessage() bool {
	return i.Type == discordgo.InteractionMessageComponent || i.Message.ID != ""
}

func (i *interaction) onPrivate() bool {
	return i.Message.Flags&discordgo.MessageFlagsEphemeral != 0
}
