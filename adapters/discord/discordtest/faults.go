package discordtest

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/nod-approvals/nod/bot/chattest"
)

// Callback is the kind of call that answers an interaction. Only a fault that
// names it applies to it, since it needs neither the token nor access to a room.
const Callback = chattest.Member + 1

type faults struct {
	calls    [Callback + 1]int
	injected []*injection
	delay    time.Duration
	down     bool
	windows  map[string]*window // nil unless rates are limited
}

type injection struct {
	call  chattest.Call
	fault chattest.Fault
	left  int
}

// Inject implements chattest.StandIn. Revoking the token for all calls also
// closes the gateway with 4004.
func (s *Server) Inject(call chattest.Call, fault chattest.Fault, n int) {
	s.mu.Lock()
	defer s.unlock()
	s.injected = append(s.injected, &injection{call, fault, n})
	if s.revoked() {
		s.closeAll(4004)
	}
}

func (f *faults) revoked() bool {
	return slices.ContainsFunc(f.injected, func(i *injection) bool {
		return i.call == chattest.Any && i.fault == chattest.Revoked && i.left < 0
	})
}

// Down drops every connection, and each new one until Heal.
func (s *Server) Down() {
	s.mu.Lock()
	defer s.unlock()
	s.down = true
	s.closeAll(0)
}

// Heal implements chattest.StandIn.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.unlock()
	s.injected, s.delay, s.down = nil, 0, false
}

// Slow implements chattest.StandIn.
func (s *Server) Slow(by time.Duration) {
	s.mu.Lock()
	defer s.unlock()
	s.delay = by
}

// LimitRates implements chattest.StandIn: five calls in five seconds for each
// route of a channel, and fifty a second in all. Answers to interactions are exempt.
func (s *Server) LimitRates() {
	s.mu.Lock()
	defer s.unlock()
	s.windows = map[string]*window{}
}

// Calls implements chattest.StandIn.
func (s *Server) Calls(call chattest.Call) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[call]
}

// arrive counts a call, and returns the fault that is to befall it.
func (f *faults) arrive(call chattest.Call) (chattest.Fault, bool) {
	f.calls[chattest.Any]++
	if call != chattest.Any {
		f.calls[call]++
	}
	for _, i := range f.injected {
		if i.left != 0 && (i.call == call || i.call == chattest.Any && call != Callback) {
			i.left--
			return i.fault, true
		}
	}
	return 0, false
}

func faultAnswer(fault chattest.Fault) answer {
	switch fault {
	case chattest.RateLimit:
		return tooMany(time.Second, false)
	case chattest.Forbidden:
		return missingAccess()
	case chattest.Revoked:
		return problem(http.StatusUnauthorized, 0, "401: Unauthorized")
	case chattest.LostAnswer:
		return answer{status: http.StatusBadGateway}
	}
	return problem(http.StatusInternalServerError, 0, "500: Internal Server Error")
}

type window struct {
	used  int
	reset time.Time
}

// spend uses up one call of a window, and returns how many are left, which is
// negative if there was none.
func (f *faults) spend(key string, size int, length time.Duration) (left int, reset time.Duration) {
	w := f.windows[key]
	if w == nil || time.Now().After(w.reset) {
		w = &window{reset: time.Now().Add(length)}
		f.windows[key] = w
	}
	w.used++
	return size - w.used, time.Until(w.reset).Truncate(time.Millisecond) + time.Millisecond
}

// throttle sets the rate-limit headers, and reports whether the call is over a limit.
func (f *faults) throttle(h http.Header, route, channel string) (answer, bool) {
	if f.windows == nil {
		return answer{}, false
	}
	if left, reset := f.spend("", 50, time.Second); left < 0 {
		h.Set("X-RateLimit-Global", "true")
		h.Set("X-RateLimit-Scope", "global")
		return tooMany(reset, true), true
	}
	if channel == "" {
		return answer{}, false
	}
	left, reset := f.spend(route+channel, 5, 5*time.Second)
	h.Set("X-RateLimit-Bucket", route)
	h.Set("X-RateLimit-Limit", "5")
	h.Set("X-RateLimit-Remaining", strconv.Itoa(max(left, 0)))
	h.Set("X-RateLimit-Reset-After", strconv.FormatFloat(reset.Seconds(), 'f', 3, 64))
	return tooMany(reset, false), left < 0
}

func tooMany(wait time.Duration, global bool) answer {
	return answer{status: http.StatusTooManyRequests, body: object{
		"message": "You are being rate limited.", "retry_after": wait.Seconds(), "global": global,
	}}
}
