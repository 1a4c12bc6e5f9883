package screen

import (
	"sort"
	"strings"
)

// A command is what the masker knows of the simple command that it is in. Any
// text may be a command, or hold one in a string, so this is no parser: it
// notes telling words wherever they stand.
type command struct {
	acts       bool   // its operands are files or other things to act on
	wraps      bool   // an operand may be a program, or the name of a database
	declares   bool   // its operands may be assignments
	sql        bool   // it may set a user's password
	arithmetic bool   // it follows ((
	expands    bool   // a double quote or a here-document has been seen
	client     string // the program, if it takes a password after a short flag
	quote      byte   // the open quote
	last       byte   // the last sign, or afterWord, or 0 after a blank
	started    bool   // its program has been named
	prefix     bool   // this word is an assignment or a redirection before the program
}

const afterWord = 'a'

func (c *command) word(word string) {
	switch word {
	case "--", "rm", "rmdir", "unlink", "shred", "mv", "cp", "ln", "dd", "tee", "truncate", "chmod", "chown", "find", "kill", "pkill", "killall", "scp", "rsync", "dropdb":
		c.acts = true
	case "sudo", "doas", "su", "env", "exec", "eval", "xargs", "nice", "nohup", "time", "timeout", "watch", "ssh", "parallel", "psql", "pg_dump":
		c.wraps = true
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump":
		c.client, c.wraps = "mysql", true
	case "login", "mongo", "mongosh", "mongodump", "mongorestore":
		c.client = "login"
	case "sshpass", "redis-cli", "sqlcmd", "curl":
		c.client = word
	case "export", "declare", "local", "readonly", "typeset", "let":
		c.declares = true
	case "USER", "ROLE", "user", "role":
		c.sql = true
	}
}

func (c *command) punctuation(sign byte) {
	switch sign {
	case '"', '\'':
		c.expands = c.expands || sign == '"'
		switch c.quote {
		case 0:
			c.quote = sign
		case sign:
			c.quote = 0
		}
	case ' ', '\t':
		if c.quote != 0 || oneOf(c.last, "<>(`\x00") {
			return
		}
		c.started, c.prefix, c.last = c.started || !c.prefix, false, 0
		return
	case '=', '>':
		c.prefix = !c.started
	case '<':
		c.prefix = !c.started
		c.expands = c.expands || c.last == '<'
	case '`':
		c.started = false
	case '(':
		c.started = c.started && c.last == afterWord // a call in code
		c.arithmetic = c.arithmetic || c.last == '('
	case ')':
		c.arithmetic = c.arithmetic && c.last != ')'
	case ';', '&', '|':
		if c.quote == 0 {
			*c = command{expands: c.expands, arithmetic: c.arithmetic, prefix: c.prefix && c.last == '>'}
			return
		}
	case '\n':
		*c = command{expands: c.expands}
		return
	}
	c.last = sign
}

// A pairing follows one kind of quote through a text.
type pairing struct {
	pos      int
	doubtful bool // some pair might not be one to a shell
}

// closingQuote returns the position of the quote that closes the one at i, or
// -1 unless that one surely opens a string. In `A="password="b rm x ""` it
// does not.
func (m *masker) closingQuote(i int) int {
	quote := m.text[i]
	p, other := &m.double, "'"
	if quote == '\'' {
		p, other = &m.single, `"`
	}
	for !p.doubtful && p.pos <= i {
		open := p.pos + strings.IndexByte(m.text[p.pos:], quote)
		inside, _, closed := strings.Cut(m.text[open+1:], m.text[open:open+1])
		if !closed || at(m.text, open-1) == '\\' || strings.HasSuffix(inside, `\`) {
			p.doubtful = true
			break
		}
		p.pos = open + len(inside) + 2
		p.doubtful = strings.ContainsAny(inside, other+"\n`") || strings.Contains(inside, "$(")
		if open == i && !p.doubtful {
			return p.pos - 1
		}
	}
	return -1
}

// heredocs holds the words that end a text's here-documents. A mask on such a
// word, or one that made a line equal to it, would move the document's end.
type heredocs struct {
	text     string
	words    []span
	lines    map[string]bool
	longest  int
	unsureAt int // where a word with a mask in it stands
}

func findHeredocs(text string) heredocs {
	h := heredocs{text: text, unsureAt: len(text)}
	for i := 0; ; {
		n := strings.Index(text[i:], "<<")
		if n < 0 {
			return h
		}
		if i += n + 2; at(text, i) == '<' {
			continue
		}
		if at(text, i) == '-' {
			i++
		}
		start := skip(text, i, blankByte)
		var word []byte
		var quote byte
		for i = start; at(text, i) != '\n' && (quote != 0 || !oneOf(text[i], " \t;&|<>()")); i++ {
			switch c := text[i]; {
			case c == quote:
				quote = 0
			case quote == 0 && is(c, quoteByte):
				quote = c
			case c != '\\':
				word = append(word, c)
			}
		}
		if strings.Contains(string(word), mark) {
			h.unsureAt = min(h.unsureAt, start)
		}
		if h.lines == nil {
			h.lines = map[string]bool{}
		}
		h.lines[string(word)] = true
		h.words = append(h.words, span{start, i})
		h.longest = max(h.longest, min(len(word), 256))
	}
}

// dependOn reports whether covering s could move a here-document's end.
func (h heredocs) dependOn(s span) bool {
	if len(h.words) == 0 {
		return false
	}
	i := sort.Search(len(h.words), func(i int) bool { return h.words[i].end > s.start })
	if s.start >= h.unsureAt || i < len(h.words) && h.words[i].start < s.end {
		return true
	}
	before := h.text[max(0, s.start-h.longest):s.start]
	after, _, _ := strings.Cut(h.text[s.end:min(len(h.text), s.end+h.longest)], "\n")
	line := h.text[s.start-len(before)+strings.LastIndexByte(before, '\n')+1 : s.end+len(after)]
	return h.lines[strings.TrimLeft(line, "\t")]
}
