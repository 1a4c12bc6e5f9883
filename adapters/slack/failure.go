package slack

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/nod-approvals/nod/bot"
)

// failure sorts an error from Slack by what can be done about it. It returns
// nil or a *bot.Failure.
func failure(err error) error {
	if err == nil {
		return nil
	}
	return sorted(err)
}

func sorted(err error) *bot.Failure {
	if f, ok := errors.AsType[*bot.Failure](err); ok {
		return f
	}
	if e, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return limited("ratelimited", e.RetryAfter)
	}
	if _, ok := errors.AsType[*strconv.NumError](err); ok {
		return limited("ratelimited", 0) // slack-go's error for a Retry-After that is no integer
	}
	if e, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		return refusal(e)
	}
	if e, ok := errors.AsType[slack.StatusCodeError](err); ok {
		return badStatus(e.Code)
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err // response and socket URLs are secrets
	}
	return &bot.Failure{Kind: bot.Unsure, Reason: "no answer from Slack: " + err.Error()}
}

func limited(code string, wait time.Duration) *bot.Failure {
	return &bot.Failure{Kind: bot.Limited, Reason: "Slack says " + code, Wait: max(wait, time.Second)}
}

func badStatus(status int) *bot.Failure {
	f := &bot.Failure{Reason: "Slack says HTTP " + strconv.Itoa(status)}
	switch status {
	case http.StatusTooManyRequests:
		return limited("ratelimited", 0)
	case http.StatusRequestEntityTooLarge:
		f.Kind = bot.Rejected
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusProxyAuthRequired:
		f.Kind = bot.Denied
		f.Reason += ": check SLACK_API_URL and any proxy"
	}
	return f
}

func refusal(e slack.SlackErrorResponse) *bot.Failure {
	f := &bot.Failure{Kind: bot.Denied, Reason: "Slack says " + e.Err}
	switch e.Err {
	case "ratelimited", "rate_limited", "service_unavailable":
		return limited(e.Err, 0)
	case "fatal_error", "internal_error", "request_timeout", "update_failed",
		"team_added_to_org", "org_login_required", "external_channel_migrating":
		f.Kind = bot.Unsure
	case "message_not_found", "cant_update_message", "edit_window_closed", "is_inactive",
		"thread_not_found", "cannot_reply_to_message", "restricted_action_thread_locked":
		f.Kind = bot.Gone
	case "msg_too_long", "msg_blocks_too_long", "invalid_blocks", "invalid_blocks_format", "block_mismatch",
		"metadata_too_large", "invalid_metadata_format", "invalid_metadata_schema", "invalid_arguments",
		"no_text", "view_too_large":
		f.Kind = bot.Rejected
	}
	if fix := cure(e); fix != "" {
		f.Reason += ": " + fix
	}
	return f
}

// cure says what a person can do about a refusal, if that is known.
func cure(e slack.SlackErrorResponse) string {
	switch e.Err {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive":
		return "copy a current token from the app's settings at https://api.slack.com/apps"
	case "not_allowed_token_type":
		return "SLACK_BOT_TOKEN starts with xoxb- and SLACK_APP_TOKEN with xapp-"
	case "missing_scope":
		return strings.TrimSpace("add the scope "+e.Needed) + " and reinstall the app"
	case "not_in_channel":
		return "type /invite @nod in the channel"
	case "channel_not_found":
		return "check the channel's ID and, if it is private, type /invite @nod in it"
	case "is_archived", "is_inactive":
		return "unarchive the channel"
	case "no_such_subteam":
		return "check the user group's ID, which starts with S"
	}
	if strings.HasPrefix(e.Err, "restricted_action") {
		return "ask an admin to let nod post in the channel"
	}
	return ""
}
