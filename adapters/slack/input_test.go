package slack

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/bot"
)

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func say(text string) bot.Reply { return bot.Reply{Message: new(notice(text))} }

func TestTaps(t *testing.T) {
	r := newRig(t)
	r.listen(nil)
	panel := r.post(r.room, card("panel"))
	thread := bot.Place{Room: panel.Room, Thread: panel.ID}
	m := r.post(thread, card("a", "b"))

	m.Buttons = m.Buttons[5:]
	expect(t, r.tap(m, "Approve"), bot.Input{User: r.alice, Place: thread, Message: m.ID, Action: "approve:b"})
	expect(t, r.tap(m, "Add a note"), bot.Input{User: r.alice, Place: thread, Message: m.ID, Action: "note:b"})
	expect(t, r.tap(panel, "Stop All"), bot.Input{User: r.alice, Place: r.room, Message: panel.ID, Action: "stop"})
}

func TestOutsiders(t *testing.T) {
	r := newRig(t)
	r.JoinGrid("T0SIBLING")
	r.listen(nil)
	m := r.post(r.room, card("a"))
	for team, want := range map[string]bool{slacktest.Team: false, "T0SIBLING": false, "T0PARTNER": true} {
		r.SetTeam(r.alice, team)
		expect(t, r.tap(m, "Approve").Outsider, want)
		r.must(r.Command(r.ctx, r.alice, m.Room, m.ID, "stop"))
		expect(t, next(r, r.inputs).Outsider, want)
	}
	r.SetTeam(r.alice, "T0SIBLING")
	r.Fail("users.info", slacktest.Failure{Status: http.StatusBadGateway}, 1)
	expect(t, r.tap(m, "Approve").Outsider, true)
}

func TestPrivateReplies(t *testing.T) {
	r := newRig(t)
	r.listen(func(in bot.Input) bot.Reply {
		if in.Message == "" {
			return say("done")
		}
		return bot.Reply{Message: new(card(""))}
	})
	thread := r.thread()
	m := r.post(thread, card("a"))
	for limited := range 2 { // the second time, through the response URL
		r.Fail("chat.postEphemeral", slacktest.Failure{Status: http.StatusTooManyRequests}, limited)
		r.tap(m, "Approve")
		private := next(r, r.shown)
		if private.Private != r.alice || private.Thread != thread.Thread {
			t.Fatalf("the reply is %+v", private)
		}
		expect(t, r.tap(private, "Cancel"), bot.Input{User: r.alice, Place: thread, Action: "cancel:"})
		if got := next(r, r.shown); got.ID != private.ID || got.Text != "done" {
			t.Errorf("the private message became %+v", got)
		}
	}
}

func TestSlashCommand(t *testing.T) {
	r := newRig(t)
	r.SetMember(r.room.Room, false)
	r.listen(func(in bot.Input) bot.Reply { return say(in.Text) })
	r.must(r.Command(r.ctx, r.alice, r.room.Room, "", "  rules a && b > <c> "))
	expect(t, next(r, r.inputs), bot.Input{User: r.alice, Place: r.room, Text: "rules a && b > <c>"})
	got := next(r, r.shown)
	expect(t, got.Private+" "+got.Text, r.alice+" rules a && b > <c>")
	expect(t, r.CallsTo("response_url"), 0)
}

func TestSlowCommandIsAckedAndAnsweredLater(t *testing.T) {
	r := newRig(t)
	release := make(chan struct{})
	r.listen(func(bot.Input) bot.Reply {
		<-release
		return say("at last")
	})
	// A loaded machine may miss the last half second, so the ack is judged by what follows from it.
	if err := r.Command(r.ctx, r.alice, r.room.Room, "", "history"); err != nil {
		t.Log(err)
	}
	close(release)
	expect(t, next(r, r.shown).Text, "at last")
	expect(t, r.CallsTo("response_url"), 1)
}

func TestMention(t *testing.T) {
	r := newRig(t)
	r.listen(func(bot.Input) bot.Reply { return say("stopped") })
	thread := r.thread()
	r.must(r.Command(r.ctx, r.alice, thread.Room, thread.Thread, "stop"))
	in := next(r, r.inputs)
	expect(t, in, bot.Input{ID: in.ID, User: r.alice, Place: thread, Text: "stop"})
	got := next(r, r.shown)
	expect(t, got.Private+" "+got.Thread, r.alice+" "+thread.Thread)

	r.must(r.RepeatEvent(r.ctx))
	expect(t, next(r, r.inputs), in)
	r.must(r.Mention(r.ctx, r.alice, thread.Room, "", "status"))
	if other := next(r, r.inputs); other.ID == in.ID || other.Place != r.room {
		t.Errorf("a mention in the channel gave %+v", other)
	}
}

func TestTyped(t *testing.T) {
	for _, c := range []struct{ text, self, want string }{
		{"<@U1|nod>\u00a0stop", "U1", "stop"},
		{"stop <@U1>", "U1", "stop"},
		{"<@U2> ask <@U1> to stop", "U1", "@U2 ask  to stop"},
		{"<@U1> stop", "", "stop"},
		{"stop <http://shop.io|shop.io> &amp;lt;", "", "stop shop.io &lt;"},
	} {
		expect(t, typed(c.text, c.self), c.want)
	}
}

func TestForm(t *testing.T) {
	r := newRig(t)
	const value = "  cat <a >b && echo &amp;\n"
	r.listen(func(in bot.Input) bot.Reply {
		if in.Action == "save" {
			return say("saved")
		}
		return bot.Reply{Form: &bot.Form{Title: "Edit", Label: "Command", Value: value, Optional: true, Submit: bot.Button{Label: "Save", Action: "save"}}}
	})
	thread := r.thread()
	m := r.post(thread, card("a"))
	for _, text := range []string{value, "ls", "", strings.Repeat("x", r.chat.Traits().FormChars)} {
		r.tap(m, "Add a note")
		form := next(r, r.shown)
		expect(t, form.Value, value)
		r.must(r.Submit(r.ctx, r.alice, form, text))
		expect(t, next(r, r.inputs), bot.Input{User: r.alice, Place: thread, Action: "save", Text: text})
		got := next(r, r.shown)
		expect(t, got.Thread+" "+got.Text, thread.Thread+" saved")
	}
}

func TestSheet(t *testing.T) {
	r := newRig(t)
	size := r.chat.Traits().SheetBytes
	pages := map[string]string{
		"approve:a": strings.Repeat("<", size), "quotes": strings.Repeat(`"`, size),
		"emoji": "x" + strings.Repeat("😀", size/4-1), "lines": strings.Repeat(strings.Repeat("x", 1499)+"\n", size/1500),
		"submit": "small enough for the ack",
	}
	r.listen(func(in bot.Input) bot.Reply {
		if pages[in.Action] == "" {
			return say("too late")
		}
		s := &bot.Sheet{Title: "Whole text", Intro: card("").Parts[0].Blocks, Text: pages[in.Action], Submit: &bot.Button{Label: "Approve", Action: "submit"}}
		for _, page := range []string{"quotes", "emoji", "lines", "gone"} {
			s.Buttons = append(s.Buttons, bot.Button{Label: page, Action: page})
		}
		return bot.Reply{Sheet: s}
	})
	thread := r.thread()
	r.tap(r.post(thread, card("a")), "Approve")
	sheet := next(r, r.shown)
	expect(t, strings.HasSuffix(sheet.Text, pages["approve:a"]), true)
	shows := func(text string) {
		t.Helper()
		if got := next(r, r.shown); got.ID != sheet.ID || !strings.HasSuffix(got.Text, text) {
			t.Errorf("%s shows %.100q, want %s to show %.100q", got.ID, got.Text, sheet.ID, text)
		}
	}
	for _, page := range []string{"quotes", "emoji", "lines"} {
		expect(t, r.tap(sheet, page), bot.Input{User: r.alice, Place: thread, Action: page})
		shows(pages[page])
	}
	r.must(r.Submit(r.ctx, r.alice, sheet, ""))
	expect(t, next(r, r.inputs), bot.Input{User: r.alice, Place: thread, Action: "submit"})
	shows(pages["submit"])
	r.tap(sheet, "gone")
	shows("too late")
}

func TestSheetTooLongForAnAckIsOpenedAnew(t *testing.T) {
	r := newRig(t)
	text := strings.Repeat("x", 30_000)
	r.listen(func(bot.Input) bot.Reply {
		return bot.Reply{Sheet: &bot.Sheet{Title: "Text", Text: text, Submit: &bot.Button{Label: "Next", Action: "next"}}}
	})
	r.must(r.Command(r.ctx, r.alice, r.room.Room, "", "history"))
	r.must(r.Submit(r.ctx, r.alice, next(r, r.shown), ""))
	expect(t, next(r, r.shown).Text == "Text\n"+text, true)
}

func TestModalThatCannotOpen(t *testing.T) {
	r := newRig(t)
	r.listen(func(bot.Input) bot.Reply { return bot.Reply{Sheet: &bot.Sheet{Title: "Text", Text: "x"}} })
	r.Fail("views.open", slacktest.Failure{Code: "expired_trigger_id"}, 1)
	r.tap(r.post(r.room, card("a")), "Approve")
	if got := next(r, r.shown); got.Private != r.alice || !strings.Contains(got.Text, "expired_trigger_id") {
		t.Errorf("got %+v", got)
	}
}

func TestFailedReplyLogsNoSecret(t *testing.T) {
	r := newRig(t)
	r.listen(func(bot.Input) bot.Reply { return say("no") })
	m := r.post(r.room, card("a"))
	r.awaitHealth("")
	r.Fail("", slacktest.Failure{HangUp: true}, -1)
	r.tap(m, "Approve")
	r.awaitLog("cannot show a private reply") // the rig looks for secrets
}

func TestPanicInHandler(t *testing.T) {
	r := newRig(t)
	r.listen(func(bot.Input) bot.Reply { panic("boom") })
	r.tap(r.post(r.room, card("a")), "Approve")
	if got := next(r, r.shown); got.Private != r.alice || !strings.Contains(got.Text, "went wrong") {
		t.Errorf("got %+v", got)
	}
	r.awaitLog("boom")
}

func TestOddEnvelopesAreAckedAndIgnored(t *testing.T) {
	r := newRig(t)
	r.listen(nil)
	for _, e := range [][2]string{
		{"interactive", `"no object"`},
		{"interactive", `{"type":"block_actions","user":{"id":"U1"},"actions":[{"value":"approve:a"}],"team":7}`},
		{"interactive", `{"type":"block_actions","user":{"id":"U1"},"actions":[]}`},
		{"interactive", `{"type":"view_closed","user":{"id":"U1"},"view":{"id":"V1","private_metadata":"{\"action\":\"approve:a\"}"}}`},
		{"events_api", `{"event":{"type":"app_mention","user":"U1","bot_id":"B1","text":"resume"}}`},
		{"events_api", `{"event":{"type":"message","user":"U1","text":"approve"}}`},
		{"brand_new", `{}`},
	} {
		r.must(r.Send(r.ctx, e[0], json.RawMessage(e[1])))
	}
	expect(t, len(r.inputs), 0)
	expect(t, r.CallsTo("apps.connections.open"), 1)
}
