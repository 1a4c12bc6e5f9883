// Package storage opens the store that the environment names.
package storage

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/bolt"
	"github.com/nod-approvals/nod/store/redis"
)

// A Store is either of the two stores.
type Store struct {
	backend
	Name  string       // for people
	Redis *redis.Store // nil for the embedded store
}

type backend interface {
	approvals.Store
	approvals.Dumper
	io.Closer
}

// File returns the path of the embedded store.
func File(dataDir string) string { return filepath.Join(dataDir, "nod.db") }

// Open opens Redis or, without a URL, the embedded store.
func Open(ctx context.Context, redisURL, dataDir string) (*Store, error) {
	if redisURL == "" {
		store, err := bolt.Open(File(dataDir))
		if err != nil {
			return nil, err
		}
		return &Store{backend: store, Name: "embedded store"}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	store, err := redis.Open(ctx, redisURL)
	if err != nil {
		return nil, fmt.Errorf("cannot use the Redis in NOD_REDIS_URL: %w", err)
	}
	return &Store{backend: store, Name: "Redis", Redis: store}, nil
}
