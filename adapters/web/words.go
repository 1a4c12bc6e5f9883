package web

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 || strings.HasPrefix(text, "nod ") || strings.HasPrefix(text, "nod'") {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence makes a sentence of a phrase, such as an error's.
func sentence(phrase string) string { return capital(strings.TrimSuffix(phrase, ".")) + "." }

// A moment is a time in a channel's zone. The script words it as near or far from now.
type moment struct{ time.Time }

func (m moment) ISO() string    { return m.UTC().Format(time.RFC3339) }
func (m moment) Short() string  { return m.Format("2 Jan 2006, 15:04") }
func (m moment) String() string { return m.Format("2 Jan 2006, 15:04:05 MST") }
