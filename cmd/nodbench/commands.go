package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// commands times what starts the binary, beside the start of an empty Go program.
func commands(b *bench) error {
	return b.running("Slack", func(l *lab) error {
		empty, err := buildEmpty(l.site.Dir)
		if err != nil {
			return err
		}
		agent := func(input string, args ...string) func() error {
			return func() error {
				cmd := l.server.Command(nodtest.Agent, args...)
				cmd.Stdin = strings.NewReader(input)
				if out, err := cmd.CombinedOutput(); err != nil {
					return fmt.Errorf("nod %s: %w: %s", args[0], err, out)
				}
				return nil
			}
		}
		hook := func() error {
			return agent(fmt.Sprintf(`{"session_id":"hook","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Bash",`+
				`"tool_input":{"command":"git status --porcelain"},"tool_use_id":%q}`, l.site.Dir, approvals.NewID()), "hook", "claude")()
		}
		ask := func() error {
			done := make(chan error, 1)
			go func() { done <- agent("", "ask", "Deploy v42?")() }()
			card, err := l.nextCard()
			if err == nil {
				err = l.byTap(card)
			}
			if err != nil {
				return err
			}
			return <-done
		}

		for _, c := range []struct {
			name string
			run  func() error
		}{
			{"nod version", agent("", "version")},
			{"nod check", agent("", "check", "git status && go test ./...")},
			{"nod hook, allowed by the mode", hook},
			{"nod exec -- true, allowed by the mode", agent("", "exec", "--", "true")},
			{"nod ask, with its card and an instant tap", ask},
			{"nod list", func() error { return l.server.Command(nodtest.Alice, "list").Run() }},
		} {
			var floor, s samples
			for range l.rounds / 5 {
				base, err := timeEach(1, func() error { return exec.Command(empty).Run() })
				if err != nil {
					return err
				}
				one, err := timeEach(1, c.run)
				if err != nil {
					return err
				}
				floor, s = append(floor, base...), append(s, one...)
			}
			beside(c.name, s, floor, "starts")
		}
		if err := l.timeProxy(); err != nil {
			return err
		}
		return l.timeStopOfATree()
	})
}

func buildEmpty(dir string) (string, error) {
	source, program := filepath.Join(dir, "empty.go"), filepath.Join(dir, "empty")
	if err := os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o600); err != nil {
		return "", err
	}
	return program, exec.Command("go", "build", "-o", program, source).Run()
}

// timeProxy calls a tool that answers at once, and that the mode full allows.
func (l *lab) timeProxy() error {
	if _, err := l.approver.SetMode(l.ctx, approvals.ModeFull); err != nil {
		return err
	}
	const server = `while read -r call; do echo '{"jsonrpc":"2.0","id":1,"result":{"content":[]}}'; done`
	proxy := l.server.Command(nodtest.Agent, "mcp", "--", "sh", "-c", server)
	in, err := proxy.StdinPipe()
	if err != nil {
		return err
	}
	out, err := proxy.StdoutPipe()
	if err != nil {
		return err
	}
	if err := proxy.Start(); err != nil {
		return err
	}
	answers := bufio.NewReader(out)
	s, err := timeEach(l.rounds, func() error {
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_items","arguments":{}}}`)
		answer, err := answers.ReadString('\n')
		if err == nil && !strings.Contains(answer, `"content":[]`) {
			err = fmt.Errorf("the proxy answered %s", answer)
		}
		return err
	})
	in.Close()
	if err != nil {
		return err
	}
	floor, err := l.floor()
	if err != nil {
		return err
	}
	beside("nod mcp, one allowed call with its result", s, floor, "writes")
	return proxy.Wait()
}

// timeStopOfATree measures from a tap on Stop All to the exit of nod run, which outlives all its children.
func (l *lab) timeStopOfATree() error {
	var s samples
	for i := range 20 {
		tree := fmt.Sprintf("sleep 60 & sleep 60 & %q ask 'Keep going?'; wait", l.program)
		run := l.server.Command(nodtest.Agent, "run", "--session", fmt.Sprint("tree-", i), "--", "sh", "-c", tree)
		if err := run.Start(); err != nil {
			return err
		}
		card, err := l.nextCard()
		if err != nil {
			return err
		}
		start := time.Now()
		if err := l.tap(card, buttons(card, "Stop All")[0]); err != nil {
			return err
		}
		if err := run.Wait(); run.ProcessState.ExitCode() != 12 {
			return fmt.Errorf("nod run was not stopped: %w", err)
		}
		s = append(s, time.Since(start))
	}
	figure("Stop All to the process tree gone", "%9s", ms(s.median()))
	return nil
}
