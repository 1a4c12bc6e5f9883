package bolt

import (
	"context"
	"maps"
	"sync"
	"time"
)

// leases live in memory: every possible holder is in this process.
type leases struct {
	mu      sync.Mutex
	held    map[leaseName]lease
	sweepAt int // the size at which lapsed leases are next cleared out
}

type leaseName struct{ channel, name string }

type lease struct {
	holder string
	until  time.Time
}

// Lease implements approvals.Store.
func (s *Store) Lease(ctx context.Context, channel, name, holder string, ttl time.Duration) (bool, error) {
	if err := s.usable(ctx); err != nil {
		return false, err
	}
	return s.leases.take(leaseName{channel, name}, holder, ttl), nil
}

func (l *leases) take(name leaseName, holder string, ttl time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if current := l.held[name]; current.holder != holder && now.Before(current.until) {
		return false
	}
	if ttl <= 0 {
		delete(l.held, name)
		return false
	}
	if l.held == nil {
		l.held = map[leaseName]lease{}
	}
	if len(l.held) >= l.sweepAt {
		maps.DeleteFunc(l.held, func(_ leaseName, old lease) bool { return !now.Before(old.until) })
		l.sweepAt = 2*len(l.held) + 16
	}
	l.held[name] = lease{holder, now.Add(ttl)}
	return true
}
