package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

func patchInput(body string) string {
	return `{"command":` + quote("*** Begin Patch\n"+body+"*** End Patch\n") + `}`
}

func TestCallsBecomeActions(t *testing.T) {
	r := newRig(t, inMode(approvals.ModeAll))
	r.write("dos.txt", "one\r\ntwo\r\n")
	r.write("twice.txt", "a\nb\na\n")
	r.write("logo.png", "\x89PNG\x00")
	r.write(r.home+"/.gemini/tmp/p/s1/plans/go.md", "1. Go\n")
	r.check(os.Symlink(r.home, r.path("out")))
	r.check(os.Symlink(r.home+"/unborn", r.path("dangling")))
	const alphaToBeta = "@@ -1 +1 @@\n-alpha\n+beta\n"

	for _, tc := range []struct{ agent, tool, input, kind, target, data string }{
		{"claude", "Bash", `{"command":"rm a","Command":"ls"}`, "command", "/project", "rm a"},
		{"gemini", "run_shell_command", `{"command":"make","dir_path":"out"}`, "command", "/home", "make"},
		{"qwen", "run_shell_command", `{"command":"make","directory":"sub","dir_path":"x"}`, "command", "/project/sub", "make"},
		{"copilot", "bash", quote(`{"command":"make"}`), "command", "/project", "make"},
		{"claude", "Bash", `{"command":["rm","a"]}`, "tool", "claude/Bash", "{\n  \"command\": [\n    \"rm\",\n    \"a\"\n  ]\n}"},
		{"claude", "Read", `{"file_path":"~/.ssh/id_rsa","path":"notes.txt"}`, "read", "/home/.ssh/id_rsa", ""},
		{"claude", "Grep", `{"pattern":"KEY","glob":".env"}`, "read", "/project/.env", ""},
		{"claude", "Glob", `{"pattern":"../home/*"}`, "read", "/home/*", ""},
		{"claude", "Grep", `{"path":"out","glob":"../project/a *"}`, "read", "/home", ""},
		{"claude", "Grep", `{"path":"notes.txt","glob":"*.go"}`, "read", "/project/notes.txt", ""},
		{"claude", "WebFetch", `{"url":"https://example.com/a","prompt":"Sum up"}`, "network", "https://example.com/a", "Sum up"},
		{"gemini", "web_fetch", `{"prompt":"Read https://example.com"}`, "network", "", "Read https://example.com"},
		{"claude", "mcp__git_hub__create_issue", `{"title":"a && b"}`, "tool", "git_hub/create_issue", "{\n  \"title\": \"a && b\"\n}"},
		{"gemini", "read_file", `{},"mcp_context":{"server_name":"my_db","tool_name":"read_file"}`, "tool", "my_db/read_file", "{}"},
		{"claude", "ExitPlanMode", `{"plan":"1. Go"}`, "plan", "", "1. Go"},
		{"gemini", "exit_plan_mode", `{"plan_filename":"go.md"},"transcript_path":` + quote(r.home+"/.gemini/tmp/p/chats/c.jsonl"), "plan", "", "1. Go\n"},
		{"claude", "Write", `{"file_path":"notes.txt","content":"beta\n"}`, "edit", "/project/notes.txt", "--- a/notes.txt\n+++ b/notes.txt\n" + alphaToBeta},
		{"claude", "Write", `{"file_path":"dangling","content":""}`, "edit", "/home/unborn", "--- /dev/null\n+++ /home/unborn\n"},
		{"claude", "Write", `{"file_path":"a\n+++ b","content":""}`, "edit", "/project/a\n+++ b", "--- /dev/null\n+++ \"b/a\\n+++ b\"\n"},
		{"claude", "Edit", `{"file_path":"dos.txt","old_string":"one\ntwo","new_string":"one\n2"}`, "edit", "/project/dos.txt",
			"--- a/dos.txt\n+++ b/dos.txt\n@@ -1,2 +1,2 @@\n one\r\n-two\r\n+2\r\n"},
		{"gemini", "replace", `{"file_path":"twice.txt","old_string":"a","new_string":"c","allow_multiple":true}`, "edit", "/project/twice.txt",
			"--- a/twice.txt\n+++ b/twice.txt\n@@ -1,3 +1,3 @@\n-a\n+c\n b\n-a\n+c\n"},
		{"codex", "apply_patch", patchInput("*** Update File: twice.txt\n@@ b\n-a\n+c\n"), "edit", "/project/twice.txt",
			"--- a/twice.txt\n+++ b/twice.txt\n@@ -1,3 +1,3 @@\n a\n b\n-a\n+c\n"},
		{"codex", "apply_patch", patchInput("*** Update File: notes.txt\n*** Move to: b.txt\n-alpha  \n+beta\n*** End of File\n*** Delete File: logo.png\n"), "edit", "",
			"--- a/notes.txt\n+++ b/b.txt\n" + alphaToBeta + "--- a/logo.png\n+++ /dev/null\n"},
		{"codex", "apply_patch", patchInput("*** Update File: notes.txt\n*** Move to: twice.txt\n@@\n-alpha\n+b\n"), "edit", "",
			"--- a/notes.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-alpha\n--- a/twice.txt\n+++ b/twice.txt\n@@ -1,3 +1 @@\n-a\n b\n-a\n"},
		{"copilot", "apply_patch", quote("*** Begin Patch\n*** Delete File: out\n*** End Patch"), "edit", "/home", "--- a/out\n+++ /dev/null\n"},
	} {
		a := r.agent(tc.agent)
		reply := a.send(a.call(tc.input, tc.tool, tc.input))
		card := a.card()
		local := strings.NewReplacer(filepath.Dir(r.project), "")
		got := []string{string(card.Action.Kind), local.Replace(card.Action.Target), local.Replace(card.Action.Data)}
		if diff := cmp.Diff([]string{tc.kind, tc.target, tc.data}, got); diff != "" {
			t.Errorf("%s %s %s (-want +got):\n%s", tc.agent, tc.tool, tc.input, diff)
		}
		if card.Editable && (card.Action.Kind == risk.KindEdit || card.Action.Main() != card.Action.Data) {
			t.Errorf("%s %s is editable, but its edit would not run", tc.agent, tc.tool)
		}
		a.decide(card, approvals.Decision{Verdict: approvals.Cancel})
		reply()
	}
}

func TestAnEditThatCannotBeShownIsDenied(t *testing.T) {
	r := newRig(t, inMode(approvals.ModeFull))
	r.write("logo.png", "\x89PNG\x00")
	r.write("twice.txt", "a\na\n")
	r.write("huge.txt", "")
	r.write("latin.txt", "caf\xe9\n")
	r.check(os.Truncate(r.path("huge.txt"), 17<<20))
	for _, tc := range []struct{ tool, input, why string }{
		{"Write", `{"file_path":"logo.png","content":"x"}`, "logo.png is a binary file"},
		{"Write", `{"file_path":"new","content":"\u0000"}`, "is binary"},
		{"Write", `{"file_path":"huge.txt","content":"x"}`, "the limit is 16 MiB"},
		{"Write", `{"file_path":"new","content":"` + strings.Repeat("x", 1<<20) + `"}`, "the limit is 1 MiB"},
		{"Write", `{"file_path":".","content":"x"}`, "not a regular file"},
		{"Write", `{"file_path":"notes.txt/below","content":"x"}`, "not a directory"},
		{"Write", `{"file_path":"latin.txt","content":"x"}`, "not text in UTF-8"},
		{"Write", `{"content":"x"}`, "names no file"},
		{"Edit", `{"file_path":"notes.txt","old_string":"gamma","new_string":"x"}`, "is not there"},
		{"Edit", `{"file_path":"twice.txt","old_string":"a","new_string":"x"}`, "there 2 times"},
		{"Bash", `{"command":"` + strings.Repeat("x", 1<<20+1) + `"}`, "the limit is 1 MiB"},
		{"apply_patch", `{"command":"diff"}`, "must start with"},
		{"apply_patch", patchInput("*** Update File: notes.txt\n@@\n-gamma\n"), "are not there"},
		{"apply_patch", patchInput("*** Update File: none\n@@\n+x\n"), "does not exist"},
		{"apply_patch", patchInput("*** Add File: a\n+1\n*** Add File: ./a\n+2\n"), "names a file twice"},
		{"apply_patch", patchInput("*** Add File: a\n+1\n  *** Delete File: notes.txt\n"), "does not start with +"},
	} {
		a := r.agent("claude")
		if tc.tool == "apply_patch" {
			a.name = "codex"
		}
		a.wantReply(a.send(a.call("1", tc.tool, tc.input))(), denied+"…"+tc.why+"…")
	}
}

func TestAFewLinesOfALongFileMakeAShortDiff(t *testing.T) {
	a := newRig(t).agent("claude")
	var before strings.Builder
	for i := range 400 {
		fmt.Fprintln(&before, "line", i)
	}
	a.write("long.txt", before.String())
	after := strings.Replace(before.String(), "line 200\nline 201\nline 202\n", "a\nb\nc\n", 1)
	a.send(a.call("1", "Write", `{"file_path":"long.txt","content":`+quote(after)+`}`))()
	if r := a.settled()[0]; r.Added != 3 || r.Removed != 3 || strings.Count(r.Action.Data, "\n") != 15 {
		t.Errorf("the diff is:\n%s", r.Action.Data)
	}
}

func TestAFileThatChangesDuringTheWaitIsNotOverwritten(t *testing.T) {
	a := newRig(t, inMode(approvals.ModeAll)).agent("claude")
	reply := a.send(a.call("1", "Write", `{"file_path":"notes.txt","content":"beta\n"}`))
	card := a.card()
	a.write("notes.txt", "alpha\nan hour's work\n")
	a.approve(card)
	a.wantReply(reply(), denied+"…changed while it waited…")
	if got := a.get(card.ID).Result; got != approvals.Failed {
		t.Errorf("the result is %q, want failed", got)
	}
}

func TestACopyIsKeptOnlyOfWhatIsApproved(t *testing.T) {
	a := newRig(t, inMode(approvals.ModeAll)).agent("claude")
	for _, verdict := range []approvals.Verdict{approvals.Cancel, approvals.Approve} {
		reply := a.send(a.call(string(verdict), "Write", `{"file_path":"notes.txt","content":"beta\n"}`))
		a.decide(a.card(), approvals.Decision{Verdict: verdict})
		reply()
		kept := false
		_ = filepath.WalkDir(filepath.Join(a.data, "undo"), func(path string, _ os.DirEntry, _ error) error {
			text, _ := os.ReadFile(path)
			kept = kept || string(text) == "alpha\n"
			return nil
		})
		if kept != (verdict == approvals.Approve) {
			t.Errorf("after %s, a copy is kept: %t", verdict, kept)
		}
	}
}

func TestTheWorkspaceIsTheProjectWhereverTheAgentHasGone(t *testing.T) {
	eachDialect(t, func(a agent, _ replies) {
		root := a.project
		if a.name == "claude" { // it starts its hooks where its shell has gone
			root = a.home + "/project"
			a.env["CLAUDE_PROJECT_DIR"] = root
		}
		a.send(strings.Replace(a.command("1", "touch a"), quote(a.project), quote(a.home+"/elsewhere"), 1))
		if card := a.card(); card.Workspace != root || card.Project != "project" || card.Action.Target != a.home+"/elsewhere" {
			a.Errorf("the command runs in %s and the workspace is %s, want %s", card.Action.Target, card.Workspace, root)
		}
	})
}
