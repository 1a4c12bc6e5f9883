// Package redis is the store that several replicas of nod can share. It works
// with a single Redis or Valkey server, with Sentinel and with Cluster.
package redis

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// A Store keeps nod's state in Redis.
type Store struct {
	client   redis.UniversalClient
	name     string // for errors; it holds no secret
	warnings []string

	mu     sync.Mutex
	closed bool
	lanes  map[string]*lane // by the address of their primary
	polls  map[string]*poll // by channel
	polled sync.WaitGroup
}

var (
	_ approvals.Store  = (*Store)(nil)
	_ approvals.Dumper = (*Store)(nil)
)

// Open connects to the Redis that a URL names (see docs/redis.md), and checks
// its settings and the format of its data.
func Open(ctx context.Context, url string) (*Store, error) {
	routeLibraryLog.Do(func() { redis.SetLogger(debugLog{}) })
	target, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("the Redis URL %w", err)
	}
	s := &Store{
		client: target.connect(),
		name:   "Redis at " + target.options.Addrs[0],
		lanes:  map[string]*lane{},
		polls:  map[string]*poll{},
	}
	if err = s.checkSettings(ctx); err == nil {
		err = s.checkFormat(ctx)
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

const formatScript = `
local format = redis.call('GET', KEYS[1])
if not format then redis.call('SET', KEYS[1], ARGV[1]) end
return format or ARGV[1]`

func (s *Store) checkFormat(ctx context.Context) error {
	cmd, err := call(ctx, s, approvals.OwnChannel, func(p redis.Pipeliner) *redis.Cmd {
		return p.Eval(ctx, formatScript, []string{formatKey}, approvals.Format)
	})
	if err != nil {
		return err
	}
	format, _ := cmd.Text()
	return s.explain(contract.CheckFormat(format))
}

// Client returns the underlying client, which Close closes. It does not repeat
// a command that failed, except on Cluster.
func (s *Store) Client() redis.UniversalClient { return s.client }

// Close ends all calls and connections. It may be called again.
func (s *Store) Close() error {
	s.mu.Lock()
	wasClosed := s.closed
	s.closed = true
	s.mu.Unlock()
	if wasClosed {
		return nil
	}
	err := s.client.Close()
	for _, l := range s.lanes {
		l.queue.Close()
	}
	s.polled.Wait()
	return err
}

var routeLibraryLog sync.Once

// debugLog keeps go-redis from printing the errors that it also returns.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
