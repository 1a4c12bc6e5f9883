package storetest

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"go.etcd.io/bbolt"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

// usual returns a commit like the one that asks for an approval.
func usual(writer int) approvals.Commit {
	id, session := approvals.NewID(), "session/"+strconv.Itoa(writer)
	c := approvals.Commit{
		ID:     id,
		Checks: []approvals.Check{{Key: "channel"}, {Key: "stop/" + session}, {Key: "request/" + id}},
		Puts:   []approvals.Put{{Key: "request/" + id, Value: make([]byte, 600)}, {Key: session, Value: make([]byte, 600)}},
		Append: []approvals.Entry{{Data: make([]byte, 400)}},
	}
	for _, index := range []string{"pending", "expiry", "undelivered", session + "/all", session + "/pending", session + "/open"} {
		c.Add = append(c.Add, in(index, id)...)
	}
	return c
}

// BenchmarkCommit sets the usual commit beside one bare durable write of 600 bytes.
func BenchmarkCommit(b *testing.B) {
	commitTo := func(b *testing.B, s approvals.Store) func(int) error {
		return func(writer int) error { return s.Commit(b.Context(), "ops", usual(writer)) }
	}
	for _, writers := range []int{1, 64} {
		run := func(name string, prepare func(*testing.B) func(writer int) error) {
			b.Run(fmt.Sprintf("%s/writers=%d", name, writers), func(b *testing.B) { share(b, writers, prepare(b)) })
		}
		run("bolt/bare", bareBolt)
		run("bolt/usual", func(b *testing.B) func(int) error { return commitTo(b, Bolt(b)) })
		run("redis/bare", bareRedis)
		run("redis/usual", func(b *testing.B) func(int) error { return commitTo(b, Redis(b)) })
	}
}

func BenchmarkGet(b *testing.B) {
	for name, s := range map[string]approvals.Store{"bolt": Bolt(b), "redis": Redis(b)} {
		must(b, s.Commit(b.Context(), "ops", usual(0)))
		for _, writers := range []int{1, 64} {
			b.Run(fmt.Sprintf("%s/readers=%d", name, writers), func(b *testing.B) {
				share(b, writers, func(int) error {
					_, err := s.Get(b.Context(), "ops", "channel", "session/0", "request/0")
					return err
				})
			})
		}
	}
}

// share divides the benchmark's calls among goroutines.
func share(b *testing.B, goroutines int, call func(goroutine int) error) {
	var started atomic.Int64
	b.ResetTimer()
	must(b, together(goroutines, func(i int) (err error) {
		for err == nil && started.Add(1) <= int64(b.N) {
			err = call(i)
		}
		return err
	}))
	b.StopTimer()
}

func bareBolt(b *testing.B) func(int) error {
	db, err := bbolt.Open(filepath.Join(b.TempDir(), "bare.db"), 0o600, nil)
	must(b, err)
	b.Cleanup(func() { must(b, db.Close()) })
	return func(int) error {
		return db.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte("bare"))
			if err != nil {
				return err
			}
			return bucket.Put(binary.BigEndian.AppendUint64(nil, uint64(tx.ID())), make([]byte, 600))
		})
	}
}

func bareRedis(b *testing.B) func(int) error {
	client := redis.NewClient(&redis.Options{Addr: redistest.Start(b).Addr, PoolSize: 64})
	b.Cleanup(func() { must(b, client.Close()) })
	return func(int) error { return client.Set(b.Context(), approvals.NewID(), make([]byte, 600), 0).Err() }
}
