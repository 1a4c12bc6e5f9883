// Package storage opens the store that the environment names, and keeps
// servers and a restore from using it at the same time.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/bolt"
	"github.com/nod-approvals/nod/store/redis"
)

// A Place says where a store is.
type Place struct {
	RedisURL string // empty for the embedded store
	DataDir  string
}

// Embedded reports whether the store is a file in the data directory.
func (p Place) Embedded() bool { return p.RedisURL == "" }

// File returns the path of the embedded store.
func (p Place) File() string { return filepath.Join(p.DataDir, "nod.db") }

// String names the store, without the URL, which may hold a password.
func (p Place) String() string {
	if p.Embedded() {
		return "the embedded store " + p.File()
	}
	return "the Redis in NOD_REDIS_URL"
}

// A Store is either of the two stores.
type Store struct {
	backend
	Redis *redis.Store // nil for the embedded store
}

type backend interface {
	approvals.Store
	approvals.Dumper
	io.Closer
}

// ErrUnreachable says that Redis did not answer.
var ErrUnreachable = errors.New("the Redis in NOD_REDIS_URL is down or unreachable")

// Open opens the store, and creates it if need be.
func (p Place) Open(ctx context.Context) (*Store, error) {
	if p.Embedded() {
		store, err := bolt.Open(p.File())
		if err != nil {
			return nil, err
		}
		return &Store{backend: store}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	store, err := redis.Open(ctx, p.RedisURL)
	if _, unreachable := errors.AsType[net.Error](err); unreachable {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", p, err)
	}
	return &Store{backend: store, Redis: store}, nil
}
