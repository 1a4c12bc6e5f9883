// Package undo keeps private copies of the files that an agent edits, and puts them back.
//
// It never overwrites a change that it did not see the agent make. Any number of processes may
// use one store at once.
package undo

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// A Store is a folder of copies, which only its owner can read.
type Store struct {
	dir string
	now func() time.Time
}

// Open returns the store in dir, which is made when it is first used.
func Open(dir string) *Store {
	return &Store{dir: dir, now: time.Now}
}

// Before keeps a copy of the file that a session is about to edit, or notes that there is none.
// It is harmless if the edit then never runs.
func (s *Store) Before(session, path string) error {
	err := s.withRecord(session, path, func(r *record) error {
		found, err := r.keepCopy()
		if err != nil || found.Special {
			return err
		}
		r.begin(found)
		return r.save(s.now())
	})
	if err != nil {
		return fmt.Errorf("keep a copy of %s: %w", path, err)
	}
	return nil
}

// After notes how an edit left the file. It does nothing unless Before announced the edit.
func (s *Store) After(session, path string) error {
	err := s.withRecord(session, path, func(r *record) error {
		if r.Open == 0 {
			return nil
		}
		left, err := look(r.Path)
		if err != nil {
			return err
		}
		r.finish(left, s.now())
		return r.save(s.now())
	})
	if err != nil {
		return fmt.Errorf("note the edit of %s: %w", path, err)
	}
	return nil
}

func (s *Store) withRecord(session, path string, use func(*record) error) error {
	path, err := realPath(path)
	if err != nil {
		return err
	}
	return s.locked(func() error {
		r, err := readRecord(filepath.Join(s.dir, digest(session), digest(path)))
		if err != nil {
			return err
		}
		r.Session, r.Path = session, path
		return use(r)
	})
}

func (s *Store) locked(use func() error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(s.dir, "lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	s.sweep()
	return use()
}
