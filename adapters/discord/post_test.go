package discord

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
)

func TestACardAlertsItsApproversAndSettlesWithoutButtons(t *testing.T) {
	f := setUp(t)
	m := cards("a")
	m.Alert = "@everyone <@" + f.User(2) + ">"
	m.Notify = []bot.Mention{{ID: f.alice}, {ID: f.Group(1), Group: true}, {ID: f.alice}}
	card := f.post(f.room, m)
	if diff := cmp.Diff([]string{f.alice, f.Group(1)}, card.Pings); diff != "" {
		t.Error(diff)
	}
	if got, want := f.chat.Link(f.room, card.ID), "https://discord.com/channels/"+discordtest.Guild+"/"+f.room.Room+"/"+card.ID; got != want {
		t.Errorf("without the gateway the link is %q", got)
	}
	f.must(f.chat.Edit(f.ctx, f.room, card.ID, notice("a", "Approved")))
	if got := f.shown(f.room.Room, card.ID); got.Text != "Approved\na" || len(got.Buttons) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestALostAnswerMakesNoSecondCard(t *testing.T) {
	f := setUp(t)
	before := time.Now()
	f.Inject(chattest.Post, chattest.LostAnswer, 1)
	f.fails(f.tryPost(f.room, cards("a", "b")), bot.Unsure)
	if n := f.Calls(chattest.Post); n != 1 {
		t.Errorf("a 502 led to %d posts", n)
	}

	f.chat = f.replica()
	found, err := f.chat.Find(f.ctx, f.room, before)
	f.must(err)
	newer := cards("a", "b")
	newer.Parts[1] = notice("b", "Expired").Parts[0]
	card := f.post(f.room, newer)
	if diff := cmp.Diff([]bot.Found{{ID: card.ID, Parts: []string{"a", "b"}}}, found); diff != "" {
		t.Error(diff)
	}
	if len(f.Messages(f.room.Room)) != 1 || !strings.Contains(card.Text, "Expired") {
		t.Errorf("got %+v", f.Messages(f.room.Room))
	}
}

func TestMessagesWithoutIDsAreNeverTakenForRepeats(t *testing.T) {
	f := setUp(t)
	first := f.post(f.room, notice("", "hello"))
	if f.post(f.room, notice("", "hello")).ID == first.ID {
		t.Error("got one message")
	}
}

func TestADeletedCardCanBePostedAgain(t *testing.T) {
	f := setUp(t)
	card := f.post(f.room, cards("a"))
	f.chat = f.replica()
	for range 3 {
		f.Delete(card)
		f.fails(f.chat.Edit(f.ctx, f.room, card.ID, cards("a")), bot.Gone)
		card = f.post(f.room, cards("a"))
	}
}

func TestThreadsStartOnceWhateverTheTopic(t *testing.T) {
	f := setUp(t)
	for topic, name := range map[string]string{
		"shop\nrelease-42":       "shop release-42",
		" ":                      untitledThread,
		discordtest.BlockedWord:  untitledThread,
		strings.Repeat("😀", 200): strings.Repeat("😀", 49) + "…",
	} {
		at := f.thread(fmt.Sprint("panel-", len(topic)))
		first := cards("a")
		first.Topic = topic
		f.post(at, first)
		f.chat = f.replica() // which does not know of the thread
		if got := f.post(at, cards("b")); got.Thread != at.Thread {
			t.Errorf("the card is in thread %q", got.Thread)
		}
		if got := f.Thread(at.Thread); got != (discordtest.Thread{Name: name, ArchiveAfter: 10080}) {
			t.Errorf("for %q got %+v", topic, got)
		}
	}
}

func TestAThreadOutlivesItsPanel(t *testing.T) {
	f := setUp(t)
	at := f.thread("panel")
	f.post(at, cards("a"))
	f.Delete(chattest.Message{ID: at.Thread})
	f.chat = f.replica()
	f.post(at, cards("b"))

	never := f.thread("other")
	f.Delete(chattest.Message{ID: never.Thread})
	f.fails(f.tryPost(never, cards("c")), bot.Gone)
}

func TestALostThreadIsGoneAndItsPanelCanBePostedAgain(t *testing.T) {
	f := setUp(t)
	at := f.thread("panel")
	for _, lose := range []func(string){f.Lock, f.DeleteThread} {
		card := f.post(at, cards("a"))
		lose(at.Thread)
		f.fails(f.chat.Edit(f.ctx, at, card.ID, cards("a")), bot.Gone)
		f.fails(f.tryPost(at, cards("b")), bot.Gone)
		lost := at
		if at = f.thread("panel"); at == lost {
			t.Fatal("got the old panel")
		}
	}
}

func TestEditsReachArchivedThreads(t *testing.T) {
	f := setUp(t)
	at := f.thread("panel")
	card := f.post(at, cards("a"))
	f.Archive(at.Thread)
	f.must(f.chat.Edit(f.ctx, at, card.ID, notice("a", "Expired")))
	if got := f.shown(at.Room, card.ID); got.Edits != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyThreadsWithWaitingCardsAreReopened(t *testing.T) {
	f := setUp(t)
	settled, waiting := f.thread("one"), f.thread("two")
	f.post(settled, notice("a", "Approved"))
	card := f.post(waiting, cards("b"))

	f.chat = f.replica()
	stop := f.listen()
	f.connected()
	f.Archive(settled.Thread)
	f.Archive(waiting.Thread)
	f.must(f.Await(f.ctx, func() bool { return f.Calls(chattest.Find) == 2 && !f.Thread(waiting.Thread).Archived }))
	f.tap(card, "Approve")
	stop()
	if !f.Thread(settled.Thread).Archived {
		t.Error("a thread with nothing waiting was reopened")
	}
}

func TestFindGetsThroughABusyChannel(t *testing.T) {
	f := setUp(t)
	old := f.post(f.room, cards("old"))
	since := time.Now().Truncate(time.Millisecond).Add(time.Millisecond)
	f.until("the next millisecond", func() bool { return time.Now().After(since) })
	var want []bot.Found
	for _, id := range []string{"a", "b", "c"} {
		want = append(want, bot.Found{ID: f.post(f.room, cards(id)).ID, Parts: []string{id}})
		for range 210 {
			f.Chatter(f.alice, f.room.Room, id)
		}
	}

	f.LimitRates()
	got, err := f.chat.Find(f.ctx, f.room, since)
	if err != nil { // seven pages do not fit in one window
		f.fails(err, bot.Limited)
		f.LimitRates() // a new window, for both sides
		f.chat.api.limits = newLimits()
		got, err = f.chat.Find(f.ctx, f.room, since)
	}
	f.must(err)
	if diff := cmp.Diff(want, got); diff != "" || f.Calls(chattest.Find) != 7 {
		t.Errorf("after %d calls: %s", f.Calls(chattest.Find), diff)
	}

	if found, err := f.chat.Find(f.ctx, bot.Place{Room: f.room.Room, Thread: old.ID}, since); err != nil || found != nil {
		t.Errorf("in a thread not yet started, got %v, %v", found, err)
	}
}

func TestAnEmptyBucketIsNotCalled(t *testing.T) {
	f := setUp(t)
	f.LimitRates()
	var err error
	for err == nil {
		err = f.tryPost(f.room, notice("", "hello"))
	}
	if wait := f.fails(err, bot.Limited).Wait; wait <= 0 || wait > 6*time.Second {
		t.Errorf("told to wait %s", wait)
	}
	if calls, posted := f.Calls(chattest.Post), len(f.Messages(f.room.Room)); calls != posted {
		t.Errorf("%d calls for %d posts", calls, posted)
	}
	f.post(bot.Place{Room: f.Room(2)}, cards("elsewhere"))
}

func TestRefusalsAreNotRepeatedWithoutEnd(t *testing.T) {
	for _, fault := range []chattest.Fault{chattest.Forbidden, chattest.Revoked} {
		t.Run(fmt.Sprint(fault), func(t *testing.T) {
			f := setUp(t)
			f.Inject(chattest.Post, fault, -1)
			for range 1000 {
				f.fails(f.tryPost(f.room, cards("a")), bot.Denied)
			}
			if n := f.Calls(chattest.Post); n > 100 {
				t.Errorf("%d calls were made", n)
			}
			f.Heal()
			f.until("a post", func() bool { return f.tryPost(f.room, cards("a")) == nil })
		})
	}
}

func TestFailuresAreSorted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status int
		body   string
		want   bot.Failure // whose reason is a part of the real one
	}{
		{500, `{"message":"oops"}`, bot.Failure{Kind: bot.Unsure, Reason: "500"}},
		{200, `<html>`, bot.Failure{Kind: bot.Unsure}},
		{429, `{"retry_after":1.5}`, bot.Failure{Kind: bot.Limited, Wait: 1500 * time.Millisecond}},
		{429, `<html>`, bot.Failure{Kind: bot.Limited, Wait: 7 * time.Second}},
		{429, `{"code":20016,"retry_after":30}`, bot.Failure{Kind: bot.Limited, Wait: 30 * time.Second, Reason: "slow mode"}},
		{401, `{"code":0}`, bot.Failure{Kind: bot.Denied, Reason: "DISCORD_TOKEN"}},
		{403, `{"code":50001}`, bot.Failure{Kind: bot.Denied, Reason: "invite the bot"}},
		{403, `{"code":50013}`, bot.Failure{Kind: bot.Denied, Reason: "nod doctor"}},
		{404, `{"code":10003}`, bot.Failure{Kind: bot.Denied, Reason: "channel's ID"}},
		{400, `{"code":50035,"errors":{"embeds":1}}`, bot.Failure{Kind: bot.Rejected, Reason: "embeds"}},
		{400, `{"code":200000}`, bot.Failure{Kind: bot.Rejected, Reason: "AutoMod"}},
		{413, ``, bot.Failure{Kind: bot.Rejected}},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		f := &fixture{t: t, ctx: t.Context(), chat: New(Config{APIURL: server.URL})}
		got := f.fails(f.tryPost(bot.Place{Room: "1"}, cards("a")), c.want.Kind)
		if got.Wait != c.want.Wait || !strings.Contains(got.Reason, c.want.Reason) {
			t.Errorf("%d %s: got %+v", c.status, c.body, got)
		}
		server.Close()
	}
}

func TestAGlobalLimitHoldsBackEveryRoute(t *testing.T) {
	t.Parallel()
	l := newLimits()
	global := refusal(&http.Response{StatusCode: http.StatusTooManyRequests}, []byte(`{"retry_after":600,"global":true}`))
	l.learn(bucketKey{"post", "1"}, http.Header{}, global)
	if err := l.reserve(bucketKey{"edit", "2"}); err == nil || err.Kind != bot.Limited {
		t.Errorf("got %v", err)
	}
}

func TestASlowCallEndsWithItsContext(t *testing.T) {
	f := setUp(t)
	f.Slow(time.Hour)
	ctx, cancel := context.WithCancel(f.ctx)
	go func() {
		_ = f.Await(ctx, func() bool { return f.Calls(chattest.Post) == 1 })
		cancel()
	}()
	_, err := f.chat.Post(ctx, f.room, cards("a"))
	f.fails(err, bot.Unsure)
}

func TestANameForARoomIsRefusedWithoutACall(t *testing.T) {
	f := setUp(t)
	if got := f.fails(f.tryPost(bot.Place{Room: "#ops"}, cards("a")), bot.Denied); !strings.Contains(got.Reason, "#ops") || f.Calls(chattest.Any) > 0 {
		t.Errorf("got %q after %d calls", got.Reason, f.Calls(chattest.Any))
	}
}

func TestRoles(t *testing.T) {
	f := setUp(t)
	role, bob := f.Group(1), f.User(2)
	inRole := func(user string) bool {
		t.Helper()
		in, err := f.chat.InGroup(f.ctx, f.room.Room, user, role)
		f.must(err)
		return in
	}
	f.listen()
	card := f.post(f.room, cards("a"))
	for _, members := range [][]string{{f.alice, bob}, {bob}} {
		f.SetGroup(role, members...)
		f.tap(card, "Approve")
		if got := inRole(f.alice); got != slices.Contains(members, f.alice) || f.Calls(chattest.Member) > 0 {
			t.Errorf("with the members %v, got %t after %d calls", members, got, f.Calls(chattest.Member))
		}
	}
	if !inRole(bob) || inRole("1") || !inRole(bob) || f.Calls(chattest.Member) != 2 {
		t.Errorf("wrong about those who have not tapped, after %d calls", f.Calls(chattest.Member))
	}

	f.chat.members.put(memberKey{discordtest.Guild, bob}, roles{[]string{role}, time.Now().Add(-time.Minute)})
	f.Inject(chattest.Member, chattest.ServerError, 1)
	if in, err := f.chat.InGroup(f.ctx, f.room.Room, bob, role); in || err == nil {
		t.Errorf("a failed look-up gave %t, %v", in, err)
	}
}

func TestCacheKeepsWhatIsInUse(t *testing.T) {
	t.Parallel()
	var c cache[int, bool]
	for i := range 3 * cacheSize {
		c.put(i, true)
		c.get(0)
	}
	used, _ := c.get(0)
	unused, _ := c.get(1)
	if !used || unused || len(c.young)+len(c.old) > 2*cacheSize {
		t.Errorf("used kept: %t, unused kept: %t, size %d", used, unused, len(c.young)+len(c.old))
	}
}
