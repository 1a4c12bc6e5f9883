package main

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/cmd/nod/admin"
	"github.com/nod-approvals/nod/cmd/nod/backup"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy every channel's state and history to a file",
		Long: `Copy every channel's state and history to a private file, or with - to standard
output. The server may be running. Use its account, and its NOD_DATA_DIR or
NOD_REDIS_URL.`,
		Example: "  nod backup nod.backup\n  nod backup - | gzip > nod.backup.gz",
		Args:    cobra.ExactArgs(1),
	}
	configPath := configFlag(cmd)
	force := cmd.Flags().BoolP("force", "f", false, "replace the file if it exists")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		place, err := findStore(configPath())
		if err != nil {
			return err
		}
		path := args[0]
		if path == "-" {
			return admin.Backup(cmd.Context(), place, cmd.OutOrStdout())
		}
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file: name one, or - for standard output", path)
		} else if err == nil && !*force {
			return fmt.Errorf("%s exists: choose another name, or pass --force", path)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM) // so that no draft is left
		defer stop()
		summary, err := admin.BackupToFile(ctx, place, path)
		if err != nil {
			return fmt.Errorf("back up %s: %w", place, err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Saved %s to %s: %s.\n", place, path, contents(summary))
		return nil
	}
	return cmd
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup into an unused store of either kind",
		Long: `Put a backup, or with - standard input, into the store that NOD_DATA_DIR or
NOD_REDIS_URL names. A damaged file is refused, and so is a store that already
has history. A server that is running here pauses, and goes on with what was
restored; other replicas must be stopped.`,
		Example: "  NOD_REDIS_URL=redis://127.0.0.1:6379 nod restore nod.backup",
		Args:    cobra.ExactArgs(1),
	}
	configPath := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		place, err := findStore(configPath())
		if err != nil {
			return err
		}
		in := cmd.InOrStdin()
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			in = file
		}
		summary, err := admin.Restore(cmd.Context(), place, in)
		if err != nil {
			return fmt.Errorf("restore into %s: %w", place, err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Restored the backup of %s into %s: %s.\n", summary.MadeAt.Format(time.RFC3339), place, contents(summary))
		return nil
	}
	return cmd
}

// findStore needs no valid configuration, only the variables beside it.
func findStore(configPath string) (storage.Place, error) {
	if _, err := os.Stat(configPath); configPath != "" && err != nil {
		return storage.Place{}, fmt.Errorf("read the configuration: %w", err)
	}
	env, err := config.LoadEnv(configPath)
	if err != nil {
		return storage.Place{}, err
	}
	dataDir, err := config.DataDir()
	return storage.Place{RedisURL: env.RedisURL, DataDir: dataDir}, err
}

func contents(s backup.Summary) string {
	return fmt.Sprintf("%d events, in %s", s.Events, strings.Join(s.Channels, ", "))
}
