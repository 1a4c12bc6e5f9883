package discord

import (
	"context"
	"encoding/json"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/nod-approvals/nod/bot"
)

// slowUploadBytes is the size from which a file might not reach Discord in the
// three seconds that a first answer has.
const slowUploadBytes = 64 << 10

type handler = func(context.Context, bot.Input) bot.Reply

// serve hands one interaction to the bot and shows its reply.
func (c *Chat) serve(ctx context.Context, event json.RawMessage, handle handler) {
	var i interaction
	if err := json.Unmarshal(event, &i); err != nil {
		c.log.Warn("cannot read a Discord interaction", "error", err)
		return
	}
	in, ok := i.input()
	if !ok {
		return
	}
	if i.Guild != "" {
		c.guilds.put(in.Place.Room, i.Guild)
		c.members.put(memberKey{i.Guild, in.User}, roles{i.Member.rolesIn(i.Guild), time.Now()})
	}

	// A decision that was stored is acknowledged even while nod shuts down.
	answering := context.WithoutCancel(ctx)
	r := &responder{api: c.api, to: &i}
	deferred := make(chan struct{})
	timer := time.AfterFunc(c.deferAfter, func() {
		defer close(deferred)
		_ = r.acknowledge(answering) // on failure, showing the reply tries again
	})
	reply := c.survive(ctx, handle, in)
	if !timer.Stop() {
		<-deferred
	}
	if reply.Taken {
		return
	}
	if err := r.show(answering, reply); err != nil {
		c.log.Warn("cannot answer a Discord interaction", "interaction", i.ID, "error", err.public())
	}
}

// survive keeps a panic over one input from ending the process.
func (c *Chat) survive(ctx context.Context, handle handler, in bot.Input) (reply bot.Reply) {
	defer func() {
		if v := recover(); v != nil {
			c.log.Error("panic while handling a Discord interaction", "panic", v, "stack", string(debug.Stack()))
			reply.Message = &bot.Message{Alert: "Something went wrong in nod. Its log says what."}
		}
	}()
	return handle(ctx, in)
}

// A responder answers an interaction. Discord takes one callback for each, and
// whatever comes later goes through the interaction's webhook.
type responder struct {
	api   *api
	to    *interaction
	acked bool
}

func (r *responder) show(ctx context.Context, reply bot.Reply) *failure {
	switch {
	case reply.Message != nil:
		return r.private(ctx, render(*reply.Message))
	case reply.Sheet != nil:
		return r.private(ctx, renderSheet(*reply.Sheet))
	case reply.Form != nil:
		if !r.acked {
			if err := r.callback(ctx, discordgo.InteractionResponseModal, renderForm(*reply.Form), nil); !err.is(codeAnswered) {
				return err
			}
		}
		return r.private(ctx, render(bot.Message{Alert: "The form was not ready in time. Please tap again."}))
	}
	if err := r.acknowledge(ctx); err != nil {
		return err
	}
	// Nothing is to be shown, so take away a confirmed sheet or Discord's "thinking…".
	if tag, _ := r.to.customID(); tag == tagSubmit || !r.to.onMessage() {
		return r.webhook(ctx, http.MethodDelete, "/messages/@original", nil, nil)
	}
	return nil
}

// acknowledge makes sure that the interaction has had its callback.
func (r *responder) acknowledge(ctx context.Context) *failure {
	var err *failure
	switch {
	case r.acked:
	case r.to.onMessage():
		err = r.callback(ctx, discordgo.InteractionResponseDeferredMessageUpdate, nil, nil)
	default:
		err = r.callback(ctx, discordgo.InteractionResponseDeferredChannelMessageWithSource, struct {
			Flags discordgo.MessageFlags `json:"flags"`
		}{discordgo.MessageFlagsEphemeral}, nil)
	}
	if r.acked {
		return nil
	}
	return err
}

// private shows a message to the interaction's user alone, in place of the
// private message that was tapped, if any.
func (r *responder) private(ctx context.Context, p payload) *failure {
	if !p.fits() {
		p = render(bot.Message{Alert: "The answer is too large for Discord. The web console can show it."})
	}
	p.Mentions = mentions{}
	files := p.Attachments
	fresh, replacement := p, p
	fresh.Flags = discordgo.MessageFlagsEphemeral
	replacement.Attachments = append([]attachment{}, files...) // even when empty, to remove an earlier file

	if len(files) > 0 && len(files[0].text) >= slowUploadBytes {
		if err := r.acknowledge(ctx); err != nil {
			return err
		}
	}
	if !r.acked {
		kind, data := discordgo.InteractionResponseChannelMessageWithSource, fresh
		if r.to.onPrivate() {
			kind, data = discordgo.InteractionResponseUpdateMessage, replacement
		}
		if err := r.callback(ctx, kind, data, files); !err.is(codeAnswered) {
			return err
		}
	}
	if r.to.onMessage() && !r.to.onPrivate() { // the "original" is the card that everyone sees
		return r.webhook(ctx, http.MethodPost, "", fresh, files)
	}
	return r.webhook(ctx, http.MethodPatch, "/messages/@original", replacement, files)
}

func (r *responder) callback(ctx context.Context, kind discordgo.InteractionResponseType, data any, files []attachment) *failure {
	body := struct {
		Type discordgo.InteractionResponseType `json:"type"`
		Data any                               `json:"data,omitempty"`
	}{kind, data}
	ctx, cancel := context.WithTimeout(ctx, 2*discordgo.InteractionDeadline)
	defer cancel()
	err := r.api.do(ctx, request{
		method: http.MethodPost, route: "/interactions/{}/{}/callback", args: []string{r.to.ID, r.to.Token},
		body: body, files: files, reply: true,
	}, nil)
	r.acked = err == nil || err.is(codeAnswered) // by a replica that was slow to learn that the input was taken
	return err
}

func (r *responder) webhook(ctx context.Context, method, path string, body any, files []attachment) *failure {
	return r.api.do(ctx, request{
		method: method, route: "/webhooks/{}/{}" + path, args: []string{r.to.Application, r.to.Token},
		body: body, files: files, reply: true,
	}, nil)
}
