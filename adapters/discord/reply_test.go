package discord

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

func TestEachButtonNamesItsOwnCard(t *testing.T) {
	f := setUp(t)
	f.listen()
	at := f.thread("panel")
	m := f.post(at, cards("a", "b", "c", "d", "e"))
	if len(m.Buttons) != 20 {
		t.Fatalf("got the buttons %v", m.Buttons)
	}
	for _, b := range m.Buttons {
		f.must(f.Tap(f.ctx, f.alice, m, b))
		action := map[string]string{
			"Approve": "approve:" + b.Part, "Cancel": "cancel:" + b.Part, "Stop All": "stop:session", "More": "menu:" + b.Part,
		}[b.Label]
		got := receive(f, f.inputs)
		if diff := cmp.Diff(bot.Input{ID: got.ID, User: f.alice, Place: at, Action: action, Message: m.ID}, got); diff != "" || got.ID == "" {
			t.Errorf("%s of %q: %s", b.Label, b.Part, diff)
		}
	}
}

func TestCommandsArriveAsWords(t *testing.T) {
	f := setUp(t)
	f.listen()
	thread := f.thread("panel")
	f.post(thread, cards("a"))
	commands := []string{
		"status", "stop", "stop all", "resume", "mode", "mode auto", "rules", "history",
		"history agent:deploy-bot outcome:expired 7d", "digest", "test", "login", "help", "", "free-text words",
	}
	for _, at := range []bot.Place{f.room, thread} {
		for _, words := range commands {
			f.must(f.Command(f.ctx, f.alice, at.Room, at.Thread, words))
			if got := receive(f, f.inputs); got.Text != words || got.Place != at || got.Action != "" {
				t.Errorf("%q in %v arrived as %+v", words, at, got)
			}
		}
	}
}

// Each test of replies runs twice: answered in the callback, and answered after
// the interaction had to be acknowledged.
func promptAndLate(t *testing.T, replies []bot.Reply, test func(*testing.T, *fixture)) {
	t.Parallel()
	t.Run("prompt", func(t *testing.T) {
		f := setUp(t)
		f.listen(replies...)
		test(t, f)
	})
	t.Run("late", func(t *testing.T) {
		f := setUp(t)
		f.chat.deferAfter = 0
		queue := make(chan bot.Reply, len(replies))
		for _, r := range replies {
			queue <- r
		}
		f.listenWith(f.chat, func(ctx context.Context, in bot.Input) bot.Reply {
			_ = f.Await(ctx, func() bool { return f.Answered(in.ID) })
			f.inputs <- in
			return <-queue
		})
		test(t, f)
	})
}

func TestRepliesArePrivateAndReplaceEachOther(t *testing.T) {
	menu, done := cards(""), notice("", "Saved")
	menu.Notify = []bot.Mention{{ID: "1"}}
	promptAndLate(t, []bot.Reply{{Message: &menu}, {Message: &done}, {Message: &done}}, func(t *testing.T, f *fixture) {
		card := f.post(f.room, cards("a"))
		f.tap(card, "More")
		first := receive(f, f.private)
		f.tap(first, "Always allow")
		second := receive(f, f.private)
		if first.Private != f.alice || len(first.Pings) > 0 || second.ID != first.ID || second.Text != "Saved" || len(second.Buttons) > 0 {
			t.Errorf("got %+v, then %+v", first, second)
		}
		if onCard, onMenu := receive(f, f.inputs), receive(f, f.inputs); onCard.Message != card.ID || onMenu.Message != "" {
			t.Errorf("got the inputs %+v and %+v", onCard, onMenu)
		}

		f.must(f.Command(f.ctx, f.alice, f.room.Room, "", "status"))
		if got := receive(f, f.private); got.Text != "Saved" {
			t.Errorf("the command's reply is %+v", got)
		}
		if diff := cmp.Diff([]chattest.Message{card}, f.Messages(f.room.Room)); diff != "" {
			t.Error("what everyone sees has changed:", diff)
		}
	})
}

func TestSheetsShowTheWholeText(t *testing.T) {
	page := func(text string) bot.Reply {
		return bot.Reply{Sheet: &bot.Sheet{
			Title: "The whole action", Intro: []bot.Block{line(bot.Plain, "Read this")}, Text: text, File: "a \"b\".diff",
			Buttons: []bot.Button{{Label: "Next", Action: "next"}}, Submit: &bot.Button{Label: "Approve", Action: "approve:a"},
		}}
	}
	texts := []string{strings.Repeat("`", 3000), strings.Repeat("+ ```é\r\n", 1<<17), "short"}
	promptAndLate(t, []bot.Reply{page(texts[0]), page(texts[1]), page(texts[2]), {}}, func(t *testing.T, f *fixture) {
		sheet, label := f.post(f.room, cards("a")), "Approve"
		for _, text := range texts {
			f.tap(sheet, label)
			receive(f, f.inputs)
			sheet, label = receive(f, f.private), "Next"
			if !strings.HasSuffix(sheet.Text, "\n"+text) || len(sheet.Text) > len(text)+100 || sheet.Submit != "Approve" {
				t.Fatalf("a text of %d bytes is shown as %d: %.100q", len(text), len(sheet.Text), sheet.Text)
			}
		}
		f.must(f.Submit(f.ctx, f.alice, sheet, ""))
		if got := receive(f, f.inputs); got.Action != "approve:a" || sheet.Edits != 2 {
			t.Errorf("got %+v after %d edits", got, sheet.Edits)
		}
		f.must(f.Await(f.ctx, func() bool { return !f.Exists(sheet.ID) }))
	})
}

func TestAFormLeftAloneComesBackByteForByte(t *testing.T) {
	f := setUp(t)
	values := []string{"", "ls", "  indented\n", "a\r\nb\r\n", "\n\n", strings.Repeat("😀", f.chat.Traits().FormChars/2)}
	var replies []bot.Reply
	for _, v := range values {
		form := &bot.Form{Title: "Edit", Label: "Command", Value: v, Optional: true, Submit: bot.Button{Label: "Approve", Action: "edit:a"}}
		replies = append(replies, bot.Reply{Form: form}, bot.Reply{}, bot.Reply{})
	}
	f.listen(replies...)
	card := f.post(f.room, cards("a"))
	for _, v := range values {
		f.tap(card, "Approve")
		receive(f, f.inputs)
		form := receive(f, f.private)
		for _, typed := range []string{form.Value, "something else"} {
			f.must(f.Submit(f.ctx, f.alice, form, typed))
			if got := receive(f, f.inputs); form.Value != v || got.Text != typed || got.Action != "edit:a" {
				t.Errorf("%.20q, filled in as %.20q, came back as %.20q", v, typed, got.Text)
			}
		}
	}
}

func TestALateFormAsksForAnotherTap(t *testing.T) {
	f := setUp(t)
	f.chat.deferAfter = 0
	release := make(chan bot.Reply, 1)
	f.listenWith(f.chat, func(context.Context, bot.Input) bot.Reply { return receive(f, release) })
	f.tap(f.post(f.room, cards("a")), "Approve")
	release <- bot.Reply{Form: &bot.Form{Title: "Edit", Label: "Command"}}
	if got := receive(f, f.private); !strings.Contains(got.Text, "tap again") {
		t.Errorf("got %+v", got)
	}
}

func TestTwoReplicasGetOneInput(t *testing.T) {
	f := setUp(t)
	reply := notice("", "Approved")
	stopWinner := f.listen(bot.Reply{Message: &reply})
	stopLoser := f.listenWith(f.replica(), func(_ context.Context, in bot.Input) bot.Reply {
		f.inputs <- in
		return bot.Reply{Taken: true}
	})
	f.must(f.Await(f.ctx, func() bool { return f.Gateway().Connected == 2 }))
	f.tap(f.post(f.room, cards("a")), "Approve")
	if a, b := receive(f, f.inputs), receive(f, f.inputs); a != b {
		t.Errorf("got %+v and %+v", a, b)
	}
	stopWinner()
	stopLoser()
	if n := f.Calls(discordtest.Callback); n != 1 {
		t.Errorf("got %d callbacks", n)
	}
}

func TestAReplySurvivesAnotherReplicasAcknowledgement(t *testing.T) {
	f := setUp(t)
	release := make(chan bot.Reply, 1)
	f.listenWith(f.chat, func(context.Context, bot.Input) bot.Reply { return receive(f, release) })
	f.listenWith(f.replica(), func(context.Context, bot.Input) bot.Reply { return bot.Reply{} })
	f.must(f.Await(f.ctx, func() bool { return f.Gateway().Connected == 2 }))
	f.tap(f.post(f.room, cards("a")), "Approve")
	release <- bot.Reply{Message: new(notice("", "Not for you"))}
	if got := receive(f, f.private); got.Text != "Not for you" {
		t.Errorf("got %+v", got)
	}
}

func TestAPanicIsOneFailedTap(t *testing.T) {
	f := setUp(t)
	f.listenWith(f.chat, func(context.Context, bot.Input) bot.Reply { panic("oops") })
	f.tap(f.post(f.room, cards("a")), "Approve")
	if got := receive(f, f.private); !strings.Contains(got.Text, "went wrong") || !f.logged("oops") {
		t.Errorf("got %+v", got)
	}
}

func TestAReplyTooLargeSaysSo(t *testing.T) {
	f := setUp(t)
	f.listen(bot.Reply{Message: new(cards(slices.Repeat([]string{""}, 6)...))})
	f.must(f.Command(f.ctx, f.alice, f.room.Room, "", "stop"))
	if got := receive(f, f.private); !strings.Contains(got.Text, "too large") {
		t.Errorf("got %+v", got)
	}
}

func TestAFailedCallbackIsLoggedWithoutItsToken(t *testing.T) {
	f := setUp(t)
	f.listenWith(f.chat, func(context.Context, bot.Input) bot.Reply {
		f.Down()
		return bot.Reply{}
	})
	card := f.post(f.room, cards("a"))
	go func() { _ = f.Tap(f.ctx, f.alice, card, card.Buttons[0]) }() // never acknowledged
	f.until("the log", func() bool { return f.logged("cannot answer") })
}
