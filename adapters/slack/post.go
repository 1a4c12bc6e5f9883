package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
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
	id, err := c.send(ctx, "chat.postMessage", to, msg, tag(m),
		slack.MsgOptionDisableMarkdown(), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
	if err == nil && id == "" {
		err = failure(errors.New("the reply names no message"))
	}
	return id, err
}

// Edit implements bot.Chat.
func (c *Chat) Edit(ctx context.Context, at bot.Place, id string, m bot.Message) error {
	_, err := c.send(ctx, "chat.update", bot.Place{Room: at.Room}, quietly(m), tag(m), slack.MsgOptionUpdate(id))
	return err
}

// send calls one of the chat.* methods.
func (c *Chat) send(ctx context.Context, method string, to bot.Place, m message, options ...slack.MsgOption) (string, error) {
	// slack-go would encode the blocks again, and longer than Fits measured them.
	options = append(options, slack.UnsafeMsgOptionEndpoint(c.cfg.APIURL+method, func(v url.Values) {
		v.Set("text", m.Text)
		v.Set("blocks", string(m.Blocks))
		v.Set("parse", "none")
		if to.Thread != "" {
			v.Set("thread_ts", to.Thread)
		}
	}))
	_, id, _, err := c.api.SendMessageContext(ctx, to.Room, options...)
	return id, failure(err)
}

const tagType = "nod_message"

// tag records the IDs of a message's parts, for Find. Anyone in the workspace can read it.
func tag(m bot.Message) slack.MsgOption {
	var ids []string
	for _, p := range m.Parts {
		ids = append(ids, p.ID)
	}
	return slack.MsgOptionMetadata(slack.SlackMetadata{
		EventType:    tagType,
		EventPayload: map[string]any{"parts": strings.Join(ids, ",")},
	})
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

// call makes a request that slack-go has no method for, or would encode too long.
func (c *Chat) call(ctx context.Context, method string, args any) error {
	return c.postJSON(ctx, c.cfg.APIURL+method, c.cfg.BotToken, args)
}

func (c *Chat) postJSON(ctx context.Context, to, token string, body any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(encode(body)))
	if err != nil {
		return failure(err)
	}
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return failure(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	switch {
	case err != nil:
		return failure(err)
	case resp.StatusCode != http.StatusOK:
		return badStatus(resp.StatusCode)
	case !bytes.HasPrefix(reply, []byte("{")): // a response URL answers "ok"
		return nil
	}
	var result struct{ Error, Needed string }
	if err := json.Unmarshal(reply, &result); err != nil || result.Error == "" {
		return failure(err)
	}
	return refusal(slack.SlackErrorResponse{Err: result.Error, Needed: result.Needed})
}
