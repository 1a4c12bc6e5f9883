package screen

import "strings"

// named covers the value that the word w names: in an assignment, a header, a
// long flag, an XML element or SQL.
func (m *masker) named(w span, previous string) bool {
	text := m.text
	name := text[w.start:w.end]
	s := slot{trust: trustOf(name), name: strings.TrimLeft(name, "-"), afterFlag: len(previous) == 2 && previous[0] == '-'}
	before := at(text, w.start-1)
	switch {
	case s.trust != never:
	case name == "Bearer":
		s.trust = ifMixed
	case (name == "BY" || name == "by") && strings.EqualFold(previous, "identified"):
		s.trust = always
	case name == "value" && trustOf(previous) != never: // name: DB_PASSWORD, value: …
		s.trust = trustOf(previous)
	case name == "key" && (before == '?' || before == '&'):
		s.trust = ifGenerated
	default:
		return false
	}
	if m.command.arithmetic {
		return false
	}

	keyEnd := skipQuote(text, w.end)
	quoted := keyEnd > w.end
	if quoted && at(text, keyEnd) == ']' {
		keyEnd++
	}
	op := skip(text, keyEnd, blankByte)
	flag := name[0] == '-' && before != '\n'
	next := op + 1
	switch c, d := at(text, op), at(text, next); {
	case c == '=' && d != '=' && d != '>' && op == w.end:
		// In a shell, `TOKEN= rm x` runs rm.
		return !is(d, blankByte) && m.credentials(next, s)
	case c == '=' && d == '>', c == ':' && d == '=':
		next++
		fallthrough
	case c == '=' && d != '=':
		s.apart, s.code = true, true
	case c == ':' && d != ':':
		header := is(before, quoteByte) && (strings.Contains(name, "-") || endsIn(name, "authorization"))
		if !quoted && !header && !is(d, blankByte|quoteByte) {
			return false // an image's tag, a host's port
		}
		s.apart, s.code = true, !header
		if !quoted && !header && !startsLine(text, w.start) {
			s.bareTrust = ifMixed
		}
	case c == '>' && before == '<':
		return m.value(next, s)
	case c == ',' && quoted && flag: // ["--password", "…"]
		s.apart, s.code = true, true
	case op > w.end && !quoted:
		s.apart, next = true, op
		switch {
		case flag:
		case name == "Bearer", s.trust == always && strings.Contains(name, "_"):
			s.trust = ifMixed
		case s.trust != always:
			return false
		case m.command.sql: // ALTER USER alice PASSWORD '…'
			s.bareTrust = ifGenerated
		default: // .netrc
			s.trust = ifGenerated
		}
	default:
		return false
	}
	return m.credentials(skip(text, next, blankByte), s)
}

// credentials covers the value at i, minding the layout of HTTP's headers.
func (m *masker) credentials(i int, s slot) bool {
	text := m.text
	start := skipQuote(text, i)
	end := skip(text, start, wordByte)
	if at(text, end) == ' ' && (s.apart || start > i) {
		switch strings.ToLower(text[start:end]) {
		case "bearer", "basic", "token", "bot", "apikey", "negotiate":
			if endsIn(s.name, "authorization") {
				s.trust = always
			}
			return m.value(end+1, slot{trust: max(s.trust, ifMixed), apart: true})
		}
	}
	if !endsIn(s.name, "cookie") || at(text, end) != '=' {
		return m.value(i, s)
	}
	// Further cookies follow a semicolon, as a further command would. They
	// read as assignments, so their values can be covered in either case.
	for at(text, end) == '=' {
		m.value(end+1, slot{trust: ifMixed, name: text[start:end]})
		end = skip(text, end, inertByte)
		if !strings.HasPrefix(text[end:], "; ") {
			break
		}
		start = end + len("; ")
		end = skip(text, start, wordByte)
	}
	return true
}

// shortFlag covers the password after a flag whose meaning depends on the
// program: -p is a password to sshpass, but not to mkdir.
func (m *masker) shortFlag(w span) bool {
	flag, program := m.text[w.start:w.end], m.command.client
	if program == "" || flag[0] != '-' {
		return false
	}
	next := skip(m.text, w.end, blankByte)
	switch {
	case program == "mysql" && strings.HasPrefix(flag, "-p"):
		return m.value(w.start+len("-p"), slot{trust: always})
	case program == "sshpass" && strings.HasPrefix(flag, "-p"):
		m.command.client = "" // a later -p is ssh's port
		return m.value(skip(m.text, w.start+len("-p"), blankByte), slot{trust: always})
	case program == "login" && flag == "-p", program == "redis-cli" && flag == "-a", program == "sqlcmd" && flag == "-P":
		return next > w.end && m.value(next, slot{trust: always, apart: true})
	case program == "curl" && (flag == "-u" || flag == "--user" || flag == "--proxy-user"):
		if at(m.text, next) == '=' {
			next++
		}
		if next == w.end {
			return false
		}
		colon := skipQuote(m.text, next)
		for is(at(m.text, colon), wordByte) || oneOf(at(m.text, colon), ".@$") {
			colon++
		}
		if at(m.text, colon) == ':' && !is(at(m.text, colon+1), blankByte) {
			return m.value(colon+1, slot{trust: always})
		}
	}
	return false
}

// skipQuote skips a quote at i, and the backslashes that escape it.
func skipQuote(text string, i int) int {
	end := i
	for end < i+3 && at(text, end) == '\\' {
		end++
	}
	if is(at(text, end), quoteByte) {
		return end + 1
	}
	return i
}

// startsLine reports whether the dotted key that ends with the word at i is
// the first thing on a line, perhaps of a diff or within a JSON string.
func startsLine(text string, i int) bool {
	for limit := i - 200; i > limit && (is(at(text, i-1), wordByte) || at(text, i-1) == '.') && at(text, i-2) != '\\'; {
		i--
	}
	for oneOf(at(text, i-1), " \t+-#") {
		i--
	}
	return oneOf(at(text, i-1), "\n\"'{") || at(text, i-1) == 'n' && at(text, i-2) == '\\'
}
