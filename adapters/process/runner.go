package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/process/undo"
	"github.com/nod-approvals/nod/approvals"
)

const (
	// runnerVariable tells a nod further down the tree that one above it watches too.
	runnerVariable = "NOD_RUNNER"
	// innerGrace lets such a nod confirm a stop before the one above kills it.
	innerGrace = Grace - time.Second
	// farewellTimeout bounds the calls that are made after the work is over.
	farewellTimeout = 10 * time.Second
)

// A Job is a program to run in a session, with this program's standard streams.
type Job struct {
	Client    *client.Client
	Command   []string
	Env       []string // added to the child's environment
	Session   string   // empty for the agent's standing session
	Project   string
	Workspace string
	Mode      approvals.Mode
	Progress  io.Writer // for nod's own words
}

func (j Job) say(format string, args ...any) {
	fmt.Fprintln(j.Progress, "nod:", approvals.Visible(fmt.Sprintf(format, args...)))
}

func nested() bool { return os.Getenv(runnerVariable) != "" }

// A runner is a job while it is attached to its session.
type runner struct {
	Job
	attachment approvals.Attachment
	session    approvals.Session // as it was at the start
	copies     *undo.Store       // nil unless the runner carries out Undo

	halted   chan struct{} // closed when the work must end
	why      error         // why it must
	unwatch  context.CancelFunc
	watchers sync.WaitGroup
	unheard  bool // detaching failed
}

// attach returns ErrStopped if the session is stopped. Otherwise detach or supervise must follow.
func attach(ctx context.Context, job Job, copies *undo.Store) (*runner, error) {
	r := &runner{Job: job, copies: copies, halted: make(chan struct{}), attachment: approvals.Attachment{
		Runner: approvals.NewID(), Session: job.Session, Project: job.Project, Workspace: job.Workspace,
		Mode: job.Mode, CanUndo: copies != nil,
	}}
	// An attachment that was cut off halfway would keep every later stop from being confirmed.
	ctx = context.WithoutCancel(ctx)
	first, cancel := farewell(ctx)
	defer cancel()
	var err error
	if r.session, err = job.Client.Attach(first, r.attachment); err != nil {
		return nil, err
	}
	if r.session.State == approvals.SessionStopped {
		_, _ = job.Client.Detach(first, r.session.ID, r.attachment.Runner) // a repeated call may have attached
		return nil, fmt.Errorf("%w, so nothing runs until an approver resumes it", ErrStopped)
	}
	ctx, r.unwatch = context.WithCancel(ctx)
	r.watchers.Go(func() { r.watch(ctx) })
	return r, nil
}

func (r *runner) watch(ctx context.Context) {
	defer close(r.halted)
	lastUndo := r.session.Undo.ID
	r.why = AwaitStop(ctx, r.Client, r.session, func(s approvals.Session) {
		// Nothing here may keep a stop waiting.
		if r.copies != nil && s.Undo.ID != lastUndo && !s.Undo.Done {
			lastUndo = s.Undo.ID
			r.watchers.Go(func() { r.undo(ctx, s.Undo) })
		}
		if s.State == approvals.SessionEnded && s.EndedAt.Sub(s.ActiveAt) >= approvals.SessionLife {
			// The server took a quiet day for the runner's death.
			r.watchers.Go(func() { _, _ = r.Client.Attach(ctx, r.attachment) })
		}
	})
}

func (r *runner) command(words []string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(append(cmd.Environ(), r.Env...), "NOD_SESSION="+r.Session, runnerVariable+"="+r.attachment.Runner)
	return cmd
}

// supervise runs cmd until it exits or the session is stopped, and detaches.
func (r *runner) supervise(ctx context.Context, cmd *exec.Cmd) (Exit, error) {
	tree, err := r.start(ctx, cmd)
	if err != nil {
		r.detach(ctx)
		return Exit{}, err
	}
	defer tree.Close()
	select {
	case <-r.halted:
		return Exit{}, r.end(ctx, tree, r.why)
	case <-tree.Exited():
	}
	// What the child left in the background may live on, but not past a stop that detaching confirms.
	if !tree.Gone() && errors.Is(r.checkStop(ctx), ErrStopped) {
		return Exit{}, r.end(ctx, tree, ErrStopped)
	}
	if stopped := r.detach(ctx); stopped {
		return Exit{}, errors.Join(ErrStopped, tree.End(0))
	}
	return tree.Wait(), nil
}

func (r *runner) start(ctx context.Context, cmd *exec.Cmd) (*Tree, error) {
	if err := CheckStop(ctx, r.Client, r.session); err != nil {
		return nil, err
	}
	return Start(cmd)
}

func (r *runner) checkStop(ctx context.Context) error {
	ctx, cancel := farewell(ctx)
	defer cancel()
	return CheckStop(ctx, r.Client, r.session)
}

// end ends the tree, and confirms that only if it is gone.
func (r *runner) end(ctx context.Context, tree *Tree, why error) error {
	grace := Grace
	if nested() {
		grace = innerGrace
	}
	if err := tree.End(grace); err != nil {
		r.stopWatching()
		return fmt.Errorf("%w, but %w", why, err)
	}
	r.detach(ctx)
	return why
}

// detach reports whether the session has been stopped since the start.
func (r *runner) detach(ctx context.Context) (stopped bool) {
	r.stopWatching()
	ctx, cancel := farewell(ctx)
	defer cancel()
	now, err := r.Client.Detach(ctx, r.session.ID, r.attachment.Runner)
	if r.unheard = err != nil; r.unheard {
		r.say("the server was not told that the process has ended: %v", err)
	}
	return stoppedSince(now, r.session.Stops) || errors.Is(r.why, ErrStopped)
}

func (r *runner) stopWatching() {
	r.unwatch()
	r.watchers.Wait()
}

// farewell returns a context for calls that must be made even after Ctrl-C.
func farewell(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
}
