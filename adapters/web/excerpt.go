package web

import (
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/bot"
)

// How much of an action's data a card in the inbox holds.
const (
	cardChars = 1600
	cardLines = 32
)

// An excerpt is an action's data made visible: all of it, or both of its ends.
type excerpt struct {
	Head    []block
	Missing int // characters
	Tail    []block
}

// A block is some lines. The browser lays out only the blocks that are in view.
type block []run

// A run is neighbouring lines of one colour.
type run struct{ Class, Text string }

func whole(a approvals.Action) excerpt {
	return excerpt{Head: blocks(approvals.Visible(a.Data), a.Kind)}
}

func clipped(a approvals.Action) excerpt {
	for limit := cardChars; ; limit = limit * 2 / 3 {
		head, missing, tail := bot.Clip(a.Data, limit)
		if missing > 0 {
			head, tail = head+"…", "…"+tail // which also keeps the end of a line from being coloured as its start
		}
		if strings.Count(head+tail, "\n") <= cardLines {
			return excerpt{blocks(head, a.Kind), missing, blocks(tail, a.Kind)}
		}
	}
}

// blocks splits text into runs that make it up exactly, coloured if it is a diff.
func blocks(text string, kind risk.Kind) []block {
	const (
		blockLines = 200
		maxRuns    = 20_000 // the rest stays plain, so that no diff makes half a million elements
	)
	var all []block
	var lines, runs, start, end int
	for line := range strings.Lines(text) {
		class := ""
		if kind == risk.KindEdit && runs < maxRuns {
			class = diffClass(line)
		}
		if lines%blockLines == 0 {
			all = append(all, nil)
		}
		b := &all[len(all)-1]
		if len(*b) == 0 || (*b)[len(*b)-1].Class != class {
			*b, start = append(*b, run{Class: class}), end
			runs++
		}
		lines, end = lines+1, end+len(line)
		(*b)[len(*b)-1].Text = text[start:end]
	}
	return all
}

// diffClass goes by the first character alone. An added line can look like a
// file's header, and must not be played down as one.
func diffClass(line string) string {
	switch line[0] {
	case '+':
		return "added"
	case '-':
		return "removed"
	case '@':
		return "hunk"
	}
	return ""
}
