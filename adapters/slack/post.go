package slack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/nod-approvals/nod/bot"
)

// Post implements bot.Chat.
func (c *Chat) Post(ctx context.Context, to bot.Place, m bot.Message) (string, error) {
	msg := announce(m, func(user string) run { return named(c.nameOf(ctx, user)) })
	id, err := c.send(ctx, "chat.postMessage", to, msg, url.Values{
		"metadata": {tag(m)}, "mrkdwn": {"false"}, "unfurl_links": {"false"}, "unfurl_media": {"false"},
	})
	if err == nil && id == "" {
		err = failure(errors.New("the reply names no message"))
	}
	return id, err
}

// Edit implements bot.Chat.
func (c *Chat) Edit(ctx context.Context, at bot.Place, id string, m bot.Message) error {
	_, err := c.send(ctx, "chat.update", bot.Place{Room: at.Room}, quietly(m), url.Values{"metadata": {tag(m)}, "ts": {id}})
	return err
}

const tagType = "nod_message"

// tag records the IDs of a message's parts, for Find. Anyone in the workspace can read it.
func tag(m bot.Message) string {
	var ids []string
	for _, p := range m.Parts {
		ids = append(ids, p.ID)
	}
	return string(encode(slack.SlackMetadata{EventType: tagType, EventPayload: map[string]any{"parts": strings.Join(ids, ",")}}))
}

func tagged(m slack.Message) []string {
	ids, _ := m.Metadata.EventPayload["parts"].(string)
	if m.Metadata.EventType != tagType || ids == "" {
		return nil
	}
	return strings.Split(ids, ",")
}

// Find implements bot.Chat.
func (c *Chat) Find(ctx context.Context, at bot.Place, since time.Time) ([]bot.Found, error) {
	self, err := c.identity(ctx)
	if err != nil {
		return nil, err
	}
	var oldest string
	if since.Unix() > 0 {
		oldest = fmt.Sprintf("%d.%06d", since.Unix(), since.Nanosecond()/1000)
	}
	messages, err := allPages(func(cursor string) ([]slack.Message, string, error) {
		return c.history(ctx, at, oldest, cursor)
	})
	if err != nil {
		return nil, err
	}
	var found []bot.Found
	for _, m := range messages {
		// Anyone can copy a tag. A thread's parent comes with its replies.
		ours := m.User == self.UserID || m.BotID != "" && m.BotID == self.BotID
		if ours && m.Timestamp != at.Thread {
			found = append(found, bot.Found{ID: m.Timestamp, Parts: tagged(m)})
		}
	}
	slices.SortFunc(found, func(a, b bot.Found) int { return strings.Compare(a.ID, b.ID) })
	return found, nil
}

const pageSize = 200

func (c *Chat) history(ctx context.Context, at bot.Place, oldest, cursor string) ([]slack.Message, string, error) {
	if at.Thread != "" {
		messages, _, next, err := c.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
			ChannelID: at.Room, Timestamp: at.Thread,
			Oldest: oldest, Inclusive: true, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
		})
		return messages, next, err
	}
	page, err := c.api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{
		ChannelID: at.Room,
		Oldest:    oldest, Inclusive: true, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
	})
	if err != nil {
		return nil, "", err
	}
	return page.Messages, page.ResponseMetaData.NextCursor, nil
}

func allPages[T any](page func(cursor string) ([]T, string, error)) ([]T, error) {
	var all []T
	for cursor := ""; ; {
		items, next, err := page(cursor)
		if err != nil {
			return nil, failure(err)
		}
		all = append(all, items...)
		if cursor = next; cursor == "" {
			return all, nil
		}
	}
}
