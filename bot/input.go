package bot

import (
	"context"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// A call is one input, with the channel and the person that it comes from.
type call struct {
	voice
	in   Input
	by   approvals.Actor
	args arguments
}

// handle answers a tap or a command. Any replica takes any of them.
func (b *Bot) handle(ctx context.Context, chat Chat, in Input) Reply {
	name := chat.Traits().Name
	for _, channel := range b.service.Channels() {
		if room := channel.Settings().Rooms[name]; room != "" && room == in.Place.Room {
			c := call{voice: voice{b, channel, chat, room}, in: in, by: b.service.ChatActor(name, in.User)}
			return c.answer(ctx)
		}
	}
	return say(plain("nod is not set up for this channel. To add it, put "), quoted(name+": "+in.Place.Room), plain(" under a channel in nod's configuration."))
}

func (c call) answer(ctx context.Context) Reply {
	reply, err := c.act(ctx)
	switch approvals.CodeOf(err) {
	case "":
		return reply
	case approvals.Unavailable:
		c.channel.Log().Error("could not answer a tap or command", "chat", c.name(), "error", err)
		return say(plain("nod cannot reach its store, so this may not have counted. Please try again."))
	case approvals.Forbidden, approvals.Conflict: // these quote nobody
		return say(plain("%s.", title(err.Error())))
	}
	return say(plain("That did not work: "), quotedUpTo(err.Error(), 300))
}

func (c call) act(ctx context.Context) (Reply, error) {
	if c.in.Outsider {
		return Reply{}, c.channel.Refuse(ctx, c.by, approvals.Attempt{What: "use nod from another organisation"},
			approvals.Errorf(approvals.Forbidden, "you are not an approver of %s: only members of this workspace can be", c.channel.Name()))
	}
	if first, err := c.claim(ctx); err != nil || !first {
		return Reply{Taken: true}, err
	}
	if c.in.Action != "" {
		return c.tap(ctx)
	}
	return c.command(ctx)
}

// claim reports whether this is the first that nod sees of an input. Most taps
// need no claim, and so no extra write: the engine makes a repeated one harmless.
// But a replica that was held up must not repeat a stop that has been lifted since.
func (c call) claim(ctx context.Context) (first bool, err error) {
	const lastRetry = 15 * time.Minute // well after Slack's
	v, _ := parseAction(c.in.Action)
	if c.in.ID == "" || c.in.Action != "" && v != verbStop && v != verbMode && v != verbUndo {
		return true, nil
	}
	holder := approvals.NewID()
	for range 2 { // a replica that has just woken finds its first call to the store timed out
		if first, err = c.channel.Records().Lease(ctx, "input/"+c.in.ID, holder, lastRetry); err == nil {
			break
		}
	}
	return first, err
}

// mayView refuses those who may not read the channel.
func (c call) mayView(ctx context.Context) error {
	if err := c.channel.Authorize(ctx, c.by, approvals.RoleViewer); err != nil {
		return c.channel.Refuse(ctx, c.by, approvals.Attempt{What: "read the channel"}, err)
	}
	return nil
}

// confirm says that something was done, unless the message that was tapped will show it.
func (c call) confirm(spans ...Span) Reply {
	if c.in.Message != "" {
		return Reply{}
	}
	return say(spans...)
}

func (c call) tap(ctx context.Context) (Reply, error) {
	var v verb
	v, c.args = parseAction(c.in.Action)
	id := c.args.text(0)
	switch v {
	case verbApprove:
		return c.decide(ctx, approvals.Decision{Verdict: approvals.Approve, Revision: c.args.number(1)})
	case verbCancel:
		return c.decide(ctx, approvals.Decision{Verdict: approvals.Cancel, Note: c.in.Text})
	case verbEdited:
		return c.decide(ctx, approvals.Decision{Verdict: approvals.Approve, Revision: c.args.number(1), Edit: &c.in.Text})
	case verbSave:
		return c.decide(ctx, approvals.Decision{
			Revision: c.args.number(1), Verdict: approvals.Verdict(c.args.text(2)),
			Scope: approvals.Scope(c.args.text(3)), Similar: c.args.number(4) == 1,
		})
	case verbNote:
		return c.noteForm(ctx)
	case verbEdit:
		return c.editForm(ctx)
	case verbRemember:
		return c.offerRules(ctx)
	case verbRead:
		return c.readWhole(ctx)
	case verbMenu:
		return c.menu(ctx, id)
	case verbStop:
		if card := c.args.text(1); card != "" {
			defer c.checkCard(ctx, card, false)
		}
		return c.stop(ctx, id)
	case verbResume:
		return c.resume(ctx, id, c.args.number(1))
	case verbSessions:
		return c.pickSession(ctx, approvals.SessionList(id), c.args.text(1))
	case verbModes:
		return c.pickMode(ctx, id)
	case verbMode:
		return c.setMode(ctx, id, approvals.Mode(c.args.text(1)))
	case verbFiles:
		return c.files(ctx, id, c.args.number(1))
	case verbDiff:
		return c.diff(ctx, id, c.args.text(1), c.args.number(2))
	case verbUndo:
		return c.undo(ctx, id, c.args.text(1))
	case verbRules:
		return c.rules(ctx, c.args.number(0))
	case verbRevoke:
		return c.revoke(ctx, id)
	case verbHistory:
		return c.olderHistory(ctx)
	}
	return Reply{}, approvals.Errorf(approvals.Invalid, "this version of nod does not know that button")
}
