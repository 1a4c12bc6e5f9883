package bolt

import (
	"context"
	"fmt"
	"time"

	"go.etcd.io/bbolt"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// maxSavedFreePages is the longest free list that is saved with every write.
// Saving it spares Open a walk over the whole file after a crash, but takes
// time in proportion to its length. A longer one is saved only by Close.
const maxSavedFreePages = 2000

// A job is a commit on its way through the writer.
type job struct {
	channel string
	commit  approvals.Commit
	refusal error // the condition that did not hold
}

type commitID struct{ channel, id string }

// Commit implements approvals.Store.
func (s *Store) Commit(ctx context.Context, channel string, c approvals.Commit) error {
	if err := contract.CheckCommit(channel, c); err != nil {
		return err
	}
	j := &job{channel: channel, commit: c}
	if err := s.commits.Do(ctx, j, contract.Size(c)); err != nil {
		return err
	}
	return j.refusal
}

// write applies a batch of commits in one transaction.
func (s *Store) write(jobs []*job) error {
	applied := make(map[commitID]bool, len(jobs))
	err := s.update(func(tx *bbolt.Tx) (bool, error) {
		for _, j := range jobs {
			id := commitID{j.channel, j.commit.ID}
			if applied[id] || s.applied.has(id) {
				continue
			}
			c := change{tx, j.channel, time.Now(), j.commit}
			if j.refusal = c.check(); j.refusal != nil {
				continue
			}
			if err := c.apply(); err != nil {
				return false, err
			}
			applied[id] = true
		}
		return len(applied) > 0, nil
	})
	if err != nil {
		return fmt.Errorf("write to %s: %w", s.path, err)
	}
	s.applied.add(applied, time.Now())
	for _, j := range jobs {
		if j.refusal == nil && len(j.commit.Append) > 0 {
			s.logs.raise(j.channel)
		}
	}
	return nil
}

// update runs edit in a transaction, and commits it if edit changed anything.
func (s *Store) update(edit func(*bbolt.Tx) (changed bool, err error)) error {
	if err := s.durable.failure(); err != nil {
		return err
	}
	stats := s.db.Stats()
	s.db.NoFreelistSync = stats.FreePageN+stats.PendingPageN > maxSavedFreePages

	tx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if changed, err := edit(tx); err != nil || !changed {
		return err
	}
	id := tx.ID()
	if err := tx.Commit(); err != nil {
		if s.shows(id) {
			s.durable.fail(fmt.Errorf("the disk did not confirm a write: check it, then restart nod: %w", err))
		}
		return fmt.Errorf("%w (is the disk full?)", err)
	}
	s.durable.advance(id)
	return nil
}

// shows reports whether readers might see a transaction.
func (s *Store) shows(id int) bool {
	tx, err := s.db.Begin(false)
	if err != nil {
		return true
	}
	defer func() { _ = tx.Rollback() }()
	return tx.ID() >= id
}

// recentIDs remembers commits for one to two retry windows. Memory is enough,
// because whoever might repeat a commit lives and dies with this process.
type recentIDs struct {
	current, previous map[commitID]bool
	since             time.Time
}

func (r *recentIDs) has(id commitID) bool { return r.current[id] || r.previous[id] }

func (r *recentIDs) add(ids map[commitID]bool, now time.Time) {
	if now.Sub(r.since) > contract.RetryWindow {
		*r = recentIDs{current: map[commitID]bool{}, previous: r.current, since: now}
	}
	for id := range ids {
		r.current[id] = true
	}
}
