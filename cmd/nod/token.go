package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/setup"
)

func tokenCommand() *cobra.Command {
	var holder setup.Holder
	cmd := &cobra.Command{
		Use:   "token NAME",
		Short: "Make a credential for an agent or a person",
		Long: `Make a credential for an agent or a person. The token alone goes to standard
output, and is kept nowhere. The lines for the configuration, and the Redis user
for an agent on the queue, go to standard error. Without --agent or --person, the
configuration says which NAME is; for a new name both are explained.`,
		Example: "  NOD_TOKEN=$(nod token deploy-bot --agent --channel ops)\n  nod token alice --person",
		Args:    cobra.ExactArgs(1),
	}
	configPath := configFlag(cmd)
	cmd.Flags().BoolVar(&holder.Agent, "agent", false, "print only an agent's lines")
	cmd.Flags().BoolVar(&holder.Person, "person", false, "print only a person's lines")
	cmd.Flags().StringSliceVar(&holder.Channels, "channel", nil, "the agent's `channels` (default: as configured, or all)")
	cmd.MarkFlagsMutuallyExclusive("agent", "person")
	cmd.MarkFlagsMutuallyExclusive("channel", "person")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		holder.Name = args[0]
		for _, name := range append([]string{holder.Name}, holder.Channels...) {
			if err := config.CheckName(name); err != nil {
				return usageError{fmt.Errorf("%q: %w", name, err)}
			}
		}
		token := approvals.NewToken()
		fmt.Fprintln(cmd.OutOrStdout(), token)
		holder.Explain(cmd.ErrOrStderr(), approvals.HashToken(token), config.Peek(configPath()))
		return nil
	}
	return cmd
}
