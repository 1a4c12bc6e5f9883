package redis

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/store/internal/batch"
)

const (
	// timeout is how long Redis may stay silent. The chats allow a tap 3 seconds.
	timeout = 2 * time.Second

	// A call that fails at once is repeated for retryFor, to ride out a cut connection.
	retryFor   = 500 * time.Millisecond
	retryPause = 20 * time.Millisecond
)

// call sends one command, which must be harmless to repeat.
func call[C redis.Cmder](ctx context.Context, s *Store, channel string, build func(redis.Pipeliner) C) (C, error) {
	var cmd C
	if err := s.send(ctx, channel, 0, func(p redis.Pipeliner) { cmd = build(p) }); err != nil {
		var none C // the lane may still be writing to cmd
		return none, err
	}
	return cmd, nil
}

// send runs the commands that build adds, of about the given size, on the
// channel's primary. They must be harmless to repeat. After an error, they may
// yet be running, and their results must be left alone.
func (s *Store) send(ctx context.Context, channel string, bytes int, build func(redis.Pipeliner)) error {
	_, err := s.submit(ctx, job{channel: channel, bytes: bytes, build: build})
	return err
}

// submit runs a job, and returns the result if it is a commit.
func (s *Store) submit(ctx context.Context, template job) (result int64, err error) {
	err = s.retry(ctx, func() error {
		j := template
		l, err := s.lane(ctx, j.channel)
		if err != nil {
			return err
		}
		if err := l.queue.Do(ctx, &j, j.bytes); err != nil {
			return err
		}
		result = j.result
		return j.err
	})
	return result, err
}

func (s *Store) retry(ctx context.Context, attempt func() error) error {
	var giveUp time.Time
	for pause := time.Duration(0); ; pause += retryPause {
		err := attempt()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if c, ok := s.client.(*redis.ClusterClient); ok {
			c.ReloadState(ctx) // the slot may have a new primary
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(retryFor)
		}
		if !passing(err) || time.Now().After(giveUp) {
			return s.explain(err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// lane returns the lane to the primary that holds a channel.
func (s *Store) lane(ctx context.Context, channel string) (*lane, error) {
	primary, ok := s.client.(*redis.Client)
	if !ok {
		var err error
		if primary, err = s.client.(*redis.ClusterClient).MasterForKey(ctx, key(channel, logKey)); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, batch.ErrClosed
	}
	addr := primary.Options().Addr
	l := s.lanes[addr]
	if l == nil {
		l = newLane()
		s.lanes[addr] = l
	}
	l.primary.Store(primary) // Cluster's client replaces that of a node that left and came back
	return l, nil
}

// passing reports whether an error may be gone in a moment. A timeout has had its time.
func passing(err error) bool {
	if netErr, ok := errors.AsType[net.Error](err); ok {
		return !netErr.Timeout()
	}
	_, moved := redis.IsMovedError(err)
	_, moving := redis.IsAskError(err)
	return moved || moving || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, errReplica) || redis.IsReadOnlyError(err) || redis.IsLoadingError(err) ||
		redis.IsTryAgainError(err) || redis.IsExecAbortError(err) ||
		redis.IsClusterDownError(err) || redis.HasErrorPrefix(err, "NOSCRIPT")
}

// explain names the server in an error, and the cure where there is one.
func (s *Store) explain(err error) error {
	var advice string
	switch {
	case err == nil:
		return nil
	case errors.Is(err, redis.ErrClosed), errors.Is(err, batch.ErrClosed):
		return batch.ErrClosed
	case redis.IsOOMError(err):
		advice = " is out of memory; raise maxmemory"
	case redis.IsReadOnlyError(err), errors.Is(err, errReplica):
		advice = " is read-only; point nod at the primary, or at Sentinel"
	case redis.IsNoReplicasError(err):
		advice = " has fewer replicas than min-replicas-to-write; bring one back"
	case redis.HasErrorPrefix(err, "MISCONF"):
		advice = " cannot write to its disk; free some space"
	case redis.IsAuthError(err):
		advice = " refused the sign-in; check the user and password in the URL"
	case redis.IsPermissionError(err):
		advice = " denies nod's user something; see the ACL line in docs/redis.md"
	}
	return fmt.Errorf("%s%s: %w", s.name, advice, err)
}
