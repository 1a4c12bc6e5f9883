package discord

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/nod-approvals/nod/bot"
)

// Discord's error codes, from "Opcodes and Status Codes".
const (
	codeUnknownChannel = 10003
	codeUnknownMember  = 10007
	codeUnknownMessage = 10008
	codeUnknownUser    = 10013
	codeSlowMode       = 20016
	codeWriteLimit     = 20028
	codeTooManyEdits   = 30046
	codeAnswered       = 40060
	codeNoAccess       = 50001
	codeNoPermission   = 50013
	codeWrongChannel   = 50024
	codeArchived       = 50083
	codeThreadExists   = 160004
	codeLocked         = 160005
	codeTooManyThreads = 160006
	codeBlocked        = 200000
	codeNameBlocked    = 200001
)

const (
	fixToken  = "reset the token on the Bot page of the Developer Portal, and put the new one in DISCORD_TOKEN"
	fixRoomID = "turn on Developer Mode in Discord's settings, then right-click the channel and choose Copy Channel ID"
	fixAccess = "invite the bot to the server and, if the channel is private, add the bot to it"
	fixKind   = "use an ordinary text channel"
)

// A failure is a call that went wrong, with what Discord said of it.
type failure struct {
	bot.Failure
	status int  // HTTP's, or 0 without an answer
	code   int  // Discord's, or 0
	global bool // a rate limit on every route
}

// public returns f as the error that a bot.Chat promises. f may be nil.
func (f *failure) public() error {
	if f == nil {
		return nil
	}
	return f.as(f.Kind)
}

func (f *failure) as(kind bot.FailureKind) error {
	// Rate limits are counted for each channel and thread, apart from the one on all routes.
	return &bot.Failure{Kind: kind, Reason: f.Reason, Wait: f.Wait, Local: kind == bot.Limited && !f.global}
}

// is reports whether f, which may be nil, has one of these codes.
func (f *failure) is(codes ...int) bool {
	return f != nil && slices.Contains(codes, f.code)
}

// unanswered describes a call that got no usable answer. It leaves out the
// URL, which may hold an interaction's token.
func unanswered(err error) *failure {
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	return &failure{Failure: bot.Failure{Kind: bot.Unsure, Reason: "no answer from Discord: " + err.Error()}}
}

func limited(wait time.Duration, global bool) *failure {
	return &failure{Failure: bot.Failure{Kind: bot.Limited, Reason: "Discord's rate limit is used up", Wait: wait}, global: global}
}

// refusal sorts an answer that is not a success.
func refusal(resp *http.Response, body []byte) *failure {
	var said struct {
		Code       int             `json:"code"`
		Message    string          `json:"message"`
		Errors     json.RawMessage `json:"errors"`
		RetryAfter float64         `json:"retry_after"`
		Global     bool            `json:"global"`
	}
	_ = json.Unmarshal(body, &said) // a proxy answers in HTML, and then the status is all there is

	f := &failure{status: resp.StatusCode, code: said.Code}
	f.Reason = fmt.Sprintf("Discord answered %d %s", f.status, cmp.Or(said.Message, http.StatusText(f.status)))
	if f.code != 0 {
		f.Reason += fmt.Sprintf(" (code %d)", f.code)
	}
	if said.Errors != nil {
		f.Reason += fmt.Sprintf(" %.300s", said.Errors)
	}
	if cure := f.cure(); cure != "" {
		f.Reason += ": " + cure
	}

	switch {
	case f.status == http.StatusTooManyRequests || f.is(codeSlowMode, codeWriteLimit, codeTooManyEdits):
		f.Kind = bot.Limited
		f.Wait = cmp.Or(seconds(said.RetryAfter), headerSeconds(resp.Header, "Retry-After"), 5*time.Second)
		f.global = said.Global || resp.Header.Get("X-RateLimit-Global") != ""
	case f.status >= 500 || f.status == http.StatusRequestTimeout:
		f.Kind = bot.Unsure
	case f.is(codeWrongChannel, codeTooManyThreads):
		f.Kind = bot.Denied
	case f.status == http.StatusBadRequest || f.status == http.StatusRequestEntityTooLarge || f.is(codeBlocked, codeNameBlocked):
		f.Kind = bot.Rejected
	default:
		f.Kind = bot.Denied
	}
	return f
}

func (f *failure) cure() string {
	switch f.code {
	case codeUnknownChannel:
		return "check the channel's ID"
	case codeNoAccess:
		return fixAccess
	case codeNoPermission:
		return "the bot lacks a permission in this channel, and nod doctor says which"
	case codeWrongChannel:
		return fixKind
	case codeSlowMode:
		return "turn off slow mode in this channel"
	case codeTooManyThreads:
		return "close some of the server's threads"
	case codeBlocked, codeNameBlocked:
		return "exempt the bot's role from the server's AutoMod rules"
	}
	if f.status == http.StatusUnauthorized {
		return fixToken
	}
	return ""
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func headerSeconds(h http.Header, name string) time.Duration {
	s, _ := strconv.ParseFloat(h.Get(name), 64)
	return seconds(s)
}
