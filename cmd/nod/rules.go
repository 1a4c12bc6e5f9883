package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

func rulesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "rules", Short: "List the rules, or revoke one", Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")

	revoke := &cobra.Command{Use: "revoke ID", Short: "Revoke a remembered decision", Args: cobra.ExactArgs(1)}
	cmd.AddCommand(forPeople(revoke, func(nod *client.Client, args []string) error {
		err := nod.Revoke(revoke.Context(), strings.ToLower(args[0]))
		if err == nil {
			printf(revoke, "revoked")
		}
		return err
	}))

	return forPeople(cmd, func(nod *client.Client, _ []string) error {
		rules, err := nod.Rules(cmd.Context())
		if err != nil {
			return err
		}
		return table[approvals.Rule]{
			headings: []string{"ID", "BY", "USES", "RULE"},
			empty:    "There are no rules.",
			row: func(r approvals.Rule) []string {
				return []string{r.ID, cmp.Or(r.By, "-"), strconv.Itoa(r.Uses), r.String()}
			},
		}.print(cmd, func(yield func(approvals.Rule, error) bool) {
			for _, rule := range rules {
				if !yield(rule, nil) {
					return
				}
			}
		}, asJSON)
	})
}
