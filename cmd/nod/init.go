package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/setup"
)

func initCommand() *cobra.Command {
	var opts setup.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set nod up for Slack, Discord or the console",
		Long: `Set nod up: check the chat's tokens, pick a channel and its approvers, write
nod.yaml and a private nod.env beside it, and send a test card.

It asks for what the flags leave open. Tokens are asked for unless
SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN, are set.`,
		Example: "  nod init\n  nod init --chat slack --room ops --approver alice=U012AB3CD",
		Args:    cobra.NoArgs,
	}
	configPath := configFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&opts.Chat, "chat", "", "slack, discord or console")
	flags.StringVar(&opts.Room, "room", "", "the name or `ID` of the chat's channel")
	flags.StringSliceVar(&opts.Approvers, "approver", nil, "an approver's name in the chat, ID, or `NAME=ID`; may be repeated")
	flags.StringVar(&opts.Channel, "channel", "", "the channel's `name` in nod (default: as in the chat)")
	flags.DurationVar(&opts.Wait, "wait", 0, "how long to wait for a tap on the test card (default 5m in a terminal, or else 0s)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := config.CheckName(opts.Channel); opts.Channel != "" && err != nil {
			return usageError{fmt.Errorf("--channel: %w", err)}
		}
		if !flags.Changed("wait") {
			opts.Wait = -1
		}
		opts.Path, opts.Program = cmp.Or(configPath(), config.FileName), programName()
		opts.In, opts.Out, opts.Err = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
		return setup.Init(cmd.Context(), opts)
	}
	return cmd
}
