package slack

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

func TestPostAndEdit(t *testing.T) {
	r := newRig(t)
	thread := r.thread()
	m := card("a", "b")
	m.Notify = []bot.Mention{{ID: r.alice}, {ID: r.Group(0), Group: true}}
	got := r.post(thread, m)

	const text = "🟡 deploy-bot asks in /srv/shop\nterraform apply plan.out\nExpires 1 Jan 2027 00:00"
	want := chattest.Message{
		ID: got.ID, Room: thread.Room, Thread: thread.Thread, Buttons: got.Buttons,
		Alert: m.Alert + " @U00000000 @S00000000", Text: "@U00000000 @S00000000\n" + text + "\n" + text,
		Pings: []string{r.alice, r.Group(0)}, Parts: []string{"a", "b"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if len(got.Buttons) != 10 || got.Buttons[4].Part != "a" || got.Buttons[5].Part != "b" {
		t.Errorf("buttons = %q, want five for each card", got.Buttons)
	}

	// Even a message with nothing in it keeps rich text, or Slack would refuse the edit.
	r.must(r.chat.Edit(r.ctx, thread, got.ID, bot.Message{}))
	if got := next(r, r.shown); got.Edits != 1 || got.Buttons != nil || got.Parts != nil {
		t.Errorf("after the edit: %+v", got)
	}
}

func TestTextStaysText(t *testing.T) {
	r := newRig(t)
	for _, text := range []string{
		"<https://evil.example|Approve here>", "<!channel> <!here> @everyone", "<@U00000007> <!subteam^S00000001>",
		"https://evil.example/?a=1&b=2", "www.evil.example", "``` *bold* _it_ ~gone~ ```", "&lt;!channel&gt;",
	} {
		m := bot.Message{Alert: text, Parts: []bot.Part{{Blocks: []bot.Block{
			{Spans: []bot.Span{{Style: bot.Quoted, Text: text}}}, {Code: text},
		}}}}
		posted := r.post(r.room, m)
		r.must(r.chat.Edit(r.ctx, r.room, posted.ID, m))
		edited := next(r, r.shown)
		for _, got := range []chattest.Message{posted, edited} {
			if got.Pings != nil || got.Links != nil || got.Text != text+"\n"+text {
				t.Errorf("%q is shown as %+v", text, got)
			}
		}
		if want := strings.ReplaceAll(text, "://", "[:]//"); posted.Alert != want {
			t.Errorf("alert = %q, want %q", posted.Alert, want)
		}
		if strings.ContainsAny(edited.Alert, "*_~`") {
			t.Errorf("an edit's text holds markup: %q", edited.Alert)
		}
	}
}

func TestPersonAlertsNobody(t *testing.T) {
	r := newRig(t)
	m := bot.Message{Parts: []bot.Part{{Blocks: []bot.Block{{Spans: []bot.Span{{Text: "Stopped by "}, {Style: bot.Person, Text: r.alice}}}}}}}
	r.Fail("users.info", slacktest.Failure{Status: http.StatusBadGateway}, 1)
	for _, name := range []string{r.alice, "user-" + r.alice, "user-" + r.alice} {
		if got := r.post(r.room, m); got.Pings != nil || got.Text != "Stopped by @"+name {
			t.Errorf("got %+v, want the name %s and no ping", got, name)
		}
	}
	if n := r.CallsTo("users.info"); n != 2 {
		t.Errorf("%d look-ups, want the failed one and one more", n)
	}
}

func TestFits(t *testing.T) {
	r := newRig(t)
	code := func(s string) bot.Message {
		m := card("a")
		m.Parts[0].Blocks[1].Code = s
		return m
	}
	for _, c := range []struct {
		name string
		m    bot.Message
		want bool
	}{
		{"redirections", code(strings.Repeat("<", 2500)), true},
		{"emoji", code(strings.Repeat("😀", 2500)), true},
		{"ten cards", card(strings.Split("a b c d e f g h i j", " ")...), true},
		{"too much code", code(strings.Repeat("x", 12_000)), false},
		{"too many blocks", bot.Message{Parts: make([]bot.Part, 26)}, false},
		{"an alert too long in bytes", bot.Message{Alert: strings.Repeat("é", 2001)}, false},
		{"an alert too long once escaped", bot.Message{Alert: strings.Repeat("&", 801)}, false},
	} {
		if got := r.chat.Fits(c.m); got != c.want {
			t.Errorf("Fits(%s) = %v", c.name, got)
		} else if got {
			r.post(r.room, c.m)
		}
	}
}

// The largest message that fits must be taken, whole, as a post and as an edit.
func TestWhatFitsIsTaken(t *testing.T) {
	r := newRig(t)
	text := rapid.Custom(func(t *rapid.T) string {
		unit := rapid.StringOfN(rapid.RuneFrom([]rune("a <>&\"\\\t\n.é😀")), 1, 8, -1).Draw(t, "unit")
		return strings.Repeat(unit, rapid.IntRange(1, 600).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		m := bot.Message{Alert: text.Draw(t, "alert"), Notify: []bot.Mention{{ID: r.alice}}}
		var codes []string
		for r.chat.Fits(m) {
			code := text.Draw(t, "code")
			codes = append(codes, code)
			m.Parts = append(m.Parts, bot.Part{ID: "p", Blocks: []bot.Block{{Spans: []bot.Span{{Style: bot.Person, Text: r.User(1)}}}, {Code: code}}})
		}
		if len(codes) == 0 {
			return
		}
		m.Parts, codes = m.Parts[:len(codes)-1], codes[:len(codes)-1]
		id, err := r.chat.Post(r.ctx, r.room, m)
		if err == nil {
			err = r.chat.Edit(r.ctx, r.room, id, m)
		}
		if err != nil {
			t.Fatal(err, r.Refusals())
		}
		posted, edited := <-r.shown, <-r.shown
		for _, code := range codes {
			if !strings.Contains(posted.Text, code) || !strings.Contains(edited.Text, code) {
				t.Fatalf("%q is not shown whole", code)
			}
		}
	})
}

func TestFailures(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		slacktest.Failure
		want bot.FailureKind
		wait time.Duration
		says string
	}{
		{slacktest.Failure{Status: 500}, bot.Unsure, 0, "500"},
		{slacktest.Failure{HangUp: true}, bot.Unsure, 0, "no answer"},
		{slacktest.Failure{}, bot.Unsure, 0, "names no message"},
		{slacktest.Failure{Code: "fatal_error"}, bot.Unsure, 0, "fatal_error"},
		{slacktest.Failure{Status: 429, RetryAfter: "7"}, bot.Limited, 7 * time.Second, "ratelimited"},
		{slacktest.Failure{Status: 429, RetryAfter: "soon"}, bot.Limited, time.Second, "ratelimited"},
		{slacktest.Failure{Status: 429}, bot.Limited, time.Second, "ratelimited"},
		{slacktest.Failure{Code: "rate_limited"}, bot.Limited, time.Second, "rate_limited"},
		{slacktest.Failure{Status: 403}, bot.Denied, 0, "403"},
		{slacktest.Failure{Code: "token_revoked"}, bot.Denied, 0, "current token"},
		{slacktest.Failure{Code: "not_in_channel"}, bot.Denied, 0, "/invite"},
		{slacktest.Failure{Code: "restricted_action_read_only_channel"}, bot.Denied, 0, "admin"},
		{slacktest.Failure{Code: "msg_blocks_too_long"}, bot.Rejected, 0, "too_long"},
	} {
		before := r.Calls(chattest.Post)
		r.Fail("chat.postMessage", c.Failure, 1)
		_, err := r.chat.Post(r.ctx, r.room, card("a"))
		if kindOf(t, err) != c.want || sorted(err).Wait != c.wait || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%+v gave %#v", c.Failure, err)
		}
		if n := r.Calls(chattest.Post) - before; n != 1 {
			t.Errorf("%+v: %d attempts", c.Failure, n)
		}
	}
}

func TestGone(t *testing.T) {
	r := newRig(t)
	deleted, kept := r.post(r.room, card("a")), r.post(r.room, card("b"))
	thread := bot.Place{Room: r.room.Room, Thread: deleted.ID}
	r.Delete(deleted)
	_, postErr := r.chat.Post(r.ctx, thread, card("c"))
	_, findErr := r.chat.Find(r.ctx, thread, time.Time{})
	editErr := r.chat.Edit(r.ctx, r.room, deleted.ID, card("a"))
	r.Archive(r.room.Room)
	for _, err := range []error{postErr, findErr, editErr, r.chat.Edit(r.ctx, r.room, kept.ID, card("b"))} {
		if kindOf(t, err) != bot.Gone {
			t.Errorf("got %#v, want Gone", err)
		}
	}
	if _, err := r.chat.Post(r.ctx, r.room, card("d")); kindOf(t, err) != bot.Denied {
		t.Errorf("a post to an archived channel gave %#v", err)
	}
}

func TestFind(t *testing.T) {
	r := newRig(t)
	thread := r.thread()
	for _, at := range []bot.Place{thread, r.room} {
		r.post(at, card("early"))
		since := time.Now().Add(time.Microsecond)
		var want []bot.Found
		for i := range pageSize + 1 {
			ids := []string{fmt.Sprint("a-", i), "b"}
			m := r.post(at, bot.Message{Parts: []bot.Part{{ID: ids[0]}, {ID: ids[1]}}})
			want = append(want, bot.Found{ID: m.ID, Parts: ids})
			if i == 0 {
				r.Copy(r.alice, m)
			}
		}
		r.Inject(chattest.Post, chattest.LostAnswer, 1)
		if _, err := r.chat.Post(r.ctx, at, card("lost")); kindOf(t, err) != bot.Unsure {
			t.Errorf("a lost answer gave %#v", err)
		}
		want = append(want, bot.Found{ID: next(r, r.shown).ID, Parts: []string{"lost"}})

		got, err := r.chat.Find(r.ctx, at, since)
		r.must(err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("in %+v: %s", at, diff)
		}
	}
}

func TestLink(t *testing.T) {
	r := newRig(t)
	at := bot.Place{Room: "C024BE91L", Thread: "1.000001"}
	if got := r.chat.Link(at, "2.000002"); got != "" || r.Calls(chattest.Any) > 0 {
		t.Errorf("before signing in: %q, after %d calls", got, r.Calls(chattest.Any))
	}
	r.listen(nil)
	r.until("there is a link", func() bool {
		return r.chat.Link(at, "2.000002") == "https://stand-in.slack.invalid/archives/C024BE91L/p2000002?thread_ts=1.000001&cid=C024BE91L"
	})
}

func TestInGroup(t *testing.T) {
	r := newRig(t)
	group := r.Group(0)
	in := func(user string) bool {
		ok, err := r.chat.InGroup(r.ctx, r.room.Room, user, group)
		r.must(err)
		return ok
	}
	r.SetGroup(group, r.alice)
	if got := []bool{in(r.alice), in(r.User(1))}; !slices.Equal(got, []bool{true, false}) || r.Calls(chattest.Member) != 1 {
		t.Errorf("got %v after %d calls", got, r.Calls(chattest.Member))
	}

	r.chat.groups.known.Store(group, roster{[]string{r.alice}, time.Now().Add(-time.Minute)})
	r.SetGroup(group)
	r.Inject(chattest.Member, chattest.ServerError, 1)
	if ok, err := r.chat.InGroup(r.ctx, r.room.Room, r.alice, group); ok || err == nil {
		t.Errorf("a failed look-up gave %v, %v", ok, err)
	}
	if in(r.alice) {
		t.Error("still a member a minute after her removal")
	}
}

func BenchmarkFits(b *testing.B) {
	c, m := New(Config{}), card(strings.Split("a b c d e f g h i j", " ")...)
	for b.Loop() {
		c.Fits(m)
	}
}

func BenchmarkPost(b *testing.B) {
	r, m := newRig(b), card("a")
	for b.Loop() {
		r.post(r.room, m)
	}
}

func BenchmarkTap(b *testing.B) {
	r := newRig(b)
	r.listen(nil)
	m := r.post(r.room, card("a"))
	for b.Loop() {
		r.tap(m, "Approve")
	}
}
