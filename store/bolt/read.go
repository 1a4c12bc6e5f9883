package bolt

import (
	"context"
	"fmt"
	"time"

	"go.etcd.io/bbolt"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/batch"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// view runs read on a state of the file that is durable.
func (s *Store) view(ctx context.Context, read func(*bbolt.Tx) error) error {
	if err := s.usable(ctx); err != nil {
		return err
	}
	return s.db.View(func(tx *bbolt.Tx) error {
		if err := s.durable.wait(ctx, tx.ID()); err != nil {
			return fmt.Errorf("read %s: %w", s.path, err)
		}
		return read(tx)
	})
}

func (s *Store) usable(ctx context.Context) error {
	select {
	case <-s.closed:
		return batch.ErrClosed
	default:
		return ctx.Err()
	}
}

// Get implements approvals.Store.
func (s *Store) Get(ctx context.Context, channel string, keys ...string) (approvals.Snapshot, error) {
	snapshot := approvals.Snapshot{Records: make([]approvals.Record, len(keys))}
	err := s.view(ctx, func(tx *bbolt.Tx) error {
		snapshot.Now = time.Now().UTC()
		t := records.open(tx, channel)
		for i, key := range keys {
			stored, _ := t.find([]byte(key))
			version, value := decodeRecord(stored)
			snapshot.Records[i] = approvals.Record{Version: string(version), Value: detach(value)}
		}
		return nil
	})
	return snapshot, err
}

// Range implements approvals.Store.
func (s *Store) Range(ctx context.Context, channel string, r approvals.Range) ([]string, error) {
	if err := contract.CheckLimit(r.Limit); err != nil {
		return nil, err
	}
	after, before := contract.Bounds(r)
	var members []string
	err := s.view(ctx, func(tx *bbolt.Tx) error {
		for key := range indexes.open(tx, channel).between([]byte(after), []byte(before), r.Reverse) {
			m, _ := contract.ParseMemberKey(string(key))
			if members = append(members, m.Value); len(members) == r.Limit {
				break
			}
		}
		return nil
	})
	return members, err
}

// Count implements approvals.Store.
func (s *Store) Count(ctx context.Context, channel, index string) (int, error) {
	var size int
	err := s.view(ctx, func(tx *bbolt.Tx) error {
		size = indexes.open(tx, channel).size(index)
		return nil
	})
	return size, err
}

// Read implements approvals.Store.
func (s *Store) Read(ctx context.Context, channel string, r approvals.LogRange) ([]approvals.Entry, error) {
	if err := contract.CheckLimit(r.Limit); err != nil {
		return nil, err
	}
	var entries []approvals.Entry
	err := s.view(ctx, func(tx *bbolt.Tx) error {
		for key, data := range log.open(tx, channel).between(encodePosition(r.After), encodePosition(r.Before), r.Reverse) {
			entries = append(entries, approvals.Entry{Position: decodePosition(key), Data: detach(data)})
			if len(entries) == r.Limit {
				break
			}
		}
		return nil
	})
	return entries, err
}

// Await implements approvals.Store.
func (s *Store) Await(ctx context.Context, channel string, after approvals.Position) ([]approvals.Entry, error) {
	for {
		grown := s.logs.next(channel) // before reading, so that no entry slips between
		entries, err := s.Read(ctx, channel, approvals.LogRange{After: after, Limit: contract.AwaitLimit})
		if err != nil || len(entries) > 0 {
			return entries, err
		}
		select {
		case <-grown:
		case <-s.closed:
		case <-ctx.Done():
		}
	}
}
