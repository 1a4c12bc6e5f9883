package client_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/httpapi"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/store/storetest"
)

// A server is the real API on a store that outlives its crashes.
type server struct {
	*httptest.Server
	t            *testing.T
	store        approvals.Store
	agent, alice *client.Client

	api        atomic.Pointer[http.Handler] // nil while it is down
	stopEngine func()
	calls      atomic.Int32
	lose       atomic.Int32 // how many of the next calls take effect but get no answer
}

func start(t *testing.T) *server {
	t.Parallel()
	s := &server{t: t, store: storetest.Bolt(t)}
	s.restart()
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	s.agent, s.alice = s.as(approvalstest.Agent), s.as(approvalstest.Alice)
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.calls.Add(1)
	switch api := s.api.Load(); {
	case api == nil:
		panic(http.ErrAbortHandler)
	case s.lose.Load() > 0:
		s.lose.Add(-1)
		(*api).ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	default:
		(*api).ServeHTTP(w, r)
	}
}

func (s *server) crash() {
	s.api.Store(nil)
	s.CloseClientConnections()
	s.stopEngine()
}

func (s *server) restart() {
	service := approvals.New(s.store, approvalstest.Settings(), approvalstest.Log(s.t))
	s.stopEngine = approvalstest.Go(s.t, service.Run)
	s.api.Store(new(httpapi.New(service, httpapi.Options{Log: approvalstest.Log(s.t)})))
}

func (s *server) as(who approvals.Actor) *client.Client {
	return need(client.New(client.Options{URL: s.URL, Token: approvalstest.Token(who)}))(s.t)
}

// need returns the value of a call that has to succeed.
func need[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func deploy(session string) approvals.Ask {
	return approvals.Ask{Session: session, Action: approvals.Action{Summary: "Deploy v42"}}
}

func read(key string) approvals.Ask {
	return approvals.Ask{Key: key, Session: "run", Workspace: "/srv/shop", Action: approvals.Action{Kind: "read", Target: "/srv/shop/main.go"}}
}

func approve() approvals.Decision { return approvals.Decision{Verdict: approvals.Approve} }

// background runs a call, and returns a function that waits for what it returns.
func background[T any](call func() (T, error)) func() (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	go func() { defer close(done); value, err = call() }()
	return func() (T, error) { <-done; return value, err }
}

// asking starts an Ask, and returns once its request is pending.
func (s *server) asking(ctx context.Context, ask approvals.Ask, opts client.AskOptions) (approvals.Request, func() (approvals.Request, error)) {
	pending := make(chan approvals.Request, 100)
	opts.OnPending = func(r approvals.Request) { pending <- r }
	answer := background(func() (approvals.Request, error) {
		defer close(pending)
		return s.agent.Ask(ctx, ask, opts)
	})
	return <-pending, answer
}
