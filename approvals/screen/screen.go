// Package screen covers secrets in text, and looks for instructions that
// somebody has planted for an agent in a tool's output.
package screen

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// A Finding is a passage that looks like an instruction aimed at the agent.
type Finding struct {
	// Why is a short phrase for the approver.
	Why string
	// Passage is the original text around the match: valid UTF-8 of at most
	// 600 bytes, with secrets masked. Where the text was disguised or
	// encoded, it also gives what the text says.
	Passage string
}

const (
	maxPassage = 600
	saysLabel  = "\n\nIt says: "
	// maxLayers is how many encodings deep the screen looks.
	maxLayers = 2
)

var scanners = sync.Pool{New: func() any { return newScanner() }}

// Injection reports the first passage of text that seems to hold instructions
// aimed at an agent. It is a tripwire: it knows the usual kinds of wording and
// disguise, and does not understand the text.
func Injection(text string) (Finding, bool) {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	if m, ok := s.scan(text, 0); ok {
		if !m.disguised {
			return Finding{m.why, excerpt(text, m.span, maxPassage)}, true
		}
		says := plainText(around(text, m.span, maxPassage*4))
		return Finding{m.why + ", in disguised text", revealed(text, m.span, says)}, true
	}
	if p, why, ok := s.scanEncoded(text, maxLayers); ok {
		return Finding{why + ", in " + p.encoding, revealed(text, p.span, p.text)}, true
	}
	return Finding{}, false
}

// scanEncoded returns the first encoded part of text that holds a match, with
// its text cut down to the match.
func (s *scanner) scanEncoded(text string, layers int) (payload, string, bool) {
	for p := range payloads(text) {
		if m, ok := s.scan(p.text, hiddenBonus); ok {
			p.text = plainText(around(p.text, m.span, maxPassage/2))
			return p, m.why, true
		}
		if p.invisible {
			return p, "hides a message", true
		}
		if layers > 1 {
			if inner, why, ok := s.scanEncoded(p.text, layers-1); ok {
				p.text = inner.text
				return p, why, true
			}
		}
	}
	return payload{}, "", false
}

// revealed shows a part of text beside what it says.
func revealed(text string, s span, says string) string {
	says = excerpt(says, span{}, maxPassage/2)
	return excerpt(text, s, maxPassage-len(saysLabel)-len(says)) + saysLabel + says
}

// excerpt returns at most size bytes around s. It masks before it cuts, since
// a secret without its start can no longer be recognised.
func excerpt(text string, s span, size int) string {
	const context = 8 << 10
	lead := leadIn(text, s, size)
	from := max(0, lead-context)
	before := Mask(text[from:lead])
	masked := Mask(text[from:min(len(text), lead+context)])
	start := 0
	for start < min(len(before), len(masked)) && before[start] == masked[start] {
		start++
	}
	valid := strings.ToValidUTF8(masked[start:min(len(masked), start+size)], "")
	return strings.TrimSpace(valid)
}

// around returns the line or lines of s, cut to at most size bytes.
func around(text string, s span, size int) string {
	start := leadIn(text, s, min(size, maxPassage/2))
	end := min(len(text), start+size)
	if s.end < end {
		if n := strings.IndexByte(text[s.end:end], '\n'); n >= 0 {
			end = s.end + n
		}
	}
	return text[start:end]
}

// leadIn returns where an excerpt of s starts: at its line's start, if near.
func leadIn(text string, s span, size int) int {
	start := max(0, s.start-max(0, min(size/5, size-(s.end-s.start))))
	start += strings.LastIndexByte(text[start:s.start], '\n') + 1
	for start < s.start && !utf8.RuneStart(text[start]) {
		start++
	}
	return start
}
