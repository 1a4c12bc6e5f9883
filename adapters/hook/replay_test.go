package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
)

// The files in testdata are what the real agents sent in TestAgentsEditAsTheDiffShows.
func TestRecordedRuns(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex", "gemini", "qwen", "copilot"} {
		t.Run(name, func(t *testing.T) {
			a := newRig(t).agent(name)
			run, err := os.ReadFile(filepath.Join("testdata", name+".jsonl"))
			a.check(err)
			for payload := range strings.Lines(strings.NewReplacer(recordedProject, a.project, recordedHome, a.home).Replace(string(run))) {
				if reply := a.send(payload)(); reply != "" && !strings.Contains(reply, `"allow"`) {
					t.Errorf("%s\ngot %s", payload, reply)
				}
			}
			a.wantEdits(name)
			if state := a.settled()[0].SessionState; name != "qwen" && state != approvals.SessionEnded {
				t.Errorf("the session is %s, want ended", state)
			}
		})
	}
}

func TestSharedPayloads(t *testing.T) {
	t.Parallel()
	shared := os.Getenv("NOD_TEST_SHARED")
	if shared == "" {
		t.Skip("NOD_TEST_SHARED is not set")
	}
	for name := range dialects() {
		t.Run(name, func(t *testing.T) {
			a := newRig(t, inMode(approvals.ModeFull)).agent(name)
			files, _ := filepath.Glob(filepath.Join(shared, "platforms", "agents", "payloads", name, "*.json"))
			for _, file := range files {
				payload, err := os.ReadFile(file)
				a.check(err)
				reply := a.send(strings.ReplaceAll(string(payload), "/home/dev/project", a.project))()
				if reply != "" && !strings.Contains(reply, `"allow"`) {
					t.Errorf("%s got %s", file, reply)
				}
			}
		})
	}
}
