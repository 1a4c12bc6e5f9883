package hook_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/adapters/hook"
)

// A file is an agent's settings.
type file struct {
	hook.Dialect
	t    rapid.TB
	path string
}

func newFile(t rapid.TB, dir, agent, text string) file {
	d, _ := hook.Lookup(agent)
	f := file{d, t, d.File(hook.Places{Home: dir, Getenv: func(string) string { return "" }}, hook.User)}
	f.must(true, os.MkdirAll(filepath.Dir(f.path), 0o700))
	f.must(true, os.WriteFile(f.path, []byte(text), 0o600))
	return f
}

func (f file) must(changed bool, err error) bool {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
	return changed
}

func (f file) text() string {
	text, _ := os.ReadFile(f.path)
	return string(text)
}

func gateCommand(t rapid.TB, settings []byte) string {
	var parsed struct {
		Hooks struct {
			PreToolUse []struct{ Hooks []struct{ Command string } }
		}
	}
	settings, err := hujson.Standardize([]byte(strings.TrimPrefix(string(settings), "\uFEFF")))
	if err != nil || json.Unmarshal(settings, &parsed) != nil || len(parsed.Hooks.PreToolUse) == 0 {
		t.Fatalf("no hook in (%v):\n%s", err, settings)
	}
	return parsed.Hooks.PreToolUse[len(parsed.Hooks.PreToolUse)-1].Hooks[0].Command
}

func TestInstallWritesEachAgentsShape(t *testing.T) {
	t.Parallel()
	const guard = ` || { echo \"nod's hook failed, so this did not run\" >&2; exit 2; }`
	for agent, want := range map[string]string{
		"claude":  `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"/bin/nod hook claude","timeout":86400,"onFailure":"block"}]}],`,
		"codex":   `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"/bin/nod hook codex` + guard + `","timeout":86400}]}],`,
		"gemini":  `{"hooks":{"BeforeTool":[{"hooks":[{"type":"command","command":"/bin/nod hook gemini` + guard + `","timeout":86400000}]}],`,
		"qwen":    `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"/bin/nod hook qwen` + guard + `","timeout":86400000}]}],`,
		"qoder":   `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"/bin/nod hook qoder` + guard + `","timeout":86400}]}],`,
		"copilot": `{"version":1,"hooks":{"preToolUse":[{"type":"command","bash":"/bin/nod hook copilot","timeoutSec":86400}],`,
		"zcode": `{"hooks":{"enabled":true,"events":{"PreToolUse":[{"hooks":[` +
			`{"type":"process","command":"/bin/nod","args":["hook","zcode"],"timeoutMs":86400000,"onError":"deny"}]}],`,
	} {
		f := newFile(t, t.TempDir(), agent, "")
		f.must(f.Install(f.path, "/old/nod"))
		f.must(f.Install(f.path, "/bin/nod"))
		if got, _ := hujson.Minimize([]byte(f.text())); !strings.HasPrefix(string(got), want) || strings.Contains(f.text(), "/old") {
			t.Errorf("%s got\n%s\nwant it to start with\n%s", agent, got, want)
		}
		if !f.must(f.Uninstall(f.path)) || strings.Contains(f.text(), "nod") || f.must(f.Uninstall(f.path)) {
			t.Errorf("%s is left with %s", agent, f.text())
		}
	}
}

func TestInstallFollowsTheFilesStyle(t *testing.T) {
	t.Parallel()
	dos := strings.NewReplacer("\n", "\r\n")
	f := newFile(t, t.TempDir(), "gemini", dos.Replace("{\n\t\"z\": 1.50, // zed\n\t\"a\": \"é\\u00e9\" // last\n}"))
	f.must(f.Install(f.path, "nod"))
	want := dos.Replace("{\n\t\"z\": 1.50, // zed\n\t\"a\": \"é\\u00e9\", // last\n\t\"hooks\": {\n\t\t\"BeforeTool\": [\n\t\t\t{\n\t\t\t\t\"hooks\": [\n")
	if got := f.text(); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != strings.Count(got, "\r\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestUninstallUndoesInstall(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
		template := pick(
			`{~"model":_"x"~}`,
			`{~"a":_[1,_2],~"b":_null`+pick("", ",")+`~}`,
			`{~"hooks":_{~"Other":_[]~},~"z":_1~}`,
			`{~"hooks":_{~"PreToolUse":_[~{"matcher":"Bash","hooks":[{"command":"node hook qwen"}]}`+pick("", ",")+`~]~}~}`,
		)
		var text strings.Builder
		for _, r := range template {
			switch r {
			case '~':
				text.WriteString(pick("", " ", "\n", "\n  ", "\n\t", " // why\n  ", "\n  /* why */\n"))
			case '_':
				text.WriteString(pick("", " "))
			default:
				text.WriteRune(r)
			}
		}
		before := pick("", "\uFEFF", "// mine\n") + strings.ReplaceAll(text.String(), "\n", pick("\n", "\r\n")) + pick("", "\n")

		f := newFile(t, dir, "qwen", before)
		f.must(f.Install(f.path, "nod"))
		if got := gateCommand(t, []byte(f.text())); !strings.HasPrefix(got, "nod hook qwen") || f.must(f.Install(f.path, "nod")) {
			t.Fatalf("the hook is %q, or a second install changed\n%s", got, f.text())
		}
		f.must(f.Uninstall(f.path))
		if diff := cmp.Diff(before, f.text()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestUninstallLeavesANeighbourInTheSameGroup(t *testing.T) {
	t.Parallel()
	f := newFile(t, t.TempDir(), "claude", `{"hooks":{"Stop":[{"hooks":[{"command":"nod hook claude"},{"command":"say done"}]}]}}`)
	f.must(f.Uninstall(f.path))
	if got, want := f.text(), `{"hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInstallRefusesWhatItCannotParse(t *testing.T) {
	t.Parallel()
	for text, why := range map[string]string{
		"{\n\"a\": }":                  "line 2",
		"\xff\xfe{\x00}\x00":           "not JSON in UTF-8",
		`[]`:                           "does not hold a JSON object",
		`{"hooks":[]}`:                 `"hooks" must be an object`,
		`{"hooks":{"PostToolUse":{}}}`: `"PostToolUse" must be a list`,
		"{} // note\n":                 "Claude Code does not allow",
	} {
		f := newFile(t, t.TempDir(), "claude", text)
		if _, err := f.Install(f.path, "nod"); err == nil || !strings.Contains(err.Error(), why) || f.text() != text {
			t.Errorf("%q: got %v and %q, want an error with %q and no change", text, err, f.text(), why)
		}
	}
}

func TestInstallKeepsLinksAndPermissions(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	f, target := newFile(t, dir, "claude", "{}"), filepath.Join(dir, "dotfile")
	f.must(true, os.Rename(f.path, target))
	f.must(true, os.Symlink("../dotfile", f.path))
	f.must(f.Install(f.path, "nod"))
	link, _ := os.Lstat(f.path)
	info, _ := os.Stat(target)
	left, _ := os.ReadDir(dir)
	if link.Mode()&os.ModeSymlink == 0 || info.Mode().Perm() != 0o600 || info.Size() < 100 || len(left) != 2 {
		t.Errorf("the link is %s, its file %s with %d bytes, and the directory has %v", link.Mode(), info.Mode(), info.Size(), left)
	}
}

func TestCheckups(t *testing.T) {
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "QWEN_HOME"} {
		t.Setenv(name, "")
	}
	program := filepath.Join(t.TempDir(), "nod")
	if err := os.WriteFile(program, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	faults := func(home string) (all []string) {
		for _, check := range hook.Checkups(home, home) {
			if all = append(all, "ok"); check.Err != nil && check.Fix != "" {
				all[len(all)-1] = check.Err.Error()
			}
		}
		return all
	}
	for _, tc := range []struct{ agent, old, with, want string }{
		{"claude", "", "", "ok"},
		{"zcode", "", "", "ok"},
		{"claude", program, "/gone/nod", "it runs /gone/nod, which is not there"},
		{"claude", `"block"`, `"warn"`, "actions would run if it crashed"},
		{"claude", `"PostToolUse"`, `"Other"`, "it is missing from the event PostToolUse"},
		{"claude", `"hooks": [`, `"matcher": "Bash", "hooks": [`, `it sees only the tools that match "Bash"`},
		{"claude", `"hooks": {`, `"disableAllHooks": true, "hooks": {`, "hooks are switched off"},
		{"gemini", "exit 2", "true", "actions would run if it crashed"},
		{"gemini", "86400000", "60000", "its timeout gives people less than 1m to answer"},
		{"codex", "", "", "the hook has not been reviewed"},
	} {
		home := t.TempDir()
		f := newFile(t, home, tc.agent, "")
		if got := faults(home); len(got) > 0 {
			t.Errorf("with no hook got %q", got)
		}
		f.must(f.Install(f.path, program))
		newFile(t, home, tc.agent, strings.ReplaceAll(f.text(), tc.old, tc.with))
		if got := faults(home); !slices.Contains(got, tc.want) {
			t.Errorf("%s with %q got %q, want %q", tc.agent, tc.with, got, tc.want)
		}
		if tc.agent == "codex" {
			trust := "model = 'x'\n\n[hooks.state." + quote(f.path+":pre_tool_use:0:0") + "]\ntrusted_hash = 'sha256:0'\n"
			f.must(true, os.WriteFile(filepath.Join(home, ".codex", "config.toml"), []byte(trust), 0o600))
			if got := faults(home); !slices.Equal(got, []string{"ok", "ok"}) {
				t.Errorf("after the review got %q", got)
			}
		}
	}
}
