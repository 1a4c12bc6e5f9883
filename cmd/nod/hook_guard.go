package main

import (
	"io"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/hook"
)

// startGuard starts a second process that withdraws a request if this one dies
// before release. Some agents kill their hooks outright, which no handler sees.
// Should that fail, the request expires instead.
func startGuard(request string) (release func()) {
	self, err := os.Executable()
	if err != nil {
		return func() {}
	}
	guard := exec.Command(self, "hook", "guard", request)
	guard.SysProcAttr = apart()
	lifeline, err := guard.StdinPipe()
	if err != nil || guard.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = io.WriteString(lifeline, "\n")
		_ = lifeline.Close()
	}
}

func hookGuardCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "guard REQUEST",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if n, _ := command.InOrStdin().Read(make([]byte, 1)); n > 0 {
				return nil
			}
			nod, err := connection{}.agent()
			if err != nil {
				return err
			}
			return hook.Abandon(command.Context(), nod, args[0])
		},
	}
}
