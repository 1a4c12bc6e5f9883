package redis

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/batch"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// blockFor bounds a blocking read, so that a dead connection is noticed.
const blockFor = time.Second

// A poll is one blocking read of a channel's log. A channel has at most one at
// a time, and everyone who awaits the channel shares it.
type poll struct {
	after approvals.Position
	done  chan struct{} // closed once the fields below are set

	messages []redis.XMessage
	settled  bool // no failover can take the messages back
	err      error
}

// Await implements approvals.Store.
func (s *Store) Await(ctx context.Context, channel string, after approvals.Position) ([]approvals.Entry, error) {
	rest := approvals.LogRange{After: after, Limit: contract.AwaitLimit}
	for ctx.Err() == nil {
		p, err := s.joinPoll(channel, after)
		if err != nil {
			return nil, err
		}
		if p.after != after { // someone else's poll can only say when to look again
			if entries, err := s.Read(ctx, channel, rest); err != nil || len(entries) > 0 {
				return entries, err
			}
		}
		select {
		case <-p.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		switch {
		case p.err != nil:
			return nil, p.err
		case len(p.messages) == 0:
			continue
		case p.settled && p.after == after:
			return toEntries(p.messages)
		}
		if entries, err := s.Read(ctx, channel, rest); err != nil || len(entries) > 0 {
			return entries, err
		}
	}
	return nil, ctx.Err()
}

// joinPoll returns the channel's poll, starting one if there is none.
func (s *Store) joinPoll(channel string, after approvals.Position) (*poll, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, batch.ErrClosed
	}
	if p := s.polls[channel]; p != nil {
		return p, nil
	}
	p := &poll{after: after, done: make(chan struct{})}
	s.polls[channel] = p
	s.polled.Go(func() {
		p.err = s.retry(context.Background(), func() error { return s.block(channel, p) })
		s.mu.Lock()
		delete(s.polls, channel)
		s.mu.Unlock()
		close(p.done)
	})
	return p, nil
}

func (s *Store) block(channel string, p *poll) error {
	ctx, cancel := context.WithTimeout(context.Background(), blockFor+timeout)
	defer cancel()
	l, err := s.lane(ctx, channel)
	if err != nil {
		return err
	}
	streams, err := l.primary.Load().XRead(ctx, &redis.XReadArgs{
		Streams: []string{key(channel, logKey), p.after.String()},
		Count:   contract.AwaitLimit,
		Block:   blockFor,
	}).Result()
	if errors.Is(err, redis.Nil) {
		return nil
	}
	if err != nil {
		return err
	}
	p.messages, p.settled = streams[0].Messages, l.alone.Load()
	return nil
}
