package screen

import "strings"

// privateKey covers the body of the PEM block that w opens. It leaves the
// lines in place, and stops at the first that is not key material.
func (m *masker) privateKey(w span) bool {
	text := m.text
	if !strings.HasSuffix(text[w.start:w.end], "-----BEGIN") {
		return false
	}
	label, _, closed := strings.Cut(text[w.end:min(w.end+48, len(text))], "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") || !only(label, upperByte|digitByte|blankByte) {
		return false
	}
	for i := w.end + len(label) + len("-----"); ; {
		start := nextKeyLine(text, i)
		i = skip(text, start, base64Byte)
		for at(text, i) == '=' {
			i++
		}
		switch line := text[start:i]; {
		case m.masked(start):
			i = start + len(mark)
		case at(text, i) == '-' && (line == "Proc" || line == "DEK"), at(text, i) == ':' && (line == "Version" || line == "Comment"):
			for i < len(text) && (is(text[i], inertByte|blankByte) || text[i] == ',') {
				i++
			}
			m.advance(i)
		case (oneOf(at(text, i), " \r\n\"'\\") || strings.HasPrefix(text[i:], "-----END")) &&
			keyMaterial(line, strings.HasPrefix(text[nextKeyLine(text, i):], "END ")):
			m.cover(start, i, "")
		default:
			return true
		}
	}
}

// nextKeyLine skips what lies between two lines of a key in a file, a diff or
// a string in code.
func nextKeyLine(text string, i int) int {
	for i < len(text) {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && is(text[i+1], escapedByte):
			i += 2
		case oneOf(c, " \t\r\n\"',-"), c == '\\' && !is(at(text, i+1), base64Byte), c == '+' && (text[i-1] == '\n' || at(text, i+1) <= ' '):
			i++
		default:
			return i
		}
	}
	return i
}

// keyMaterial reports whether a line of base64 is part of a key, rather than a
// program's name or path. A key's last line may be short.
func keyMaterial(line string, last bool) bool {
	switch {
	case line == "" || line[0] == '=' || strings.HasSuffix(line, "=") && len(line)%4 != 0:
		return false
	case random(line), last && strings.HasSuffix(line, "="):
		return true
	case strings.Contains(line, "/"):
		return len(line) >= 64 && has(line, alnumByte) && strings.Count(line, "/") <= 6 && line[0] != '/'
	}
	return has(line, upperByte) && (len(line) >= 24 || last && len(line)%4 == 0)
}
