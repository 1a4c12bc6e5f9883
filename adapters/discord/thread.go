package discord

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/cenkalti/backoff/v5"

	"github.com/nod-approvals/nod/bot"
)

const (
	archiveAfterMinutes = 10080 // a week, the longest that Discord offers
	untitledThread      = "Agent session"
)

// startThread makes sure that a place's thread, if it has one, was started.
func (c *Chat) startThread(ctx context.Context, at bot.Place, topic string) *failure {
	if at.Thread == "" {
		return nil
	}
	if started, _ := c.threads.get(at.Thread); started {
		return nil
	}
	start := func(name string) *failure {
		return c.api.do(ctx, request{
			method: http.MethodPost, route: "/channels/{}/messages/{}/threads", args: []string{at.Room, at.Thread},
			body: discordgo.ThreadStart{Name: name, AutoArchiveDuration: archiveAfterMinutes},
		}, nil)
	}
	name := cmp.Or(clip(strings.Join(strings.Fields(topic), " "), maxThreadNameChars), untitledThread)
	err := start(name)
	if err != nil && err.Kind == bot.Rejected && !err.is(codeThreadExists) && name != untitledThread {
		err = start(untitledThread) // no card is lost over a name
	}
	// A thread outlives its first message, so only posting tells whether it is gone too.
	if err != nil && !err.is(codeThreadExists, codeUnknownMessage) {
		return err
	}
	c.threads.put(at.Thread, true)
	return nil
}

func (c *Chat) unarchive(ctx context.Context, thread string) *failure {
	return c.api.do(ctx, request{
		method: http.MethodPatch, route: "/channels/{}", args: []string{thread},
		body: discordgo.ChannelEdit{Archived: new(false)},
	}, nil)
}

// keepOpen reopens a thread of the bot's that was archived while a card in it
// is waiting, because buttons may be dead there. It asks Discord what is
// waiting, so that it also knows of cards from before a restart.
func (c *Chat) keepOpen(ctx context.Context, thread *discordgo.Channel) {
	waiting := func(m message) bool {
		return slices.ContainsFunc(m.Embeds, func(e embed) bool { return e.Colour == amber })
	}
	err := persist(ctx, func() *failure {
		me, err := c.self(ctx)
		if err != nil || me.ID != thread.OwnerID {
			return err
		}
		own, err := c.history(ctx, thread.ID, time.Time{})
		if !slices.ContainsFunc(own, waiting) {
			return err
		}
		return c.unarchive(ctx, thread.ID)
	})
	if err != nil && ctx.Err() == nil {
		c.log.Warn("cannot reopen an archived Discord thread", "thread", thread.ID, "error", err)
	}
}

// persist repeats a chore of the adapter's own while waiting might help.
func persist(ctx context.Context, chore func() *failure) error {
	_, err := backoff.Retry(ctx, func() (none struct{}, _ error) {
		switch err := chore(); {
		case err == nil:
			return none, nil
		case err.Kind == bot.Limited:
			return none, &backoff.RetryAfterError{Duration: err.Wait}
		case err.Kind == bot.Unsure:
			return none, err.public()
		default:
			return none, backoff.Permanent(err.public())
		}
	})
	return err
}
