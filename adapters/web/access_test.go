package web_test

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/adapters/web"
	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
)

func TestEveryRouteAgainstEverybody(t *testing.T) {
	t.Parallel()
	const (
		anybody   = "stranger agent neighbour viewer approver"
		people    = "neighbour viewer approver"
		viewers   = "viewer approver"
		approvers = "approver"
	)
	routes := map[string]struct{ form, allowed string }{
		"GET /static/{version}/{file}": {"", anybody},
		"GET /signin":                  {"", anybody},
		"POST /signin":                 {"token=" + cast.Token(cast.Bob), anybody},

		"GET /{$}":                 {"", people},
		"GET /events":              {"", people},
		"GET /channels":            {"", people},
		"GET /status":              {"", people},
		"GET /account":             {"", people},
		"POST /terminal":           {"", people},
		"POST /signout":            {"", people},
		"POST /signout/everywhere": {"", people},

		"GET /c/{channel}/requests/{id}": {"", viewers},
		"GET /c/{channel}/sessions":      {"", viewers},
		"GET /c/{channel}/sessions/{id}": {"", viewers},
		"GET /c/{channel}/rules":         {"", viewers},
		"GET /c/{channel}/history":       {"", viewers},
		"GET /c/{channel}/export":        {"", viewers},

		"POST /c/{channel}/test":                   {"", approvers},
		"POST /c/{channel}/stop":                   {"", approvers},
		"POST /c/{channel}/resume":                 {"stop=1", approvers},
		"POST /c/{channel}/mode":                   {"mode=full", approvers},
		"POST /c/{channel}/requests/{id}/decision": {"verdict=approve&revision=0", approvers},
		"POST /c/{channel}/sessions/{id}/stop":     {"", approvers},
		"POST /c/{channel}/sessions/{id}/resume":   {"stop=1", approvers},
		"POST /c/{channel}/sessions/{id}/mode":     {"mode=full", approvers},
		"POST /c/{channel}/sessions/{id}/undo":     {"", approvers},
		"POST /c/{channel}/rules/{id}/revoke":      {"", approvers},
	}
	keys := map[string]string{
		"stranger": "none", "agent": cast.Token(cast.Agent), "neighbour": cast.Token(cast.Neighbour),
		"viewer": cast.Token(cast.Viewer), "approver": cast.Token(cast.Alice),
	}

	for _, pattern := range web.Patterns() {
		route, listed := routes[pattern]
		if pattern == "/" {
			continue // what is not found
		} else if !listed {
			t.Fatalf("%s is missing from the table", pattern)
		}
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			must(s.ops.Attach(t.Context(), cast.Agent, approvals.Attachment{Runner: "r", Session: "release-42", CanUndo: true}))
			s.decide(cast.Bob, s.ask(command("git push confidential-1")), approvals.Decision{Verdict: approvals.Cancel, Scope: approvals.ScopeAlways})
			r := s.ask(command("git push confidential-2"))
			method, path, _ := strings.Cut(pattern, " ")
			path = strings.NewReplacer("{$}", "", "{version}/{file}", "1/base.css", "{channel}", "ops", "requests/{id}", "requests/"+r.ID,
				"sessions/{id}", "sessions/"+r.SessionID, "rules/{id}", "rules/"+must(s.ops.Rules(t.Context()))[0].ID).Replace(path)
			var form url.Values
			if method == http.MethodPost {
				form = must(url.ParseQuery(route.form))
			}
			start := must(s.ops.Head(t.Context()))

			// Only the header counts, and without it every page is the door.
			if keyless := s.request("", path, form); route.allowed != anybody {
				keyless.AddCookie(&http.Cookie{Name: "nod", Value: keys["approver"]})
				if got := s.send(keyless); method == http.MethodPost {
					got.expect(t, http.StatusUnauthorized)
				} else if got.body != s.send(s.request("", "/signin", nil)).body {
					t.Errorf("a browser without a key gets more than the door: %.200s", got.body)
				}
			}

			for who := range strings.FieldsSeq(anybody) {
				got, want := s.send(s.request(keys[who], path, form)), http.StatusForbidden
				if strings.Contains(route.allowed, who) {
					want = http.StatusOK
				} else if who == "stranger" {
					want = http.StatusUnauthorized
				}
				if got.status != want {
					t.Errorf("%s gets %d, want %d: %.200s", who, got.status, want, got.body)
				}
				if !strings.Contains(viewers, who) && (strings.Contains(got.body, "confidential") || strings.Contains(got.body, "#ops")) {
					t.Errorf("%s learns of the channel's affairs", who)
				}
				if who == "viewer" && strings.Contains(got.body, `method="post" action="/c/`) {
					t.Error("a viewer gets buttons")
				}
				if !strings.Contains(got.header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
					t.Error("the answer may be framed")
				}
			}
			for _, e := range must(s.ops.Events(t.Context(), approvals.LogRange{After: start, Limit: 100})) {
				if e.Via == "web" && e.Type != approvals.EventRefused && e.By[0] != "alice" {
					t.Errorf("%v caused %s", e.By, e.Type)
				}
			}
		})
	}
}

func TestRefreshShowsNothingOfOtherChannels(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.ask(command("git push confidential"))
	for _, channel := range []string{"ops", "lab"} {
		got := s.get(cast.Neighbour, "/?shown="+url.QueryEscape(channel+" "+r.ID+" 0 false"))
		if got.expect(t, http.StatusOK); strings.Contains(got.body, r.ID) {
			t.Errorf("naming the card as one of %s shows it", channel)
		}
	}
	s.get(cast.Alice, "/?shown=nonsense").expect(t, http.StatusBadRequest, "does not name a card")
}

func TestStream(t *testing.T) {
	t.Parallel()
	listen := func(t *testing.T) (s *site, secret string, stream *bufio.Reader) {
		t.Parallel()
		s = newSite(t)
		secret = must(s.service.SignIn(t.Context(), cast.Alice))
		response, err := s.Client().Do(s.request(secret, "/events", nil))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { response.Body.Close() })
		stream = bufio.NewReader(response.Body)
		s.ask(command("git push a"))
		hear(stream, `"waiting":1,`)
		return s, secret, stream
	}

	t.Run("ends on shutdown", func(t *testing.T) {
		s, _, stream := listen(t)
		s.shutdown()
		must(io.ReadAll(stream))
	})
	t.Run("ends after signing out", func(t *testing.T) {
		s, secret, stream := listen(t)
		must(0, s.service.SignOut(t.Context(), secret))
		s.ask(command("git push b"))
		must(io.ReadAll(stream))
	})
	t.Run("drops a channel that is taken away", func(t *testing.T) {
		s, _, stream := listen(t)
		settings := cast.Settings()
		settings.Channels["ops"].Approvers = []string{"bob"}
		s.service.Reload(settings)
		hear(stream, `"waiting":0,`)
	})
}

// hear reads a stream up to a line with the text.
func hear(stream *bufio.Reader, text string) {
	for line := ""; !strings.Contains(line, text); {
		line = must(stream.ReadString('\n'))
	}
}
