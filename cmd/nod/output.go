package main

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
)

// printf prints a result, and note prints progress. Nothing in either can steer the terminal.
func printf(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.OutOrStdout(), approvals.Visible(fmt.Sprintf(format, args...)))
}

func note(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), approvals.Visible(fmt.Sprintf(format, args...)))
}

// printJSON prints one line of JSON, which is as safe.
func printJSON[T any](w io.Writer, v T) error {
	encoded, err := json.Marshal(v)
	if err != nil {
		return err
	}
	_, err = w.Write(append(audit.AppendEscaped(nil, encoded), '\n'))
	return err
}

// A table lists items, or prints each as JSON.
type table[T any] struct {
	headings []string
	row      func(T) []string
	empty    string // what to say if there are none
}

func (t table[T]) print(cmd *cobra.Command, items iter.Seq2[T, error], asJSON bool) error {
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	rows := 0
	for item, err := range items {
		if err == nil && asJSON {
			err = printJSON(cmd.OutOrStdout(), item)
		}
		if err != nil {
			return err
		}
		if rows++; asJSON {
			continue
		}
		if rows == 1 {
			fmt.Fprintln(w, strings.Join(t.headings, "\t"))
		}
		cells := t.row(item)
		for i, cell := range cells {
			cells[i] = approvals.Line(cell, 200)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	if rows == 0 && !asJSON {
		note(cmd, "%s", t.empty)
	}
	return w.Flush()
}

// printOutcome prints how a request stands, with its note.
func printOutcome(cmd *cobra.Command, r approvals.Request) {
	text := r.Explain()
	switch {
	case r.Outcome() != r.Status:
		text = "stopped, after it was " + text
	case r.Status == approvals.Pending && r.Quorum > 0:
		text = fmt.Sprintf("pending, with %d of %d approvals", len(r.Votes), r.Quorum)
	}
	if r.Note != "" {
		text += ": " + approvals.Line(r.Note, approvals.MaxTextBytes)
	}
	printf(cmd, "%s", text)
}

// readInput reads standard input, and refuses more than limit bytes.
func readInput(cmd *cobra.Command, what string, limit int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("%s is too large: the limit is %d MiB", what, limit>>20)
	}
	return string(text), err
}
