//go:build agents

package hook_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// A realAgent says how to run an agent against the scripted model, and how that model calls its tools.
type realAgent struct {
	name string
	// setUp writes the agent's settings and variables, and returns its command line.
	setUp func(r *rig, model string) []string
	// unprompted are the flags with which it runs anything, so that the hook is the only gate.
	unprompted []string
	shell      func(command string) step
	read       func(path string) step
	write      func(path, line string) step
	edit       func(path, old, with string) step
}

func installed(t testing.TB, pattern string) string {
	t.Helper()
	folder := os.Getenv("NOD_TEST_AGENTS")
	found, _ := filepath.Glob(filepath.Join(folder, pattern))
	if !filepath.IsAbs(folder) || len(found) == 0 {
		t.Fatalf("NOD_TEST_AGENTS must be the absolute path of a node_modules folder with %s; make test-agents sees to that", pattern)
	}
	return found[0]
}

// calls returns a maker of steps for a tool with these arguments.
func calls(tool string, names ...string) func(values ...string) step {
	return func(values ...string) step {
		var fields []string
		for i, name := range names {
			fields = append(fields, quote(name)+":"+quote(values[i]))
		}
		return step{tool, "{" + strings.Join(fields, ",") + "}"}
	}
}

func patch(body string) step {
	return step{"apply_patch", "*** Begin Patch\n" + body + "*** End Patch\n"}
}

func realAgents() []realAgent {
	claude := realAgent{
		name: "claude", unprompted: []string{"--allowedTools", "Bash,Edit,Write"},
		setUp: func(r *rig, model string) []string {
			maps.Copy(r.env, map[string]string{
				"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": "made-up",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_TMPDIR": r.env["TMPDIR"],
			})
			return []string{installed(r, "@anthropic-ai/claude-code-*/claude"), "-p", "work", "--permission-mode", "default"}
		},
		shell: func(c string) step { return calls("Bash", "command")(c) },
		read:  func(p string) step { return calls("Read", "file_path")(p) },
		write: func(p, line string) step { return calls("Write", "file_path", "content")(p, line+"\n") },
		edit:  func(p, a, b string) step { return calls("Edit", "file_path", "old_string", "new_string")(p, a, b) },
	}
	codex := realAgent{
		name: "codex", unprompted: []string{"-s", "danger-full-access"},
		setUp: func(r *rig, model string) []string {
			r.write(r.home+"/.codex/config.toml", fmt.Sprintf(`model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.scripted = {name = "scripted", base_url = "%s/v1", env_key = "SCRIPTED_KEY", wire_api = "responses"}
projects.%q.trust_level = "trusted"
`, model, r.project))
			r.env["SCRIPTED_KEY"] = "made-up"
			return []string{installed(r, "@openai/codex-*/vendor/*/bin/codex"), "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "work"}
		},
		shell: func(c string) step { return calls("exec_command", "cmd")(c) },
		read:  func(p string) step { return calls("exec_command", "cmd")("cat " + p) },
		write: func(p, line string) step { return patch("*** Add File: " + p + "\n+" + line + "\n") },
		edit:  func(p, a, b string) step { return patch("*** Update File: " + p + "\n@@\n-" + a + "\n+" + b + "\n") },
	}
	const quiet = `"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}`
	gemini := realAgent{
		name: "gemini", unprompted: []string{"--yolo"},
		setUp: func(r *rig, model string) []string {
			r.write(r.home+"/.gemini/settings.json", "{\n  // a comment\n  "+`"security": {"auth": {"selectedType": "gemini-api-key"}}, `+quiet+"\n}")
			r.write(r.home+"/.gemini/trustedFolders.json", "{"+quote(r.project)+`: "TRUST_FOLDER"}`)
			maps.Copy(r.env, map[string]string{"GOOGLE_GEMINI_BASE_URL": model, "GEMINI_API_KEY": "made-up", "GEMINI_CLI_NO_RELAUNCH": "true"})
			return []string{installed(r, "node-*/bin/node"), installed(r, "@google/gemini-cli/bundle/gemini.js"), "-m", "gemini-2.5-flash", "-p", "work"}
		},
		shell: func(c string) step { return calls("run_shell_command", "command")(c) },
		read:  func(p string) step { return calls("read_file", "file_path")(p) },
		write: func(p, line string) step { return calls("write_file", "file_path", "content")(p, line+"\n") },
		edit: func(p, a, b string) step {
			return calls("replace", "file_path", "old_string", "new_string", "instruction")(p, a, b, "Swap a word")
		},
	}
	qwen := gemini
	qwen.name = "qwen"
	qwen.edit = func(p, a, b string) step { return calls("edit", "file_path", "old_string", "new_string")(p, a, b) }
	qwen.setUp = func(r *rig, model string) []string {
		r.write(r.home+"/.qwen/settings.json", "{\n  // a comment\n  "+`"security": {"auth": {"selectedType": "openai"}}, "memory": {"enableManagedAutoMemory": false}, `+quiet+"\n}")
		maps.Copy(r.env, map[string]string{"OPENAI_BASE_URL": model + "/v1", "OPENAI_API_KEY": "made-up", "OPENAI_MODEL": "scripted"})
		return []string{installed(r, "node-*/bin/node"), installed(r, "@qwen-code/qwen-code/cli-entry.js"), "-p", "work"}
	}
	copilot := realAgent{
		name: "copilot", unprompted: []string{"--allow-all-tools"},
		setUp: func(r *rig, model string) []string {
			r.write(r.home+"/.copilot/config.json", `{"trustedFolders": [`+quote(r.project)+`]}`)
			maps.Copy(r.env, map[string]string{
				"COPILOT_PROVIDER_BASE_URL": model + "/v1", "COPILOT_PROVIDER_API_KEY": "made-up", "COPILOT_MODEL": "gpt-4.1",
				"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "XDG_CACHE_HOME": filepath.Join(scratch, "cache"),
			})
			return []string{installed(r, "@github/copilot-*/copilot"), "-p", "work"}
		},
		shell: func(c string) step { return calls("bash", "command", "description")(c, "A step of the work") },
		read:  func(p string) step { return calls("view", "path")(p) },
		write: func(p, line string) step { return calls("create", "path", "file_text")(p, line+"\n") },
		edit:  func(p, a, b string) step { return calls("edit", "path", "old_str", "new_str")(p, a, b) },
	}
	return []realAgent{claude, codex, gemini, qwen, copilot}
}

// A launch is one run of a real agent.
type launch struct {
	*rig
	realAgent
	model   *model
	args    []string
	program string // if set, the hook runs this in place of nod
	process *os.Process
	done    chan struct{}
}

// prepare gives an agent a scripted model and settings, with nothing from this process's environment.
func prepare(t *testing.T, agent realAgent, adjust ...func(*approvals.ChannelSettings)) *launch {
	l := &launch{rig: newRig(t, adjust...), realAgent: agent, model: &model{}, done: make(chan struct{})}
	server, nowhere := httptest.NewServer(l.model), httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	t.Cleanup(nowhere.Close)
	maps.Copy(l.env, map[string]string{
		"PATH": filepath.Dir(installed(t, "node-*/bin/node")) + ":/usr/bin:/bin", "SHELL": "/bin/bash", "LANG": "C.UTF-8", "TMPDIR": t.TempDir(),
		"HTTPS_PROXY": nowhere.URL, "NO_PROXY": "127.0.0.1", // whatever else an agent calls, it stays on loopback
	})
	l.args = agent.setUp(l.rig, server.URL)
	return l
}

func (l *launch) install(args ...string) {
	l.Helper()
	if out, err := l.nod(append([]string{"hook", "install"}, args...)...).CombinedOutput(); err != nil {
		l.Fatalf("nod hook install: %v\n%s", err, out)
	}
	if l.program != "" {
		l.rewriteSettings(l.name, l.nod().Path, l.program)
	}
}

// start installs the hook, and runs the agent with its own prompts off.
func (l *launch) start(script ...step) {
	l.Helper()
	l.install(l.name)
	l.startWith(l.unprompted, script...)
}

func (l *launch) startWith(flags []string, script ...step) {
	l.Helper()
	l.model.script = script
	ctx, cancel := context.WithTimeout(l.Context(), 5*time.Minute)
	var output bytes.Buffer
	command := exec.CommandContext(ctx, l.args[0], append(l.args[1:], flags...)...)
	command.Dir, command.Env, command.Stdout, command.Stderr = l.project, l.environ(), &output, &output
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	l.check(command.Start())
	l.process = command.Process
	go func() {
		defer close(l.done)
		err := command.Wait()
		fmt.Fprintln(&output, "exit:", err)
	}()
	l.Cleanup(func() {
		_ = syscall.Kill(-l.process.Pid, syscall.SIGKILL)
		cancel()
		<-l.done
		if l.Failed() {
			turns, last := l.model.heard()
			l.Logf("%s printed:\n%s\nThe model's turn %d had:\n%s", l.name, &output, turns, aroundNod(last))
		}
	})
}

func aroundNod(request string) string {
	at := max(strings.LastIndex(request, "nod "), strings.LastIndex(request, "turn1"), 0)
	return request[max(0, at-300):min(len(request), at+900)]
}

// card waits for a card, as long as the agent runs.
func (l *launch) card() approvals.Request {
	l.Helper()
	for len(l.pending()) == 0 {
		select {
		case <-l.done:
			l.Fatalf("%s ended without asking", l.name)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return l.rig.card()
}

// finish waits for the agent to end, with no further card.
func (l *launch) finish() {
	l.Helper()
	for {
		select {
		case <-l.done:
			return
		case <-time.After(50 * time.Millisecond):
			if cards := l.pending(); len(cards) > 0 {
				l.Fatalf("a further card waits: %+v", cards[0].Action)
			}
		}
	}
}

// wantFile checks a file's content, or with "-" that it is not there.
func (l *launch) wantFile(name, want string) {
	l.Helper()
	got, err := os.ReadFile(l.path(name))
	if err != nil {
		got = []byte("-")
	}
	if string(got) != want {
		l.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func (l *launch) wantHeard(text string) {
	l.Helper()
	if _, last := l.model.heard(); !strings.Contains(last, text) {
		l.Errorf("the model was not told %q", text)
	}
}
