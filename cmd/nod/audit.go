package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals/audit"
)

func auditCommand() *cobra.Command {
	var query audit.Query
	var formatName string
	var follow bool
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Read or verify the channel's history",
		Example: `  nod audit --since 7d --person alice
  nod audit --follow
  nod audit --format jsonl > ops.jsonl`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&query.Since, "since", "", "from this `time`: an age such as 7d, a day such as 2027-01-02, or a moment")
	flags.StringVar(&query.Until, "until", "", "up to this `time`")
	flags.StringVar(&query.Agent, "agent", "", "only the agent of this `name`")
	flags.StringVar(&query.Session, "session", "", "only the session of this `name` or ID")
	flags.StringVar(&query.Person, "person", "", "only what the person of this `name` did")
	flags.StringVar(&query.Outcome, "outcome", "", "only this `outcome`, or other type of event")
	flags.StringVar(&query.Text, "text", "", "only events with this `text`")
	flags.StringVar(&formatName, "format", "table", "the `format`: table, jsonl or csv")
	flags.BoolVarP(&follow, "follow", "f", false, "go on with new events")
	cmd.AddCommand(verifyCommand())

	return forPeople(cmd, func(nod *client.Client, _ []string) error {
		format, err := audit.ParseFormat(formatName)
		if err != nil {
			return usageError{err}
		}
		return nod.Audit(cmd.Context(), cmd.OutOrStdout(), query, format, follow)
	})
}

func verifyCommand() *cobra.Command {
	var head string
	cmd := &cobra.Command{
		Use:   "verify [EXPORT]",
		Short: "Check that no event was changed, removed or inserted",
		Long: `Check the server's audit log, or without a server a file from
"nod audit --format jsonl" (- is standard input). The exit code is 1 if an event
was changed, removed or inserted, and the first such event is named.`,
		Example: "  nod audit verify --head 1798761600000-0:9f86d0…",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&head, "head", "", "also check against this `head`, from a digest")
	server := connectionFlags(cmd)

	verify := func(args []string) (audit.Verification, error) {
		if len(args) == 0 {
			nod, err := server.person()
			if err != nil {
				return audit.Verification{}, err
			}
			return nod.Verify(cmd.Context(), head)
		}
		export := cmd.InOrStdin()
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return audit.Verification{}, err
			}
			defer file.Close()
			export = file
		}
		return audit.VerifyExport(export, head)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		report, err := verify(args)
		if err != nil {
			return err
		}
		if printf(cmd, "%s", report); report.Fault != nil {
			return exitFailure
		}
		return nil
	}
	return cmd
}
