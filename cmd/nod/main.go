// Command nod lets people approve AI agents' actions from Slack, Discord or a browser.
package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
)

func main() { os.Exit(execute(context.Background(), rootCommand())) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "nod",
		Short: "Approve AI agents' actions from Slack, Discord or a browser",
	}
	addGroup(root, "Run nod:",
		initCommand(),
		serveCommand(),
		doctorCommand(),
		tokenCommand(),
		backupCommand(),
		restoreCommand(),
		versionCommand(),
	)
	addGroup(root, "For agents and scripts:",
		askCommand(),
		execCommand(),
		runCommand(),
		hookCommand(),
		mcpCommand(),
		checkCommand(),
		screenCommand(),
	)
	addGroup(root, "For approvers:",
		listCommand(),
		showCommand(),
		approveCommand(),
		cancelCommand(),
		stopCommand(),
		resumeCommand(),
		modeCommand(),
		rulesCommand(),
		undoCommand(),
		auditCommand(),
	)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
