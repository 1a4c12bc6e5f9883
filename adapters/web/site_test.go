package web_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/web"
	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/store/storetest"
)

// A site is the console on a real engine and store.
type site struct {
	*httptest.Server
	t        testing.TB
	service  *approvals.Service
	ops      *approvals.Channel
	down     atomic.Bool  // a proxy in front of it answers 502
	streams  atomic.Int32 // that are open
	shutdown func()       // ends the contexts of all requests
}

func newSite(t testing.TB, adjust ...func(*approvals.Settings)) *site {
	t.Helper()
	settings := cast.Settings()
	for _, change := range adjust {
		change(settings)
	}
	s := &site{t: t}
	s.service, s.ops = cast.Start(t, storetest.Bolt(t), settings)
	for _, channel := range s.service.Channels() {
		must(channel.Await(t.Context(), approvals.Position{})) // its settings go on record; later events are the test's
	}
	s.Server = httptest.NewUnstartedServer(nil)
	console := web.New(s.service, web.Options{
		URL: "http://" + s.Listener.Addr().String(),
		Log: cast.Log(t),
		Health: func(context.Context) []bot.Checkup {
			return []bot.Checkup{{What: "store"}, {What: "Slack", Err: errors.New("the token was revoked"), Fix: "install the app again"}}
		},
	})
	s.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		if r.URL.Path == "/events" {
			s.streams.Add(1)
			defer s.streams.Add(-1)
		}
		console.ServeHTTP(w, r)
	})
	ctx, cancel := context.WithCancel(context.Background())
	s.shutdown, s.Config.BaseContext = cancel, func(net.Listener) context.Context { return ctx }
	s.Start()
	t.Cleanup(func() { cancel(); s.Close() })
	s.Client().Timeout = time.Minute // so a stream that should end, and does not, fails
	return s
}

func twoMustApprove(s *approvals.Settings) {
	s.Channels["ops"].Quorum = map[risk.Class]int{risk.Impact: 2, risk.Destructive: 2}
}

// must returns a result that set-up cannot do without.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func command(text string) approvals.Ask {
	return approvals.Ask{
		Session: "release-42", Project: "shop", Workspace: "/srv/shop",
		Action: approvals.Action{Kind: risk.KindCommand, Target: "/srv/shop", Data: text},
	}
}

func edit(path, diff string) approvals.Ask {
	ask := command("")
	ask.Action = approvals.Action{Kind: risk.KindEdit, Target: path, Data: diff}
	return ask
}

func (s *site) ask(ask approvals.Ask) approvals.Request {
	return must(s.ops.Ask(s.t.Context(), cast.Agent, ask))
}

func (s *site) decide(by approvals.Actor, r approvals.Request, d approvals.Decision) approvals.Request {
	return must(s.ops.Decide(s.t.Context(), by, r.ID, d))
}

func (s *site) report(r approvals.Request, output string) {
	must(s.ops.Report(s.t.Context(), cast.Agent, r.ID, approvals.Report{Status: approvals.Completed, Output: output}))
}

func (s *site) current(r approvals.Request) approvals.Request {
	return must(s.ops.Get(s.t.Context(), cast.Agent, r.ID))
}

// expect checks what became of a request, in the words of Explain.
func (s *site) expect(r approvals.Request, want string) approvals.Request {
	s.t.Helper()
	if r = s.current(r); r.Explain() != want {
		s.t.Fatalf("%s is %s, want %s", r.Gist, r.Explain(), want)
	}
	return r
}

func requestPath(r approvals.Request) string { return "/c/ops/requests/" + r.ID }
func sessionPath(r approvals.Request) string { return "/c/ops/sessions/" + r.SessionID }

// request returns one with a key, which is a GET unless it has a form.
func (s *site) request(key, path string, form url.Values) *http.Request {
	r := must(http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.URL+path, strings.NewReader(form.Encode())))
	if form != nil {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if key != "" {
		r.Header.Set("Nod-Key", key)
	}
	return r
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (s *site) send(r *http.Request) answer {
	s.t.Helper()
	response, err := s.Client().Do(r)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	a := answer{status: response.StatusCode, header: response.Header}
	if a.header.Get("Content-Type") != "text/event-stream" {
		a.body = string(must(io.ReadAll(response.Body)))
	}
	return a
}

func (s *site) get(as approvals.Actor, path string) answer {
	return s.send(s.request(cast.Token(as), path, nil))
}

func (s *site) post(as approvals.Actor, path, form string) answer {
	return s.send(s.request(cast.Token(as), path, must(url.ParseQuery(form))))
}

func (a answer) expect(t testing.TB, status int, texts ...string) {
	t.Helper()
	if a.status != status {
		t.Fatalf("status %d, want %d: %.2000s", a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			t.Fatalf("%q is missing from: %.5000s", text, a.body)
		}
	}
}
