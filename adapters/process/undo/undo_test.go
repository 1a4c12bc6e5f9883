package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/adapters/client"
)

const none = "" // the content that stands for a missing file

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

type rig struct {
	failer
	*Store
	work string
}

func newRig(t *testing.T) rig {
	t.Parallel()
	return rig{t, Open(filepath.Join(t.TempDir(), "undo")), client.Resolve(t.TempDir())}
}

func (r rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatalf("%v", err)
	}
}

func (r rig) path(name string) string { return filepath.Join(r.work, name) }

func (r rig) write(name, content string) {
	if content == none {
		r.check(os.RemoveAll(r.path(name)))
		return
	}
	r.check(os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	r.check(os.WriteFile(r.path(name), []byte(content), 0o600))
}

func (r rig) edit(name, content string) {
	r.check(r.Before("s", r.path(name)))
	r.write(name, content)
	r.check(r.After("s", r.path(name)))
}

func (r rig) content(name string) string {
	content, _ := os.ReadFile(r.path(name))
	return string(content)
}

func (r rig) want(name, content string) {
	r.Helper()
	if got := r.content(name); got != content {
		r.Fatalf("%s holds %q, want %q", name, got, content)
	}
}

func (r rig) restore(name string, want error) Result {
	r.Helper()
	results, err := r.Restore("s", r.path(name))
	if r.check(err); len(results) != 1 || !errors.Is(results[0].Err, want) {
		r.Fatalf("results = %v, want the error %v", results, want)
	}
	return results[0]
}

func TestRestoreASession(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"edited", "old/deleted", "theirs"} {
		r.write(name, "original")
		r.check(os.Chmod(r.path(name), 0o751))
	}
	r.edit("edited", "first")
	r.edit("edited", "second")
	r.edit("old/deleted", none)
	r.write("old", none)
	r.edit("new/deep/a", "a")
	r.edit("new/b", "b")
	r.edit("theirs", "the agent's")
	r.write("theirs", "a person's")

	results, err := r.Restore("s")
	r.check(err)
	var got []string
	for _, result := range results {
		got = append(got, fmt.Sprint(result.Change, " ", result.Err == nil))
	}
	if want := "[edited true created true created true deleted true edited false]"; fmt.Sprint(got) != want {
		t.Errorf("results = %v, want %v", got, want)
	}
	r.want("theirs", "a person's")
	for _, name := range []string{"edited", "old/deleted"} {
		r.want(name, "original")
		if info, _ := os.Stat(r.path(name)); info.Mode() != 0o751 {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
	if _, err := os.Stat(r.path("new")); err == nil {
		t.Error("the folder of the created files is left")
	}
	r.restore("edited", ErrNoCopy)
}

func TestAPersonsChangeBetweenEditsIsKept(t *testing.T) {
	r := newRig(t)
	r.edit("a", "agent 1")
	r.write("a", "person")
	r.edit("a", "agent 2")
	if result := r.restore("a", nil); !result.Partial {
		t.Errorf("%q does not say that an earlier edit stays", result)
	}
	r.want("a", "person")
}

func TestAnEditThatNeverRan(t *testing.T) {
	r := newRig(t)
	r.write("a", "original")
	r.check(r.Before("s", r.path("a")))
	if sessions, err := r.Sessions(); err != nil || len(sessions) != 0 {
		t.Errorf("sessions = %v, %v", sessions, err)
	}
	r.write("a", "person")
	if kept, _ := os.ReadFile(r.restore("a", ErrUnconfirmed).Copy); string(kept) != "original" {
		t.Errorf("the copy holds %q", kept)
	}
	r.edit("a", "agent")
	r.check(r.Before("s", r.path("a")))
	r.restore("a", nil)
	r.want("a", "person")
}

func TestLinks(t *testing.T) {
	r := newRig(t)
	r.write("dir/a", "original")
	r.check(os.Symlink("dir/a", r.path("link")))
	r.edit("link", "agent")
	r.restore("dir/a", nil)
	r.want("link", "original")

	r.check(os.Symlink("made", r.path("dangling")))
	r.edit("dangling", "agent")
	r.restore("made", nil)
	r.want("made", none)

	r.edit("dir/a", "agent")
	r.check(errors.Join(os.Rename(r.path("dir"), r.path("elsewhere")), os.Symlink("elsewhere", r.path("dir"))))
	if results, _ := r.Restore("s"); len(results) != 1 || !errors.Is(results[0].Err, ErrChanged) {
		t.Errorf("results = %v", results)
	}
	r.want("elsewhere/a", "agent")
}

func TestDamagedCopyIsNotRestored(t *testing.T) {
	r := newRig(t)
	r.write("a", "original")
	r.edit("a", "agent")
	files, err := r.Files("s")
	r.check(errors.Join(err, os.WriteFile(files[0].Copy, []byte("orig"), 0o600)))
	if results, _ := r.Restore("s"); results[0].Err == nil {
		t.Error("no error")
	}
	r.want("a", "agent")
}

func TestCopiesArePrivateAndGoAfterAWeek(t *testing.T) {
	r := newRig(t)
	r.write("a", "secret")
	r.edit("a", "agent")
	r.check(filepath.Walk(r.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 && info.Name() != "lock" {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
	for _, step := range []struct{ days, sessions int }{{6, 1}, {8, 0}} {
		r.now = func() time.Time { return time.Now().AddDate(0, 0, step.days) }
		if sessions, err := r.Sessions(); err != nil || len(sessions) != step.sessions || len(folders(r.dir)) != step.sessions {
			t.Errorf("after %d days: %v, %v", step.days, sessions, err)
		}
	}
}

func TestManyHooksAtOnce(t *testing.T) {
	r := newRig(t)
	r.write("a", "original")
	together := func(call func(*Store, string, string) error) {
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				if err := call(Open(r.dir), "s", r.path("a")); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
	together((*Store).Before)
	r.write("a", "half")
	r.check(r.After("s", r.path("a")))
	r.write("a", "whole")
	together((*Store).After)
	r.restore("a", nil)
	r.want("a", "original")
}

// Whatever happens, undo gives the last version that was not the agent's.
func TestUndoNeverLosesAPersonsWork(t *testing.T) {
	base := newRig(t)
	cases := 0
	rapid.Check(t, func(t *rapid.T) {
		cases++
		r := rig{t, Open(filepath.Join(base.dir, fmt.Sprint(cases))), base.work}
		name, persons := fmt.Sprint(cases), none
		for i, step := range rapid.SliceOfN(rapid.IntRange(0, 3), 0, 6).Draw(t, "steps") {
			switch step {
			case 0:
				persons = fmt.Sprint("person ", i)
				r.write(name, persons)
			case 1:
				r.edit(name, fmt.Sprint("agent ", i))
			case 2:
				r.edit(name, none)
			case 3:
				r.check(r.Before("s", r.path(name)))
			}
		}
		_, _ = r.Restore("s") // there may be nothing to undo
		r.want(name, persons)
	})
}
