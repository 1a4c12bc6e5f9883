//go:build agents

package mcp

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
)

func TestTheRealFilesystemServer(t *testing.T) {
	modules := os.Getenv("NOD_TEST_AGENTS")
	if modules == "" {
		t.Fatal("set NOD_TEST_AGENTS to a node_modules folder, or use make test-agents")
	}
	dir := t.TempDir()
	r := newRig(t, func(o *Options) { o.Ask.Workspace = dir })
	server := exec.Command("node", filepath.Join(modules, "@modelcontextprotocol/server-filesystem/dist/index.js"), dir)
	server.Env, server.Stdout, server.Stderr = []string{"HOME=" + t.TempDir()}, r.server.to, t.Output()
	stdin := must(server.StdinPipe())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = io.Copy(stdin, r.server); _ = stdin.Close() }()
	t.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	c := r.official()

	path := filepath.Join(dir, "notes.txt")
	approve, cancel, nobody := approvals.Decision{Verdict: approvals.Approve}, approvals.Decision{Verdict: approvals.Cancel}, approvals.Decision{}
	for _, step := range []struct {
		decision                  approvals.Decision
		tool, content, says, left string
	}{
		{cancel, "write_file", "one", "cancelled by alice", ""},
		{approve, "write_file", "two", "Successfully", "two"},
		{nobody, "read_text_file", "", "two", "two"},
		{approvals.Decision{Verdict: approvals.Approve, Edit: new(string(encode(map[string]string{"path": path, "content": "four"})))},
			"write_file", "three", "an approver changed", "four"},
		{approve, "write_file", injection, "Successfully", injection},
		{approve, "read_text_file", "", injection, injection}, // this approval answers the warning
	} {
		arguments := map[string]string{"path": path}
		if step.content != "" {
			arguments["content"] = step.content
		}
		text, _ := r.callWith(c, step.decision, step.tool, arguments)
		if left, _ := os.ReadFile(path); !strings.Contains(text, step.says) || string(left) != step.left {
			t.Fatalf("%+v said %q and left %q", step, text, left)
		}
	}
	r.stop()
	if text, failed := r.callWith(c, nobody, "read_text_file", map[string]string{"path": path}); !failed || !strings.Contains(text, "stopped") {
		t.Errorf("after a stop: %q", text)
	}
}
