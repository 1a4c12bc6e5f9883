package risk

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"
)

// An Action is what an agent wants to do. Its Kind says what Target and Data mean.
type Action struct {
	Kind                    Kind
	Target, Data, Workspace string
}

// An Assessment is the judgement of one action.
type Assessment struct {
	Class   Class
	Why     string // short, for the card; it may quote the action
	MustAsk bool   // no mode and no allow rule may let the action through

	action Action
	parts  []string
}

// Assess judges an action.
func Assess(act Action) Assessment {
	a := Assessment{Class: Impact, Why: "reaches outside the workspace", action: act, parts: []string{act.Target}}
	switch act.Kind {
	case KindPlan:
		a.Class, a.Why = Read, "a plan changes nothing"
	case KindRead, KindEdit:
		p := path.Clean(act.Target)
		if act.Workspace != "" {
			p = strings.TrimPrefix(p, path.Clean(act.Workspace)+"/")
		}
		a.parts = []string{p}
		if len(act.Workspace) > 1 && !strings.ContainsAny(p[:1], "/.~") && !strings.Contains(p, "/.") {
			a.Class, a.Why = Read, "reads in the workspace"
			if act.Kind == KindEdit {
				a.Class, a.Why = Change, "edits in the workspace"
			}
		}
	case KindCommand:
		a.command()
	}
	a.MustAsk = strings.Contains(act.Target, "nod.yaml") || slices.ContainsFunc(a.parts, func(p string) bool {
		return strings.HasPrefix(p, "nod ") || strings.Contains(p, "nod.yaml")
	})
	return a
}

func (a *Assessment) command() {
	a.Class, a.Why, a.parts = Read, "only reads", nil
	raise := func(c Class, why string) {
		if c.Above(a.Class) {
			a.Class, a.Why = c, why
		}
	}
	f, err := syntax.NewParser().Parse(strings.NewReader(a.action.Data), "")
	if err != nil {
		raise(Destructive, "cannot be parsed")
		return
	}
	syntax.Walk(f, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Redirect, *syntax.Assign:
			raise(Impact, "redirects or sets variables")
			a.parts = append(a.parts, "")
		case *syntax.CallExpr:
			s := a.action.Data[n.Pos().Offset():n.End().Offset()]
			a.parts = append(a.parts, s)
			is := func(ps ...string) bool {
				return slices.ContainsFunc(ps, func(p string) bool { return strings.HasPrefix(s+" ", p+" ") })
			}
			switch {
			case is("ls", "pwd", "echo", "git status"):
			case is("go test", "go build", "git commit", "npm test", "npm run", "make"):
				raise(Change, "builds, tests or commits")
			case is("rm", "eval", "sh", "bash", "terraform destroy", "git push --force", "git push -f"):
				raise(Destructive, "deletes, or runs code that cannot be seen")
			default:
				raise(Impact, "unknown program")
			}
		}
		return true
	})
}

// Identity is what an exact remembered rule compares.
func (a Assessment) Identity() string {
	if k := a.action.Kind; (k == KindRead || k == KindEdit) && a.action.Target != "" {
		return a.parts[0]
	}
	return a.action.Target + "\x00" + a.action.Data
}

// Similar proposes a pattern for actions of the same type, or "" where none is safe.
func (a Assessment) Similar() string {
	if a.action.Kind == KindCommand && a.Class == Change && len(a.parts) == 1 {
		w := strings.Fields(a.parts[0])
		return strings.Join(w[:min(2, len(w))], " ") + " *"
	}
	return ""
}

// A Pattern picks actions. An empty Kind matches every kind, and an empty
// Match every action of the kind.
type Pattern struct {
	Kind  Kind
	Match string
}

// Validate reports what is wrong with the pattern.
func (p Pattern) Validate() error {
	_, err := doublestar.Match(p.Match, "")
	return err
}

func (p Pattern) matches(kind Kind, part string) bool {
	if kind == KindCommand {
		prefix, more := strings.CutSuffix(p.Match, " *")
		return part == prefix || more && strings.HasPrefix(part, prefix+" ")
	}
	return doublestar.MatchUnvalidated(p.Match, part)
}

// A Set is a list of patterns, safe for concurrent use.
type Set struct{ patterns []Pattern }

// NewSet compiles patterns.
func NewSet(patterns []Pattern) *Set { return &Set{slices.Clone(patterns)} }

// Touches returns the first usable pattern that matches any part of the action.
func (s *Set) Touches(a Assessment, usable func(i int) bool) (int, bool) {
	return s.first(a, usable, func(p Pattern) bool {
		return slices.ContainsFunc(a.parts, func(part string) bool { return p.matches(a.action.Kind, part) })
	})
}

// Covers returns a usable pattern that allows the whole action.
func (s *Set) Covers(a Assessment, usable func(i int) bool) (int, bool) {
	return s.first(a, usable, func(p Pattern) bool { return len(a.parts) == 1 && p.matches(a.action.Kind, a.parts[0]) })
}

func (s *Set) first(a Assessment, usable func(int) bool, match func(Pattern) bool) (int, bool) {
	for i, p := range s.patterns {
		if (p.Kind == "" || p.Kind == a.action.Kind) && (p.Match == "" || match(p)) && (usable == nil || usable(i)) {
			return i, true
		}
	}
	return 0, false
}

// DiffStat counts the lines that a unified diff adds and removes.
func DiffStat(diff string) (added, removed int) {
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		case line[0] == '+':
			added++
		case line[0] == '-':
			removed++
		}
	}
	return added, removed
}
