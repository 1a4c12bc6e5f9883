package main

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/process/undo"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

func undoCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "undo [SESSION [FILE…]]",
		Short: "Take back an agent's edits",
		Long: `List the sessions that have edited files on this machine, list one session's
files, or restore them. The start of a session's name is enough.

A file that has changed since the agent's last edit is left as it is, and the
exit code is 1. Copies are kept for a week. No server is needed.`,
		Example: "  nod undo\n  nod undo claude-x7\n  nod undo claude-x7 main.go\n  nod undo claude-x7 --all",
	}
	cmd.Flags().BoolVar(&all, "all", false, "restore all of the session's files")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if all && len(args) != 1 {
			return usageError{errors.New("--all takes one session and no files")}
		}
		copies, err := openCopies()
		if err != nil {
			return err
		}
		sessions, err := copies.Sessions()
		if err != nil {
			return err
		}
		if len(args) == 0 {
			return editingSessionTable().print(cmd, rowsOf(sessions), false)
		}
		session, err := findEditingSession(sessions, args[0])
		if err != nil {
			return err
		}
		if all || len(args) > 1 {
			return restoreFiles(cmd, copies, session, args[1:])
		}
		files, err := copies.Files(session)
		if err == nil {
			err = editedFileTable().print(cmd, rowsOf(files), false)
			note(cmd, "Nothing was changed. To restore files, name them or add --all.")
		}
		return err
	}
	return cmd
}

func openCopies() (*undo.Store, error) {
	dir, err := config.DataDir()
	return undo.Open(filepath.Join(dir, "undo")), err
}

func findEditingSession(sessions []undo.Session, start string) (string, error) {
	var names []string
	for _, s := range sessions {
		if strings.HasPrefix(s.Name, start) && (start != "" || s.Name == "") {
			names = append(names, s.Name)
		}
	}
	switch {
	case slices.Contains(names, start):
		return start, nil
	case len(names) == 0:
		return "", fmt.Errorf("no session %q has edits to undo on this machine; nod undo lists those that have", start)
	case len(names) > 1:
		return "", fmt.Errorf("%d sessions start with %q; give more of the name", len(names), start)
	}
	return names[0], nil
}

func restoreFiles(cmd *cobra.Command, copies *undo.Store, session string, paths []string) error {
	results, err := copies.Restore(session, paths...)
	for _, result := range results {
		if result.Err == nil {
			printf(cmd, "%s", result)
			continue
		}
		err = exitFailure
		if note(cmd, "%s", result); result.Copy != "" {
			note(cmd, "  its earlier content is in %s", result.Copy)
		}
	}
	return err
}

func editingSessionTable() table[undo.Session] {
	return table[undo.Session]{
		headings: []string{"SESSION", "FILES", "LAST EDIT"},
		empty:    "There is nothing to undo.",
		row: func(s undo.Session) []string {
			return []string{s.Name, strconv.Itoa(s.Files), approvals.Brief(time.Since(s.Updated)) + " ago"}
		},
	}
}

func editedFileTable() table[undo.Result] {
	return table[undo.Result]{
		headings: []string{"CHANGE", "FILE", "UNDO"},
		row: func(r undo.Result) []string {
			state := "possible"
			if r.Err != nil {
				state = "refused: " + r.Err.Error()
			} else if r.Partial {
				state = "back to someone else's change between two edits"
			}
			return []string{string(r.Change), r.Path, state}
		},
	}
}

func rowsOf[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
