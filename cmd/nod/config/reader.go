package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/screen"
)

// A reader fills a Config, and goes on after a mistake so that one run shows them all.
type reader struct {
	*Config
	mistakes Mistakes
	claims   map[string]*node // who has each token, account and room
}

func (r *reader) fail(at *node, format string, args ...any) {
	r.mistakes = append(r.mistakes, Mistake{r.Path, at.line, at.path, screen.Mask(fmt.Sprintf(format, args...))})
}

// claim notes that something is taken, and refuses it the second time.
func (r *reader) claim(at *node, thing, rule string) {
	if first := r.claims[thing]; first != nil {
		r.fail(at, "is the same as %s on line %d: %s", first.path, first.line, rule)
		return
	}
	r.claims[thing] = at
}

// entries returns what a mapping holds, without repeated keys. n may be nil.
func (r *reader) entries(n *node) []*node {
	if n == nil || n.shape == empty {
		return nil
	}
	if n.shape != mapping {
		r.fail(n, `must hold "key: value" pairs, with a space after each colon`)
		return nil
	}
	var entries []*node
	lines := map[string]int{}
	for _, child := range n.children {
		entry := *child
		entry.path = strings.TrimPrefix(n.path+"."+shown(entry.name), ".")
		if line, repeated := lines[entry.name]; repeated {
			r.fail(&entry, "is already given on line %d: keep one", line)
			continue
		}
		lines[entry.name] = entry.line
		entries = append(entries, &entry)
	}
	return entries
}

// named returns the entries of a mapping whose keys are names.
func (r *reader) named(n *node) []*node {
	entries := r.entries(n)
	for _, entry := range entries {
		if err := CheckName(entry.name); err != nil {
			r.fail(entry, "%v", err)
		}
	}
	return entries
}

// CheckName reports what is wrong with the name of a channel, agent or person.
func CheckName(name string) error {
	if !madeOf(name, "abcdefghijklmnopqrstuvwxyz-"+digits) || len(name) > 64 {
		return errors.New("a name is 1 to 64 lower-case letters, digits and -")
	}
	return nil
}

const digits = "0123456789"

func madeOf(text, characters string) bool { return text != "" && strings.Trim(text, characters) == "" }

// fields returns the entries of a mapping by key, and refuses other keys than those allowed.
func (r *reader) fields(n *node, allowed ...string) map[string]*node {
	fields := map[string]*node{}
	for _, entry := range r.entries(n) {
		if !slices.Contains(allowed, entry.name) {
			r.fail(entry, "unknown key: the keys here are %s", strings.Join(allowed, ", "))
		}
		fields[entry.name] = entry
	}
	return fields
}

// list returns the items of a sequence. A single value is a list of one. n may be nil.
func (r *reader) list(n *node) []*node {
	if n == nil || n.shape == empty {
		return nil
	}
	if n.shape != sequence {
		return []*node{n}
	}
	items := make([]*node, len(n.children))
	for i, child := range n.children {
		item := *child
		item.path = n.path
		items[i] = &item
	}
	return items
}

// value sets *into to what parse makes of a scalar, and reports whether it did. n may be nil.
func value[T any](r *reader, n *node, into *T, parse func(string) (T, error)) bool {
	if n == nil {
		return false
	}
	if n.shape == sequence || n.shape == mapping {
		r.fail(n, "must be a single value: put quotes round one that holds a bracket, or a colon and a space")
		return false
	}
	parsed, err := parse(n.text)
	switch {
	case err != nil && n.shape == empty:
		r.fail(n, "is empty (# starts a comment): %v", err)
	case err != nil:
		r.fail(n, "%v", err)
	default:
		*into = parsed
	}
	return err == nil
}

// oneOf returns a parser of a choice, in any letter case.
func oneOf[T ~string](what string, allowed []T) func(string) (T, error) {
	return func(text string) (T, error) { return approvals.OneOf(what, T(text), allowed) }
}
