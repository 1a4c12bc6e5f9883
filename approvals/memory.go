package approvals

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// memory holds the records that this process has lately read or written, so
// that a change can go straight to its commit. It may be out of date: the
// commit checks the version of all that was used, and readers take from it only
// what is final, or what a later event will correct.
type memory struct {
	channel  recent[channelRecord]
	sessions recent[sessionRecord]
	requests recent[Request] // with their data; only small ones

	clock atomic.Pointer[clockReading]
}

type clockReading struct{ store, local time.Time }

// now estimates the store's time, if that was read lately.
func (m *memory) now() (time.Time, bool) {
	reading := m.clock.Load()
	if reading == nil {
		return never, false
	}
	age := time.Since(reading.local)
	return reading.store.Add(age), age < time.Minute
}

// keep notes the records of a draft that agrees with the store.
func (m *memory) keep(d *draft) {
	const small = 2 << 10
	m.channel.put(channelKey, d.versions[channelKey], d.channel)
	if key := sessionKey(d.session.ID); d.session.exists() {
		m.sessions.put(key, d.versions[key], d.session)
	}
	for _, r := range d.requests { // after the session, which whoever recalls one of them needs
		a, key := r.Action, requestKey(r.ID)
		if d.data && len(a.Data)+len(a.Summary)+len(a.Target)+len(a.Reason) <= small {
			m.requests.put(key, d.versions[key], *r)
		} else {
			m.requests.drop(key)
		}
	}
}

// Recall is Requests with their data, but skips the trip to the store
// if this process remembers them all, and current vouches for each as it is remembered.
func (c *Channel) Recall(ctx context.Context, ids []string, current func(Request) bool) ([]Request, error) {
	requests := make([]Request, len(ids))
	for i, id := range ids {
		var known bool
		if requests[i], _, known = c.memory.requests.get(requestKey(id)); !known || !current(requests[i]) {
			return c.Requests(ctx, ids, true)
		}
	}
	return requests, nil
}

// RecallOutcome returns a request that this process remembers as settled. The
// outcome is final, but the SessionState may be as old as the outcome.
func (c *Channel) RecallOutcome(id string) (Request, bool) {
	d, ok := c.recall(focus{requests: []string{id}})
	if !ok || d.requests[0].Status == Pending {
		return Request{}, false
	}
	return d.view(d.requests[0]), true
}

// recent is a bounded cache of records, by key. It forgets the older half when it is full.
type recent[T any] struct {
	mu         sync.Mutex
	young, old map[string]versioned[T]
}

type versioned[T any] struct {
	value   T
	version string
}

func (r *recent[T]) get(key string) (value T, version string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, ok := r.young[key]
	if !ok {
		entry, ok = r.old[key]
	}
	return entry.value, entry.version, ok
}

func (r *recent[T]) put(key, version string, value T) {
	const half = 1024
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.young == nil || len(r.young) >= half {
		r.young, r.old = map[string]versioned[T]{}, r.young
	}
	r.young[key] = versioned[T]{value, version}
}

func (r *recent[T]) drop(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.young, key)
	delete(r.old, key)
}

// decode returns a stored record's value, without decoding a version that it has.
func (r *recent[T]) decode(key string, record Record, decode func(Record) (T, error)) (T, error) {
	if value, version, ok := r.get(key); ok && version == record.Version {
		return value, nil
	}
	return decode(record)
}
