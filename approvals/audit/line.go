package audit

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/nod-approvals/nod/approvals"
)

// A line of JSON Lines is an entry's own bytes, with its position put in front
// and, in an unfiltered export, a proof behind:
//
//	{"position":"1798761600000-0","at":…,"chain":{"seal":"9f86d081884c7d65","next":"1798761600450-0"}}

const (
	positionField = `{"position":"`
	chainField    = `,"chain":`
)

// A proof ties a line to the chain.
type proof struct {
	Seal  seal               `json:"seal"`
	Start *Link              `json:"start"` // on the first line: the checkpoint
	First approvals.Position `json:"first"` // on the first line: the event that follows the checkpoint
	Next  approvals.Position `json:"next"`
	Head  Link               `json:"head"` // on the last line
}

// appendLine leaves out a nil proof.
func appendLine(b []byte, e approvals.Entry, p *proof) []byte {
	b = append(append(append(b, positionField...), e.Position.String()...), `",`...)
	if n := len(e.Data); bytes.HasPrefix(e.Data, []byte(`{"`)) && e.Data[n-1] == '}' && json.Valid(e.Data) {
		b = AppendEscaped(b, e.Data[1:n-1])
	} else {
		b = append(hex.AppendEncode(append(b, `"damaged":"`...), e.Data), '"')
	}
	if p != nil {
		b = p.append(append(b, chainField...))
	}
	return append(b, "}\n"...)
}

func (p *proof) append(b []byte) []byte {
	b = hex.AppendEncode(append(b, `{"seal":"`...), p.Seal[:])
	field := func(name, value string) {
		b = append(append(append(append(b, `","`...), name...), `":"`...), value...)
	}
	if p.Start != nil {
		field("start", p.Start.String())
		field("first", p.First.String())
	}
	if !p.Next.IsZero() {
		field("next", p.Next.String())
	} else {
		field("head", p.Head.String())
	}
	return append(b, `"}`...)
}

// parseLine is the inverse of appendLine, for a line with a proof. It builds the entry's data in b.
func parseLine(b, line []byte) (e approvals.Entry, p proof, ok bool) {
	rest, opens := bytes.CutPrefix(line, []byte(positionField))
	rest, closes := bytes.CutSuffix(rest, []byte("}"))
	position, rest, _ := bytes.Cut(rest, []byte(`",`))
	end := bytes.LastIndex(rest, []byte(chainField))
	if !opens || !closes || end < 0 || e.Position.UnmarshalText(position) != nil || json.Unmarshal(rest[end+len(chainField):], &p) != nil {
		return e, p, false
	}
	e.Data = append(appendUnescaped(append(b, '{'), rest[:end]), '}')
	return e, p, true
}

// escapes reports whether an export escapes a character that nod's JSON holds
// as it is, because it could hide text or steer a terminal.
func escapes(r rune) bool {
	const lineSeparator, paragraphSeparator = '\u2028', '\u2029' // already escaped
	return r >= '\x7f' && r != lineSeparator && r != paragraphSeparator && approvals.Visible(string(r)) != string(r)
}

// AppendEscaped appends compact JSON in a form that means the same, and is safe to print.
func AppendEscaped(b, text []byte) []byte {
	from := 0
	for i := 0; i < len(text); {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[i:])
		}
		switch {
		case r >= ' ' && r < '\x7f':
		case r < ' ' || r == utf8.RuneError && size == 1: // only in an entry that nod did not write
			b, from = append(append(b, text[from:i]...), ' '), i+size
		case escapes(r):
			b, from = append(b, text[from:i]...), i+size
			for _, unit := range utf16.AppendRune(nil, r) {
				b = fmt.Appendf(b, `\u%04x`, unit)
			}
		}
		i += size
	}
	return append(b, text[from:]...)
}

func appendUnescaped(b, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			return append(b, text...)
		}
		b, text = append(b, text[:i]...), text[i:]
		r, size := codeUnit(text), 6
		if utf16.IsSurrogate(r) {
			r, size = utf16.DecodeRune(r, codeUnit(text[size:])), 12
		}
		if escapes(r) {
			b, text = utf8.AppendRune(b, r), text[size:]
		} else {
			b, text = append(b, text[:2]...), text[2:]
		}
	}
}

// codeUnit reads the \uXXXX at the start of text, or returns zero.
func codeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit)
}
