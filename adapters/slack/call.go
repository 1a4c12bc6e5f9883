package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/nod-approvals/nod/bot"
)

// The calls in this file carry blocks. slack-go would encode those again, and
// longer than Fits measured them, and spend longer decoding Slack's echo of
// them than nod spends on a whole approval.

// send calls one of the chat.* methods, and returns the message's ID.
func (c *Chat) send(ctx context.Context, method string, to bot.Place, m message, form url.Values) (string, error) {
	form.Set("token", c.cfg.BotToken)
	form.Set("channel", to.Room)
	form.Set("text", m.Text)
	form.Set("blocks", string(m.Blocks))
	form.Set("parse", "none")
	if to.Thread != "" {
		form.Set("thread_ts", to.Thread)
	}
	return c.exchange(ctx, c.cfg.APIURL+method, "", "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// call calls a method that takes JSON.
func (c *Chat) call(ctx context.Context, method string, args any) error {
	return c.postJSON(ctx, c.cfg.APIURL+method, c.cfg.BotToken, args)
}

func (c *Chat) postJSON(ctx context.Context, to, token string, body any) error {
	_, err := c.exchange(ctx, to, token, "application/json; charset=utf-8", bytes.NewReader(encode(body)))
	return err
}

// exchange posts a body, and returns the ID of the message that the reply names, if any.
func (c *Chat) exchange(ctx context.Context, to, token, mediaType string, body io.Reader) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to, body)
	if err != nil {
		return "", failure(err)
	}
	req.Header.Set("Content-Type", mediaType)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return "", failure(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	switch {
	case err != nil:
		return "", failure(err)
	case resp.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32) // without one, the shortest wait
		return "", limited("ratelimited", time.Duration(seconds)*time.Second)
	case resp.StatusCode != http.StatusOK:
		return "", badStatus(resp.StatusCode)
	case len(reply) == 0, string(reply) == "ok": // as a response URL answers
		return "", nil
	}
	var result struct{ TS, Error, Needed string }
	if err := json.Unmarshal(reply, &result); err != nil || result.Error == "" {
		return result.TS, failure(err)
	}
	return "", refusal(slack.SlackErrorResponse{Err: result.Error, Needed: result.Needed})
}
