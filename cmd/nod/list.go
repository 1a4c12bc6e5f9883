package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

func listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:       "list [sessions|stopped]",
		Short:     "List pending requests, or sessions",
		Example:   "  nod list\n  nod list sessions",
		ValidArgs: []string{"sessions", "stopped"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")
	return forPeople(cmd, func(nod *client.Client, args []string) error {
		switch {
		case len(args) == 0:
			return requestTable().print(cmd, nod.Pending(cmd.Context()), asJSON)
		case args[0] == "stopped":
			return sessionTable().print(cmd, nod.Sessions(cmd.Context(), approvals.StoppedSessions), asJSON)
		}
		return sessionTable().print(cmd, nod.Sessions(cmd.Context(), approvals.LiveSessions), asJSON)
	})
}

func requestTable() table[approvals.Request] {
	return table[approvals.Request]{
		headings: []string{"ID", "AGENT", "SESSION", "EXPIRES IN", "RISK", "KIND", "ACTION"},
		empty:    "Nothing is waiting.",
		row: func(r approvals.Request) []string {
			return []string{
				r.ID, r.Agent, cmp.Or(approvals.Line(r.Session, 40), "-"), approvals.Brief(time.Until(r.ExpiresAt)),
				string(r.Class), string(r.Action.Kind), r.Gist,
			}
		},
	}
}

func sessionTable() table[approvals.Session] {
	return table[approvals.Session]{
		headings: []string{"ID", "AGENT", "STATE", "MODE", "IDLE", "PROJECT", "NAME"},
		empty:    "There are no such sessions.",
		row: func(s approvals.Session) []string {
			return []string{
				s.ID, s.Agent, string(s.State), string(s.Mode), approvals.Brief(time.Since(s.ActiveAt)),
				cmp.Or(approvals.Line(s.Project, 40), "-"), cmp.Or(s.Name, "(standing)"),
			}
		},
	}
}

func showCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "show ID", Short: "Print a request whole", Args: cobra.ExactArgs(1)}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return forPeople(cmd, func(nod *client.Client, args []string) error {
		id, err := findRequest(cmd.Context(), nod, args[0])
		if err != nil {
			return err
		}
		r, err := nod.Get(cmd.Context(), id)
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(cmd.OutOrStdout(), r)
		}
		printOutcome(cmd, r)
		for _, field := range [][2]string{
			{"ID", r.ID}, {"Agent", r.Agent}, {"Session", r.Session}, {"Session ID", r.SessionID}, {"Project", r.Project},
			{"Risk", string(r.Class) + ": " + r.Why}, {"Kind", string(r.Action.Kind)}, {"Target", r.Action.Target},
			{"Agent's summary", r.Action.Summary}, {"Agent's reason", r.Action.Reason}, {"Similar", r.Similar},
		} {
			if field[1] != "" {
				printf(cmd, "%-16s %s", field[0]+":", approvals.Line(field[1], 10*approvals.MaxTextBytes))
			}
		}
		if r.Edited {
			printf(cmd, "%-16s %d", "Revision:", r.Revision)
		}
		if r.Action.Data != "" {
			printf(cmd, "\n%s", r.Action.Data)
		}
		return nil
	})
}
