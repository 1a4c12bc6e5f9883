// Package storetest gives tests fresh stores of each kind, and holds the
// conformance suite that every store must pass.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/bolt"
	"github.com/nod-approvals/nod/store/redis"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

// Each runs test as the subtests "bolt" and "redis", one after the other, each
// on a fresh store that is also an approvals.Dumper. test may call t.Parallel.
func Each(t *testing.T, test func(t *testing.T, s approvals.Store)) {
	t.Helper()
	t.Run("bolt", func(t *testing.T) { test(t, Bolt(t)) })
	t.Run("redis", func(t *testing.T) { test(t, Redis(t)) })
}

// Bolt returns an empty embedded store that lasts as long as the test.
func Bolt(t testing.TB) *bolt.Store {
	t.Helper()
	return OpenBolt(t, filepath.Join(t.TempDir(), "nod.db"))
}

// OpenBolt opens the embedded store in a file for as long as the test lasts.
func OpenBolt(t testing.TB, path string) *bolt.Store {
	t.Helper()
	s, err := bolt.Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// Redis returns an empty store on its own server. Both last as long as the test.
func Redis(t testing.TB) *redis.Store {
	t.Helper()
	return OpenRedis(t, redistest.Start(t).URL)
}

// OpenRedis opens the store at a URL for as long as the test lasts.
func OpenRedis(t testing.TB, url string) *redis.Store {
	t.Helper()
	s, err := redis.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() }) // closing a TLS connection to a dead server is an error
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
