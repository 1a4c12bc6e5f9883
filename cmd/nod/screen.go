package main

import (
	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/screen"
)

func screenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "screen",
		Short: "Screen standard input for prompt injection",
		Long: `Screen standard input for instructions aimed at an agent, as nod screens what
agents report. This needs no server. It is a tripwire, and no proof that a text
is safe.

Exit codes: 0 clean, 10 flagged, 1 failure.`,
		Example: "  nod screen < README.md",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			text, err := readInput(cmd, "the input", approvals.MaxOutputBytes)
			if err != nil {
				return err
			}
			finding, flagged := screen.Injection(text)
			if !flagged {
				printf(cmd, "clean")
				return nil
			}
			printf(cmd, "flagged: %s\n\n%s", finding.Why, finding.Passage)
			return exitCancelled
		},
	}
}
