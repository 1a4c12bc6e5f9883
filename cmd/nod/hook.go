package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/hook"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

func hookCommand() *cobra.Command {
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "hook AGENT",
		Short: "Put a coding agent's tool calls to nod",
		Long: `Put a coding agent's tool calls to nod.

The agent runs this command itself, once "nod hook install AGENT" has added it to
the agent's settings. It reads an event on standard input, waits for the outcome,
and answers in that agent's dialect. If anything fails, nothing runs unasked.

AGENT is one of ` + strings.Join(hook.Names(), ", ") + ".",
		Example:   "  nod hook install claude\n  nod hook install codex --project\n  nod hook uninstall claude",
		Args:      oneAgent,
		ValidArgs: hook.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			err := runHook(command, args[0], timeout)
			if err != nil {
				// Most agents take exit code 2 as a refusal, and any other as no objection.
				command.PrintErrln("nod:", err)
				return exitUsage
			}
			return nil
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 0, "how long the agent waits for this hook (default: what its settings file says)")
	command.AddCommand(hookInstallCommand(), hookUninstallCommand(), hookGuardCommand())
	return command
}

func oneAgent(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one agent: %s", strings.Join(hook.Names(), ", "))
	}
	_, err := hook.Lookup(args[0])
	return err
}

func runHook(command *cobra.Command, agent string, timeout time.Duration) error {
	dialect, err := hook.Lookup(agent)
	if err != nil {
		return err
	}
	data, err := config.DataDir()
	if err != nil {
		return err
	}
	dir, _ := os.Getwd()        // without one, nothing counts as inside the workspace
	home, _ := os.UserHomeDir() // without one there are no user settings to read

	ctx, cancel := context.WithCancel(command.Context())
	defer cancel()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return hook.Hook{
		Dialect: dialect, Connect: connection{}.agent, DataDir: data, Home: home, WorkDir: dir, Getenv: os.Getenv,
		Timeout: timeout, Log: command.ErrOrStderr(),
		Guard: func(request string) func() {
			go onAgentGone(cancel)
			return startGuard(request)
		},
	}.Run(ctx, command.InOrStdin(), command.OutOrStdout())
}
