package bolt

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// Channels implements approvals.Dumper.
func (s *Store) Channels(ctx context.Context) ([]string, error) {
	var channels []string
	err := s.view(ctx, func(tx *bbolt.Tx) error {
		return tx.ForEach(func(name []byte, bucket *bbolt.Bucket) error {
			_, channel, ok := strings.Cut(string(name), ":")
			if first, _ := bucket.Cursor().First(); ok && first != nil {
				channels = append(channels, channel)
			}
			return nil
		})
	})
	slices.Sort(channels)
	return slices.Compact(channels), err
}

// Dump implements approvals.Dumper. It goes through a temporary file beside the
// store, because a transaction held open for a slow reader would stall the
// writer as soon as the store had to grow.
func (s *Store) Dump(ctx context.Context, channel string, each func(approvals.Commit) error) error {
	spool, err := os.CreateTemp(filepath.Dir(s.path), "dump-*.tmp")
	if err != nil {
		return fmt.Errorf("dump %s: %w", channel, err)
	}
	if os.Remove(spool.Name()) != nil { // where an open file can lose its name, a crash leaves nothing
		defer os.Remove(spool.Name())
	}
	defer spool.Close()

	encoder := gob.NewEncoder(spool)
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		return dump(tx, channel, &contract.Chunker{Emit: func(c approvals.Commit) error {
			return errors.Join(ctx.Err(), encoder.Encode(c))
		}})
	})
	if err == nil {
		_, err = spool.Seek(0, io.SeekStart)
	}
	if err != nil {
		return fmt.Errorf("dump %s: %w", channel, err)
	}

	decoder := gob.NewDecoder(bufio.NewReader(spool))
	for ctx.Err() == nil {
		var c approvals.Commit
		if err := decoder.Decode(&c); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("dump %s: %w", channel, err)
		}
		if err := each(c); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func dump(tx *bbolt.Tx, channel string, out *contract.Chunker) error {
	for key, data := range log.open(tx, channel).between(nil, nil, false) {
		if err := out.Append(approvals.Entry{Position: decodePosition(key), Data: data}); err != nil {
			return err
		}
	}
	for key, stored := range records.open(tx, channel).between(nil, nil, false) {
		_, value := decodeRecord(stored)
		if err := out.Put(string(key), value); err != nil {
			return err
		}
	}
	for key := range indexes.open(tx, channel).between(nil, nil, false) {
		if err := out.Add(string(key)); err != nil {
			return err
		}
	}
	return out.Flush()
}
