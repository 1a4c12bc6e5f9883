package bot

import (
	"unicode/utf8"

	"github.com/nod-approvals/nod/approvals"
)

// Clip returns both ends of a text that has more than limit characters, and how
// many lie between them. A shorter text is all in head. Both ends are visible.
func Clip(text string, limit int) (head string, missing int, tail string) {
	missing = utf8.RuneCountInString(text) - limit
	if missing <= 0 {
		return approvals.Visible(text), 0, ""
	}
	from, to := 0, len(text)
	for range limit - limit/3 {
		_, size := utf8.DecodeRuneInString(text[from:])
		from += size
	}
	for range limit / 3 {
		_, size := utf8.DecodeLastRuneInString(text[:to])
		to -= size
	}
	return approvals.Visible(text[:from]), missing, approvals.Visible(text[to:])
}
