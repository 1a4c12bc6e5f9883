package slacktest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nod-approvals/nod/bot/chattest"
)

// DropTaps makes the next n taps vanish, as on a half-dead socket. Tap returns ErrNoAck for them.
func (s *Server) DropTaps(n int) { s.locked(func() { s.dropTaps = n }) }

// Tap presses a button or picks from a menu.
func (s *Server) Tap(ctx context.Context, user string, m chattest.Message, b chattest.Button) error {
	id := strings.SplitN(b.ID, sep, 4)
	if len(id) != 4 {
		return fmt.Errorf("slacktest: %q is no button of a message", b.Label)
	}
	action := object{"type": id[0], "block_id": id[1], "action_id": id[2]}
	if id[0] == "overflow" {
		action["selected_option"] = object{"text": object{"type": "plain_text", "text": b.Label}, "value": id[3]}
	} else {
		action["value"] = id[3]
	}
	var dropped bool
	s.locked(func() {
		if dropped = s.dropTaps > 0; dropped {
			s.dropTaps--
		}
	})
	if dropped {
		return ErrNoAck
	}
	_, err := s.deliver(ctx, "interactive", func() any {
		from := origin{user, m.Room, m.Thread}
		payload := s.interaction("block_actions", from)
		payload["actions"] = []object{action}
		if p := s.private[m.ID]; p != nil && p.view != "" {
			payload["container"], payload["view"] = object{"type": "view", "view_id": m.ID}, describeView(p)
			return payload
		}
		container := object{"type": "message", "channel_id": m.Room, "message_ts": m.ID, "is_ephemeral": m.Private != ""}
		r := s.room(m.Room)
		if p := r.byID[m.ID]; p != nil {
			payload["message"] = r.describePost(p, true)
		}
		if m.Thread != "" || len(r.threads[m.ID]) > 0 {
			container["thread_ts"] = cmp.Or(m.Thread, m.ID)
		}
		payload["container"], payload["channel"] = container, object{"id": m.Room}
		payload["response_url"] = s.newResponseURL(from, m.ID)
		return payload
	})
	return err
}

// interaction starts a payload. s.mu is held.
func (s *Server) interaction(kind string, from origin) object {
	return object{"type": kind, "user": s.user(from.user), "team": object{"id": Team}, "trigger_id": s.newTrigger(from)}
}

// Submit fills in a modal, if it has an input, and presses its submit button.
// Like a client might, it trims the text.
func (s *Server) Submit(ctx context.Context, user string, m chattest.Message, text string) error {
	var p post
	s.locked(func() {
		if open := s.private[m.ID]; open != nil {
			p = *open
		}
	})
	switch text = strings.TrimSpace(text); {
	case p.Submit == "":
		return errors.New("slacktest: that is no modal with a submit button")
	case p.must && text == "" || units(text) > 3000:
		return fmt.Errorf("slacktest: a client would not submit %d characters here", units(text))
	}
	view, values := describeView(&p), object{}
	if p.field[0] != "" {
		value := object{"type": "plain_text_input", "value": nil}
		if text != "" {
			value["value"] = text
		}
		values[p.field[0]] = object{p.field[1]: value}
	}
	view["state"] = object{"values": values}
	ack, err := s.deliver(ctx, "interactive", func() any {
		payload := s.interaction("view_submission", origin{user, m.Room, m.Thread})
		payload["view"] = view
		return payload
	})
	if err != nil || len(ack) == 0 {
		return err
	}
	var reply struct {
		Action string `json:"response_action"`
		View   json.RawMessage
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if json.Unmarshal(ack, &reply) != nil || reply.Action != "update" {
		return s.record("ack", refuse("invalid_arguments", "the stand-in cannot show %.100s", ack))
	}
	_, err = s.updateView(args{"view_id": m.ID, "view": string(reply.View)})
	return s.record("ack", err)
}

// Command sends "/nod words" or, in a thread, mentions the bot with them.
func (s *Server) Command(ctx context.Context, user, room, thread, words string) error {
	if thread != "" {
		return s.Mention(ctx, user, room, thread, words)
	}
	from := origin{user: user, room: room}
	ack, err := s.deliver(ctx, "slash_commands", func() any {
		return object{
			"command": "/nod", "text": escaped(words), "team_id": Team, "channel_id": room, "is_enterprise_install": "false",
			"user_id": user, "user_name": s.user(user)["name"],
			"trigger_id": s.newTrigger(from), "response_url": s.newResponseURL(from, ""),
		}
	})
	if err != nil || len(ack) == 0 {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.record("ack", s.respond(&responder{origin: from}, ack))
}

// Mention writes "@nod words" in a channel or, unless thread is empty, in a thread.
func (s *Server) Mention(ctx context.Context, user, room, thread, words string) error {
	_, err := s.deliver(ctx, "events_api", func() any {
		ts := s.stamp()
		event := object{
			"type": "app_mention", "text": "<@" + BotUser + "> " + escaped(words), "channel": room, "ts": ts,
			"user": user, "team": Team, "user_team": s.user(user)["team_id"],
		}
		if thread != "" {
			event["thread_ts"] = thread
		}
		s.lastEvent = object{
			"type": "event_callback", "event_id": "Ev" + ts, "team_id": Team, "event": event,
			"authorizations": []object{{"team_id": Team, "user_id": BotUser, "is_bot": true}},
		}
		return s.lastEvent
	})
	return err
}

// RepeatEvent delivers the latest mention again, as Slack does when it misses an ack.
func (s *Server) RepeatEvent(ctx context.Context) error {
	_, err := s.deliver(ctx, "events_api", func() any { return s.lastEvent })
	return err
}

func escaped(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}
