package slacktest

import (
	"math"
	"net/http"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/nod-approvals/nod/bot/chattest"
)

// A Failure is a way for a call to go wrong.
type Failure struct {
	Code       string // Slack's error code, sent with HTTP 200
	Status     int    // an HTTP status instead
	RetryAfter string // that header, with Status
	Done       bool   // the call takes effect all the same
	HangUp     bool   // no answer at all
}

type fault struct {
	Failure
	methods []string // nil for all
	left    int      // negative for no end
}

// Fail makes the next n calls of a method fail; with a negative n, all until
// Heal. An empty method means any, and "response_url" those URLs.
func (s *Server) Fail(method string, f Failure, n int) {
	var methods []string
	if method != "" {
		methods = []string{method}
	}
	s.locked(func() { s.faults = append(s.faults, &fault{f, methods, n}) })
}

// Inject makes the next n calls of a kind fail; with a negative n, all until Heal.
func (s *Server) Inject(call chattest.Call, kind chattest.Fault, n int) {
	f := map[chattest.Fault]Failure{
		chattest.ServerError: {Status: http.StatusInternalServerError},
		chattest.LostAnswer:  {Status: http.StatusBadGateway, Done: true},
		chattest.RateLimit:   {Status: http.StatusTooManyRequests, RetryAfter: "1"},
		chattest.Forbidden:   {Code: "not_in_channel"},
		chattest.Revoked:     {Code: "token_revoked"},
	}[kind]
	s.locked(func() { s.faults = append(s.faults, &fault{f, methodsOf(call), n}) })
}

func methodsOf(call chattest.Call) []string {
	switch call {
	case chattest.Post:
		return []string{"chat.postMessage"}
	case chattest.Edit:
		return []string{"chat.update"}
	case chattest.Find:
		return []string{"conversations.history", "conversations.replies"}
	case chattest.Member:
		return []string{"usergroups.users.list"}
	}
	return nil
}

// Down drops the sockets and hangs up on every call, until Heal.
func (s *Server) Down() {
	s.Fail("", Failure{HangUp: true}, -1)
	s.Disconnect()
}

// Revoke revokes both tokens and drops the sockets, until Heal.
func (s *Server) Revoke() {
	s.Inject(chattest.Any, chattest.Revoked, -1)
	s.Disconnect()
}

// Slow delays the answer to every call, until Heal.
func (s *Server) Slow(by time.Duration) { s.locked(func() { s.delay = by }) }

// Heal ends all injected failures and delays.
func (s *Server) Heal() { s.locked(func() { s.faults, s.delay = nil, 0 }) }

// LimitRates applies Slack's documented rate limits from now on.
func (s *Server) LimitRates() { s.locked(func() { s.limiters = map[string]*rate.Limiter{} }) }

// Calls counts the calls of a kind that have arrived, failed ones too.
func (s *Server) Calls(call chattest.Call) (n int) {
	methods := methodsOf(call)
	s.locked(func() {
		for method, count := range s.calls {
			if methods == nil || slices.Contains(methods, method) {
				n += count
			}
		}
	})
	return n
}

// CallsTo counts the calls of one method that have arrived, failed ones too.
func (s *Server) CallsTo(method string) (n int) {
	s.locked(func() { n = s.calls[method] })
	return n
}

// From here on, s.mu is held.

func (s *Server) nextFault(method string) *Failure {
	for _, f := range s.faults {
		if f.left != 0 && (f.methods == nil || slices.Contains(f.methods, method)) {
			if f.left > 0 {
				f.left--
			}
			return &f.Failure
		}
	}
	return nil
}

// postBurst is a guess: Slack allows "short bursts" above one post a second.
const postBurst = 3

// overLimit returns how many seconds a call must wait, or 0 if it may go ahead.
func (s *Server) overLimit(name string, m method, channel string) int {
	if s.limiters == nil || m.perMinute == 0 {
		return 0
	}
	key, burst := name, m.perMinute
	if name == "chat.postMessage" {
		key, burst = name+" "+channel, postBurst
	}
	l := s.limiters[key]
	if l == nil {
		l = rate.NewLimiter(rate.Limit(m.perMinute)/60, burst)
		s.limiters[key] = l
	}
	if l.Allow() {
		return 0
	}
	return max(1, int(math.Ceil((1-l.Tokens())/float64(l.Limit()))))
}
