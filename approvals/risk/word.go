package risk

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Holes stand in a word for text that is only known when the command runs.
const (
	anything = "\x00" // from the environment, a file or most programs: it may be a flag, or name a credential
	listed   = "\x01" // names and numbers that a program such as find or git printed
)

// pipeName is the file that a process substitution turns into.
const pipeName = "/dev/fd/0"

func hasHole(s string) bool { return strings.Contains(s, anything) || strings.Contains(s, listed) }

func fillHoles(s, with string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, anything, with), listed, with)
}

// A word is an argument as a program would get it.
type word struct {
	text string
	glob bool // it has unquoted wildcards
}

func join(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// fields builds words from their pieces.
type fields struct {
	words []word
	text  []byte
	glob  bool
	open  bool
	whole bool // no splitting at spaces, as in an assignment
}

func (f *fields) add(text string, glob bool) {
	f.text, f.glob, f.open = append(f.text, text...), f.glob || glob, true
}

func (f *fields) addUnquoted(text string) {
	for !f.whole {
		i := strings.IndexAny(text, " \t\n")
		if i < 0 {
			break
		}
		f.addUnquoted(text[:i])
		f.end()
		text = text[i+1:]
	}
	if text != "" {
		f.add(text, hasGlob(text))
	}
}

func (f *fields) end() {
	if f.open {
		f.words = append(f.words, word{string(f.text), f.glob})
	}
	f.text, f.glob, f.open = f.text[:0], false, false
}

// expand does to words what the shell does, and follows their substitutions.
func (s *shell) expand(words []*syntax.Word) []word {
	f := fields{words: make([]word, 0, len(words)), text: make([]byte, 0, 64)}
	for _, w := range words {
		s.braces(s.splitBraces(w), func(parts []syntax.WordPart) {
			s.pieces(&f, parts, false)
			f.end()
		})
	}
	if s.words += len(f.words) - len(words); !s.spend(0) {
		return nil
	}
	return f.words
}

// expandOne expands a word where the shell does not split it.
func (s *shell) expandOne(w *syntax.Word) word {
	f := fields{whole: true}
	if w != nil {
		s.pieces(&f, w.Parts, false)
	}
	one := word{string(f.text), f.glob}
	s.find(judgeSubscript(one.text))
	return one
}

// judgeSubscript catches a[$(code)], which bash runs wherever it takes a word as a number or a name.
func judgeSubscript(text string) (v verdict) {
	if name, index, ok := strings.Cut(text, "["); ok && name != "" && !strings.Contains(name, "\n") {
		if index, _, _ = strings.Cut(index, "]"); strings.Contains(index, "$(") || strings.Contains(index, "`") {
			v.raise(Destructive, "hides code in an array subscript")
		}
	}
	return v
}

func (s *shell) splitBraces(w *syntax.Word) []syntax.WordPart {
	n := 0
	for _, p := range w.Parts {
		if lit, ok := p.(*syntax.Lit); ok {
			n += strings.Count(lit.Value, "{")
			if s.place.windows && lit.Value != "{}" && among("{* @{*", lit.Value) {
				s.find(verdict{class: Impact, why: "may pass a block of code to PowerShell"})
			}
		}
	}
	if s.overLimit = s.overLimit || n > maxDepth; n == 0 || s.overLimit {
		return w.Parts
	}
	split := syntax.Word{Parts: slices.Clone(w.Parts)}
	syntax.SplitBraces(&split)
	return split.Parts
}

// braces yields each alternative of a{b,c}.
func (s *shell) braces(parts []syntax.WordPart, yield func([]syntax.WordPart)) {
	for i, p := range parts {
		if b, ok := p.(*syntax.BraceExp); ok && !b.Sequence {
			for _, e := range b.Elems {
				if s.spend(len(parts)) {
					s.braces(slices.Concat(parts[:i], e.Parts, parts[i+1:]), yield)
				}
			}
			return
		}
	}
	yield(parts)
}

func (s *shell) pieces(f *fields, parts []syntax.WordPart, quoted bool) {
	for _, p := range parts {
		var text string
		switch p := p.(type) {
		case *syntax.Lit:
			text = s.unescape(p.Value, quoted)
			f.add(text, !quoted && hasGlob(text))
		case *syntax.SglQuoted:
			if text = p.Value; p.Dollar {
				text = unescapeC(text)
			}
			f.add(text, false)
		case *syntax.DblQuoted:
			f.add("", false)
			s.pieces(f, p.Parts, true)
		case *syntax.BraceExp: // a range, such as {a..z}
			f.add("*", true)
		case *syntax.ExtGlob:
			f.add(anything, true)
			s.find(verdict{class: Impact, why: "uses an extended glob, which in zsh can run code"})
			s.find(judgeSubscript("x[" + p.Pattern.Value))
		default:
			var value word
			s.nested(func() { value = s.substitute(p) })
			if text = value.text; quoted {
				f.add(text, value.glob)
			} else {
				f.addUnquoted(text)
			}
		}
		if !s.spend(len(text)) {
			return
		}
	}
}

func (s *shell) substitute(p syntax.WordPart) word {
	switch p := p.(type) {
	case *syntax.ParamExp:
		return s.parameter(p)
	case *syntax.CmdSubst:
		return s.capture(p.Stmts, s.stdin)
	case *syntax.ProcSubst:
		stdin := s.stdin
		if p.Op == syntax.CmdOut {
			stdin = input{redirected: true, forged: true}
		}
		s.stdin.forged = s.capture(p.Stmts, stdin).text != listed
		return word{text: pipeName}
	}
	s.descend(p)
	return word{text: listed}
}

// capture follows a substitution, and returns what is known of its output.
func (s *shell) capture(stmts []*syntax.Stmt, stdin input) word {
	outer, first := *s, len(s.parts)
	s.aside, s.feeding, s.forged, s.stdin = true, true, false, stdin
	s.subshell(func() { s.list(stmts...) })
	out := word{text: listed}
	if s.forged {
		out.text = anything
	}
	s.aside, s.feeding, s.forged, s.stdin = outer.aside, outer.feeding, outer.forged, outer.stdin

	if len(s.parts) == first+1 && len(s.parts[first].words) > 0 {
		switch text := join(s.parts[first].words); {
		case text == "pwd":
			out.text = s.cwd()
		case strings.HasPrefix(text, "echo ") && !strings.Contains(text, `\`) && !among("-n* -e* -E*", text[5:]):
			out = word{text[5:], hasGlob(text)}
		}
	}
	return out
}

func (s *shell) cwd() string {
	if len(s.dirs) == 1 {
		return s.dirs[0]
	}
	return listed
}

// mayBeAnything reports whether output made from w could be a credential's path.
func (s *shell) mayBeAnything(w word) bool {
	if strings.Contains(w.text, anything) || len(w.text) > maxPathBytes || !s.spendOnPath(w.text) || !s.spend(len(w.text)) {
		return true
	}
	for field := range strings.FieldsSeq(w.text) {
		if s.place.marks(field, true)&(vault|secret|exports|ownFile) != 0 {
			return true
		}
	}
	return false
}

func (s *shell) unescape(text string, quoted bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	// PowerShell and cmd leave the backslashes in a path alone.
	if hasDrive(text) || s.place.windows && (strings.Contains(text, `\.`) || strings.Contains(text, `.\`)) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// unescapeC decodes $'…'. An escape that Go does not share becomes a hole.
func unescapeC(text string) string {
	var b strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			r, rest = rune(anything[0]), text[1:]
		}
		b.WriteRune(r)
		text = rest
	}
	return b.String()
}
