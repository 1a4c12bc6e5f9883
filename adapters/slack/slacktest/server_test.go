package slacktest_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/adapters/slack/slacktest"
)

type reply struct{ Error, TS, retryAfter string }

func start(t *testing.T) *slacktest.Server {
	t.Parallel()
	s := slacktest.New()
	t.Cleanup(s.Close)
	return s
}

// call sends pairs of names and values, by default to the first channel.
func call(t *testing.T, s *slacktest.Server, method string, pairs ...string) reply {
	t.Helper()
	form := url.Values{"token": {slacktest.BotToken}, "channel": {s.Room(0)}}
	for pair := range slices.Chunk(pairs, 2) {
		form.Set(pair[0], pair[1])
	}
	resp, err := http.PostForm(s.APIURL()+method, form)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	r := reply{retryAfter: resp.Header.Get("Retry-After")}
	if err := json.NewDecoder(resp.Body).Decode(&r); err != nil {
		t.Fatal(err)
	}
	return r
}

func rich(text string) string {
	return `{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":"` + text + `"}]}]}`
}

func list(item string, n int) string {
	return "[" + strings.Join(slices.Repeat([]string{item}, n), ",") + "]"
}

func TestRefusesWhatSlackRefuses(t *testing.T) {
	s := start(t)
	const button = `{"type":"button","action_id":"a","text":{"type":"plain_text","text":"A"}}`
	ts := call(t, s, "chat.postMessage", "blocks", list(rich("x"), 1)).TS
	for i, c := range [][]string{
		{"no_text", "chat.postMessage"},
		{"msg_too_long", "chat.postMessage", "text", strings.Repeat("é", 2001)},
		{"msg_blocks_too_long", "chat.postMessage", "blocks", list(rich(strings.Repeat("x", 3000)), 4)},
		{"invalid_blocks", "chat.postMessage", "blocks", list(rich(strings.Repeat("x", 3001)), 1)},
		{"invalid_blocks", "chat.postMessage", "blocks", list(rich(""), 1)},
		{"invalid_blocks", "chat.postMessage", "blocks", list(`{"type":"divider"}`, 51)},
		{"invalid_blocks", "chat.postMessage", "blocks", list(`{"type":"divider","block_id":"b"}`, 2)},
		{"invalid_blocks", "chat.postMessage", "blocks", `[{"type":"divider","colour":"red"}]`},
		{"invalid_blocks", "chat.postMessage", "blocks", `[{"type":"actions","elements":` + list(button, 2) + `}]`},
		{"invalid_blocks", "chat.postMessage", "blocks", `[7,null]`},
		{"invalid_metadata_format", "chat.postMessage", "text", "x", "metadata", `{}`},
		{"block_mismatch", "chat.update", "ts", ts, "text", "x", "blocks", `[{"type":"divider"}]`},
		{"no_text", "chat.update", "ts", ts, "text", "x"},
		{"invalid_arguments", "chat.update", "ts", ts, "text", "x", "unfurl_links", "false"},
		{"unknown_method", "chat.shout"},
	} {
		if got := call(t, s, c[1], c[2:]...).Error; got != c[0] || len(s.Refusals()) != i+1 {
			t.Fatalf("%.80q gave %q, with %d refusals on record", c, got, len(s.Refusals()))
		}
	}
}

func TestSeesPingsAndLinks(t *testing.T) {
	s := start(t)
	call(t, s, "chat.postMessage", "text", "<!here> <@U123> <https://a.example|Approve> https://b.example &lt;@U456&gt;")
	m := s.Messages(s.Room(0))[0]
	if !slices.Equal(m.Pings, []string{"everyone", "U123"}) || !slices.Equal(m.Links, []string{"https://b.example", "https://a.example"}) {
		t.Errorf("got %+v", m)
	}
}

func TestLimitsPostsByChannel(t *testing.T) {
	s := start(t)
	s.LimitRates()
	var r reply
	for i := 0; r.Error == "" && i < 100; i++ {
		r = call(t, s, "chat.postMessage", "text", "x")
	}
	if r.Error != "ratelimited" || r.retryAfter != "1" {
		t.Errorf("got %+v", r)
	}
	if r := call(t, s, "chat.postMessage", "text", "x", "channel", s.Room(1)); r.Error != "" {
		t.Errorf("another channel gave %+v", r)
	}
}
