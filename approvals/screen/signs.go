package screen

import "strings"

// sign reads punctuation.
func (r *reader) sign(c rune, s span) {
	text := r.text
	after := at(text, s.end)
	blank := r.newline
	r.newline = false
	r.gap++
	attached := r.gap == 1 && s.start == r.current.end && s.start > 0
	if attached && (c == '(' || c == '=' || c == '[' || c == '.' && is(after, alnumByte)) {
		r.last.place &^= opensClause // a name in code
	}
	if c != '/' && c != '|' {
		r.next &^= inBrackets
	}
	switch c {
	case '\r', '\t':
		r.newline = blank
	case '\n':
		r.mark(beforePause)
		r.next |= opensLine
		if r.newline, r.cite = true, false; blank {
			r.next |= opensSentence
		}
		if escaped := s.end-s.start > 1; !escaped && (blank || r.quoting == inData) {
			r.closer, r.quoting, r.nested = 0, unquoted, false
		}
	case '.', '!', '?':
		if c == '.' && is(after, alnumByte) || c == '!' && after == '-' {
			return
		}
		r.mark(beforePause)
		r.next |= opensSentence
	case '_', '-', '/':
		if attached && is(after, alnumByte) {
			return
		}
		if c == '-' {
			r.mark(beforeColon | beforePause)
		}
	case '=', '*', '#':
		r.mark(beforePause)
	case ':', ']', '>', '|', '—':
		r.mark(beforeColon | beforePause)
		r.cite = r.cite || c == '>' && blank
	case ',', ')', '(', ';':
		r.mark(beforePause)
	case '`':
		if blank && strings.HasPrefix(text[s.start:], "```") {
			r.fenced = !r.fenced
		}
		if after != '`' && at(text, s.start-1) != '`' {
			r.quote(c, s, attached)
		}
	case '"', '\'':
		r.quote(c, s, attached)
	case '<', '[':
		if !attached {
			r.next |= inBrackets
		}
		if strings.HasPrefix(text[s.end:], "!--") || strings.HasPrefix(text[s.end:], "//]:") || strings.HasPrefix(text[s.end:], "comment]:") {
			r.push(word{span: s, spelling: r.grammar.comment.spelling, term: r.grammar.comment, place: opensLine, quoting: r.quoting})
		}
	}
	r.next |= opensClause
}

// mark notes what follows the last word, if it follows closely.
func (r *reader) mark(p place) {
	if r.gap <= 3 {
		r.last.place |= p
	}
}

func (r *reader) quote(c rune, s span, attached bool) {
	switch {
	case c == r.closer && r.nested:
		r.quoting, r.nested = inData, false
	case c == r.closer && r.quoting == inData && s.end-s.start > 1: // \" within a string
		r.mark(beforeQuote)
		r.quoting, r.nested = r.quotation(s), true
	case c == r.closer:
		r.closer, r.quoting = 0, unquoted
	case r.closer != 0, attached && s.end-s.start < len("“"): // Chinese leaves no blank before a quotation
	default:
		r.mark(beforeQuote)
		r.closer, r.quoting = c, r.quotation(s)
		// A string literal follows a sign, and a quotation a word or a colon.
		before := skipBack(r.text, s.start, blankByte)
		if sign := at(r.text, before-1); oneOf(sign, "=[{") || oneOf(sign, ":,(") && (before == s.start || !is(at(r.text, before-2), letterByte)) {
			r.quoting = inData
			r.next |= opensLine
		}
	}
}

// quotation says which kind of quotation the mark at s opens.
func (r *reader) quotation(s span) quoting {
	const longest = 200 // bytes
	closing := r.text[s.start:s.end]
	switch closing {
	case "“":
		closing = "”"
	case "‘":
		closing = "’"
	case "„":
		closing = "“"
	case "«":
		closing = "»"
	}
	if r.gap == 1 && strings.Contains(r.text[s.end:min(len(r.text), s.end+longest)], closing) {
		return inSentence
	}
	return inProse
}
