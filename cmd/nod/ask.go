package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

func askCommand() *cobra.Command {
	ask := approvals.Ask{Confirm: true}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "ask SUMMARY",
		Short: "Ask a person, and wait for the answer",
		Long: `Ask a person, whatever the mode, and wait for the answer, also across restarts
of the server. Ctrl-C withdraws the request.

Exit codes: 0 approved, 10 cancelled, 11 expired, 12 stopped, 13 withdrawn,
1 failure, 2 usage.`,
		Example: `  nod ask "Deploy v42?" && ./deploy.sh
  git diff | nod ask "Commit this?" --kind edit --target . --data -`,
	}
	server, flags := connectionFlags(cmd), cmd.Flags()
	actionFlags(cmd, &ask, "")
	flags.StringVar(&ask.Action.Data, "data", "", "the command, diff or `text`; - reads standard input")
	flags.StringVar(&ask.Action.Reason, "reason", "", "why, in a line of `text`")
	flags.StringVar(&ask.Project, "project", "", "the project's `name`")
	flags.StringVar(&ask.Key, "key", "", "asking again with the same `key` joins this request")
	flags.StringVar(&ask.Timeout, "timeout", "", "a `duration` such as 30m (default the channel's)")
	flags.BoolVar(&asJSON, "json", false, "print the answer as JSON")
	sessionFlag(cmd, &ask.Session)

	cmd.RunE = func(cmd *cobra.Command, words []string) (err error) {
		if ask.Action.Summary = strings.Join(words, " "); ask.Action.Data == "-" {
			if ask.Action.Data, err = readInput(cmd, "--data", approvals.MaxDataBytes); err != nil {
				return err
			}
		}
		if err := checkAsk(&ask); err != nil {
			return err
		}
		nod, err := server.agent()
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process at once

		r, err := nod.Ask(ctx, ask, waitAloud(cmd))
		switch {
		case err != nil:
			return err
		case asJSON:
			if err := printJSON(cmd.OutOrStdout(), r); err != nil {
				return err
			}
		default:
			printOutcome(cmd, r)
		}
		return exitFor(r.Outcome())
	}
	return cmd
}

// actionFlags adds the flags that say how an action's data is meant.
func actionFlags(cmd *cobra.Command, ask *approvals.Ask, kind string) {
	cmd.Flags().StringVar((*string)(&ask.Action.Kind), "kind", kind, "the action's `kind`: command, read, edit, network, tool, plan or custom")
	cmd.Flags().StringVar(&ask.Action.Target, "target", "", "the action's `target`: a working directory, path, URL, server/tool or recipient")
	cmd.Flags().StringVar(&ask.Workspace, "workspace", "", "the project's `directory`, against which paths are judged")
}

// checkAsk makes a mistake in an ask that came from the command line a usage error.
func checkAsk(ask *approvals.Ask) error {
	err := ask.Validate()
	if approvals.CodeOf(err) == approvals.Invalid {
		return usageError{err}
	}
	return err
}

// waitAloud tells the terminal what a wait is for.
func waitAloud(cmd *cobra.Command) client.AskOptions {
	return client.AskOptions{
		OnPending: func(r approvals.Request) {
			note(cmd, "Waiting for an answer to %s until %s.", r.ID, r.ExpiresAt.Local().Format("2 Jan 15:04:05"))
		},
		OnRetry: func(err error) { note(cmd, "Still waiting, though %v", err) },
	}
}
