package slack

import (
	"context"
	"net/url"
	"runtime/debug"

	"github.com/slack-go/slack"

	"github.com/nod-approvals/nod/bot"
)

// answer hands an envelope's input to the bot, acknowledges it and shows the reply.
func (l *listener) answer(e *envelope, ack ack) {
	x, ok := e.exchange()
	if !ok {
		ack(nil)
		return
	}
	l.learn(x.User, x.name)
	x.Outsider = l.outsider(l.work, x.User, x.team, x.home)

	r := l.ask(x.Input)
	if inAck := x.ackPayload(r); inAck != nil && ack(inAck) {
		return
	}
	ack(nil)
	if err := l.show(l.work, x, r); err != nil {
		l.log.Warn("cannot show a private reply", "user", x.User, "err", err)
	}
}

func (l *listener) ask(in bot.Input) (r bot.Reply) {
	defer func() {
		if p := recover(); p != nil {
			l.log.Error("panic while handling a tap or command", "panic", p, "stack", string(debug.Stack()))
			r.Message = new(notice("Something went wrong in nod. Check whether that took effect, and try again if not."))
		}
	}()
	return l.handle(l.work, in)
}

// A response is a private message, as an ack or a response URL takes it.
type response struct {
	message
	Type    string `json:"response_type"`
	Replace bool   `json:"replace_original"` // left out, it would let a refusal replace a card
	Thread  string `json:"thread_ts,omitempty"`
}

// ackPayload returns a reply in the form that the ack can carry, which saves a call, or nil.
func (x *exchange) ackPayload(r bot.Reply) any {
	switch {
	case x.source == fromSlash && r.Message != nil:
		return response{message: quietly(*r.Message), Type: slack.ResponseTypeEphemeral}
	case x.source == fromSubmit && (r.Sheet != nil || r.Form != nil):
		return struct {
			Action string `json:"response_action"`
			View   modal  `json:"view"`
		}{"update", modalFor(r, x.Place)}
	}
	return nil
}

func (c *Chat) show(ctx context.Context, x exchange, r bot.Reply) error {
	if r.Message == nil && r.Form == nil && r.Sheet == nil {
		return nil
	}
	if r.Message != nil && x.source != fromModal {
		return c.whisper(ctx, x, *r.Message)
	}
	err := c.showModal(ctx, x, modalFor(r, x.Place))
	if err == nil {
		return nil
	}
	if r.Message != nil { // the modal may have been closed meanwhile
		return c.whisper(ctx, x, *r.Message)
	}
	c.log.Warn("cannot open a dialog", "user", x.User, "err", err)
	if x.source == fromPrivate {
		x.source = fromPost // keep the message, with its button to try again
	}
	return c.whisper(ctx, x, notice("That dialog could not be opened ("+err.Error()+"). Please try again."))
}

func (c *Chat) showModal(ctx context.Context, x exchange, m modal) error {
	type args struct {
		Trigger string `json:"trigger_id,omitempty"`
		ID      string `json:"view_id,omitempty"`
		View    modal  `json:"view"`
	}
	switch {
	case x.source == fromModal:
		return c.call(ctx, "views.update", args{ID: x.view, View: m})
	case x.trigger == "":
		return &bot.Failure{Kind: bot.Rejected, Reason: "Slack opens one only for a tap or /nod"}
	}
	return c.call(ctx, "views.open", args{Trigger: x.trigger, View: m})
}

// whisper shows a message to the person behind an input, and nobody else.
func (c *Chat) whisper(ctx context.Context, x exchange, m bot.Message) error {
	msg := quietly(m)
	ephemeral := func() error {
		_, err := c.send(ctx, "chat.postEphemeral", x.Place, msg, url.Values{"user": {x.User}})
		return err
	}
	if x.responseURL == "" {
		return ephemeral()
	}
	respond := func() error {
		return c.postJSON(ctx, x.responseURL, "", response{
			message: msg, Type: slack.ResponseTypeEphemeral, Replace: x.source == fromPrivate, Thread: x.Place.Thread,
		})
	}
	// Each way has its own rate limit and permissions, so one covers for the other.
	first, second := respond, ephemeral
	if x.source == fromPost {
		first, second = ephemeral, respond
	}
	if first() == nil {
		return nil
	}
	return second()
}
