package bolt

import (
	"context"
	"sync"
	"sync/atomic"
)

// A gate holds readers back from a transaction until it is durable. bbolt
// shows one as soon as its meta page is written, before that page is synced.
// Only the writer changes a gate.
type gate struct{ state atomic.Pointer[gateState] }

type gateState struct {
	id       int   // of the last durable transaction
	err      error // why no later one can be trusted
	replaced chan struct{}
}

func (g *gate) advance(id int) { g.set(id, nil) }
func (g *gate) fail(err error) { g.set(g.state.Load().id, err) }
func (g *gate) failure() error { return g.state.Load().err }

func (g *gate) set(id int, err error) {
	if old := g.state.Swap(&gateState{id, err, make(chan struct{})}); old != nil {
		close(old.replaced)
	}
}

func (g *gate) wait(ctx context.Context, id int) error {
	for {
		state := g.state.Load()
		if state.err != nil || id <= state.id {
			return state.err
		}
		select {
		case <-state.replaced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// signals wakes those who wait for a channel's log to grow.
type signals struct {
	mu      sync.Mutex
	waiting map[string]chan struct{}
}

// next returns a Go channel that the next raise closes.
func (s *signals) next(channel string) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = map[string]chan struct{}{}
	}
	if s.waiting[channel] == nil {
		s.waiting[channel] = make(chan struct{})
	}
	return s.waiting[channel]
}

func (s *signals) raise(channel string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if signal, ok := s.waiting[channel]; ok {
		close(signal)
		delete(s.waiting, channel)
	}
}
