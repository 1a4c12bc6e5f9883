package config

import (
	"fmt"
	"strings"
)

// The chats, as the configuration names them.
const (
	Slack   = "slack"
	Discord = "discord"
)

// Chats lists the chats.
func Chats() []string { return []string{Slack, Discord} }

// An idForm is what one kind of ID in a chat looks like.
type idForm struct {
	what     string
	initials string // the letters that a Slack ID starts with; empty for Discord's numbers
	example  string
	where    string
}

// idOf returns the form of the ID that follows a prefix in a list of approvers, or the zero form.
func idOf(prefix string) idForm {
	switch prefix {
	case Slack:
		return idForm{"Slack member", "UW", "U012AB3CD", "open the profile and choose Copy member ID"}
	case "slack-group":
		return idForm{"Slack user group", "S", "S0614TZR7", "open the group and choose Copy group ID"}
	case Discord:
		return idForm{"Discord user", "", "80351110224678912", "turn on Developer Mode and choose Copy User ID"}
	case "discord-role":
		return idForm{"Discord role", "", "41771983423143936", "turn on Developer Mode and choose Copy Role ID"}
	}
	return idForm{}
}

func roomOf(chat string) idForm {
	if chat == Slack {
		return idForm{"Slack channel", "CGD", "C024BE91L", "it is at the foot of the channel's details"}
	}
	return idForm{"Discord channel", "", "41771983423143937", "turn on Developer Mode and choose Copy Channel ID"}
}

func (f idForm) parse(text string) (string, error) {
	valid := madeOf(text, digits)
	if f.initials != "" {
		valid = len(text) > 1 && strings.Contains(f.initials, text[:1]) && madeOf(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"+digits)
	}
	if !valid {
		return "", fmt.Errorf("%s is not the ID of a %s, which looks like %s and is not its name: %s", quote(text), f.what, f.example, f.where)
	}
	return text, nil
}

// IsRoomID reports whether text looks like the ID of a chat's channel.
func IsRoomID(chat, text string) bool {
	_, err := roomOf(chat).parse(text)
	return err == nil
}

// IsUserID reports whether text looks like the ID of a chat's user.
func IsUserID(chat, text string) bool {
	_, err := idOf(chat).parse(text)
	return err == nil
}
