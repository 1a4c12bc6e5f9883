package risk

import (
	"path"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Past any of these limits an action is destructive and must ask, since nod has not seen all of it.
const (
	maxDataBytes   = 1 << 20
	maxPathBytes   = 4 << 10
	maxDepth       = 32      // of blocks, substitutions, wrappers and shells
	maxWords       = 50_000  // in a command, after expansion; paths in a diff
	maxExpandBytes = 4 << 20 // of those words together
)

// An Action is what an agent wants to do. Its Kind says what Target and Data mean.
type Action struct {
	Kind                    Kind
	Target, Data, Workspace string
}

// An Assessment is the judgement of one action.
type Assessment struct {
	Class   Class
	Why     string // short, for the card; it may quote the action, unmasked
	MustAsk bool   // no mode and no allow rule may let the action through

	action  Action
	place   *place
	parts   []*part  // of a command
	paths   []string // of a read or an edit, resolved and sorted
	guarded bool
}

// Assess judges an action. Own lists further absolute paths that belong to
// nod, such as a data directory that is not in the usual place.
func Assess(act Action, own ...string) Assessment {
	if act.Kind == "" {
		act.Kind = KindCustom
	}
	a := Assessment{action: act, place: newPlace(act.Workspace, own)}
	var v verdict
	switch {
	case len(act.Data) > maxDataBytes || len(act.Target) > maxPathBytes || len(act.Workspace) > maxPathBytes:
		v = pastLimit()
	case act.Kind == KindCommand:
		v, a.parts = judgeCommand(a.place, act.Target, act.Data)
	case act.Kind == KindRead:
		v, a.paths = judgeRead(a.place, act.Target)
	case act.Kind == KindEdit:
		v, a.paths = judgeEdit(a.place, act.Target, act.Data)
	case act.Kind == KindNetwork:
		v = judgeNetwork(a.place, act.Target)
	case act.Kind == KindTool:
		v = judgeTool(a.place, act.Target, act.Data)
	case act.Kind == KindPlan:
		v.raise(Read, "a plan changes nothing by itself")
	default:
		v.raise(Impact, "nod cannot tell what a custom action does")
	}
	a.Class, a.Why, a.MustAsk, a.guarded = v.class, v.why, v.mustAsk != "", v.guarded
	if a.MustAsk && a.Class != Destructive {
		a.Why = v.mustAsk
	}
	return a
}

// Identity is what an exact remembered rule compares: the resolved paths of a
// read or an edit, and otherwise target and data, unmasked. An edit whose paths
// cannot be told equals only the very same edit.
func (a Assessment) Identity() string {
	if len(a.paths) > 0 {
		return strings.Join(a.paths, "\x00")
	}
	return strconv.Itoa(len(a.action.Target)) + ":" + a.action.Target + a.action.Data
}

// A verdict gathers findings, and keeps the first of the worst.
type verdict struct {
	class   Class
	why     string
	mustAsk string // why a person has to be asked, if one has
	guarded bool   // touches a credential or a start-up file, which a wildcard does not allow
}

func (v *verdict) raise(c Class, why string) {
	if c.Above(v.class) {
		v.class, v.why = c, why
	}
}

func (v *verdict) add(other verdict) {
	v.raise(other.class, other.why)
	v.guarded = v.guarded || other.guarded
	if v.mustAsk == "" {
		v.mustAsk = other.mustAsk
	}
}

func pastLimit() verdict {
	const why = "is too large or too deeply nested to check"
	return verdict{class: Destructive, why: why, mustAsk: why}
}

// mention quotes a word in a reason. It never cuts one short, because half a
// secret would no longer be recognised and masked.
func mention(s string) string {
	const maxBytes = 60
	if len(s) > maxBytes && path.IsAbs(s) {
		s = "…/" + path.Base(s)
	}
	if len(s) > maxBytes || s == "" || !utf8.ValidString(s) || strings.ContainsAny(s, "\r\n") {
		return "…"
	}
	return fillHoles(s, "…")
}

// wild matches s against a pattern in which * stands for any text.
func wild(pattern, s string) bool {
	head, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == s
	}
	s, ok := strings.CutPrefix(s, head)
	for ok {
		if head, rest, starred = strings.Cut(rest, "*"); !starred {
			return strings.HasSuffix(s, head)
		}
		_, s, ok = strings.Cut(s, head)
	}
	return false
}

// among reports whether s matches one of the space-separated patterns.
func among(patterns, s string) bool {
	for p := range strings.FieldsSeq(patterns) {
		if wild(p, s) {
			return true
		}
	}
	return false
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
