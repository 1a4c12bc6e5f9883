package discord

import "github.com/bwmarrin/discordgo"

// These are the parts of Discord's objects that nod uses. discordgo's own
// types have no nonce, send fields that are meant to be left alone, and fail to
// decode any message with a component newer than they are.

// A payload is a message on its way to Discord. Its lists are never nil, so
// that an edit removes what the message no longer has.
type payload struct {
	Content      string                 `json:"content"`
	Embeds       []embed                `json:"embeds"`
	Components   []component            `json:"components"`
	Mentions     mentions               `json:"allowed_mentions"`
	Attachments  []attachment           `json:"attachments,omitzero"`
	Flags        discordgo.MessageFlags `json:"flags,omitempty"`
	Nonce        string                 `json:"nonce,omitempty"`
	EnforceNonce bool                   `json:"enforce_nonce,omitempty"`
}

type embed struct {
	Title       string `json:"title,omitempty"`
	Description string `json:"description"`
	Colour      int    `json:"color,omitempty"`
	Footer      footer `json:"footer,omitzero"`
}

type footer struct {
	Text string `json:"text"`
}

// A component is a row, a button or a text input.
type component struct {
	Type       discordgo.ComponentType `json:"type"`
	Components []component             `json:"components,omitempty"`
	CustomID   string                  `json:"custom_id,omitempty"`
	Style      uint                    `json:"style,omitempty"`
	Label      string                  `json:"label,omitempty"`
	Emoji      emoji                   `json:"emoji,omitzero"`
	Value      string                  `json:"value,omitempty"`
	Required   *bool                   `json:"required,omitempty"`
}

type emoji struct {
	Name string `json:"name"`
}

// mentions lists who may be alerted. Without it, Discord alerts all that the
// text names.
type mentions struct {
	Parse [0]string `json:"parse"`
	Users []string  `json:"users,omitempty"`
	Roles []string  `json:"roles,omitempty"`
}

type attachment struct {
	ID       string `json:"id"`
	Filename string `json:"filename"`
	text     string
}

type modal struct {
	CustomID   string      `json:"custom_id"`
	Title      string      `json:"title"`
	Components []component `json:"components"`
}

// A message is one that Discord holds.
type message struct {
	ID     string  `json:"id"`
	Author user    `json:"author"`
	Embeds []embed `json:"embeds"`
}

type user struct {
	ID       string `json:"id"`
	Username string `json:"username"`
	Bot      bool   `json:"bot"`
}

type member struct {
	User  user     `json:"user"`
	Roles []string `json:"roles"`
}

// rolesIn adds @everyone, which has the guild's ID and which Discord leaves out.
func (m member) rolesIn(guild string) []string { return append(m.Roles, guild) }
