//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/adapters/process/undo"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

func (r *rig) asAgent(args ...string) *job {
	return r.launch(r.server.Command(nodtest.Agent, args...))
}

func TestStopAllEndsARunAfterACrash(t *testing.T) {
	t.Parallel()
	r := newRig(t, "bolt", "slack")
	run := r.asAgent("run", "--", "sh", "-c", `"$0" exec -- touch joined; sleep 90`, program)
	card := r.card("touch joined", "Expires")
	r.server.Kill()
	r.must(r.server.Restart())
	r.tap(card, "Stop All")
	r.exits(run, 12)
}

func TestExecExitCodes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "bolt", "slack")
	if out := r.exits(r.asAgent("exec", "echo", "-n", "unasked"), 0); out != "unasked" {
		t.Errorf("printed %q", out)
	}
	r.exits(r.asAgent("exec"), 2)
	r.exits(r.asAgent("exec", "--mode", "full", "--", "true"), 2)
	for label, code := range map[string]int{"Approve": 7, "Cancel": 10} {
		j := r.asAgent("exec", "--confirm", "--", "sh", "-c", "exit 7", "for-"+label)
		r.tap(r.card("for-"+label, "Expires"), label)
		r.exits(j, code)
	}
}

func TestMCPProxyStartsAndEndsItsServer(t *testing.T) {
	t.Parallel()
	r := newRig(t, "bolt", "slack")
	cmd := r.server.Command(nodtest.Agent, "mcp", "--name", "shop", "--", "sh", "-c",
		`read call; echo "{\"id\":1,\"result\":{\"token\":\"$NOD_TOKEN\"}}"; sleep 90 & exit 3`)
	stdin, err := cmd.StdinPipe()
	r.must(err)
	proxy := r.launch(cmd)
	fmt.Fprintln(stdin, `{"id":1,"method":"tools/call","params":{"name":"refund"}}`)
	r.tap(r.card("shop/refund", "Expires"), "Approve")
	if out := r.exits(proxy, 3); out != `{"id":1,"result":{"token":""}}`+"\n" {
		t.Errorf("the client heard %q", out)
	}
}

func TestUndoCommand(t *testing.T) {
	t.Parallel()
	r := &rig{T: t, site: &nodtest.Site{Program: program, Dir: t.TempDir()}}
	copies := undo.Open(filepath.Join(r.site.DataDir(), "undo"))
	for _, name := range []string{"a", "b", "theirs"} {
		path := filepath.Join(r.site.Dir, name)
		r.must(errors.Join(copies.Before("release", path), os.WriteFile(path, nil, 0o600), copies.After("release", path)))
	}
	r.must(os.WriteFile(filepath.Join(r.site.Dir, "theirs"), []byte("mine"), 0o600))
	for _, step := range []struct {
		args string
		code int
		says string
	}{
		{"", 0, "release  3"}, {"rel", 0, "refused"}, {"--all", 2, ""}, {"other", 1, ""},
		{"rel a", 0, "removed"}, {"rel --all", 1, "removed"}, {"", 0, "release  1"},
	} {
		out := r.exits(r.launch(r.site.Command(nil, strings.Fields("undo "+step.args)...)), step.code)
		if !strings.Contains(out, step.says) {
			t.Errorf("nod undo %s printed %q", step.args, out)
		}
	}
}

func TestARefusedRunLeavesNoSession(t *testing.T) {
	t.Parallel()
	r := newRig(t, "bolt", "slack")
	r.exits(r.launch(r.server.Command(nodtest.Alice, "stop", "all")), 0)
	r.exits(r.launch(r.server.Command(nodtest.Agent, "run", "--session", "refused", "--", "true")), 12)
	r.exits(r.launch(r.server.Command(nodtest.Alice, "resume", "all")), 0)
	if out := r.exits(r.launch(r.server.Command(nodtest.Alice, "list", "sessions", "--json")), 0); out != "" {
		t.Errorf("a session that never started is open: %s", out)
	}
}
