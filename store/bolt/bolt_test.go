package bolt

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.etcd.io/bbolt"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func openAt(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func fresh(t testing.TB) *Store {
	t.Helper()
	return openAt(t, filepath.Join(t.TempDir(), "data", "nod.db"))
}

func appendEvents(t testing.TB, s *Store, count, bytes int) error {
	c := approvals.Commit{ID: approvals.NewID(), Append: make([]approvals.Entry, count)}
	for i := range c.Append {
		c.Append[i].Data = make([]byte, bytes)
	}
	return s.Commit(t.Context(), "ops", c)
}

func countEvents(t *testing.T, s *Store) int {
	t.Helper()
	entries, err := s.Read(t.Context(), "ops", approvals.LogRange{Limit: 1 << 30})
	must(t, err)
	return len(entries)
}

func trimAll(t testing.TB, s *Store) {
	t.Helper()
	must(t, s.Commit(t.Context(), "ops", approvals.Commit{ID: approvals.NewID(), Trim: approvals.Position{Millis: 1 << 62}}))
}

func TestFileIsPrivateAndHasOneUser(t *testing.T) {
	t.Parallel()
	s := fresh(t)
	for path, want := range map[string]os.FileMode{s.path: 0o600, filepath.Dir(s.path): 0o700} {
		info, err := os.Stat(path)
		must(t, err)
		if got := info.Mode().Perm(); got != want && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v, want %v", path, got, want)
		}
	}
	_, err := Open(s.path)
	wantError(t, err, "in use by another nod")
}

func TestRefusesANewerFormat(t *testing.T) {
	t.Parallel()
	s, newer := fresh(t), strconv.Itoa(approvals.Format+1)
	must(t, s.db.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte(newer)) }))
	must(t, s.Close())
	_, err := Open(s.path)
	wantError(t, err, "has format "+newer)
}

func TestLeavesAnotherFileAlone(t *testing.T) {
	t.Parallel()
	path, text := filepath.Join(t.TempDir(), "notes.txt"), strings.Repeat("not a database\n", 2000)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	_, err := Open(path)
	wantError(t, err, path)
	if after, _ := os.ReadFile(path); string(after) != text {
		t.Error("the file changed")
	}
}

func TestReadersWaitUntilAWriteIsDurable(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := fresh(t)
		// Going round the writer leaves the store as it is during the last fsync.
		var id int
		must(t, s.db.Update(func(tx *bbolt.Tx) error {
			id = tx.ID()
			return (&change{tx, "ops", time.Now(), approvals.Commit{Append: make([]approvals.Entry, 1)}}).apply()
		}))
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if entries, err := s.Await(ctx, "ops", approvals.Position{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("before the write was durable, a reader got %v and %v", entries, err)
		}
		time.AfterFunc(time.Second, func() { s.durable.advance(id) })
		if n := countEvents(t, s); n != 1 {
			t.Errorf("read %d events, want 1", n)
		}
	})
}

func TestUnconfirmedWriteStopsTheStore(t *testing.T) {
	t.Parallel()
	s := fresh(t)
	s.durable.fail(errors.New("fsync failed"))
	_, err := s.Get(t.Context(), "ops")
	wantError(t, err, "fsync failed")
	wantError(t, appendEvents(t, s, 1, 1), "fsync failed")
}

func TestOneBatchMayTrimAllAndAppend(t *testing.T) {
	t.Parallel()
	s := fresh(t)
	must(t, appendEvents(t, s, 100, 400))
	old, err := s.Read(t.Context(), "ops", approvals.LogRange{Reverse: true, Limit: 1})
	must(t, err)
	end := old[0].Position
	jobs := []*job{
		{channel: "ops", commit: approvals.Commit{ID: "most", Trim: end}},
		{channel: "ops", commit: approvals.Commit{ID: "all", Trim: approvals.Position{Millis: 1 << 62}}},
		{channel: "ops", commit: approvals.Commit{ID: "past", Append: old}},
		{channel: "ops", commit: approvals.Commit{ID: "new", Append: make([]approvals.Entry, 1)}},
	}
	must(t, s.write(jobs))
	if n := countEvents(t, s); n != 1 || !errors.Is(jobs[2].refusal, contract.ErrPosition) {
		t.Errorf("the log has %d events, and the entry in its past got %v", n, jobs[2].refusal)
	}
}

func TestLogFillsItsPages(t *testing.T) {
	t.Parallel()
	s := fresh(t)
	for range 50 {
		must(t, appendEvents(t, s, 20, 400))
	}
	must(t, s.db.View(func(tx *bbolt.Tx) error {
		if stats := log.open(tx, "ops").bucket.Stats(); stats.LeafInuse < stats.LeafAlloc*3/4 {
			t.Errorf("the log uses %d of its %d bytes", stats.LeafInuse, stats.LeafAlloc)
		}
		return nil
	}))
}

func TestWriteCostIgnoresLargeNeighboursAndFreePages(t *testing.T) {
	t.Parallel()
	s := fresh(t)
	pageSize := s.db.Info().PageSize
	wantCheapWrite := func(after string) {
		t.Helper()
		before := s.db.Stats().TxStats
		must(t, appendEvents(t, s, 1, 400))
		now := s.db.Stats().TxStats
		if pages := int(now.GetPageAlloc()-before.GetPageAlloc()) / pageSize; pages > 6 {
			t.Errorf("after %s, one event cost %d pages", after, pages)
		}
	}
	must(t, appendEvents(t, s, 2, maxSavedFreePages*pageSize))
	wantCheapWrite("a large event")
	trimAll(t, s)
	wantCheapWrite("freeing many pages")
}

func TestRecentIDsLastAWindowAndThenGo(t *testing.T) {
	t.Parallel()
	var ids recentIDs
	id, start := commitID{"ops", "id"}, time.Now()
	ids.add(nil, start)
	ids.add(map[commitID]bool{id: true}, start.Add(contract.RetryWindow))
	for elapsed := time.Second; elapsed < 3*contract.RetryWindow; elapsed += time.Second {
		ids.add(nil, start.Add(contract.RetryWindow+elapsed))
		if elapsed <= contract.RetryWindow && !ids.has(id) {
			t.Fatalf("forgotten after %v", elapsed)
		}
	}
	if ids.has(id) {
		t.Error("never forgotten")
	}
}

func TestLapsedLeasesLeaveNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var l leases
		for i := range 1000 {
			l.take(leaseName{"ops", strconv.Itoa(i)}, "holder", time.Second)
			time.Sleep(time.Second)
		}
		if len(l.held) > 20 {
			t.Errorf("%d leases are kept", len(l.held))
		}
	})
}

// BenchmarkHistory shows what a million events do to opening and committing.
func BenchmarkHistory(b *testing.B) {
	s := fresh(b)
	commit := func(b *testing.B) {
		for b.Loop() {
			must(b, appendEvents(b, s, 1, 400))
		}
	}
	reopen := func(b *testing.B) {
		for b.Loop() {
			must(b, s.Close())
			var err error
			s, err = Open(s.path)
			must(b, err)
		}
	}
	b.Run("commit/empty", commit)
	for range 100 {
		must(b, appendEvents(b, s, 10_000, 400))
	}
	b.Run("commit/million", commit)
	b.Run("reopen/million", reopen)
	trimAll(b, s)
	b.Run("commit/trimmed", commit)
	b.Run("reopen/trimmed", reopen)
	must(b, s.Close())
}
