package hook

import (
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func TestADiffReadAsAPatchGivesTheNewText(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		// Lines differ, since a patch has no numbers to tell like ones apart.
		lines := rapid.SliceOfNDistinct(rapid.StringMatching(`[-+@*a-c]{1,4}\n`), 1, 40, rapid.ID).Draw(t, "lines")
		some := func() string {
			return lines[0] + strings.Join(slices.DeleteFunc(slices.Clone(lines[1:]), func(string) bool { return rapid.IntRange(0, 5).Draw(t, "") == 5 }), "")
		}
		before, after := some(), some()
		var body []string
		for i, line := range strings.Split(strings.TrimSuffix(udiff.Unified("a", "b", before, after), "\n"), "\n") {
			if strings.HasPrefix(line, "@@") {
				line = "@@"
			}
			if i >= 2 {
				body = append(body, line)
			}
		}
		chunks, err := parseChunks(body)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := applyChunks(before, chunks); got != after {
			t.Fatalf("got %q (%v), want %q", got, err, after)
		}
	})
}
