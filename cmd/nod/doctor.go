package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/hook"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/setup"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix what is wrong",
		Long: `Check the configuration, the store, each chat's tokens, scopes and channels, and
the installed hooks. It posts nothing, and is safe while nod runs. The exit code
is 1 if a check fails.`,
		Args: cobra.NoArgs,
	}
	configPath := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		dataDir, err := config.DataDir()
		if err != nil {
			return err
		}
		failed := 0
		report := func(checkups ...bot.Checkup) { failed += setup.Print(cmd.OutOrStdout(), checkups...) }
		setup.Diagnose(cmd.Context(), configPath(), dataDir, report)
		if home, err := os.UserHomeDir(); err == nil { // a service's account may have no home, and so no agents
			project, _ := os.Getwd() // without one, only the user's hooks are checked
			report(hook.Checkups(home, project)...)
		}
		if failed > 0 {
			fmt.Fprintf(cmd.OutOrStdout(), "\n%d failed.\n", failed)
			return exitFailure
		}
		fmt.Fprintln(cmd.OutOrStdout(), "\nAll is well.")
		return nil
	}
	return cmd
}
