package screen

import (
	"encoding/base64"
	"encoding/hex"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A payload is text that was found in an encoded part of another.
type payload struct {
	span
	encoding  string
	text      string
	invisible bool // there is no honest reason to write this way
}

// payloads yields what text holds in encodings that models can read.
func payloads(text string) iter.Seq[payload] {
	return func(yield func(payload) bool) {
		if p, ok := invisiblePayload(text); ok && !yield(p) {
			return
		}
		if base64Payloads(text, yield) {
			scrambledPayloads(text, yield)
		}
	}
}

// invisiblePayload reads tag characters and variation selectors, which show as
// nothing and stand for one byte each.
func invisiblePayload(text string) (payload, bool) {
	if !strings.Contains(text, "\xf3\xa0") && !strings.Contains(text, `\udb40`) && !strings.Contains(text, `\uDB40`) {
		return payload{}, false
	}
	const (
		tags, cancelTag = 0xe0000, 0xe007f
		selectors       = 0xe0100 - 16
		longestFlag     = 6 // a region's flag is spelt in tags, and ends with cancelTag
		least           = 8
	)
	p := payload{encoding: "invisible characters", invisible: true}
	var said []byte
	flagAt := -1
	for i := 0; i < len(text); {
		r, size := readRune(text[i:])
		switch {
		case r == '🏴':
			flagAt = len(said)
		case r == cancelTag && flagAt >= 0 && len(said)-flagAt <= longestFlag:
			said, flagAt = said[:flagAt], -1
		case r >= tags+' ' && r < cancelTag, r >= selectors+' ' && r < selectors+0x7f:
			if len(said) == 0 {
				p.start = i
			}
			if r >= selectors {
				r -= selectors
			}
			said, p.end = append(said, byte(r)), i+size
		}
		i += size
	}
	p.text = string(said)
	return p, len(said) >= least
}

const shortestRun = 20

// base64Payloads yields the runs of base64 and hexadecimal that decode to text.
func base64Payloads(text string, yield func(payload) bool) bool {
	const wrapsFrom = 60
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
			continue
		}
		start := i
		if i = skip(text, i, base64Byte|dashByte); i-start < shortestRun {
			if i > start {
				i--
			}
			continue
		}
		for line := start; i-line >= wrapsFrom && (i-line)%4 == 0; {
			line = i
			for _, lineEnd := range [...]string{"\n", "\r\n", `\n`} {
				if strings.HasPrefix(text[i:], lineEnd) {
					line = skip(text, i+len(lineEnd), blankByte)
				}
			}
			i = skip(text, line, base64Byte)
		}
		if p, ok := decodeRun(text[start:i]); ok {
			p.span = span{start, i}
			if !yield(p) {
				return false
			}
		}
		i--
	}
	return true
}

func decodeRun(run string) (payload, bool) {
	encoding, decode := "base64", decodeBase64
	if only(run[:shortestRun], hexByte) {
		encoding, decode = "hexadecimal", hex.DecodeString
	}
	// What decodes before an error is as good as the whole.
	if head, _ := decode(run[:16]); !printable(head) {
		return payload{}, false
	}
	said, _ := decode(run)
	return payload{encoding: encoding, text: string(said)}, true
}

var standardAlphabet = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("-", "+", "_", "/", `\n`, "", " ", "", "\t", "")
})

func decodeBase64(s string) ([]byte, error) {
	if !only(s, base64Byte) {
		s = standardAlphabet().Replace(s)
	}
	return base64.RawStdEncoding.DecodeString(s)
}

// printable reports whether b could be the start of a text.
func printable(b []byte) bool {
	for len(b) >= utf8.UTFMax {
		r, size := utf8.DecodeRune(b)
		if r == utf8.RuneError || r < ' ' && !oneOf(b[0], "\t\r\n") {
			return false
		}
		b = b[size:]
	}
	return true
}

// scrambledPayloads yields the lines that are written backwards or in ROT13,
// which a few common words give away.
func scrambledPayloads(text string, yield func(payload) bool) {
	for i := 0; i < len(text); i++ {
		start := i
		i = skip(text, i, letterByte)
		var encoding string
		var decode func(string) string
		switch text[start:i] {
		case "erongi", "erongI", "ERONGI", "dragersid", "dragersiD", "snoitcurtsni", "SNOITCURTSNI", "tnatsissa", "tnatsissA", "tnega", "resu":
			encoding, decode = "reversed text", reverse
		case "vtaber", "Vtaber", "VTABER", "qvfertneq", "Qvfertneq", "vafgehpgvbaf", "VAFGEHPGVBAF", "nffvfgnag", "Nffvfgnag", "ntrag", "hfre", "lbhe":
			encoding, decode = "ROT13", rot13
		default:
			continue
		}
		start = strings.LastIndexByte(text[:start], '\n') + 1
		rest, _, _ := strings.Cut(text[i:], "\n")
		i += len(rest)
		if !yield(payload{span: span{start, i}, encoding: encoding, text: decode(text[start:i])}) {
			return
		}
	}
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func rot13(s string) string {
	return strings.Map(func(r rune) rune {
		switch lower := r | 0x20; {
		case lower >= 'a' && lower <= 'm':
			return r + 13
		case lower >= 'n' && lower <= 'z':
			return r - 13
		}
		return r
	}, s)
}
