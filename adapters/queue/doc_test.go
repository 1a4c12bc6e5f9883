//go:build unix

package queue_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/adapters/queue"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
)

func python(t *testing.T) string {
	t.Helper()
	for _, program := range []string{"python3", "/usr/bin/python3"} {
		if exec.CommandContext(t.Context(), program, "-c", "import redis").Run() == nil {
			return program
		}
	}
	t.Fatal("install Python's Redis client (apt-get install python3-redis, or pip install redis)")
	return ""
}

func TestTheDocumentedAgent(t *testing.T) {
	t.Parallel()
	doc, err := os.ReadFile("../../docs/queue.md")
	check(t, err)
	_, source, _ := strings.Cut(string(doc), "```python\n")
	source, _, _ = strings.Cut(source, "```")
	if lines := strings.Count(source, "\n"); lines != 10 {
		t.Errorf("the agent has %d lines", lines)
	}
	program := python(t)

	for name, test := range map[string]struct {
		verdict approvals.Verdict
		then    string // the rest of deploy.sh
		stop    bool
		result  approvals.Result
	}{
		"approved":              {approvals.Approve, "exit 0", false, approvals.Completed},
		"cancelled":             {approvals.Cancel, "exit 0", false, ""},
		"stopped while it runs": {approvals.Approve, "exec sleep 100", true, approvals.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			r, dir := served(t), t.TempDir()
			grantAccess(t, r.rdb)
			// Another test's child may inherit the file while it is open, and then it cannot be run.
			write := exec.CommandContext(t.Context(), "sh", "-c", "cat >deploy.sh && chmod +x deploy.sh")
			write.Dir, write.Stdin = dir, strings.NewReader("#!/bin/sh\n: >ran\n"+test.then+"\n")
			check(t, write.Run())
			ran := func() bool { _, err := os.Stat(filepath.Join(dir, "ran")); return err == nil }

			cmd := exec.CommandContext(t.Context(), program, "-c", source)
			cmd.Dir, cmd.Stderr = dir, t.Output()
			cmd.Env = append(os.Environ(), "REDIS_URL=redis://"+queue.User(r.name)+":"+password+"@"+r.server.Addr)
			check(t, cmd.Start())
			id := r.pending(1)[0].ID
			if r.decide(id, test.verdict); test.stop {
				approvalstest.Eventually(t, "the command runs", ran)
				r.stop("")
			}
			approved := test.verdict == approvals.Approve
			if err := cmd.Wait(); (err == nil) != approved || ran() != approved {
				t.Errorf("the agent ended with %v; the command ran: %v", err, ran())
			}
			r.pending(0)
			request, err := r.ops.Get(t.Context(), alice, id)
			if check(t, err); request.Result != test.result {
				t.Errorf("the result is %q, want %q", request.Result, test.result)
			}
		})
	}
}
