package risk

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Pattern picks actions. An empty Kind matches every kind, and an empty
// Match every action of the kind.
type Pattern struct {
	Kind  Kind
	Match string
}

// Validate reports what is wrong with the pattern, in words for an operator.
func (p Pattern) Validate() error {
	if p.Kind != "" && !slices.Contains(Kinds(), p.Kind) {
		return fmt.Errorf("unknown kind %q: want one of %v", p.Kind, Kinds())
	}
	if len(p.Match) > maxPathBytes {
		return fmt.Errorf("match is longer than %d bytes", maxPathBytes)
	}
	// Any text is a pattern for a custom action, so one without a kind is held to what it looks like.
	kind := p.Kind
	switch {
	case kind == "" && strings.Contains(p.Match, " "):
		kind = KindCommand
	case kind == "" && strings.Contains(p.Match, "://"):
		kind = KindNetwork
	case kind == "":
		kind = KindEdit
	}
	if _, err := compile(kind, p.Match); err != nil {
		return fmt.Errorf("match %q: %w", p.Match, err)
	}
	return nil
}

func (p Pattern) kinds() []Kind {
	if p.Kind == "" {
		return Kinds()
	}
	return []Kind{p.Kind}
}

// A matcher is a pattern compiled for one kind.
type matcher struct {
	index   int
	all     bool
	text    string
	command commandPattern
	address address
}

func compile(kind Kind, match string) (m matcher, err error) {
	m.text = strings.TrimSpace(match)
	if m.text == "" && match != "" {
		return m, errors.New("it is blank: leave it out to match every action")
	}
	isPath := kind == KindRead || kind == KindEdit
	if m.all = match == "" || m.text == "*" && !isPath; m.all {
		return m, nil
	}
	switch {
	case kind == KindCommand:
		m.command, err = parseCommandPattern(m.text)
	case kind == KindNetwork:
		m.address, err = parseAddressPattern(m.text)
	case isPath, kind == KindTool:
		if isPath && (hasDrive(m.text) || strings.Contains(m.text, `\*`) && !strings.Contains(m.text, "/")) {
			m.text = strings.ReplaceAll(m.text, `\`, "/")
		}
		if isPath && strings.HasSuffix(m.text, "/") {
			m.text += "**"
		}
		// Matching tries every alternative, so their number is bounded.
		if !doublestar.ValidatePattern(m.text) || strings.Count(m.text, "{") > 4 {
			err = errors.New("want a glob such as docs/**/*.md or github/get_*, with every [ and { closed and at most four {")
		}
	}
	return m, err
}

// touches is the test for reject and ask rules, other than of commands.
func (m *matcher) touches(a Assessment) bool {
	switch a.action.Kind {
	case KindRead, KindEdit:
		return slices.ContainsFunc(a.paths, func(file string) bool { return m.matchesPath(a.place, file, true) })
	case KindNetwork:
		return m.address.touches(a.action.Target)
	case KindTool:
		return matchesTool(strings.ToLower(m.text), strings.ToLower(a.action.Target))
	case KindPlan:
		return wild(m.text, a.action.Data)
	}
	return wild(strings.ToLower(m.text), strings.ToLower(strings.TrimSpace(a.action.Target)))
}

// allows is the test for allow rules on actions that have only one part.
func (m *matcher) allows(a Assessment) bool {
	switch a.action.Kind {
	case KindNetwork:
		return m.address.allows(a.action.Target)
	case KindTool:
		return matchesTool(m.text, a.action.Target)
	case KindPlan:
		return wild(m.text, a.action.Data)
	}
	return wild(m.text, a.action.Target)
}

// matchesTool takes a pattern without a slash for the name of a server.
func matchesTool(pattern, target string) bool {
	if !strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Dir(target)) {
		return true
	}
	return doublestar.MatchUnvalidated(pattern, target)
}

// allowsPath lets only a pattern that names it reach a credential or a start-up
// file: docs/** does not allow docs/.git/hooks, but .github/workflows/* allows its own.
func (m *matcher) allowsPath(a Assessment, file string) bool {
	if !m.matchesPath(a.place, file, false) {
		return false
	}
	return !a.guarded || a.place.marks(file, false)&^(suspect|a.place.marks(a.place.resolve(a.place.root, m.text), false)) == 0
}

// matchesPath matches a resolved path. The directory that a relative pattern
// starts from is compared as text, since its name may hold wildcards.
func (m *matcher) matchesPath(p *place, file string, fold bool) bool {
	pattern, base := path.Clean(m.text), p.root
	switch {
	case hasDrive(pattern):
		pattern, base, fold = pattern[:1]+pattern[2:], "/", true
	case pattern[0] == '/':
		pattern, base = pattern[1:], "/"
	case strings.HasPrefix(pattern, "~/"):
		pattern, base = pattern[2:], p.home
		if home := homeOf(file); fold && home != "" {
			base = home
		}
	case fold && strings.HasPrefix(pattern, "**/"): // a rule against **/*.pem means anywhere
		base = "/"
	}
	for strings.HasPrefix(pattern, "../") {
		pattern, base = pattern[3:], path.Dir(base)
	}
	if fold || p.windows {
		pattern, base, file = strings.ToLower(pattern), strings.ToLower(base), strings.ToLower(file)
	}
	base = strings.TrimSuffix(base, "/")
	return within(base, file) && doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(file[len(base):], "/"))
}
