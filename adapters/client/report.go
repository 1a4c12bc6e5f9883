package client

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/nod-approvals/nod/approvals"
)

// overlap is how much of one part of a long output the next repeats, so that
// the screen sees a passage whole that lies across the cut.
const overlap = 64 << 10

// Report tells how an approved action went, and has its output screened for
// injection. Output may be of any size, and need not be text: what is past the
// server's limit goes in further calls.
//
// Unless the answer's SessionState is running or ended, the agent must not use
// the output. If it is paused, call WaitWhilePaused.
func (c *Client) Report(ctx context.Context, request string, report approvals.Report) (approvals.Request, error) {
	rest := strings.ToValidUTF8(report.Output, "\uFFFD")
	for {
		report.Output = rest[:runeStart(rest, approvals.MaxOutputBytes)]
		r, err := orWinner(deliver[approvals.Request](ctx, c, c.requestPath(request)+"/result", report))
		if err != nil || len(report.Output) == len(rest) {
			return r, err
		}
		rest = rest[runeStart(rest, len(report.Output)-overlap):]
	}
}

// runeStart returns the last place up to i at which valid text can be cut.
func runeStart(text string, i int) int {
	if i >= len(text) {
		return len(text)
	}
	for !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
