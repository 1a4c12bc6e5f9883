package discord

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/nod-approvals/nod/bot"
)

const (
	pageSize = 100
	epochMS  = 1420070400000 // an ID's upper 42 bits count milliseconds from here
)

type searchKey struct{ channel, after string }

// A search is a walk through a channel's history.
type search struct {
	after  string    // the last message read
	own    []message // the bot's, so far
	paused time.Time
}

// Find implements bot.Chat.
func (c *Chat) Find(ctx context.Context, at bot.Place, since time.Time) ([]bot.Found, error) {
	if err := checkRoom(at.Room); err != nil {
		return nil, err
	}
	own, err := c.history(ctx, channelOf(at), since)
	if at.Thread != "" && err.is(codeUnknownChannel) {
		if started, _ := c.threads.get(at.Thread); !started {
			return nil, nil // the post that would have started it never got that far
		}
		c.gone.put(at.Thread, true)
		return nil, err.as(bot.Gone)
	}
	var found []bot.Found
	for _, m := range own {
		f := bot.Found{ID: m.ID}
		for _, e := range m.Embeds {
			if e.Footer.Text != "" {
				f.Parts = append(f.Parts, e.Footer.Text)
			}
		}
		found = append(found, f)
	}
	return found, err.public()
}

// history returns the bot's messages since a time, oldest first. When a rate
// limit interrupts it, the next call carries on from there: starting again, it
// would never get through a busy channel.
func (c *Chat) history(ctx context.Context, channel string, since time.Time) ([]message, *failure) {
	me, err := c.self(ctx)
	if err != nil {
		return nil, err
	}
	key := searchKey{channel, lastIDBefore(since)}
	s, ok := c.searches.take(key)
	if !ok || time.Since(s.paused) > time.Minute {
		s = &search{after: key.after}
	}
	for {
		var page []message
		if err := c.api.get(ctx, &page, "/channels/{}/messages?limit={}&after={}", channel, strconv.Itoa(pageSize), s.after); err != nil {
			if err.Kind == bot.Limited {
				s.paused = time.Now().Add(err.Wait)
				c.searches.put(key, s)
			}
			return nil, err
		}
		slices.SortFunc(page, func(a, b message) int {
			return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
		})
		for _, m := range page {
			s.after = m.ID
			if m.Author.ID == me.ID && len(m.Embeds) > 0 { // Discord's notices in the bot's name have none
				s.own = append(s.own, m)
			}
		}
		if len(page) < pageSize {
			return s.own, nil
		}
	}
}

func lastIDBefore(t time.Time) string {
	ms := t.UnixMilli() - epochMS
	if ms <= 0 {
		return "0"
	}
	return strconv.FormatInt(ms<<22-1, 10)
}
