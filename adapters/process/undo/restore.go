package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
)

// The reasons for which a file is left as it is.
var (
	ErrChanged     = errors.New("it has changed since the agent's last edit")
	ErrUnconfirmed = errors.New("it has changed, and the agent never reported that the edit was its own")
	ErrNoCopy      = errors.New("there is no edit of it to undo in this session")
)

// A Change is what a session did to a file.
type Change string

// The changes.
const (
	Created Change = "created"
	Edited  Change = "edited"
	Deleted Change = "deleted"
)

// A File is one that a session has changed.
type File struct {
	Path    string
	Change  Change
	Partial bool // someone else changed it between two edits, and undo goes back only to their version
	Updated time.Time
	Copy    string // where its earlier content is, if it had any
}

// A Result says what undoing a file does or did.
type Result struct {
	File
	Err error // why it is left as it is
}

func (r Result) String() string {
	switch {
	case r.Err != nil:
		return fmt.Sprintf("left %s: %v", r.Path, r.Err)
	case r.Change == Created:
		return "removed " + r.Path
	case r.Partial:
		return "restored " + r.Path + " to how someone else left it between the agent's edits"
	}
	return "restored " + r.Path
}

// A Session sums up the files that one session has changed.
type Session struct {
	Name    string
	Files   int
	Updated time.Time
}

// Sessions lists the sessions that have something to undo, the latest first.
func (s *Store) Sessions() (sessions []Session, err error) {
	err = s.locked(func() error {
		for _, dir := range folders(s.dir) {
			records, err := changedIn(dir)
			if err != nil {
				return err
			}
			if len(records) > 0 {
				latest := slices.MaxFunc(records, func(a, b *record) int { return a.Updated.Compare(b.Updated) })
				sessions = append(sessions, Session{latest.Session, len(records), latest.Updated})
			}
		}
		return nil
	})
	slices.SortFunc(sessions, func(a, b Session) int { return b.Updated.Compare(a.Updated) })
	return sessions, err
}

// Files lists a session's files, and says which of them Restore would refuse.
func (s *Store) Files(session string) ([]Result, error) {
	return s.each(session, nil, func(r *record) error {
		_, err := r.check()
		return err
	})
}

// Restore takes back a session's changes to the given files, or to all of them.
// A file that is refused does not hold up the others.
func (s *Store) Restore(session string, paths ...string) ([]Result, error) {
	return s.each(session, paths, (*record).restore)
}

func (s *Store) each(session string, paths []string, use func(*record) error) (results []Result, err error) {
	wanted := map[string]bool{}
	for _, path := range paths {
		if path, err = realPath(path); err != nil {
			return nil, err
		}
		wanted[path] = true
	}
	err = s.locked(func() error {
		records, err := changedIn(filepath.Join(s.dir, digest(session)))
		if err == nil && len(records) == 0 {
			return fmt.Errorf("session %q has no edits to undo on this machine", session)
		}
		for _, r := range records {
			if len(paths) == 0 || wanted[r.Path] {
				delete(wanted, r.Path)
				results = append(results, Result{r.file(), use(r)})
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for path := range wanted {
		results = append(results, Result{File{Path: path}, ErrNoCopy})
	}
	slices.SortFunc(results, func(a, b Result) int { return cmp.Compare(a.Path, b.Path) })
	return results, nil
}

// changedIn returns a session's records that have something to undo, the last to start first.
func changedIn(dir string) ([]*record, error) {
	var records []*record
	for _, folder := range folders(dir) {
		r, err := readRecord(folder)
		if err != nil {
			return nil, err
		}
		if r.edited() && !r.Base.same(r.Left) || r.unconfirmed() {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b *record) int { return b.Started.Compare(a.Started) })
	return records, nil
}

// unconfirmed reports whether the file has changed during an edit that never reported back.
// The agent may have died after making it, or someone else may have come after it never ran.
func (r *record) unconfirmed() bool {
	if r.Open == 0 {
		return false
	}
	now, err := look(r.Path)
	return err != nil || !now.same(r.Found)
}

func (r *record) file() File {
	f := File{Path: r.Path, Change: Edited, Partial: r.Partial, Updated: r.Updated}
	base := r.Base
	if !r.edited() {
		base = r.Found
	}
	if !base.exists() {
		f.Change = Created
		return f
	}
	if f.Copy = r.copyOf(base); r.edited() && !r.Left.exists() {
		f.Change = Deleted
	}
	return f
}

// check returns an error unless the file is as the session left it, or is back as it was.
func (r *record) check() (back bool, err error) {
	now, err := look(r.Path)
	switch {
	case err != nil:
		return false, err
	case client.Resolve(r.Path) != r.Path, now.Special: // a link would lead the write elsewhere
		return false, ErrChanged
	case r.edited() && (now.same(r.Left) || now.same(r.Base)):
		return now.same(r.Base), nil
	case r.unconfirmed():
		return false, ErrUnconfirmed
	}
	return false, ErrChanged
}

func (r *record) restore() error {
	back, err := r.check()
	switch {
	case err != nil, back:
	case r.Base.exists():
		err = r.putBack()
	default:
		err = r.remove()
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(r.dir)
}

func (r *record) putBack() error {
	if err := os.MkdirAll(filepath.Dir(r.Path), 0o777); err != nil {
		return err
	}
	owner, _ := os.Stat(r.Path)
	err := replace(r.Path, r.Base.Mode, func(w io.Writer) error {
		kept, err := read(r.copyOf(r.Base), w)
		if err == nil && kept.Sum != r.Base.Sum {
			return errors.New("its copy is missing or damaged")
		}
		return err
	})
	if err == nil && owner != nil {
		keepOwner(r.Path, owner)
	}
	return err
}

// remove deletes a file that the session created, and the folders made for it if they are empty.
func (r *record) remove() error {
	err := os.Remove(r.Path)
	for dir, going := filepath.Dir(r.Path), err == nil; going && len(dir) > len(r.Base.Within); dir = filepath.Dir(dir) {
		going = os.Remove(dir) == nil
	}
	return err
}
