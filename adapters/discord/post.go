package discord

import (
	"context"
	"net/http"
	"slices"

	"github.com/nod-approvals/nod/bot"
)

func tooLarge() error {
	return &bot.Failure{Kind: bot.Rejected, Reason: "the message is too large for Discord"}
}

// Post implements bot.Chat.
func (c *Chat) Post(ctx context.Context, to bot.Place, m bot.Message) (string, error) {
	if err := checkRoom(to.Room); err != nil {
		return "", err
	}
	p := render(m)
	if !p.fits() {
		return "", tooLarge()
	}
	sent, err := c.create(ctx, to, m, p)
	if to.Thread != "" && err.is(codeUnknownChannel, codeArchived, codeLocked) {
		c.gone.put(to.Thread, true)
		return "", err.as(bot.Gone)
	}
	if err != nil {
		return "", err.public()
	}
	// Discord answers a repeat with the first message, which may say something older.
	if len(sent.Embeds) > 0 && !slices.Equal(sent.Embeds, p.Embeds) {
		if err := c.Edit(ctx, to, sent.ID, m); err != nil {
			return "", &bot.Failure{Kind: bot.Unsure, Reason: err.Error()}
		}
	}
	if _, err := c.guildOf(ctx, to.Room); err != nil {
		c.log.Debug("cannot link to Discord messages yet", "room", to.Room, "error", err)
	}
	return sent.ID, nil
}

// create sends a message with a nonce, by which Discord recognises a repeat
// for a few minutes. It does so even if the first message has been deleted
// since, and then that message's ID leads to the next nonce.
func (c *Chat) create(ctx context.Context, to bot.Place, m bot.Message, p payload) (message, *failure) {
	if err := c.startThread(ctx, to, m.Topic); err != nil {
		return message{}, err
	}
	p.Nonce = nonce(to, m.Parts)
	p.EnforceNonce = p.Nonce != ""
	for previous := ""; ; {
		var sent message
		err := c.api.do(ctx, request{method: http.MethodPost, route: "/channels/{}/messages", args: []string{channelOf(to)}, body: p}, &sent)
		if gone, _ := c.gone.get(sent.ID); err != nil || !gone || sent.ID == previous {
			return sent, err
		}
		previous, p.Nonce = sent.ID, digest(p.Nonce+sent.ID)
	}
}

// nonce returns "" for parts that have no IDs to tell them from others.
func nonce(to bot.Place, parts []bot.Part) string {
	ids := ""
	for _, part := range parts {
		if part.ID == "" {
			return ""
		}
		ids += " " + part.ID
	}
	if ids == "" {
		return ""
	}
	return digest(channelOf(to) + ids)
}

// Edit implements bot.Chat.
func (c *Chat) Edit(ctx context.Context, at bot.Place, id string, m bot.Message) error {
	p := render(m)
	if !p.fits() {
		return tooLarge()
	}
	p.Mentions = mentions{}
	edit := request{method: http.MethodPatch, route: "/channels/{}/messages/{}", args: []string{channelOf(at), id}, body: p}
	err := c.api.do(ctx, edit, nil)
	if err.is(codeArchived) {
		if err = c.unarchive(ctx, at.Thread); err == nil {
			err = c.api.do(ctx, edit, nil)
		} else if err.is(codeNoAccess, codeNoPermission) { // only moderators may open a locked thread
			return err.as(bot.Gone)
		}
	}
	if err.is(codeUnknownMessage, codeUnknownChannel, codeLocked) {
		c.gone.put(id, true)
		return err.as(bot.Gone)
	}
	return err.public()
}
