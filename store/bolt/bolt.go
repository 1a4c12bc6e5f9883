// Package bolt is the embedded store: one bbolt file, used by one process.
package bolt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/batch"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// lockTimeout gives a nod that is shutting down a moment to let go of the file.
const lockTimeout = 500 * time.Millisecond

// A Store keeps nod's state in a file.
type Store struct {
	db      *bbolt.DB
	path    string
	commits *batch.Queue[*job]
	applied recentIDs // only the writer uses it
	durable gate
	logs    signals
	leases  leases

	closed chan struct{}
	close  func() error
}

var (
	_ approvals.Store  = (*Store)(nil)
	_ approvals.Dumper = (*Store)(nil)
)

// Open opens the store in a file, creating it and its directory if need be.
func Open(path string) (*Store, error) {
	s, err := open(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is in use by another nod: stop that one, or give this one its own NOD_DATA_DIR", path)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return s, nil
}

func open(path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout:        lockTimeout,
		FreelistType:   bbolt.FreelistMapType,
		NoFreelistSync: true, // decided for each write: see maxSavedFreePages
	})
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, path: path, closed: make(chan struct{})}
	if err := s.prepare(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.commits = batch.New(s.write)
	s.close = sync.OnceValue(s.shutDown)
	return s, nil
}

// prepare checks or writes the format, and makes all that the file shows durable.
func (s *Store) prepare() error {
	var format string
	err := s.db.View(func(tx *bbolt.Tx) error {
		s.durable.advance(tx.ID())
		if meta := tx.Bucket([]byte(metaBucket)); meta != nil {
			format = string(meta.Get([]byte(formatKey)))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if format != "" {
		// A process that was killed may have left its last write unsynced.
		return errors.Join(contract.CheckFormat(format), s.db.Sync())
	}
	err = s.update(func(tx *bbolt.Tx) (bool, error) {
		meta, err := tx.CreateBucketIfNotExists([]byte(metaBucket))
		if err != nil {
			return false, err
		}
		return true, meta.Put([]byte(formatKey), []byte(strconv.Itoa(approvals.Format)))
	})
	if err != nil {
		return err
	}
	return syncDir(filepath.Dir(s.path))
}

// syncDir makes a new file's name survive a power cut.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// Close finishes the write in progress and releases the file. It may be called again.
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	s.commits.Close()
	close(s.closed)
	if s.db.NoFreelistSync && s.durable.failure() == nil {
		// Saving the free list only speeds up the next Open, so it may fail.
		s.db.NoFreelistSync = false
		_ = s.db.Update(func(*bbolt.Tx) error { return nil })
	}
	return s.db.Close()
}
