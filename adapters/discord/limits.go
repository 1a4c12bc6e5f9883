package discord

import (
	"cmp"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/nod-approvals/nod/bot"
)

// limits holds back calls that are known to fail. Discord bans an address
// that earns 10,000 answers of 401, 403 or 429 in ten minutes.
type limits struct {
	mu      sync.Mutex
	names   map[string]string // Discord's name for the bucket of each route; routes may share one
	buckets cache[bucketKey, bucket]
	paused  time.Time // until when the limit on all routes lasts

	badToken  *failure                   // the last answer, if that was a 401
	forbidden cache[bucketKey, *failure] // routes whose last answer was a 403
	retries   *rate.Limiter              // of calls that are likely to get either again
}

// A bucketKey is a route or bucket, for one channel or guild.
type bucketKey struct{ name, major string }

type bucket struct {
	left  int
	reset time.Time
}

func newLimits() *limits {
	return &limits{names: map[string]string{}, retries: rate.NewLimiter(1, 10)}
}

func (l *limits) bucketOf(route bucketKey) bucketKey {
	return bucketKey{cmp.Or(l.names[route.name], route.name), route.major}
}

// reserve counts a call that is about to be made, or says why it must not be.
func (l *limits) reserve(route bucketKey) *failure {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait := time.Until(l.paused); wait > 0 {
		return limited(wait, true)
	}
	forbidden, _ := l.forbidden.get(route)
	if last := cmp.Or(l.badToken, forbidden); last != nil && !l.retries.Allow() {
		return last
	}
	key := l.bucketOf(route)
	b, _ := l.buckets.get(key)
	if wait := time.Until(b.reset); wait > 0 {
		if b.left <= 0 {
			return limited(wait, false)
		}
		l.buckets.put(key, bucket{b.left - 1, b.reset})
	}
	return nil
}

// learn notes what the answer to a call says about later ones.
func (l *limits) learn(route bucketKey, h http.Header, err *failure) {
	if h == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()

	if name := h.Get("X-RateLimit-Bucket"); name != "" {
		l.names[route.name] = name
	}
	key := l.bucketOf(route)
	if left, bad := strconv.Atoi(h.Get("X-RateLimit-Remaining")); bad == nil {
		if b, _ := l.buckets.get(key); now.Before(b.reset) {
			left = min(left, b.left) // calls under way are not in Discord's count yet
		}
		l.buckets.put(key, bucket{left, now.Add(headerSeconds(h, "X-RateLimit-Reset-After"))})
	}

	l.badToken = nil
	_, _ = l.forbidden.take(route)
	switch {
	case err == nil:
	case err.global:
		l.paused = now.Add(err.Wait)
	case err.Kind == bot.Limited:
		l.buckets.put(key, bucket{0, now.Add(err.Wait)})
	case err.status == http.StatusUnauthorized:
		l.badToken = err
	case err.status == http.StatusForbidden:
		l.forbidden.put(route, err)
	}
}
