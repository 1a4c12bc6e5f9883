package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

func approveCommand() *cobra.Command {
	d := approvals.Decision{Verdict: approvals.Approve}
	cmd := decisionCommand(&d, &cobra.Command{
		Use:     "approve ID",
		Short:   "Approve a request",
		Example: "  nod approve 7k2m9q\n  nod approve 7k2m9q --scope project --similar",
	})
	cmd.Flags().Func("edit", "approve this `text` in place of the action's, if the agent offered that", func(text string) error {
		d.Edit = &text
		return nil
	})
	return cmd
}

func cancelCommand() *cobra.Command {
	return decisionCommand(&approvals.Decision{Verdict: approvals.Cancel}, &cobra.Command{
		Use:     "cancel ID",
		Short:   "Cancel a request, which skips that action only",
		Example: `  nod cancel 7k2m9q --note "Use staging first"`,
	})
}

func decisionCommand(d *approvals.Decision, cmd *cobra.Command) *cobra.Command {
	cmd.Long = cmd.Short + `.

ID is from "nod list"; its last six characters or more will do. "nod show ID"
prints the whole action, and the pattern that --similar would save.`
	cmd.Args = cobra.ExactArgs(1)
	cmd.Flags().StringVar(&d.Note, "note", "", "`text` for the agent")
	cmd.Flags().StringVar((*string)(&d.Scope), "scope", "once", "the `scope` in which to remember this: once, session, project or always")
	cmd.Flags().BoolVar(&d.Similar, "similar", false, "remember it for actions of the same type, not just this one")
	cmd.Flags().IntVar(&d.Revision, "revision", 0, "the `number` of the version that you read, if somebody has edited the action")

	return forPeople(cmd, func(nod *client.Client, args []string) (err error) {
		if d.Scope, err = approvals.OneOf("--scope", d.Scope, approvals.Scopes()); err != nil {
			return usageError{err}
		}
		id, err := findRequest(cmd.Context(), nod, args[0])
		if err != nil {
			return err
		}
		r, err := nod.Decide(cmd.Context(), id, *d)
		if err != nil {
			return err
		}
		printOutcome(cmd, r)
		if r.Remembers(*d) {
			printf(cmd, "saved the rule: %s", r.Rule(*d))
		} else if d.Scope != approvals.ScopeOnce {
			note(cmd, "No rule was saved: this decision counts only once.")
		}
		return nil
	})
}

// findRequest returns the ID of the pending request whose ID ends in text. Its
// start would not do: that is the time, which requests share.
func findRequest(ctx context.Context, nod *client.Client, text string) (string, error) {
	const shortest = 6
	if text = strings.ToLower(strings.TrimSpace(text)); len(text) < shortest || !approvals.IDTime(text).IsZero() {
		return text, nil
	}
	var ids []string
	for r, err := range nod.Pending(ctx) {
		if err != nil {
			return "", err
		}
		if strings.HasSuffix(r.ID, text) {
			ids = append(ids, r.ID)
		}
	}
	if len(ids) > 1 {
		return "", fmt.Errorf("%d pending requests end in %s; give more of the ID", len(ids), text)
	}
	return slices.Concat(ids, []string{text})[0], nil
}
