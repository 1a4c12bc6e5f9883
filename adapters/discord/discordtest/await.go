package discordtest

import (
	"context"
	"errors"
)

// Await waits until done returns true. It asks again after each call and each
// event of the gateway.
func (s *Server) Await(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-s.closed:
			return errors.New("the stand-in is closed")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// unlock releases the lock after a change, and wakes those who await one.
func (s *Server) unlock() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
	s.mu.Unlock()
}
