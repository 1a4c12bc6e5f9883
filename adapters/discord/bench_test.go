package discord

import (
	"context"
	"strconv"
	"testing"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/bot"
)

func BenchmarkFits(b *testing.B) {
	c, m := New(Config{}), cards("a", "b", "c", "d", "e")
	for b.Loop() {
		c.Fits(m)
	}
}

// These two include the stand-in's own work, and loopback.

func BenchmarkPost(b *testing.B) {
	f := setUpWith(b, discordtest.Options{SkipSpec: true})
	for i := 0; b.Loop(); i++ {
		f.must(f.tryPost(f.room, cards(strconv.Itoa(i))))
	}
}

func BenchmarkTap(b *testing.B) {
	f := setUpWith(b, discordtest.Options{SkipSpec: true})
	f.listenWith(f.chat, func(context.Context, bot.Input) bot.Reply { return bot.Reply{} })
	card := f.post(f.room, cards("a"))
	for b.Loop() {
		f.tap(card, "Approve")
	}
}
