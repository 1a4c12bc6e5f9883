package process

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/process/undo"
	"github.com/nod-approvals/nod/approvals"
)

// NewSessionName returns a fresh name for one run of a program.
func NewSessionName(program string) string {
	return approvals.Line(filepath.Base(program), 40) + "-" + strings.ToLower(rand.Text()[:8])
}

// Run runs an agent as a session, which it ends afterwards. It restores files from
// copies when an approver asks. After a stop, the error is ErrStopped.
func Run(ctx context.Context, job Job, copies *undo.Store) (Exit, error) {
	// A signal before the agent has started must not leave the runner attached.
	starting, release := UntilSignal(ctx)
	defer release()
	r, err := attach(starting, job, copies)
	if errors.Is(err, ErrStopped) {
		job.endSession(ctx) // or it would show as running after a Resume
	}
	if err != nil {
		return Exit{}, err
	}
	exit, err := r.supervise(starting, r.command(job.Command))
	release()
	if !r.unheard { // otherwise the server ends the quiet session by itself
		job.endSession(ctx)
	}
	return exit, err
}

// endSession ends the job's session, unless that is an outer runner's to end.
func (j Job) endSession(ctx context.Context) {
	if nested() && j.Session == os.Getenv("NOD_SESSION") {
		return
	}
	ctx, cancel := farewell(ctx)
	defer cancel()
	if _, err := j.Client.EndSession(ctx, client.Named(j.Session)); err != nil {
		j.say("the session was not ended: %v", err)
	}
}

// undo carries out an approver's wish. The path comes from the server, and only
// picks among the files of which this machine has copies for this session.
func (r *runner) undo(ctx context.Context, wish approvals.Undo) {
	var paths []string
	switch {
	case filepath.IsAbs(wish.Path):
		paths = []string{wish.Path}
	case wish.Path != "":
		paths = []string{filepath.Join(r.Workspace, wish.Path)}
	}
	results, err := r.copies.Restore(r.Session, paths...)
	report := undoReport(results)
	if err != nil {
		report = approvals.Line("Nothing was restored: "+err.Error(), lineLimit)
	}
	ctx, cancel := farewell(ctx)
	defer cancel()
	if _, err := r.Client.FinishUndo(ctx, r.session.ID, wish.ID, report); err != nil {
		r.say("the server was not told of the undo: %v", err)
	}
}

const lineLimit = 400 // characters

// undoReport words results within the limit of a report, refusals first.
func undoReport(results []undo.Result) string {
	var refused, restored []string
	for _, result := range results {
		if line := approvals.Line(result.String(), lineLimit); result.Err != nil {
			refused = append(refused, line)
		} else {
			restored = append(restored, line)
		}
	}
	report := fmt.Sprintf("Undone: %d of %d.", len(restored), len(results))
	for i, line := range append(refused, restored...) {
		if more := fmt.Sprintf("\n… and %d more", len(results)-i); len(report)+1+len(line)+len(more) > approvals.MaxTextBytes {
			return report + more
		}
		report += "\n" + line
	}
	return report
}
