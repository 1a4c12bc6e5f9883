package slacktest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// args are a call's arguments, whether they came as a form or as JSON.
type args map[string]string

func (a args) is(name string) bool    { return a[name] == "1" || a[name] == "true" }
func (a args) isOff(name string) bool { return a[name] == "0" || a[name] == "false" }

type method struct {
	serve     func(*Server, args) (object, error) // runs with s.mu held
	token     string
	scope     string
	perMinute int
	takes     string // its arguments; required ones end in "!"
}

func methodNamed(name string) (method, bool) {
	const (
		content = "text blocks parse link_names metadata "
		paging  = "cursor limit "
		history = paging + "channel! oldest latest inclusive include_all_metadata "
	)
	switch name {
	case "apps.connections.open":
		return method{(*Server).openConnection, AppToken, "", 50, ""}, true
	case "auth.test":
		return method{(*Server).authTest, BotToken, "", 0, ""}, true
	case "blocks.validate":
		return method{(*Server).validateBlocks, "", "", 0, "blocks message view"}, true
	case "chat.postMessage":
		return method{(*Server).postMessage, BotToken, "chat:write", 60, content + "channel! thread_ts mrkdwn unfurl_links unfurl_media"}, true
	case "chat.update":
		return method{(*Server).update, BotToken, "chat:write", 50, content + "channel! ts!"}, true
	case "chat.postEphemeral":
		return method{(*Server).postEphemeral, BotToken, "chat:write", 100, content + "channel! user! thread_ts"}, true
	case "conversations.history":
		return method{(*Server).history, BotToken, "channels:history", 50, history}, true
	case "conversations.replies":
		return method{(*Server).history, BotToken, "channels:history", 50, history + "ts!"}, true
	case "conversations.info":
		return method{(*Server).roomInfo, BotToken, "channels:read", 50, "channel! include_locale include_num_members"}, true
	case "conversations.members":
		return method{(*Server).roomMembers, BotToken, "channels:read", 100, paging + "channel!"}, true
	case "users.conversations":
		return method{(*Server).botRooms, BotToken, "channels:read", 50, paging + "types exclude_archived"}, true
	case "users.info":
		return method{(*Server).userInfo, BotToken, "users:read", 100, "user! include_locale"}, true
	case "usergroups.users.list":
		return method{(*Server).groupMembers, BotToken, "usergroups:read", 20, "usergroup! include_disabled"}, true
	case "views.open":
		return method{(*Server).openView, BotToken, "", 100, "trigger_id! view!"}, true
	case "views.update":
		return method{(*Server).updateView, BotToken, "", 100, "view_id! view! hash"}, true
	}
	return method{}, false
}

// A code is one of Slack's errors that any app can meet.
type code string

func (c code) Error() string { return string(c) }

// A refusal is one of Slack's errors that is the app's own fault.
type refusal struct{ code, why string }

func (r refusal) Error() string { return r.code + ": " + r.why }

func refuse(code, format string, a ...any) error { return refusal{code, fmt.Sprintf(format, a...)} }

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	a, err := readArgs(r)
	s.answer(w, r, name, func() (object, error) {
		m, ok := methodNamed(name)
		if !ok {
			return nil, refuse("unknown_method", "the stand-in has no such method")
		}
		if err := cmp.Or(err, m.checkToken(a["token"]), m.checkArgs(a)); err != nil {
			return nil, err
		}
		if m.scope != "" && !slices.Contains(s.scopes, m.scope) {
			return object{"needed": m.scope}, code("missing_scope")
		}
		if wait := s.overLimit(name, m, a["channel"]); wait > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(wait))
			return nil, code("ratelimited")
		}
		w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
		return m.serve(s, a)
	})
}

// answer counts a call, does it with s.mu held unless a fault prevents that, and replies.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, name string, do func() (object, error)) {
	var (
		reply object
		err   error
	)
	s.mu.Lock()
	s.calls[name]++
	f, delay := s.nextFault(name), s.delay
	if f == nil || f.Done {
		reply, err = do()
		err = s.record(name, err)
	}
	s.mu.Unlock()

	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		case <-s.closed:
		}
	}
	switch {
	case f == nil:
	case f.HangUp:
		panic(http.ErrAbortHandler)
	case f.Status != 0:
		if f.RetryAfter != "" {
			w.Header().Set("Retry-After", f.RetryAfter)
		}
		w.WriteHeader(f.Status)
		return
	default:
		reply, err = nil, code(f.Code)
	}
	if reply == nil {
		reply = object{}
	}
	if reply["ok"] = err == nil; err != nil {
		reply["error"] = err.Error()
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if w.Header().Get("Retry-After") != "" {
		w.WriteHeader(http.StatusTooManyRequests)
	}
	_ = json.NewEncoder(w).Encode(reply) // the app may have gone
}

// record notes a refusal, and returns an error as the app gets to see it.
func (s *Server) record(where string, err error) error {
	if r, ok := errors.AsType[refusal](err); ok {
		s.refusals = append(s.refusals, where+": "+r.Error())
		return code(r.code)
	}
	return err
}

func readArgs(r *http.Request) (args, error) {
	a := args{}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		var fields map[string]json.RawMessage
		if err := json.NewDecoder(r.Body).Decode(&fields); err != nil && r.ContentLength != 0 {
			return nil, refuse("invalid_json", "%v", err)
		}
		delete(fields, "token") // with JSON, only the header counts
		for name, raw := range fields {
			text := string(raw)
			_ = json.Unmarshal(raw, &text) // anything but a string stays JSON
			a[name] = text
		}
	} else {
		if err := r.ParseForm(); err != nil {
			return nil, refuse("invalid_form_data", "%v", err)
		}
		for name := range r.Form {
			a[name] = r.Form.Get(name)
		}
	}
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		a["token"] = token
	}
	return a, nil
}

func (m method) checkToken(token string) error {
	switch {
	case m.token == "" || token == m.token:
		return nil
	case token == "":
		return code("not_authed")
	case token == BotToken || token == AppToken:
		return code("not_allowed_token_type")
	}
	return code("invalid_auth")
}

func (m method) checkArgs(a args) error {
	if why := checkKeys(a, m.takes+" token"); why != "" {
		return refuse("invalid_arguments", "%s", why)
	}
	return nil
}

// checkKeys says how a map's keys differ from a list, in which required ones end in "!".
func checkKeys[V any](m map[string]V, list string) string {
	known := 0
	for word := range strings.FieldsSeq(list) {
		name, required := strings.CutSuffix(word, "!")
		if _, ok := m[name]; ok {
			known++
		} else if required {
			return "missing " + name
		}
	}
	if known < len(m) {
		names := strings.Fields(strings.ReplaceAll(list, "!", ""))
		for name := range m {
			if !slices.Contains(names, name) {
				return "unknown " + name
			}
		}
	}
	return ""
}

// page returns the items that a call's cursor and limit ask for, and the reply to put them in.
func page[T any](items []T, a args) ([]T, object) {
	from, _ := strconv.Atoi(a["cursor"])
	limit, _ := strconv.Atoi(a["limit"])
	from = min(max(from, 0), len(items))
	to := min(from+min(cmp.Or(max(limit, 0), 100), 1000), len(items))
	var next string
	if to < len(items) {
		next = strconv.Itoa(to)
	}
	return items[from:to], object{"has_more": next != "", "response_metadata": object{"next_cursor": next}}
}
