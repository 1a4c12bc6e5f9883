package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/screen"
)

// A Mistake is one thing that is wrong in a file.
type Mistake struct {
	File    string
	Line    int
	Key     string // such as channels.ops.mode; empty if the line could not be read
	Message string // says what is allowed, and holds no secret
}

func (m Mistake) String() string {
	if m.Key == "" {
		return fmt.Sprintf("%s:%d: %s", m.File, m.Line, m.Message)
	}
	return fmt.Sprintf("%s:%d: %s: %s", m.File, m.Line, m.Key, m.Message)
}

// Mistakes is all that is wrong in a file, one to a line.
type Mistakes []Mistake

func (ms Mistakes) Error() string {
	lines := make([]string, len(ms))
	for i, m := range ms {
		lines[i] = m.String()
	}
	return strings.Join(lines, "\n")
}

func (ms Mistakes) sorted() Mistakes {
	slices.SortStableFunc(ms, func(a, b Mistake) int { return cmp.Compare(a.Line, b.Line) })
	return ms
}

// shown makes a value fit for a message. It may be a secret in the wrong place.
func shown(text string) string {
	return approvals.Line(screen.Mask(text), 70)
}

func quote(text string) string { return `"` + shown(text) + `"` }

func names[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// known lists the names that a mistaken one could have meant.
func known[V any](m map[string]V) string {
	return approvals.Line(cmp.Or(strings.Join(names(m), ", "), "none"), 200)
}
