package discordtest

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/bot/chattest"
)

const quiet = `"allowed_mentions":{"parse":[]}`

func start(t *testing.T, options Options) *Server {
	s := New(options)
	t.Cleanup(s.Close)
	return s
}

func post(t *testing.T, s *Server, body string) int {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL()+"/v9/channels/"+s.Room(0)+"/messages", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header = http.Header{"Authorization": {"Bot " + Token}, "Content-Type": {"application/json"}, "User-Agent": {"DiscordBot (test, 1)"}}
	resp, err := s.http.Client().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	return resp.StatusCode
}

func TestRefusesWhatDiscordWould(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	embed := func(n int) string { return `{"description":"` + strings.Repeat("x", n) + `"}` }
	const button = `{"type":2,"style":1,"label":"a","custom_id":"a"}`
	for why, fields := range map[string]string{
		"empty":                `"content":" "`,
		"content":              `"content":"` + strings.Repeat("😀", 1001) + `"`,
		"nonce":                `"content":"a","nonce":"` + strings.Repeat("n", 26) + `"`,
		"embeds: 11":           `"embeds":` + list(embed(1), 11),
		"description":          `"embeds":` + list(embed(4097), 1),
		"characters in embeds": `"embeds":` + list(embed(3001), 2),
		"rows: 6":              `"components":` + list(`{"type":1,"components":[`+button+`]}`, 6),
		"repeated":             `"components":[{"type":1,"components":` + list(button, 2) + `}]`,
	} {
		s := start(t, Options{SkipSpec: true})
		if status := post(t, s, "{"+quiet+","+fields+"}"); status != http.StatusBadRequest || !strings.Contains(fmt.Sprint(s.Refusals()), why) {
			t.Errorf("%s: got %d, %q", why, status, s.Refusals())
		}
	}
}

func TestChecksTheOpenAPIDocument(t *testing.T) {
	if os.Getenv("NOD_TEST_SHARED") == "" {
		t.Skip("NOD_TEST_SHARED is not set")
	}
	const body = `{` + quiet + `,"embeds":[{"title":"a","color":-1}]}`
	if with, without := post(t, start(t, Options{}), body), post(t, start(t, Options{SkipSpec: true}), body); with != 400 || without != 200 {
		t.Errorf("got %d with the document and %d without", with, without)
	}
}

func TestUnescapedTextShows(t *testing.T) {
	s := start(t, Options{})
	post(t, s, `{"allowed_mentions":{"parse":["everyone"],"users":["1"]},
		"content":"# **a** \\* [b](https://c.example) https://d.example `+"`@here`"+` <@1> <@2>"}`)
	got := s.Messages(s.Room(0))[0]
	if got.Text != "a * b https://d.example @here @1 @2" ||
		!slices.Equal(got.Links, []string{"https://c.example", "https://d.example"}) ||
		!slices.Equal(got.Pings, []string{"everyone", "1"}) {
		t.Errorf("got %+v", got)
	}
}

func TestFaultsBefallOnlyTheirCalls(t *testing.T) {
	s := start(t, Options{})
	s.Inject(chattest.Edit, chattest.Forbidden, -1)
	s.Inject(chattest.Post, chattest.ServerError, 1)
	s.Inject(chattest.Any, chattest.LostAnswer, 1)
	var got []int
	for range 3 {
		got = append(got, post(t, s, `{`+quiet+`,"content":"a"}`))
	}
	if !slices.Equal(got, []int{500, 502, 200}) || len(s.Messages(s.Room(0))) != 2 || s.Calls(chattest.Post) != 3 {
		t.Errorf("got %v, and %d messages", got, len(s.Messages(s.Room(0))))
	}
}
