package risk

import (
	"iter"
	"strings"
)

// A Set is a list of patterns, compiled and indexed. It is safe for concurrent
// use. Its methods return a position in that list, and consider only positions
// that usable accepts; a nil usable accepts all.
type Set struct{ shelves map[shelf][]matcher }

// A shelf holds the matchers of one kind that can match one program, or with no
// program those that have to be tried on everything.
type shelf struct {
	kind    Kind
	program string
}

// NewSet compiles patterns. One that is not valid matches nothing.
func NewSet(patterns []Pattern) *Set {
	s := &Set{shelves: map[shelf][]matcher{}}
	for i, p := range patterns {
		for _, kind := range p.kinds() {
			m, err := compile(kind, p.Match)
			if err != nil || len(p.Match) > maxPathBytes {
				continue
			}
			m.index = i
			key := shelf{kind: kind}
			if !strings.Contains(m.command.program, "*") {
				key.program = m.command.program
			}
			s.shelves[key] = append(s.shelves[key], m)
		}
	}
	return s
}

// candidates yields, in order, the matchers for a kind and, if there is one, a command's part.
func (s *Set) candidates(kind Kind, p *part) iter.Seq[*matcher] {
	return func(yield func(*matcher) bool) {
		a := s.shelves[shelf{kind: kind}]
		var b []matcher
		if p != nil {
			b = s.shelves[shelf{kind, ruleName(p.words[0].text)}]
		}
		for len(a)+len(b) > 0 {
			if len(a) == 0 || len(b) > 0 && b[0].index < a[0].index {
				a, b = b, a
			}
			if !yield(&a[0]) {
				return
			}
			a = a[1:]
		}
	}
}

// A search looks for matchers, and remembers the earliest that it found.
type search struct {
	set    *Set
	kind   Kind
	usable func(int) bool
	first  int
	found  bool
}

func (s *search) find(p *part, match func(*matcher) bool) *matcher {
	if s.set == nil || p != nil && len(p.words) == 0 {
		return nil
	}
	for m := range s.set.candidates(s.kind, p) {
		if match(m) && (s.usable == nil || s.usable(m.index)) {
			if !s.found || m.index < s.first {
				s.first, s.found = m.index, true
			}
			return m
		}
	}
	return nil
}

// Touches is the test for reject and ask rules. It returns the first pattern
// that matches any part of the action.
func (s *Set) Touches(a Assessment, usable func(i int) bool) (i int, ok bool) {
	q := search{set: s, kind: a.action.Kind, usable: usable}
	q.find(nil, func(m *matcher) bool { return m.all || q.kind != KindCommand && m.touches(a) })
	for _, p := range a.parts {
		q.find(p, func(m *matcher) bool { return m.all || m.command.touches(p) })
	}
	return q.first, q.found
}

// Covers is the test for allow rules. Patterns may share the work, each matching
// some of the parts or paths; it then returns the first of them. Nothing covers
// an action that must ask.
func (s *Set) Covers(a Assessment, usable func(i int) bool) (i int, ok bool) {
	q := search{set: s, kind: a.action.Kind, usable: usable}
	if a.MustAsk {
		return 0, false
	}
	switch q.kind {
	case KindCommand:
		ok = q.coversParts(a.parts)
	case KindRead, KindEdit:
		ok = q.coversPaths(a)
	default:
		q.find(nil, func(m *matcher) bool { return m.all || m.allows(a) })
		ok = true
	}
	if !ok || !q.found {
		q.found = false
		q.find(nil, func(m *matcher) bool { return m.all })
	}
	return q.first, q.found
}

func (s *search) coversPaths(a Assessment) bool {
	for _, file := range a.paths {
		if s.find(nil, func(m *matcher) bool { return m.all || m.allowsPath(a, file) }) == nil {
			return false
		}
	}
	return true
}

func (s *search) coversParts(parts []*part) bool {
	ceiling := Read
	for _, p := range parts {
		if !p.aside && p.class.Above(ceiling) {
			ceiling = p.class
		}
	}
	// For a matched wrapper, how many of its last words the pattern left to a
	// wildcard. "sudo make *" vouches for make; "sudo *" vouches for nothing more.
	var unnamed map[*part]int
	for _, p := range parts {
		if p.aside && p.class.Above(ceiling) {
			return false
		}
		if len(p.words) == 0 {
			if p.class.Above(Change) {
				return false
			}
			continue
		}
		n, vouched := unnamed[p.wrapper]
		if !vouched || len(p.words) <= n || p.guarded && n > 0 {
			m := s.find(p, func(m *matcher) bool { return !m.all && m.command.allows(p) })
			if m == nil && p.class != Read {
				return false
			}
			if m == nil {
				continue
			}
			n = len(p.words) - m.command.literal
		}
		if unnamed == nil {
			unnamed = map[*part]int{}
		}
		unnamed[p] = n
	}
	return true
}
