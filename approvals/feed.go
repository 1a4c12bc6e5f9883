package approvals

import (
	"context"
	"slices"
	"sync"
	"time"
)

// feed hands a channel's new events to everyone in this process who waits for
// them, so that the process follows the store's log once.
type feed struct {
	mu     sync.Mutex
	live   bool
	since  Position      // recent holds every event after this
	recent []Event       // only ever appended to or replaced, so readers may keep a slice
	grown  chan struct{} // closed and replaced when recent changes

	watchers map[string]map[chan struct{}]bool // by request ID, session ID or wholeChannel
}

// wholeChannel is watched for events that concern no one session.
const wholeChannel = ""

// follow feeds the feed until the store fails.
func (c *Channel) follow(ctx context.Context) error {
	at, err := c.Head(ctx)
	if err != nil {
		return err
	}
	c.feed.restart(at)
	c.alarm.set(time.Now())
	for {
		entries, err := c.store.Await(ctx, c.name, at)
		if err != nil {
			return err
		}
		events := c.decodeEvents(entries)
		for _, e := range events {
			if e.Type == EventRequested || e.Type == EventReleased {
				c.alarm.set(time.Now().Add(e.ExpiresAt.Sub(e.At) / 2))
			}
			at = e.Position
		}
		c.feed.publish(events)
	}
}

// decodeEvents keeps a damaged entry as an event of no type, so that it blocks no reader.
func (c *Channel) decodeEvents(entries []Entry) []Event {
	events := make([]Event, len(entries))
	for i, entry := range entries {
		var err error
		if events[i], err = entry.Event(); err != nil {
			c.log.Error("damaged entry in the log", "error", err)
			events[i] = Event{Position: entry.Position, At: entry.Position.Time()}
		}
	}
	return events
}

// restart has everyone look again, since events before head may have been missed.
func (f *feed) restart(head Position) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.live, f.since, f.recent = true, head, nil
	for key := range f.watchers {
		f.wake(key)
	}
	f.grow()
}

func (f *feed) publish(events []Event) {
	const keep = 512
	f.mu.Lock()
	defer f.mu.Unlock()
	if old := len(f.recent) - keep; old > keep {
		f.since, f.recent = f.recent[old-1].Position, slices.Clone(f.recent[old:])
	}
	f.recent = append(f.recent, events...)
	f.wakeFor(events)
	f.grow()
}

// announce wakes those who wait for events that this process has just
// committed, without the detour through the store's log.
func (f *feed) announce(events []Event) {
	if len(events) > 0 {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.wakeFor(events)
	}
}

func (f *feed) wakeFor(events []Event) {
	for _, e := range events {
		if _, settles := e.Outcome(); settles {
			f.wake(e.Request)
		} else if e.Request == "" {
			f.wake(e.SessionID)
		}
	}
}

func (f *feed) grow() {
	close(f.grown)
	f.grown = make(chan struct{})
}

func (f *feed) wake(key string) {
	for watcher := range f.watchers[key] {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
}

// watch returns a channel that is signalled after each event for one of the keys.
func (f *feed) watch(keys []string) (woken chan struct{}, stop func()) {
	woken = make(chan struct{}, 1)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, key := range keys {
		if f.watchers[key] == nil {
			f.watchers[key] = map[chan struct{}]bool{}
		}
		f.watchers[key][woken] = true
	}
	return woken, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		for _, key := range keys {
			if delete(f.watchers[key], woken); len(f.watchers[key]) == 0 {
				delete(f.watchers, key)
			}
		}
	}
}

// watch calls look now and after each event for one of the keys, until it is
// done or patience runs out. It watches before it looks, so it misses nothing.
func (c *Channel) watch(ctx context.Context, patience time.Duration, keys []string, look func(last bool) (done bool, _ error)) error {
	if patience <= 0 {
		_, err := look(true)
		return err
	}
	woken, stop := c.feed.watch(keys)
	defer stop()
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for last := false; ; {
		if done, err := look(last); done || last || err != nil {
			return err
		}
		select {
		case <-woken:
		case <-timer.C:
			last = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Await returns some of the events that directly follow a position, waiting
// until there is one. The caller must not change them.
func (c *Channel) Await(ctx context.Context, after Position) ([]Event, error) {
	for {
		c.feed.mu.Lock()
		live, since, recent, grown := c.feed.live, c.feed.since, slices.Clip(c.feed.recent), c.feed.grown
		c.feed.mu.Unlock()

		if live && after.Compare(since) < 0 {
			if events, err := c.Events(ctx, LogRange{After: after, Limit: 500}); err != nil || len(events) > 0 {
				return events, err
			}
		}
		next, seen := slices.BinarySearchFunc(recent, after, func(e Event, p Position) int { return e.Position.Compare(p) })
		if seen {
			next++
		}
		if next < len(recent) {
			return recent[next:], nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Events reads part of the audit log.
func (c *Channel) Events(ctx context.Context, r LogRange) ([]Event, error) {
	entries, err := c.store.Read(ctx, c.name, r)
	return c.decodeEvents(entries), err
}

// Head returns the position of the newest event, which is zero if there is none.
func (c *Channel) Head(ctx context.Context) (Position, error) {
	entries, err := c.store.Read(ctx, c.name, LogRange{Reverse: true, Limit: 1})
	if err != nil || len(entries) == 0 {
		return Position{}, err
	}
	return entries[0].Position, nil
}
