package discord

import (
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/nod-approvals/nod/bot"
)

func renderForm(f bot.Form) modal {
	return modal{
		CustomID: tagForm + ":" + f.Submit.Action,
		Title:    f.Title,
		Components: []component{row(component{
			Type:     discordgo.TextInputComponent,
			CustomID: inputID(f.Value),
			Style:    uint(discordgo.TextInputParagraph),
			Label:    f.Label,
			Value:    f.Value,
			Required: new(!f.Optional),
		})},
	}
}

// inputID names a text input. Discord's clients may trim its value and change
// its line ends, yet a value left alone must come back as it was, on any
// replica. So the ID holds a digest of the value, and the space around it.
func inputID(value string) string {
	before, after, _ := strings.Cut(value, strings.TrimSpace(value))
	id := digest(value) + ":" + url.QueryEscape(before) + ":" + url.QueryEscape(after)
	if len(id) > maxCustomIDChars {
		return digest(value) + "::"
	}
	return id
}

// formText returns what was typed into an input that inputID named.
func formText(input component) string {
	fields := strings.Split(input.CustomID, ":")
	if len(fields) != 3 {
		return input.Value
	}
	before, _ := url.QueryUnescape(fields[1])
	after, _ := url.QueryUnescape(fields[2])
	body := strings.ReplaceAll(strings.TrimSpace(input.Value), "\r\n", "\n")
	for _, lineEnd := range []string{"\n", "\r\n"} {
		if original := before + strings.ReplaceAll(body, "\n", lineEnd) + after; digest(original) == fields[0] {
			return original
		}
	}
	return input.Value
}

// digest returns 24 characters, which also fit in a nonce.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}
