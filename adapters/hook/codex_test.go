//go:build agents

package hook_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/approvals"
)

// Wherever both accept a patch, the card must show what Codex then does.
func TestAgentsPatchAsTheDiffShows(t *testing.T) {
	codex := installed(t, "@openai/codex-*/vendor/*/bin/codex")
	a := newRig(t, inMode(approvals.ModeFull)).agent("codex")
	compared := 0
	rapid.Check(t, func(t *rapid.T) {
		text := func(most int, from ...string) string {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(from), 1, most).Draw(t, ""), "")
		}
		before := strings.ReplaceAll(text(12, "a\n", "b\n", " a\n", "b \n", "\n"), "\n", text(1, "\n", "\n", "\r\n")) + text(1, "", "a")
		var body string
		for range rapid.IntRange(1, 2).Draw(t, "chunks") {
			body += text(1, "@@\n", "@@ a\n") + text(3, "-a\n", "-b\n", " a\n", " b\n", "+c\n", "+\n", "\n") + text(1, "", "", "*** End of File\n")
		}
		change := patch("*** Update File: f\n" + body)
		a.write("f", before)
		if a.send(a.call(approvals.NewID(), change.tool, `{"command":`+quote(change.input)+`}`))() != "" {
			return
		}
		apply := exec.Command(codex, "--codex-run-as-apply-patch", change.input)
		apply.Dir, apply.Env = a.project, a.environ()
		if apply.Run() != nil {
			return
		}
		compared++
		after, _ := os.ReadFile(a.path("f"))
		want := udiff.Unified("a/f", "b/f", before, string(after))
		for last, err := range a.alice.History(t.Context(), approvals.Filter{}) {
			a.check(err)
			if got := a.get(last.ID).Action.Data; got != want && (want != "" || strings.Contains(got, "@@")) {
				t.Fatalf("on %q the patch %q shows as\n%q\nbut does\n%q", before, body, got, want)
			}
			break
		}
	})
	if compared == 0 {
		t.Error("Codex applied no patch")
	}
}
