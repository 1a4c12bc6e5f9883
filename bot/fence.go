package bot

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

var errTermOver = errors.New("another replica may have taken over")

// fenced is a chat as a courier may use it: only during its term. A chat cannot
// refuse a former leader, and a process can be paused at any point, so a call
// that outlasts the term is checked afterwards, and undone if it did harm.
type fenced struct {
	Chat
	voice voice // with the chat itself
	term  *approvals.Term
}

// successorNoted is ample time for the next courier to find a post, and note it.
const successorNoted = 4 * notedWithin

func (f fenced) Post(ctx context.Context, to Place, m Message) (string, error) {
	if f.term.Over() {
		return "", errTermOver
	}
	since := time.Now().Add(-chatSkew)
	id, err := f.Chat.Post(ctx, to, m)
	f.amendIfLate(ctx, func(ctx context.Context) error {
		messages, err := f.Find(ctx, to, since)
		for _, found := range messages {
			if slices.Contains(found.Parts, m.Parts[0].ID) {
				err = errors.Join(err, f.voice.amend(ctx, to, found))
			}
		}
		return err
	})
	return id, err
}

func (f fenced) Edit(ctx context.Context, at Place, id string, m Message) error {
	if f.term.Over() {
		return errTermOver
	}
	err := f.Chat.Edit(ctx, at, id, m)
	f.amendIfLate(ctx, func(ctx context.Context) error {
		return f.voice.amend(ctx, at, Found{ID: id, Parts: m.partIDs()})
	})
	return err
}

func (f fenced) amendIfLate(ctx context.Context, amend func(context.Context) error) {
	if !f.term.Over() {
		return
	}
	f.voice.bot.later(ctx, successorNoted, func(ctx context.Context) {
		for err := amend(ctx); err != nil && !failed(err, Gone); err = amend(ctx) {
			if !approvals.Sleep(ctx, time.Second) {
				f.voice.channel.Log().Warn("could not check a message that was sent late", "chat", f.voice.name(), "error", err)
				return
			}
		}
	})
}

// amend makes a message show what it should. The courier may change the same
// message meanwhile, so it goes on until what it last sent is still right.
func (v voice) amend(ctx context.Context, at Place, found Found) error {
	for sent := ""; ; {
		m, err := v.redraw(ctx, found)
		if err != nil || len(m.Parts) == 0 || digestOf(m) == sent {
			return err
		}
		if err := v.chat.Edit(ctx, at, found.ID, m); err != nil {
			return err
		}
		sent = digestOf(m)
	}
}

// redraw returns what a message should show by the courier's notes, or nothing if that never changes.
func (v voice) redraw(ctx context.Context, found Found) (Message, error) {
	posts, err := v.posts(ctx, found.Parts...)
	if err != nil {
		return Message{}, err
	}
	i := slices.IndexFunc(posts, func(p post) bool { return p.ID == found.ID })
	switch {
	case i < 0:
		return retired(), nil
	case strings.HasPrefix(posts[i].Parts[0], reminderPart):
		return Message{}, nil
	case !isCard(posts[i].Parts[0]):
		return v.single(ctx, posts[i].Parts[0], true)
	}
	requests, err := v.channel.Requests(ctx, posts[i].Parts, true)
	if len(requests) == 0 {
		return Message{}, err
	}
	return v.cards(requests, 0), nil
}
