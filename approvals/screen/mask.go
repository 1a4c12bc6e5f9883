package screen

import (
	"slices"
	"strings"
)

// mark stands in for a secret. It means nothing to a shell, JSON or Markdown.
const mark = "••••"

// Mask returns text with secrets covered, and the same string when it has none.
//
// The text may be a command that somebody is about to approve, so a mask
// covers no shell syntax, and a value that may be a program, a path or a host
// stays readable. Masking masked text changes nothing.
func Mask(text string) string {
	m := masker{text: text}
	m.scan()
	if len(m.secrets) == 0 {
		return text
	}
	var out strings.Builder
	docs := findHeredocs(text)
	done := 0
	for _, s := range m.secrets {
		if s.variable != "" && slices.Contains(m.operands, s.variable) || docs.dependOn(s.span) {
			continue
		}
		out.WriteString(text[done:s.start])
		out.WriteString(mark)
		done = s.end
	}
	return out.String() + text[done:]
}

// A span is a range of bytes in a text.
type span struct{ start, end int }

type secret struct {
	span
	// variable names the variable that holds the value, if the value could
	// also be a program or a path.
	variable string
}

// A masker finds secrets in one pass over the words of a text.
type masker struct {
	text    string
	pos     int      // where the scan goes on
	secrets []secret // in order, without overlaps
	// operands are variables with a secret's name that are expanded where no
	// secret is expected, as in `TOKEN=prod; dropdb $TOKEN`.
	operands []string
	command  command
	// No value is read before valuesFrom, and no token before tokensFrom,
	// because that text has been tried already. This keeps the scan linear.
	valuesFrom, tokensFrom int
	double, single         pairing
}

// maxOperands bounds the search in operands. Text with more is odd enough for
// every doubtful value in it to stay readable.
const maxOperands = 64

func (m *masker) scan() {
	text := m.text
	var previous string
	for m.pos < len(text) {
		start, c := m.pos, text[m.pos]
		if !is(c, wordByte) {
			m.pos++
			if c == '\\' && oneOf(at(text, m.pos), "nrt\n \t;&|") {
				m.pos++
			} else {
				m.command.punctuation(c)
			}
			continue
		}
		m.pos = skip(text, start, wordByte)
		word := span{start, m.pos}
		m.command.last = afterWord
		m.word(word, previous)
		previous = text[word.start:word.end]
	}
	if len(m.operands) > maxOperands {
		m.secrets = slices.DeleteFunc(m.secrets, func(s secret) bool { return s.variable != "" })
	}
}

// word looks for a secret that w starts or announces.
func (m *masker) word(w span, previous string) {
	word := m.text[w.start:w.end]
	before := m.text[:w.start]
	for strings.HasSuffix(before, "\\\n") {
		before = before[:len(before)-2]
	}
	if strings.HasSuffix(before, "$") || strings.HasSuffix(before, "${") {
		m.expansion(w)
		return
	}
	switch {
	case m.token(w), m.privateKey(w), m.url(w):
	case w.start >= m.valuesFrom && (m.shortFlag(w) || m.named(w, previous)):
	default:
		m.command.word(word)
	}
}

// expansion notes a use of the variable w, and covers a default such as that
// in ${PASSWORD:-…}.
func (m *masker) expansion(w span) {
	name, _, _ := strings.Cut(m.text[w.start:w.end], "-")
	if trustOf(name) == never {
		return
	}
	if len(m.operands) <= maxOperands && !slices.Contains(m.operands, name) {
		m.operands = append(m.operands, name)
	}
	if w.start >= m.valuesFrom && strings.HasPrefix(m.text[w.end:], ":-") {
		m.value(w.end+2, slot{trust: ifGenerated})
	}
}

// cover records a secret and goes on after it.
func (m *masker) cover(start, end int, variable string) {
	m.secrets = append(m.secrets, secret{span{start, end}, variable})
	m.advance(start)
	m.pos, m.command.last = end, afterWord
}

// advance goes on at i, noting only the signs on the way.
func (m *masker) advance(i int) {
	for ; m.pos < i; m.pos++ {
		m.command.punctuation(m.text[m.pos])
	}
}

// masked skips a mask at i. Going the way that made it keeps Mask idempotent.
func (m *masker) masked(i int) bool {
	if !strings.HasPrefix(m.text[i:], mark) {
		return false
	}
	m.cover(i, i+len(mark), "")
	return true
}
