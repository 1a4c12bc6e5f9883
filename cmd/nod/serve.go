package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/server"
)

func serveCommand() *cobra.Command {
	var listen, level, format string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the bot, the API and the console",
		Long: `Run the bot, the API and the console.

With no configuration there is one channel, in the console, and a sign-in link
is printed for its approver. State is kept in NOD_DATA_DIR, or in the Redis that
NOD_REDIS_URL names. SIGHUP reloads people, agents and channels.`,
		Args: cobra.NoArgs,
	}
	configPath := configFlag(cmd)
	cmd.Flags().StringVar(&listen, "listen", "", "`address` in place of the configuration's; port 0 picks a free one (default "+config.DefaultListen+")")
	cmd.Flags().StringVar(&level, "log-level", "info", "debug, info, warn or error")
	cmd.Flags().StringVar(&format, "log-format", "text", "text or json")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		log, err := newLogger(cmd.ErrOrStderr(), level, format)
		if err != nil {
			return usageError{err}
		}
		if err := config.CheckListen(listen); listen != "" && err != nil {
			return usageError{fmt.Errorf("--listen %w", err)}
		}
		dataDir, err := config.DataDir()
		if err != nil {
			return err
		}
		slog.SetDefault(log)

		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process at once
		reload := make(chan os.Signal, 1)
		signal.Notify(reload, syscall.SIGHUP)
		defer signal.Stop(reload)

		path := configPath()
		return server.Run(ctx, server.Options{
			Load: func() (*config.Config, error) {
				cfg, err := config.Load(path)
				if err == nil && listen != "" {
					cfg.Listen = listen
				}
				return cfg, err
			},
			Reload: reload, DataDir: dataDir, Version: version(), Program: programName(), Out: cmd.OutOrStdout(), Log: log,
		})
	}
	return cmd
}

// configFlag adds --config. Its result gives the configuration's path, or "" if there is none.
func configFlag(cmd *cobra.Command) func() string {
	flag := cmd.Flags().StringP("config", "c", "", "the configuration `file` (default $NOD_CONFIG, or ./"+config.FileName+")")
	return func() string { return config.Find(*flag) }
}

func newLogger(w io.Writer, levelName, format string) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(levelName)) != nil {
		return nil, fmt.Errorf("--log-level must be one of debug, info, warn, error, not %q", levelName)
	}
	format, err := approvals.OneOf("--log-format", format, []string{"text", "json"})
	if format == "json" {
		return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level})), nil
	}
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level})), err
}

// programName returns "nod" if that starts this program, and otherwise its path.
func programName() string {
	self, err := os.Executable()
	if err != nil {
		return "nod"
	}
	onPath, _ := exec.LookPath("nod")
	selfInfo, _ := os.Stat(self)
	if info, err := os.Stat(onPath); err == nil && os.SameFile(info, selfInfo) {
		return "nod"
	}
	return self
}
