package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/mcp"
)

func mcpCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "mcp [flags] -- SERVER…",
		Short: "Put an MCP server's tools behind approvals",
		Long: `Start an MCP server and stand between it and its client, on standard input and
output. Each tool call is put to the policy, and each result is screened.
Everything else is relayed as it is.

In the client's settings, put "nod mcp --" before the server's command.`,
		Example: "  nod mcp --name files -- npx -y @modelcontextprotocol/server-filesystem /srv/shop",
	}
	flags := wrapperFlags(cmd)
	flags.askFlags(cmd)
	cmd.Flags().StringVar(&name, "name", "", "the server's `name` on cards and in rules (default guessed from its command)")
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		job, err := flags.job(cmd, words)
		if err != nil {
			return err
		}
		opts := mcp.Options{Client: job.Client, Server: cmp.Or(name, mcp.ServerName(words)), Ask: flags.ask, Log: job.Progress}
		exit, err := mcp.Run(cmd.Context(), opts, words)
		return exitLike(cmd, exit, err)
	}
	return cmd
}
