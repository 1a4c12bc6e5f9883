package screen

import "strings"

// A slot is a place where a secret is expected.
type slot struct {
	trust     trust
	bareTrust trust  // a lower trust for a value without quotes, if set
	name      string // the variable, key or flag
	apart     bool   // the value is a word of its own, so it may be an operand
	afterFlag bool   // the name may itself be a flag's value: sudo -p password: reboot
	code      bool   // a value without quotes may be an expression or a type
}

// value covers the secret at i, if there is one.
func (m *masker) value(i int, s slot) bool {
	text := m.text
	start := skipQuote(text, i)
	if m.reference(start) {
		return true
	}
	if _, ok := tokenAt(text[:min(len(text), start+256)], start); ok {
		m.advance(start)
		return m.token(span{start, skip(text, start, wordByte)}) // keeps its prefix
	}
	end := skip(text, start, inertByte)
	closing := -1
	if start == i+1 {
		closing = m.closingQuote(i)
	}
	if !is(at(text, i-1), blankByte) {
		m.valuesFrom = end
	}
	if m.masked(start) {
		return true
	}
	if closing > end && m.passphrase(text[start:closing], s) {
		end = closing
	} else if start == i {
		end = start + len(strings.TrimRight(text[start:end], ".:"))
	}

	v := text[start:end]
	if host := strings.LastIndexByte(v, '@'); host > 0 && start == i && dottedName(v[host+1:]) {
		v, end = v[:host], start+host
	}
	if start == i && (s.bareTrust != never || s.code || !s.apart) && expression(v, text[end:], s) {
		return false
	}
	if start == i && s.bareTrust != never {
		s.trust = min(s.trust, s.bareTrust)
	}
	if start == i && oneOf(at(v, 0), "#!*@") {
		return false // a comment, a tag, a pattern or a file
	}
	if s.apart && (m.command.declares || m.command.prefix) && start == i && strings.Contains(v, "=") {
		return false // an assignment
	}
	// The whole of a quoted value shows what it is, though only part is covered.
	if v == "" || placeholder(v) || location(v) || !m.trusted(v, s) && (closing < end || !generated(text[start:closing])) {
		return false
	}
	variable := s.name
	if generated(v) {
		variable = ""
	}
	m.cover(start, end, variable)
	if closing > end && generated(text[start:closing]) {
		m.coverRest(closing)
	}
	return true
}

// trusted reports whether v is a secret in s, given the command around it.
func (m *masker) trusted(v string, s slot) bool {
	t := s.trust
	switch c := m.command; {
	case s.apart && (c.acts || c.prefix || c.wraps && s.afterFlag):
		t = ifGenerated
	case s.apart && c.wraps:
		t = min(t, ifMixed)
	}
	return t == always || t == ifMixed && mixed(v) || generated(v)
}

// mixed reports whether v is more than a word, a short name or a number.
func mixed(v string) bool {
	v = strings.TrimRight(v, "*=")
	if len(v) < 6 || !has(v, lowerByte) && !has(v, upperByte) {
		return false
	}
	return !only(v, letterByte|dashByte|blankByte) || len(v) >= 20 && !strings.Contains(v, "_")
}

// reference skips a variable that stands at i, where a secret belongs.
func (m *masker) reference(i int) bool {
	if at(m.text, i) != '$' {
		return false
	}
	name := i + 1
	if at(m.text, name) == '{' {
		name++
	}
	if end := skip(m.text, name, wordByte); at(m.text, end) != ':' {
		m.advance(end)
	}
	return true
}

// passphrase reports whether all of the quoted value v can be covered, blanks
// included. Programs such as ssh would split it into words again.
func (m *masker) passphrase(v string, s slot) bool {
	if s.trust != always || m.command.wraps || m.command.acts || is(v[0], blankByte) || strings.Contains(v, mark) {
		return false
	}
	for word := range strings.FieldsFuncSeq(v, func(r rune) bool { return r == ' ' || r == ',' }) {
		if !only(word, inertByte) || word[0] == '-' || location(word) {
			return false
		}
	}
	return true
}

// coverRest covers what lies between the shell's signs in the rest of a quoted
// password. After such a sign a plain word could be a program, and stays.
func (m *masker) coverRest(closing int) {
	text := m.text[:closing]
	if strings.ContainsAny(text[m.pos:], " \t\\`'\"") {
		return
	}
	literal := m.text[closing] == '\'' && !m.command.expands
	for i := m.pos; i < closing; {
		start := i + 1
		i = skip(text, start, inertByte)
		if (text[start-1] == '$' || text[start-1] == '{') && !literal {
			break
		}
		if piece := text[start:i]; has(piece, upperByte|digitByte) && !strings.Contains(piece, "/") && !placeholder(piece) {
			m.cover(start, i, "")
		}
	}
}

// expression reports whether the unquoted v, followed by rest, is code.
func expression(v, rest string, s slot) bool {
	if oneOf(at(rest, 0), "([") {
		return true
	}
	if !only(strings.TrimLeft(v, "*"), wordByte) || random(v) {
		return false
	}
	plain := !has(v, digitByte)
	if !s.code {
		argument := at(rest, 0) == ')' || at(rest, 0) == ',' && at(rest, 1) <= ' '
		return plain && argument && has(s.name, lowerByte) // f(password=pw)
	}
	if !plain {
		return oneOf(at(rest, 0), ",);") && is(at(v, 0), letterByte) && !generated(v)
	}
	after := at(rest, skip(rest, 0, blankByte))
	if !oneOf(after, "\r\n#\\\"'") || typeName(v) {
		return true
	}
	// Code assigns one name to another: cfg.Password = pw, api_key = api_key.
	return has(s.name, lowerByte) && (is(s.name[0], upperByte) || v == s.name || strings.Contains(v, "_") || endsIn(v, "Key", "Token", "Secret", "Password") && has(v, upperByte))
}

func typeName(v string) bool {
	switch strings.ToLower(v) {
	case "string", "str", "text", "bytes", "int", "integer", "number", "bool", "boolean", "any", "object", "secretstr", "varchar":
		return true
	}
	return false
}

// placeholder reports whether v stands for no value, or is masked already.
func placeholder(v string) bool {
	if strings.Contains(v, mark) || strings.Trim(v, "*.=:?!#%@^~+-_") == "" || len(v) == 2 && v[0] == '%' {
		return true
	}
	if len(v) > len("undefined") {
		return false
	}
	switch strings.ToLower(v) {
	case "true", "false", "yes", "no", "on", "off", "0", "1", "null", "nil", "none", "undefined", "required", "optional", "read", "write", "include", "inherit":
		return true
	}
	return false
}

// location reports whether v reads as a path, a host, a flag or a field.
func location(v string) bool {
	if strings.Contains(v, "://") {
		return true
	}
	if random(v) {
		return false
	}
	return oneOf(v[0], "/.~-+") || dottedName(v) || strings.Contains(v, "/") && (!has(v, alnumByte) || strings.Contains(v, ".."))
}

// dottedName matches db.example.com, 10.0.0.1:22, key.pem and cfg.Token.
func dottedName(v string) bool {
	v, _, _ = strings.Cut(v, ":")
	dot := strings.LastIndexByte(v, '.')
	if dot <= 0 || dot == len(v)-1 || strings.ContainsAny(v, "=@%^~!#*?+") || random(v) {
		return false
	}
	return only(v[dot+1:], letterByte|dashByte) || strings.Trim(v, "0123456789.") == ""
}
