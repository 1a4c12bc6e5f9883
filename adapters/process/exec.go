package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// A Question is what may be said about a command beside its words.
type Question struct {
	Reason  string
	Timeout string
	Confirm bool // ask a person whatever the mode
	Waiting client.AskOptions
}

// A Refusal says that a command was not approved.
type Refusal struct{ Request approvals.Request }

func (r *Refusal) Error() string {
	switch request := r.Request; {
	case request.Outcome() != request.Status:
		return ErrStopped.Error()
	case request.Note != "":
		return request.Explain() + ": " + request.Note
	default:
		return request.Explain()
	}
}

// Quote returns the shell command that has exactly these words.
func Quote(words []string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return "", err
		}
	}
	return strings.Join(quoted, " "), nil
}

// Exec puts a command to the policy, runs it if it is approved, and reports how it went.
// Otherwise the error is a *Refusal. After a stop it is ErrStopped.
func Exec(ctx context.Context, job Job, q Question) (Exit, error) {
	ask, err := job.ask(q)
	if err != nil {
		return Exit{}, err
	}
	// A signal withdraws the request, until there is a child to take it.
	asking, release := UntilSignal(ctx)
	defer release()
	r, err := attach(asking, job, nil)
	if err != nil {
		return Exit{}, err
	}
	request, err := job.Client.Ask(asking, ask, q.Waiting)
	if err == nil && request.Outcome() != approvals.Approved {
		err = &Refusal{request}
	}
	if err != nil {
		r.detach(ctx)
		return Exit{}, err
	}

	words, err := job.approvedWords(request)
	if err != nil {
		r.detach(ctx)
		return Exit{}, errors.Join(err, job.report(ctx, request, approvals.Failed, ""))
	}
	cmd := r.command(words)
	collect := tapOutput(cmd)
	exit, err := r.supervise(asking, cmd)
	release()
	result := approvals.Completed
	if err != nil || exit.Code != 0 {
		result = approvals.Failed
	}
	if reportErr := job.report(ctx, request, result, collect()); err == nil {
		err = reportErr
	}
	return exit, err
}

// UntilSignal returns a context that ends when the program is told to.
func UntilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{syscall.SIGTERM}
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signals = append(signals, s)
		}
	}
	return signal.NotifyContext(ctx, signals...)
}

func (j Job) ask(q Question) (approvals.Ask, error) {
	command, quoteErr := Quote(j.Command)
	dir, dirErr := os.Getwd()
	_, editable := editShell()
	ask := approvals.Ask{
		Action:  approvals.Action{Kind: risk.KindCommand, Target: dir, Data: command, Reason: q.Reason},
		Session: j.Session, Project: j.Project, Workspace: j.Workspace, Mode: j.Mode,
		Timeout: q.Timeout, Confirm: q.Confirm, Editable: editable,
	}
	err := errors.Join(quoteErr, dirErr, ask.Validate())
	return ask, err
}

// approvedWords returns the job's own command, unless an approver has written another.
func (j Job) approvedWords(request approvals.Request) ([]string, error) {
	if !request.Edited {
		return j.Command, nil
	}
	shell, ok := editShell()
	if !ok || request.Masked {
		return nil, errors.New("the approver's version of the command cannot be run as it was written")
	}
	j.say("running the approver's version: %s", request.Action.Main())
	return []string{shell, "-c", "--", request.Action.Main()}, nil
}

// report stores the result. If the output is flagged, it keeps whoever waits for
// the command waiting until a person has answered.
func (j Job) report(ctx context.Context, request approvals.Request, result approvals.Result, output string) error {
	brief, cancel := farewell(ctx)
	defer cancel()
	request, err := j.Client.Report(brief, request.ID, approvals.Report{Status: result, Output: output})
	if err != nil {
		// The command has run, and an exit code that hid that could have it run twice.
		j.say("the result was not reported: %v", err)
		return nil
	}
	state := request.SessionState
	if state == approvals.SessionPaused && output != "" {
		j.say("the session is paused for suspected prompt injection; waiting for a person")
		if state, err = j.Client.WaitWhilePaused(ctx, request.SessionID); err != nil {
			return fmt.Errorf("wait for the pause to end: %w", err)
		}
	}
	if state == approvals.SessionStopped {
		return ErrStopped
	}
	return nil
}
