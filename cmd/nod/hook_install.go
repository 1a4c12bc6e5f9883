package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/hook"
)

func hookInstallCommand() *cobra.Command {
	command := settingsCommand(func(command *cobra.Command, d hook.Dialect, file string, scope hook.Scope) error {
		program, err := hookProgram(scope)
		if err != nil {
			return err
		}
		changed, err := d.Install(file, program)
		if err != nil {
			return err
		}
		out := command.OutOrStdout()
		if changed {
			fmt.Fprintf(out, "Installed the hook for %s in %s.\n", d.Title, file)
		} else {
			fmt.Fprintf(out, "The hook for %s is already in %s.\n", d.Title, file)
		}
		fmt.Fprintln(out, "\nNext:")
		for _, step := range remainingSteps(d, scope) {
			fmt.Fprintln(out, "  -", step)
		}
		return nil
	})
	command.Use, command.Short = "install AGENT", "Add the hook to an agent's settings"
	command.Long = command.Short + `.

The rest of the file stays as it is, and no token is written. Run it again after
moving nod. AGENT is one of ` + strings.Join(hook.Names(), ", ") + "."
	return command
}

func remainingSteps(d hook.Dialect, scope hook.Scope) []string {
	steps := append([]string{"Restart " + d.Title + " if it is running."}, d.Steps...)
	if scope == hook.Project {
		steps = append(steps, "Trust this folder when "+d.Title+" asks: it may ignore a project's hooks until then.")
	}
	return append(steps, "Keep `nod serve` running. If it is on another machine or account, set NOD_URL and NOD_TOKEN where you start the agent.")
}

func hookUninstallCommand() *cobra.Command {
	command := settingsCommand(func(command *cobra.Command, d hook.Dialect, file string, _ hook.Scope) error {
		changed, err := d.Uninstall(file)
		switch {
		case err != nil:
		case changed:
			fmt.Fprintf(command.OutOrStdout(), "Removed the hook for %s from %s.\n", d.Title, file)
		default:
			fmt.Fprintf(command.OutOrStdout(), "There is no hook for %s in %s.\n", d.Title, file)
		}
		return err
	})
	command.Use, command.Short = "uninstall AGENT", "Take the hook out of an agent's settings"
	return command
}

// settingsCommand is a command that works on the settings file which its arguments pick.
func settingsCommand(run func(*cobra.Command, hook.Dialect, string, hook.Scope) error) *cobra.Command {
	var project bool
	command := &cobra.Command{
		Args:      oneAgent,
		ValidArgs: hook.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			d, err := hook.Lookup(args[0])
			if err != nil {
				return err
			}
			at, scope := hook.Places{Getenv: os.Getenv}, hook.User
			if project {
				scope = hook.Project
				at.Project, err = os.Getwd()
			} else {
				at.Home, err = os.UserHomeDir()
			}
			if err != nil {
				return err
			}
			return run(command, d, d.File(at, scope), scope)
		},
	}
	command.Flags().BoolVar(&project, "project", false, "use the settings of the project in this directory, not the user's")
	return command
}

// hookProgram returns how a settings file should name this program. Its place on
// the PATH survives upgrades, and a project's file is shared with other machines.
func hookProgram(scope hook.Scope) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	onPath, _ := exec.LookPath("nod")
	found, _ := os.Stat(onPath)
	running, _ := os.Stat(self)
	switch {
	case os.SameFile(found, running) && scope == hook.Project:
		return "nod", nil
	case os.SameFile(found, running):
		return filepath.Abs(onPath)
	case strings.Contains(self, string(filepath.Separator)+"go-build"):
		return "", fmt.Errorf("%s is a temporary build; install nod first, with `go install ./cmd/nod`", self)
	}
	return self, nil
}
