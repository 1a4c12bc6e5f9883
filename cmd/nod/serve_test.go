package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
)

// runInPlace runs a command that ends by itself, in this process.
func runInPlace(t *testing.T, args ...string) (stdout, stderr string, code int) {
	var out, errOut strings.Builder
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&errOut)
	code = execute(t.Context(), root)
	return out.String(), errOut.String(), code
}

func TestTokenPrintsOnlyTheToken(t *testing.T) {
	t.Parallel()
	stdout, stderr, code := runInPlace(t, "token", "deploy-bot", "--channel", "ops")
	token := strings.TrimSuffix(stdout, "\n")
	if code != 0 || strings.ContainsAny(token, " \n") || strings.Contains(stderr, token) || !strings.Contains(stderr, approvals.HashToken(token)) {
		t.Errorf("exit code %d\n%s\n%s", code, stdout, stderr)
	}
}

func TestSetUpCommandsRefuseBadInput(t *testing.T) {
	t.Setenv("NOD_DATA_DIR", t.TempDir())
	bad := filepath.Join(t.TempDir(), "nod.yaml")
	if err := os.WriteFile(bad, []byte("channels:\n  ops: {mode: yolo}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		args []string
		code exitCode
		want string
	}{
		{[]string{"serve", "--config", bad}, exitFailure, "nod.yaml:2: channels.ops.mode"},
		{[]string{"serve", "--config", bad + ".missing"}, exitFailure, "nod.yaml.missing"},
		{[]string{"serve", "--listen", "7420"}, exitUsage, "--listen must be a host and port"},
		{[]string{"serve", "--log-format", "xml"}, exitUsage, "text, json"},
		{[]string{"token", "Deploy Bot"}, exitUsage, "lower-case"},
		{[]string{"backup", bad}, exitFailure, "--force"},
		{[]string{"restore", bad}, exitFailure, "not a backup"},
	} {
		if stdout, stderr, code := runInPlace(t, test.args...); code != int(test.code) || stdout != "" || !strings.Contains(stderr, test.want) {
			t.Errorf("%v: exit code %d\n%s\n%s", test.args, code, stdout, stderr)
		}
	}
}
