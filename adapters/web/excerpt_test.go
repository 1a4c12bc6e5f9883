package web

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

func textOf(blocks []block) (text string, runs int) {
	var b strings.Builder
	for _, block := range blocks {
		for _, run := range block {
			b.WriteString(run.Text)
			runs++
		}
	}
	return b.String(), runs
}

func TestExcerptAccountsForEveryCharacter(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.StringOf(rapid.RuneFrom([]rune("+-@ \n\naé"))).Draw(t, "piece")
		action := approvals.Action{Kind: risk.KindEdit, Data: strings.Repeat(piece, rapid.IntRange(1, 500).Draw(t, "times"))}
		if text, _ := textOf(whole(action).Head); text != action.Data {
			t.Fatalf("the whole text is %q", text)
		}
		e := clipped(action)
		head, _ := textOf(e.Head)
		tail, _ := textOf(e.Tail)
		head, tail = strings.TrimSuffix(head, "…"), strings.TrimPrefix(tail, "…")
		if !strings.HasPrefix(action.Data, head) || !strings.HasSuffix(action.Data, tail) ||
			utf8.RuneCountInString(head+tail)+e.Missing != utf8.RuneCountInString(action.Data) ||
			e.Missing > 0 && (head == "" || tail == "") || strings.Count(head+tail, "\n") > cardLines {
			t.Fatalf("the card has %q, misses %d, and has %q", head, e.Missing, tail)
		}
	})
}

func TestWorstDiffMakesFewElements(t *testing.T) {
	t.Parallel()
	diff := strings.Repeat("+\n-\n", approvals.MaxDataBytes/4)
	if text, runs := textOf(blocks(diff, risk.KindEdit)); text != diff || runs > 25_000 {
		t.Errorf("%d runs hold %d of %d bytes", runs, len(text), len(diff))
	}
}
