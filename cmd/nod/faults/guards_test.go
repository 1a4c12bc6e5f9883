//go:build unix

package faults

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// TestGuards shows that the trials can fail: it builds nod without one of its
// guards, and expects the breach that the guard prevents.
func TestGuards(t *testing.T) {
	t.Parallel()
	for name, guard := range map[string]struct {
		file  string
		edits []string // old, new, old, new…
		want  []breach
	}{
		// The records in memory go too: unchecked, they leave nod too broken to finish a trial.
		"no version checks":           {"approvals/update.go", []string{"Checks: d.checks(), ", "", "c.recall(f)", "&draft{}, false"}, []breach{twoOutcomes, inexplicable}},
		"no stop check":               {"approvals/machine_policy.go", []string{"if s.stopped() {", "if false {"}, []breach{afterStop, inexplicable}},
		"no look-up before reposting": {"bot/doubts.go", []string{"(-chatSkew), doubtful", "(-chatSkew), doubtful && false"}, []breach{secondCard}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			overlay := patch(t, guard.file, guard.edits)
			if !*full {
				return // it is enough that the patch still applies
			}
			broken, err := nodtest.Build(t.TempDir(), "-overlay", overlay)
			if err != nil {
				t.Fatal(err)
			}
			found := trial{
				program: broken, store: (*rig).onRedis, replicas: 2, requests: 2000, sessions: 16,
				chats: 300 * time.Millisecond, faults: map[fault]int{killReplica: 3},
			}.run(t)
			for _, breach := range guard.want {
				if n := len(found.cases[breach]); n == 0 {
					t.Errorf("found no %s", breach)
				} else {
					t.Logf("found %d %s", n, breach)
				}
			}
		})
	}
}

// patch returns a file for go build -overlay that replaces some text in one of the module's files.
func patch(t *testing.T, file string, edits []string) string {
	path, err := filepath.Abs(filepath.Join("../../..", file))
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(path)
	for edit := range slices.Chunk(edits, 2) {
		if n := strings.Count(string(source), edit[0]); n != 1 {
			t.Fatalf("%s has %q %d times (%v); bring this test up to date", file, edit[0], n, err)
		}
	}
	dir := t.TempDir()
	patched, overlay := filepath.Join(dir, "patched.go"), filepath.Join(dir, "overlay.json")
	for name, text := range map[string]string{
		patched: strings.NewReplacer(edits...).Replace(string(source)),
		overlay: encode(map[string]map[string]string{"Replace": {path: patched}}),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return overlay
}
