package undo

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const recordName = "record.json"

// A record is what one session did to one file. It shares a folder with its copies, which are
// named by their sums.
type record struct {
	dir string

	Session string `json:"session"`
	Path    string `json:"path"`

	// Base and Left are the two ends of the session's latest unbroken run of edits.
	Base    version   `json:"base"`
	Left    version   `json:"left"`
	Started time.Time `json:"started,omitzero"` // zero until an edit has run
	Partial bool      `json:"partial,omitzero"` // someone else's change cut off an earlier run

	// Open counts the announced edits that have not reported back, and Found is what they found.
	Open  int     `json:"open,omitzero"`
	Found version `json:"found"`

	Updated time.Time `json:"updated"`
}

func (r *record) edited() bool { return !r.Started.IsZero() }

func (r *record) begin(found version) {
	if !found.same(r.Found) {
		r.Open = 0
	}
	r.Open++
	r.Found = found
}

func (r *record) finish(left version, now time.Time) {
	r.Open--
	if left.same(r.Found) {
		return
	}
	// Undo may go back no further than the last change that was not the session's.
	if !r.edited() || !r.Found.same(r.Left) {
		r.Partial = r.edited() && (r.Partial || !r.Found.same(r.Base))
		r.Base, r.Started = r.Found, now
	}
	r.Left, r.Found = left, left
}

// readRecord returns an empty record if dir has none.
func readRecord(dir string) (*record, error) {
	r := &record{dir: dir}
	data, err := os.ReadFile(filepath.Join(dir, recordName))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("the record in %s is damaged: %w", dir, err)
	}
	return r, nil
}

// save writes the record, then drops the copies that it no longer needs.
func (r *record) save(now time.Time) error {
	r.Updated = now
	err := replace(filepath.Join(r.dir, recordName), 0o600, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(r)
	})
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(r.dir)
	for _, entry := range entries {
		if name := entry.Name(); name != recordName && name != r.Base.Sum && name != r.Found.Sum {
			err = errors.Join(err, os.Remove(filepath.Join(r.dir, name)))
		}
	}
	return err
}

// keepCopy copies the file as it is now.
func (r *record) keepCopy() (found version, err error) {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return version{}, err
	}
	fresh := filepath.Join(r.dir, "fresh")
	err = replace(fresh, 0o600, func(w io.Writer) error {
		found, err = read(r.Path, w)
		return err
	})
	if err != nil {
		return version{}, err
	}
	if !found.exists() {
		return found, os.Remove(fresh)
	}
	return found, os.Rename(fresh, r.copyOf(found))
}

func (r *record) copyOf(v version) string { return filepath.Join(r.dir, v.Sum) }

// digest turns any text into a safe file name.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
