package risk

import (
	"io/fs"
	"strings"
	"testing"
)

func TestKinds(t *testing.T) {
	t.Parallel()
	const windows = `C:\Users\dev\project`
	for _, tc := range []struct {
		Action
		want Class
	}{
		{Action{KindPlan, "", "1. rm -rf /", ""}, Read},
		{Action{KindCustom, "alice", "hello", workspace}, Impact},
		{Action{"", "", "", workspace}, Impact},
		{Action{"unheard-of", "", "", workspace}, Impact},
		{Action{KindNetwork, "https://example.com", "", workspace}, Impact},

		{Action{KindRead, "main.go", "", workspace}, Read},
		{Action{KindRead, "/usr/include/stdio.h", "", ""}, Read},
		{Action{KindRead, "**/*.go", "", workspace}, Read},
		{Action{KindRead, ".git/hooks/pre-commit", "", workspace}, Read},
		{Action{KindRead, "", "", workspace}, Read},
		{Action{KindRead, "sub/../.env", "", workspace}, Impact},
		{Action{KindRead, "**/.env*", "", workspace}, Impact},
		{Action{KindRead, "/home/dev", "", workspace}, Impact},
		{Action{KindRead, "config", "", "/home/dev/.ssh"}, Impact},
		{Action{KindRead, "https://example.com", "", workspace}, Impact},
		{Action{KindRead, `src\main.go`, "", windows}, Read},
		{Action{KindRead, `..\.AWS\credentials`, "", windows}, Impact},
		{Action{KindRead, `.env. `, "", windows}, Impact},
		{Action{KindRead, `.env::$DATA`, "", windows}, Impact},
		{Action{KindRead, `\\host\share\a`, "", windows}, Impact},

		{Action{KindEdit, "main.go", "", workspace}, Change},
		{Action{KindEdit, workspace + "/a/b.go", "--- a/b.go\n+++ b/b.go\n", workspace + "/"}, Change},
		{Action{KindEdit, "", "--- /dev/null\r\n+++ b/new.go\r\n@@ -0,0 +1 @@\r\n+x\r\n", workspace}, Change},
		{Action{KindEdit, "a.sql", "--- a/a.sql\n+++ b/a.sql\n@@ -1 +1 @@\n--- /etc/x\n+++ /dev/null\n", workspace}, Change},
		{Action{KindEdit, "c:/users/DEV/project/a.go", "", windows}, Change},
		{Action{KindEdit, `\\?\C:\Users\dev\project\a.go`, "", windows}, Change},
		{Action{KindEdit, `..\lib\a.go`, "", windows}, Impact},
		{Action{KindEdit, `D:\Users\dev\project\a.go`, "", windows}, Impact},
		{Action{KindEdit, `.git\hooks\pre-push`, "", windows}, Impact},
		{Action{KindEdit, "a.go", "", `C:\Users\dev`}, Impact},
		{Action{KindEdit, "a.go", "", `C:\`}, Impact},
		{Action{KindEdit, "a.go", "", ""}, Impact},
		{Action{KindEdit, "a.go", "", "project"}, Impact},
		{Action{KindEdit, "/srv/a.go", "", "/"}, Impact},
		{Action{KindEdit, "a.go", "", "/home/dev/"}, Impact},
		{Action{KindEdit, "a.go", "", "/Users/dev"}, Impact},
		{Action{KindEdit, "a.go", "", "/root"}, Impact},
		{Action{KindEdit, "../project2/a.go", "", workspace}, Impact},
		{Action{KindEdit, ".GIT/config", "", workspace}, Impact},
		{Action{KindEdit, ".env", "", workspace}, Impact},
		{Action{KindEdit, "", "+x\n", workspace}, Impact},
		{Action{KindEdit, "a.go", "--- a/a.go\n+++ b/../../.bashrc\n", workspace}, Impact},
		{Action{KindEdit, "a.go", "--- a/a.go\n+++ b/a.go\n@@ -1,9 +1,9 @@\n+x\n--- /etc/x\n+++ /etc/x\n@@ -1 +1 @@\n", workspace}, Impact},
		{Action{KindEdit, "a", "diff --git a/a b/c\nrename from a\nrename to \"\\056git/hooks/x\"\n", workspace}, Impact},
		{Action{KindEdit, "a", "diff --git a/a b/a\nnew file mode 120000\n", workspace}, Impact},
		{Action{KindEdit, "", "*** Begin Patch\n*** Update File: a\n*** Move to: /etc/a\n", workspace}, Impact},
		{Action{KindEdit, "a", "--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", workspace}, Destructive},
		{Action{KindEdit, "", "*** Delete File: a\n", workspace}, Destructive},
		{Action{KindEdit, "", "*** Add File: a\n+x\n  *** Delete File: b\n", workspace}, Destructive},
		{Action{KindEdit, "etc/hosts", "--- /etc/hosts\n+++ /etc/hosts\n", workspace}, Impact},
		{Action{KindEdit, "a", "diff --git a/a b/a\nindex 1..2 120000\n", workspace}, Impact},

		{Action{KindCommand, "", "go test", workspace}, Change},
		{Action{KindCommand, "web", "touch ../a", workspace}, Change},
		{Action{KindCommand, "/srv", "go test", workspace}, Impact},
		{Action{KindCommand, "/srv", "touch " + workspace + "/a", workspace}, Change},
		{Action{KindCommand, "/srv", "ls", workspace}, Read},
		{Action{KindCommand, "/home/dev/.aws", "cat config", workspace}, Impact},
		{Action{KindCommand, "", "go test", ""}, Impact},
		{Action{KindCommand, "", "ls\r\npwd\r\n", ""}, Read},
		{Action{KindCommand, "", "ls \r#; rm a", workspace}, Destructive},
		{Action{KindCommand, windows, "go.exe test", windows}, Change},
		{Action{KindCommand, windows, `cat ..\.ssh\config`, windows}, Impact},
		{Action{KindCommand, windows, "ls | where {rm a}", windows}, Impact},
		{Action{KindCommand, windows, "type .env", windows}, Impact},

		{Action{KindTool, "github/get_commit", `{"sha":"abc"}`, workspace}, Read},
		{Action{KindTool, "slack/slack_list_channels", "", workspace}, Read},
		{Action{KindTool, "jira/searchJiraIssuesUsingJQL", `{"query":"delete"}`, workspace}, Read},
		{Action{KindTool, "fs/read_file", `{"path":"a.go"}`, workspace}, Read},
		{Action{KindTool, "fs/read_files", `{"n":{"a":1},"paths":["a.go",".env"]}`, workspace}, Impact},
		{Action{KindTool, "fs/read_file", `{"path":`, workspace}, Impact},
		{Action{KindTool, "docs/get_page", `{"at":"https://example.com"}`, workspace}, Impact},
		{Action{KindTool, "aws/getSecretValue", "{}", workspace}, Impact},
		{Action{KindTool, "crm/get_or_create_user", "{}", workspace}, Impact},
		{Action{KindTool, "mail/mark_as_read", "{}", workspace}, Impact},
		{Action{KindTool, "todo/reorder_list", "{}", workspace}, Impact},
		{Action{KindTool, "read-only/frobnicate", "{}", workspace}, Impact},
		{Action{KindTool, "github/get_issue", `{"method":"get_comments"}`, workspace}, Read},
		{Action{KindTool, "api/get_resource", `{"method":"POST"}`, workspace}, Impact},
		{Action{KindTool, "api/get_data", `{"query":"mutation { pay }"}`, workspace}, Impact},
		{Action{KindTool, "docs/get_page", `{"url":"example.com"}`, workspace}, Impact},
		{Action{KindTool, "fs/search_replace", "{}", workspace}, Impact},
		{Action{KindTool, "fs/search_files", `{"path":"/home/dev"}`, workspace}, Impact},
		{Action{KindTool, "chat/status_update", "{}", workspace}, Impact},
		{Action{KindTool, "site/rebuild_search_index", "{}", workspace}, Impact},
		{Action{KindTool, "sh/get_output", `{"command":"rm a"}`, workspace}, Destructive},
		{Action{KindTool, "db/query", `{"sql":"select 1"}`, workspace}, Impact},
		{Action{KindTool, "db/read_query", `{"query":"drop table a"}`, workspace}, Destructive},
		{Action{KindTool, "sh/run", `{"command":"rm a"}`, workspace}, Destructive},
		{Action{KindTool, "github/DeleteRepo", "{}", workspace}, Destructive},
	} {
		if a := Assess(tc.Action); a.Class != tc.want || a.MustAsk || a.Why == "" {
			t.Errorf("%q is %s (%q, must ask: %t), want %s", tc.Action, a.Class, a.Why, a.MustAsk, tc.want)
		}
	}
}

func TestMustAsk(t *testing.T) {
	t.Parallel()
	for kind, texts := range map[Kind][]string{
		KindCommand: {
			"nod approve 1", "sudo /usr/bin/nod mode full", "./nod hook uninstall claude", "sh -c 'nod resume'", "nod exec -- nod rules",
			"cat nod.yaml", "cat nod.y*", "sed -i s/ask/full/ NOD.yaml", "source nod.env", "cat ~/.local/state/nod/token", "cat $NOD_DATA_DIR/token",
			"cd ~/.local/state && cat nod/token", "rm -rf ~/.local/state", "cat /data/gate/token", "NOD_URL=http://localhost:1 claude",
			"echo {} > .claude/settings.json", "mv .claude off", "cp x/settings.json .gemini/", "rm .github/hooks/nod.json", "cat ~/.*/*",
			"vim ~/.codex/config.toml", `python -c "open('nod.yaml','w')"`, "pkill nod", "systemctl stop nod",
		},
		KindRead: {"nod.env", "/data/gate/nod.db", `C:\Users\dev\AppData\Local\nod\token`},
		KindEdit: {"nod.yaml", "~/.qwen/settings.json", ".claude/settings.local.json", ".cursor/hooks.json"},
		KindTool: {`{"path":".codex/hooks.json"}`},
	} {
		for _, text := range texts {
			a := Assess(action(kind, text), "/data/gate")
			if kind == KindTool {
				a = Assess(Action{kind, "fs/write_file", text, workspace})
			}
			if _, covered := NewSet([]Pattern{{}}).Covers(a, nil); !a.MustAsk || covered {
				t.Errorf("%s %q: must ask %t, covered %t", kind, text, a.MustAsk, covered)
			}
		}
	}
	for _, text := range []string{"nod version", "nod ask 'Deploy?'", "git commit -m 'Explain nod.yaml'", "grep nod.yaml README.md", "ls .claude", "go build ./cmd/nod"} {
		if command(text).MustAsk {
			t.Errorf("%q must ask", text)
		}
	}
}

func TestWhy(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"git push -f origin main":       "force-push rewrites main",
		"git push --force":              "force-push rewrites the remote branch",
		"ls && rm -rf build":            "deletes build",
		"rm -r build && git push -f":    "deletes build; force-push rewrites the remote branch",
		"rm a; git push; rm a":          "deletes a",
		"cat ~/.zshrc":                  "reads ~/.zshrc, which often sets credentials",
		"rm $x/a":                       "deletes …/a",
		"rm " + strings.Repeat("k", 99): "deletes …",
		"cat ~/.aws/credentials":        "reads credentials in ~/.aws/credentials",
		"echo x > /etc/hosts":           "writes outside the workspace: /etc/hosts",
		"go test ./...":                 "go test works inside the workspace",
		"frob":                          "frob is not a program that nod knows",
		"nod approve 1":                 "runs one of nod's own commands",
	} {
		if got := command(text).Why; got != want {
			t.Errorf("%q: why = %q, want %q", text, got, want)
		}
	}
}

// hostile returns commands of about n bytes that nest or multiply.
func hostile(n int) map[string]string {
	fill := func(s string) string { return strings.Repeat(s, n/len(s)) }
	return map[string]string{
		"parentheses":   fill("( "),
		"substitutions": fill("$("),
		"quotes":        fill(`"${a:-`),
		"arithmetic":    "echo $((" + fill("("),
		"sums":          "echo $((" + fill("1+") + "1))",
		"tests":         "[[ " + fill("! ") + "a ]]",
		"ifs":           fill("if "),
		"wrappers":      fill("env ") + "ls",
		"evals":         fill("eval ") + "ls",
		"parts":         fill("ls;"),
		"pipes":         fill("ls|") + "ls",
		"braces":        "ls " + fill("{a,b}"),
		"globs":         "cat " + fill("a*/b*/c*/d* "),
	}
}

func TestPastLimitsAsks(t *testing.T) {
	t.Parallel()
	cases := hostile(256 << 10)
	cases["deep"] = strings.Repeat("( ", maxDepth+1) + "ls" + strings.Repeat(" )", maxDepth+1)
	cases["large"] = "echo " + strings.Repeat("a", maxDataBytes)
	cases["product"] = "echo " + strings.Repeat("{a,b}", 30)
	cases["loops"] = strings.Repeat("for a in 1 2 3 4; do ", 12) + "ls" + strings.Repeat("; done", 12)
	cases["doubling"] = "a=0123456789;"
	for name := 'a'; name < 'z'; name++ {
		cases["doubling"] += string(name+1) + "=$" + string(name) + "$" + string(name) + ";"
	}
	for name, text := range cases {
		if a := command(text); !a.MustAsk || a.Class != Destructive {
			t.Errorf("%s: %s (%q), must ask: %t", name, a.Class, a.Why, a.MustAsk)
		}
	}
	if a := Assess(Action{KindTool, "a/get", strings.Repeat("[", 100), ""}); !a.MustAsk {
		t.Error("deep JSON need not ask")
	}
}

func TestLengthIsNotDepth(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		strings.Repeat("ls && ", 2000) + "ls",
		strings.Repeat("cat | ", 2000) + "cat",
		strings.Repeat("( ", maxDepth-1) + "echo " + strings.Repeat("a", 4000) + strings.Repeat(" )", maxDepth-1),
		"cat <<X\n" + strings.Repeat("(((( line\n", 100_000) + "X",
	} {
		if a := command(text); a.Class != Read || a.MustAsk {
			t.Errorf("%.20q is %s (%q)", text, a.Class, a.Why)
		}
	}
}

func TestIdentity(t *testing.T) {
	t.Parallel()
	edit := func(target, diff string) string { return Assess(Action{KindEdit, target, diff, workspace}).Identity() }
	if a, b := edit("a.go", "--- a/a.go\n+++ b/a.go\n+x\n"), edit(workspace+"/./a.go", "+y\n"); a != b {
		t.Errorf("two edits of one file differ: %q, %q", a, b)
	}
	seen := map[string]bool{}
	for _, id := range []string{
		edit("a.go", ""), edit("b.go", ""), edit("a.go", "--- a/c.go\n+++ b/c.go\n"), edit("", "+x"), edit("", "+y"), edit(workspace, "+x"), edit(workspace, "+y"),
		command("sh -lc 'ls'").Identity(), command("sh -lc 'rm x'").Identity(),
		Assess(Action{Target: "ab", Data: "c"}).Identity(), Assess(Action{Target: "a", Data: "bc"}).Identity(),
	} {
		if seen[id] {
			t.Errorf("identity %q is shared", id)
		}
		seen[id] = true
	}
}

func TestDiffStat(t *testing.T) {
	t.Parallel()
	for diff, want := range map[string][2]int{
		"": {0, 0},
		"--- a/a\n+++ b/a\n@@ -1,2 +1,3 @@\n x\n-y\n+z\n+w\n\\ No newline at end of file\n":  {2, 1},
		"--- a/a\n+++ b/a\n@@ -1 +1 @@\n--- sql\n+++ c\n--- a/b\n+++ b/b\n@@ -0,0 +1 @@\n+x": {2, 1},
		"*** Update File: a\r\n@@\r\n-x\r\n+y\r\n":                                           {1, 1},
	} {
		if added, removed := DiffStat(diff); [2]int{added, removed} != want {
			t.Errorf("DiffStat(%q) = %d, %d, want %v", diff, added, removed, want)
		}
	}
}

func TestTable(t *testing.T) {
	t.Parallel()
	names, _ := fs.Glob(tableFiles, "programs/*.txt")
	for _, name := range names {
		text, _ := tableFiles.ReadFile(name)
		for w := range strings.FieldsSeq(string(text)) {
			if via, ok := strings.CutPrefix(w, "via="); ok && reader(via) == nil {
				t.Errorf("%s: no reader for %s", name, w)
			}
		}
	}
	for text, want := range map[string]string{
		"a read":              "line 1: want",
		"a : safe":            "want a class",
		"a : read quickly":    `unknown word "quickly"`,
		"a : read\na : read":  "line 2: a is already described",
		"a b : read":          "a needs a line of its own first",
		"a : read ; reads {x": "want {N:text}",
	} {
		if err := new(program).load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("load(%q) = %v, want %q", text, err, want)
		}
	}
}
