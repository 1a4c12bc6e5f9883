package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

const sessionHelp = `SESSION is a name or ID from "nod list sessions", or the ID of one of its requests.`

func stopCommand() *cobra.Command {
	return latchCommand(&cobra.Command{
		Use:   "stop SESSION|all",
		Short: "Stop a session, or the whole channel",
		Long: `Stop all that a session has pending, and all that it asks until "nod resume".
"all" stops the whole channel, new sessions included.`,
		Example: "  nod stop release-42\n  nod stop all",
	}, (*client.Client).Stop, (*client.Client).StopSession)
}

func resumeCommand() *cobra.Command {
	return latchCommand(&cobra.Command{
		Use:   "resume SESSION|all",
		Short: "Lift a stop",
		Long: `Lift a session's stop. "all" lifts the channel's; sessions that were stopped one
by one stay stopped, and "nod list stopped" lists them.`,
	}, func(nod *client.Client, ctx context.Context) (approvals.Overview, error) {
		return nod.Resume(ctx, 0)
	}, func(nod *client.Client, ctx context.Context, session string) (approvals.Session, error) {
		return nod.ResumeSession(ctx, session, 0)
	})
}

func latchCommand(cmd *cobra.Command,
	channel func(*client.Client, context.Context) (approvals.Overview, error),
	session func(*client.Client, context.Context, string) (approvals.Session, error),
) *cobra.Command {
	cmd.Long += "\n\n" + sessionHelp
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New(`name one session, or "all" for the whole channel`)
		}
		return nil
	}
	return forPeople(cmd, func(nod *client.Client, args []string) error {
		if strings.EqualFold(args[0], "all") {
			overview, err := channel(nod, cmd.Context())
			if err == nil {
				printChannel(cmd, overview)
			}
			return err
		}
		s, err := session(nod, cmd.Context(), findSession(cmd.Context(), nod, args[0]))
		if err == nil {
			printSession(cmd, s)
		}
		return err
	})
}

// findSession returns the session of the request that text names, or else text itself.
func findSession(ctx context.Context, nod *client.Client, text string) string {
	if !approvals.IDTime(text).IsZero() {
		if r, err := nod.Get(ctx, text); err == nil {
			return r.SessionID
		}
	}
	return text
}

func printChannel(cmd *cobra.Command, overview approvals.Overview) {
	state := approvals.SessionRunning
	if overview.Stop.On {
		state = approvals.SessionStopped
	}
	printf(cmd, "channel %s is %s, in mode %s: %s", overview.Name, state, overview.Mode, overview.Mode.Explain())
}

func printSession(cmd *cobra.Command, s approvals.Session) {
	name := "standing session"
	if !s.Standing() {
		name = "session " + approvals.Line(s.Name, 80)
	}
	printf(cmd, "%s's %s is %s, in mode %s: %s", s.Agent, name, s.State, s.Mode, s.Mode.Explain())
	if s.ChannelStop.On {
		printf(cmd, `The whole channel is stopped, until "nod resume all".`)
	}
	if s.Confirmation != "" {
		printf(cmd, "%s", s.Confirmation.Explain())
	}
}

func modeCommand() *cobra.Command {
	var session string
	cmd := &cobra.Command{
		Use:     "mode [MODE]",
		Short:   "Show or change what runs without asking",
		Long:    "Show or change the mode of the channel, or of one session.\n",
		Example: "  nod mode auto\n  nod mode plan --session release-42",
		Args:    cobra.MaximumNArgs(1),
	}
	for _, mode := range approvals.Modes() {
		cmd.Long += "\n  " + string(mode) + strings.Repeat(" ", 9-len(mode)) + mode.Explain()
		cmd.ValidArgs = append(cmd.ValidArgs, string(mode))
	}
	sessionFlag(cmd, &session)
	return forPeople(cmd, func(nod *client.Client, args []string) (err error) {
		ctx := cmd.Context()
		var mode approvals.Mode
		if len(args) == 1 {
			if mode, err = approvals.OneOf("MODE", approvals.Mode(args[0]), approvals.Modes()); err != nil {
				return usageError{err}
			}
		}
		if session == "" {
			overview, err := nod.Overview(ctx)
			if mode != "" {
				overview, err = nod.SetMode(ctx, mode)
			}
			if err == nil {
				printChannel(cmd, overview)
			}
			return err
		}
		s, err := nod.Session(ctx, findSession(ctx, nod, session))
		if err == nil && mode != "" {
			s, err = nod.SetSessionMode(ctx, s.ID, mode)
		}
		if err == nil {
			printSession(cmd, s)
		}
		return err
	})
}
