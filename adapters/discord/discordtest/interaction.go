package discordtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nod-approvals/nod/bot/chattest"
)

const (
	kindCommand = 2
	kindTap     = 3
	kindSubmit  = 5

	answerWithin = 3 * time.Second
)

type interaction struct {
	id     string
	kind   int
	user   string
	in     *channel
	tapped *message // nil for a command
	sent   time.Time

	answered chan struct{}
	callback int      // its type, once it has come
	original *message // what the webhook calls @original
	thinking bool     // the original is promised, but not there yet
	private  bool     // and will be private
}

// A form is a modal that a user has open.
type form struct {
	modal
	from *interaction
}

// Tap implements chattest.StandIn. Every connected session gets the
// interaction. In an archived thread, buttons are dead.
func (s *Server) Tap(ctx context.Context, user string, m chattest.Message, b chattest.Button) error {
	if m.Private != "" && m.Private != user {
		return errors.New("the message is private to somebody else")
	}
	return s.interact(ctx, &interaction{kind: kindTap, user: user}, m.Room, m.Thread, m.ID,
		object{"component_type": typeButton, "custom_id": b.ID})
}

// Submit implements chattest.StandIn. Like Discord's client, it trims the text.
func (s *Server) Submit(ctx context.Context, user string, m chattest.Message, text string) error {
	s.mu.Lock()
	open := s.forms[m.ID]
	var confirm chattest.Button
	if sheet := s.messages[m.ID]; sheet != nil {
		confirm = sheet.submit()
	}
	s.mu.Unlock()
	if confirm.ID != "" {
		return s.Tap(ctx, user, m, confirm)
	}
	if open == nil || open.from.user != user {
		return errors.New("the user has no such form or sheet open")
	}

	input := open.Components[0].Components[0]
	text = strings.TrimSpace(text)
	least := 1
	if input.Required != nil && !*input.Required {
		least = 0
	}
	var check checker
	if check.length("text", text, least, 4000); check.err() != nil {
		return check.err()
	}
	tapped := ""
	if open.from.tapped != nil {
		tapped = open.from.tapped.id
	}
	return s.interact(ctx, &interaction{kind: kindSubmit, user: user}, m.Room, m.Thread, tapped, object{
		"custom_id": open.CustomID,
		"components": []object{{"type": typeRow, "components": []object{
			{"type": typeTextInput, "custom_id": input.CustomID, "value": text},
		}}},
	})
}

// interact sends an interaction, and waits for its callback.
func (s *Server) interact(ctx context.Context, i *interaction, room, thread, tapped string, data object) error {
	if err := s.Await(ctx, func() bool { return s.Gateway().Connected > 0 }); err != nil {
		return fmt.Errorf("wait for the bot to connect: %w", err)
	}
	if err := s.send(i, cmp.Or(thread, room), tapped, data); err != nil {
		return err
	}
	late := time.NewTimer(answerWithin)
	defer late.Stop()
	select {
	case <-i.answered:
		return nil
	case <-late.C:
		return errors.New("the interaction failed: no answer within 3 seconds")
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) send(i *interaction, channel, tapped string, data object) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i.id, i.sent, i.answered = s.newID(), time.Now(), make(chan struct{})
	i.in, i.tapped = s.channel(channel), s.messages[tapped]
	switch {
	case i.in == nil:
		return fmt.Errorf("there is no channel or thread %s", channel)
	case i.in.archived && i.kind == kindTap:
		return errors.New("the interaction failed: the thread is archived")
	}
	event := object{
		"id": i.id, "token": tokenOf(i.id), "type": i.kind, "version": 1, "application_id": Application,
		"guild_id": Guild, "channel_id": channel, "channel": s.describe(i.in),
		"member": s.member(i.user), "app_permissions": granted, "locale": "en-GB", "data": data,
	}
	if i.tapped != nil {
		event["message"] = i.tapped.wire()
	}
	s.asked[tokenOf(i.id)] = i
	s.broadcast("INTERACTION_CREATE", event)
	return nil
}

// InteractionToken starts the token of every interaction, which no log may show.
const InteractionToken = "interaction-secret-"

func tokenOf(id string) string { return InteractionToken + id }
