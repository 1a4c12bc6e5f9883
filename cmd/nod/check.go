package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

func checkCommand() *cobra.Command {
	var ask approvals.Ask
	var channel string
	var batch bool
	cmd := &cobra.Command{
		Use:   "check COMMAND",
		Short: "Explain a command's risk class, and whether it would ask",
		Long: `Explain a command's risk class, and what each mode would do with it. This needs
no server and runs nothing. It applies the configuration's rules, if there is
one, but no remembered decisions. Quote the command, so that your shell leaves it alone.

With --batch it reads requests as JSON Lines, and prints {"class","why"} for each.`,
		Example: `  nod check 'git push --force origin main'
  echo '{"action":{"kind":"command","data":"ls"}}' | nod check --batch`,
	}
	cmd.Flags().SetInterspersed(false) // later flags are the command's
	actionFlags(cmd, &ask, string(risk.KindCommand))
	cmd.Flags().StringVar(&channel, "channel", "", "use the rules of the channel of this `name` (default $NOD_CHANNEL, or the only one)")
	cmd.Flags().BoolVar(&batch, "batch", false, "read requests from standard input")
	configPath := configFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if batch != (len(words) == 0 && ask.Action.Target == "") {
			return usageError{errors.New("give either a command or --batch")}
		}
		if batch { // a class depends on no rule
			return checkBatch(cmd, approvals.NewChecker(&approvals.ChannelSettings{Timeout: approvals.DefaultTimeout}))
		}
		settings, err := channelSettings(configPath(), cmp.Or(channel, os.Getenv("NOD_CHANNEL")))
		if err != nil {
			return err
		}
		ask.Action.Data = strings.Join(words, " ")
		if ask.Workspace, err = filepath.Abs(ask.Workspace); err != nil {
			return err
		}
		if err := checkAsk(&ask); err != nil {
			return err
		}
		client.ResolveAsk(&ask)
		return explain(cmd, ask, settings)
	}
	return cmd
}

func channelSettings(path, name string) (*approvals.ChannelSettings, error) {
	settings, err := config.LoadSettings(path)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(settings.Channels))
	if len(names) == 1 && (name == "" || path == "") {
		name = names[0]
	}
	name, err = approvals.OneOf("--channel", name, names)
	return settings.Channels[name], err
}

func explain(cmd *cobra.Command, ask approvals.Ask, settings *approvals.ChannelSettings) error {
	checker := approvals.NewChecker(settings)
	for i, mode := range approvals.Modes() {
		r, err := checker.Check(ask, mode)
		if err != nil {
			return err
		}
		if i == 0 {
			printf(cmd, "%s: %s\n", r.Class, r.Why)
		}
		outcome, mark := "asks", " "
		switch r.Status {
		case approvals.Approved:
			outcome = "runs without asking"
		case approvals.Cancelled:
			outcome = "is cancelled: " + r.Note
		}
		if mode == settings.Mode {
			mark = ">"
		}
		printf(cmd, "%s in mode %-8s %s", mark, mode, outcome)
	}
	return nil
}

// checkBatch answers every line, a bad one too, so that answers and lines stay in step.
func checkBatch(cmd *cobra.Command, checker approvals.Checker) error {
	type answer struct {
		Class risk.Class `json:"class,omitempty"`
		Why   string     `json:"why,omitempty"`
		Error string     `json:"error,omitempty"`
	}
	var failure error
	lines := bufio.NewScanner(cmd.InOrStdin())
	lines.Buffer(nil, 8*approvals.MaxDataBytes)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		var r approvals.Request
		ask, err := approvals.Decode[approvals.Ask](line)
		if err == nil {
			r, err = checker.Check(ask, approvals.ModeAsk)
		}
		result := answer{Class: r.Class, Why: r.Why}
		if err != nil {
			result.Error = fmt.Sprintf("line %d: %v", number, err)
			failure = cmp.Or(failure, errors.New(result.Error))
		}
		if err := printJSON(cmd.OutOrStdout(), result); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a line is too large: the limit for an action's data is 1 MiB")
	}
	return cmp.Or(lines.Err(), failure)
}
