package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/process"
	"github.com/nod-approvals/nod/approvals"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- AGENT…",
		Short: "Run an agent as one session that Stop All really ends",
		Long: `Run an agent as one session. It keeps the terminal, signals and exit code, and
gets NOD_SESSION, which its hooks and its calls of nod join.

On Stop All, the agent and every process that it started are asked to end, and
killed after 3 seconds. The exit code is then 12. While it runs, Undo in the
chat restores the files that it has edited.`,
		Example: "  nod run -- claude\n  nod run --session release-42 --mode plan -- codex",
	}
	flags := wrapperFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		job, err := flags.job(cmd, words)
		if err != nil {
			return err
		}
		copies, err := openCopies()
		if err != nil {
			return err
		}
		job.Session = cmp.Or(job.Session, process.NewSessionName(words[0]))
		exit, err := process.Run(cmd.Context(), job, copies)
		if files, _ := copies.Files(job.Session); len(files) > 0 {
			hint, _ := process.Quote([]string{"nod", "undo", job.Session})
			note(cmd, "To see the agent's edits or take them back: %s", hint)
		}
		return exitLike(cmd, exit, err)
	}
	return cmd
}

func execCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND…",
		Short: "Run a command if it is approved",
		Long: `Put a command to the policy, run it if it is approved, and report the result.
Stop All ends it, with every process that it started.

The exit code is the command's own. Otherwise it is 10 cancelled, 11 expired,
12 stopped, 13 withdrawn, 126 or 127 could not start, 1 failure, 2 usage.`,
		Example: `  nod exec -- terraform apply plan.out
  nod exec --reason "Free some space" -- sh -c 'docker images -q | xargs docker rmi'`,
	}
	flags, question := wrapperFlags(cmd), process.Question{Waiting: waitAloud(cmd)}
	flags.askFlags(cmd)
	cmd.Flags().StringVar(&question.Reason, "reason", "", "why, in a line of `text`")
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		job, err := flags.job(cmd, words)
		if err != nil {
			return err
		}
		question.Timeout, question.Confirm = flags.ask.Timeout, flags.ask.Confirm
		exit, err := process.Exec(cmd.Context(), job, question)
		return exitLike(cmd, exit, err)
	}
	return cmd
}

// A wrapper holds the flags of a command that runs another program.
type wrapper struct {
	server *connection
	ask    approvals.Ask
}

func wrapperFlags(cmd *cobra.Command) *wrapper {
	w, flags := &wrapper{server: connectionFlags(cmd)}, cmd.Flags()
	cmd.Args = func(_ *cobra.Command, words []string) error {
		if len(words) == 0 {
			return errors.New("name the program to run, after --")
		}
		return nil
	}
	flags.SetInterspersed(false) // flags after the program's name are its own
	sessionFlag(cmd, &w.ask.Session)
	flags.StringVar(&w.ask.Project, "project", "", "the project's `name` (default the workspace's)")
	flags.StringVar(&w.ask.Workspace, "workspace", "", "the `directory` against which paths are judged (default the current one)")
	flags.StringVar((*string)(&w.ask.Mode), "mode", "", "start the session in the `mode` all or plan (default the channel's)")
	return w
}

// askFlags adds the flags of a wrapper that makes requests itself.
func (w *wrapper) askFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&w.ask.Timeout, "timeout", "", "how long to wait for an answer, as a `duration` such as 30m (default the channel's)")
	cmd.Flags().BoolVar(&w.ask.Confirm, "confirm", false, "ask a person whatever the mode")
}

// job completes and checks the flags, and connects.
func (w *wrapper) job(cmd *cobra.Command, words []string) (job process.Job, err error) {
	ask := &w.ask
	if ask.Workspace, err = filepath.Abs(ask.Workspace); err != nil {
		return job, err
	}
	ask.Project, ask.Action.Summary = cmp.Or(ask.Project, filepath.Base(ask.Workspace)), cmd.Name() // a stand-in for the check
	if err := checkAsk(ask); err != nil {
		return job, err
	}
	job = process.Job{
		Command: words, Session: ask.Session, Project: ask.Project, Workspace: ask.Workspace, Mode: ask.Mode, Progress: os.Stderr,
	}
	// The child's own calls of nod must reach the same session.
	if w.server.url != "" {
		job.Env = append(job.Env, "NOD_URL="+w.server.url)
	}
	if w.server.channel != "" {
		job.Env = append(job.Env, "NOD_CHANNEL="+w.server.channel)
	}
	job.Client, err = w.server.agent()
	return job, err
}

// exitLike ends nod as its child ended, or with the code for why it did not run to its end.
func exitLike(cmd *cobra.Command, exit process.Exit, err error) error {
	if err == nil {
		if exit.Interrupted {
			process.Interrupt()
		}
		return exitCode(exit.Code)
	}
	note(cmd, "nod: %v", err)
	if refusal, ok := errors.AsType[*process.Refusal](err); ok {
		return exitFor(refusal.Request.Outcome())
	}
	if failure, ok := errors.AsType[*process.StartError](err); ok {
		return exitCode(failure.Code())
	}
	if errors.Is(err, process.ErrStopped) {
		return exitStopped
	}
	return exitFailure
}
