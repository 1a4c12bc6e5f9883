package risk

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (s *shell) redirect(r *syntax.Redirect, cmd syntax.Command) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		s.feed(r, s.document(r))
		return
	case syntax.WordHdoc:
		s.feed(r, s.expandOne(r.Word).text)
		return
	}
	for _, file := range s.expand([]*syntax.Word{r.Word}) {
		switch {
		case (r.Op == syntax.DplOut || r.Op == syntax.DplIn) && strings.Trim(file.text, "0123456789-") == "":
			// Joins or closes descriptors.
		case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
			s.find(s.touch(file, reading))
			if call, ok := cmd.(*syntax.CallExpr); ok && file.text == "/dev/null" && len(call.Args) > 1 && call.Args[0].Lit() == "tee" {
				s.find(verdict{class: Destructive, why: "empties a file"})
			}
			s.stdin = input{redirected: true, forged: file.text != pipeName || s.stdin.forged}
			s.forged = s.forged || s.stdin.forged
		default:
			v := s.touch(file, writing)
			if v.class != "" && r.Op != syntax.AppOut && r.Op != syntax.AppAll && (r.N == nil || r.N.Value == "1") && printsNothing(cmd) {
				v.raise(Destructive, "empties "+mention(file.text))
			}
			s.find(v)
		}
	}
}

// document expands a here-document, unless its delimiter is quoted.
func (s *shell) document(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	return s.expandOne(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: r.Hdoc.Parts}}}).text
}

func (s *shell) feed(r *syntax.Redirect, text string) {
	if s.spend(len(text)) && (r.N == nil || r.N.Value == "0") {
		s.stdin = input{document: true, text: text, forged: strings.Trim(text, listed) != ""}
	}
}

// printsNothing spots the idioms for emptying a file, such as ": > log".
func printsNothing(cmd syntax.Command) bool {
	call, ok := cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) > 3 {
		return cmd == nil
	}
	var text string
	for _, w := range call.Args {
		switch p := w.Parts[0].(type) {
		case *syntax.Lit:
			text += p.Value
		case *syntax.SglQuoted:
			text += p.Value
		case *syntax.DblQuoted:
			text += strings.Repeat("?", len(p.Parts))
		default:
			return false
		}
	}
	return text == "" || among(": true false echo echo-n printf cat/dev/null", text)
}
