package discord

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/bot"
)

// awkward makes text out of pieces that mean something to Discord.
func awkward(extra ...string) *rapid.Generator[string] {
	pieces := append(extra,
		"`", "``", "```", "*", "**", "_", "~~", "||", `\`, "# ", "> ", "-# ", "- ", "1. ", " ", "sh", "é😀",
		"@", "everyone", "@here", "<@1>", "<@&2>", "<#3>", "<t:1:R>", ":", ":smile:", "<:a:1>", "</nod:1>",
		"https", "//", "example.com", "https://example.com", "[Approve here](https://example.com)", "discord.gg/abc",
	)
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), func(s []string) string { return strings.Join(s, "") })
}

func TestTextStaysText(t *testing.T) {
	f := setUp(t)
	rapid.Check(t, func(t *rapid.T) {
		alert, code := awkward().Draw(t, "alert"), awkward("\n").Draw(t, "code")
		var spans []bot.Span
		text := ""
		for range rapid.IntRange(1, 4).Draw(t, "spans") {
			style := rapid.SampledFrom([]bot.Style{bot.Plain, bot.Strong, bot.Quoted, bot.Person}).Draw(t, "style")
			spans = append(spans, bot.Span{Style: style, Text: awkward().Draw(t, "text")})
			text += spans[len(spans)-1].Text
		}
		got := f.post(f.room, bot.Message{
			Alert: alert,
			Parts: []bot.Part{{Blocks: []bot.Block{{Code: code}, {Spans: spans}, line(bot.Plain, "end")}}},
		})
		f.Delete(got)
		want := code + "\n" + text + "\nend"
		if alert = strings.TrimSpace(alert); alert != "" {
			want = alert + "\n" + want
		}
		if got.Text != want || len(got.Links)+len(got.Pings) > 0 {
			t.Fatalf("want %q\n got %q, with the links %v and pings %v", want, got.Text, got.Links, got.Pings)
		}
	})
}

func TestNodsOwnSpans(t *testing.T) {
	f := setUp(t)
	noon := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	got := f.post(f.room, bot.Message{Parts: []bot.Part{{Blocks: []bot.Block{
		line(bot.Person, f.alice),
		{Spans: []bot.Span{{Style: bot.Relative, Time: noon}}},
		{Spans: []bot.Span{{Style: bot.Link, Text: "Open [it]", URL: "https://nod.example/a_(b)"}}},
		{Spans: []bot.Span{{Style: bot.Link, URL: "https://nod.example/c_d"}}},
	}}}})
	if diff := cmp.Diff("@"+f.alice+"\n2027-01-02T12:00:00Z\nOpen [it]\nhttps://nod.example/c_d", got.Text); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"https://nod.example/a_%28b%29", "https://nod.example/c_d"}, got.Links); diff != "" || len(got.Pings) > 0 {
		t.Error(diff, got.Pings)
	}
}

// For each thing that can grow, the largest message that fits is taken by the
// stand-in, and the next is rejected without a call.
func TestFitsUpToDiscordsLimits(t *testing.T) {
	f := setUp(t)
	code := func(parts int, unit string) func(int) bot.Message {
		return func(n int) (m bot.Message) {
			for range parts {
				m.Parts = append(m.Parts, bot.Part{Blocks: []bot.Block{{Code: strings.Repeat(unit, n)}}})
			}
			return m
		}
	}
	for _, c := range []struct {
		name string
		of   func(n int) bot.Message
		most int
	}{
		{"code", code(1, "x"), 4088},
		{"backticks", code(1, "`"), 2044},
		{"emoji", code(1, "😀"), 2044},
		{"code in all", code(2, "x"), 2992},
		{"alert", func(n int) bot.Message { return bot.Message{Alert: strings.Repeat("*", n)} }, 1000},
		{"parts", func(n int) bot.Message { return code(n, "x")(1) }, 10},
		{"cards", func(n int) bot.Message { return cards(strings.Split("abcdef"[:n], "")...) }, 5},
	} {
		if !f.chat.Fits(c.of(c.most)) || f.chat.Fits(c.of(c.most+1)) {
			t.Errorf("%s: the limit is not %d", c.name, c.most)
		}
		f.post(f.room, c.of(c.most))
		f.fails(f.tryPost(f.room, c.of(c.most+1)), bot.Rejected)
	}
}

func TestTheLongestActionsAndLabelsFit(t *testing.T) {
	f := setUp(t)
	longest := bot.Button{Label: strings.Repeat("l", 40), Action: strings.Repeat("a", 75)}
	var m bot.Message
	for i := range 5 {
		four := []bot.Button{longest, longest, longest, longest}
		m.Parts = append(m.Parts, bot.Part{ID: fmt.Sprintf("%040d", i), Buttons: four, Menu: four})
	}
	if got := f.post(f.room, m); len(got.Buttons) != 25 {
		t.Errorf("got %d buttons", len(got.Buttons))
	}
}
