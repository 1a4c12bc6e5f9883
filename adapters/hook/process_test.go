//go:build unix

package hook_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/nod-approvals/nod/approvals"
)

func TestNoCardOutlivesItsHookOrAgent(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(hook *os.Process, agentsEnd *os.File) error{
		"the hook is ended":        func(hook *os.Process, _ *os.File) error { return hook.Signal(syscall.SIGTERM) },
		"the hook's group is shot": func(hook *os.Process, _ *os.File) error { return syscall.Kill(-hook.Pid, syscall.SIGKILL) },
		"the agent dies":           func(_ *os.Process, agentsEnd *os.File) error { return agentsEnd.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			a := newRig(t).agent("codex")
			agentsEnd, hooksEnd, err := os.Pipe()
			a.check(err)
			defer agentsEnd.Close()
			command := a.nod("hook", "codex")
			command.Stdin, command.Stdout = strings.NewReader(a.command("1", "touch a")), hooksEnd
			command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			a.check(command.Start())
			hooksEnd.Close()
			card := a.card()
			a.awaitWaiting()
			a.check(end(command.Process, agentsEnd))
			_ = command.Wait()
			a.awaitStatus(card, approvals.Withdrawn)
		})
	}
}

func TestTheInstalledCommandRuns(t *testing.T) {
	a := newRig(t).agent("codex")
	program := a.path("it's my bin/nod")
	a.write("it's my bin/keep", "")
	a.check(os.Link(a.nod().Path, program))
	install := a.nod("hook", "install", "Codex", "--project")
	install.Path = program
	out, err := install.CombinedOutput()
	a.check(err)
	a.wantReply(string(out), "Installed the hook for Codex in …/.codex/hooks.json…trust the new hooks…")
	settings, err := os.ReadFile(a.path(".codex/hooks.json"))
	a.check(err)
	if strings.Contains(string(settings), a.env["NOD_TOKEN"]) {
		t.Error("the token is in the project's settings")
	}

	run := func() (int, string) {
		shell := exec.Command("sh", "-c", gateCommand(t, settings))
		shell.Env, shell.Stdin = a.environ(), strings.NewReader(a.command("1", "ls"))
		out, _ := shell.CombinedOutput()
		return shell.ProcessState.ExitCode(), string(out)
	}
	if code, out := run(); code != 0 || out != "" || len(a.settled()) != 1 {
		t.Errorf("exit code %d and output %q, want a silent approval", code, out)
	}
	a.check(os.Remove(program))
	if code, out := run(); code != 2 || !strings.Contains(out, "did not run") {
		t.Errorf("without the program: exit code %d and output %q, want a refusal", code, out)
	}
}
