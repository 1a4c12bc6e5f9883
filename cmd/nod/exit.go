package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/approvals"
)

// An exitCode ends the program with that code, and prints nothing.
type exitCode int

// The exit codes, beside 0 for success or an approval.
const (
	exitFailure   exitCode = 1
	exitUsage     exitCode = 2
	exitCancelled exitCode = 10
	exitExpired   exitCode = 11
	exitStopped   exitCode = 12
	exitWithdrawn exitCode = 13
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// exitFor returns nil for an approval, and for any other status its exit code.
func exitFor(status approvals.Status) error {
	switch status {
	case approvals.Approved:
		return nil
	case approvals.Cancelled:
		return exitCancelled
	case approvals.Expired:
		return exitExpired
	case approvals.Stopped:
		return exitStopped
	case approvals.Withdrawn:
		return exitWithdrawn
	}
	return exitFailure
}

// A usageError is a mistake in the command line that only the command itself could see.
type usageError struct{ error }

// execute runs the command line, prints its error and returns the exit code.
func execute(ctx context.Context, root *cobra.Command) int {
	// cobra gets as far as this only when it has accepted the flags and arguments.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.SilenceErrors, root.SilenceUsage = true, true

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	root.PrintErrln("nod:", approvals.Visible(err.Error()))
	if _, usage := errors.AsType[usageError](err); usage || !started {
		root.PrintErrf("See '%s --help'.\n", command.CommandPath())
		return int(exitUsage)
	}
	return int(exitFailure)
}
