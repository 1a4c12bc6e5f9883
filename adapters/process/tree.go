// Package process runs programs so that a session's Stop really ends them.
package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"time"
)

const (
	// Grace is how long processes have to end by themselves before they are killed.
	Grace = 3 * time.Second
	// killPatience is how long killed processes may take to vanish.
	killPatience = 5 * time.Second
)

// A Tree is a child process and all its descendants, detached ones included.
//
// A program can have one Tree at a time and must not wait for other children
// meanwhile, because the Tree adopts orphans and takes over the program's signals.
type Tree struct {
	system
	exited chan struct{}
	exit   Exit
}

// An Exit is how a child ended.
type Exit struct {
	Code        int  // as a shell gives it: 128 and the number of a fatal signal
	Interrupted bool // it died of Ctrl-C
}

// A member is a process of a tree.
type member struct {
	pid    int
	orphan bool // its parent is not in the tree
}

// A StartError says why a program could not be started.
type StartError struct{ Err error }

func (e *StartError) Error() string { return e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }

// Code returns the exit code that a shell would give.
func (e *StartError) Code() int {
	if errors.Is(e.Err, exec.ErrNotFound) || errors.Is(e.Err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

// Start starts cmd, whose standard streams must be files, and passes signals on to it until Close.
func Start(cmd *exec.Cmd) (*Tree, error) {
	t := &Tree{exited: make(chan struct{})}
	if err := t.start(cmd); err != nil {
		return nil, &StartError{err}
	}
	return t, nil
}

// Exited is closed when the child has ended. Its descendants may live on.
func (t *Tree) Exited() <-chan struct{} { return t.exited }

// Wait waits for the child to end.
func (t *Tree) Wait() Exit {
	<-t.exited
	return t.exit
}

// Gone reports whether it is certain that nothing of the tree is left.
func (t *Tree) Gone() bool {
	members, err := t.members()
	return err == nil && len(members) == 0
}

// End asks every process to end, and kills those that are left after grace.
// It returns nil only once all are gone.
func (t *Tree) End(grace time.Duration) error {
	defer t.beginEnding()()
	began, asked := time.Now(), map[int]bool{}
	for pause := time.Millisecond / 2; ; pause = min(2*pause, 16*time.Millisecond) {
		members, err := t.members()
		if err != nil {
			return fmt.Errorf("list processes: %w", err)
		}
		if len(members) == 0 {
			return nil
		}
		waited, first := time.Since(began), len(asked) == 0
		for _, m := range members {
			switch {
			case waited >= grace:
				signalProcess(m.pid, (*os.Process).Kill)
			case !asked[m.pid] && (first || m.orphan): // other newcomers are their parents' tidying up
				asked[m.pid] = true
				signalProcess(m.pid, askToEnd)
			}
		}
		if waited >= grace+killPatience {
			return fmt.Errorf("process %d could not be ended; it may belong to another user", members[0].pid)
		}
		time.Sleep(pause)
	}
}

// signalProcess ignores failures: the next look at the tree shows what is left.
func signalProcess(pid int, send func(*os.Process) error) {
	if p, err := os.FindProcess(pid); err == nil {
		_ = send(p)
		_ = p.Release()
	}
}
