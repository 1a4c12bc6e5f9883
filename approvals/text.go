package approvals

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Visible spells out the characters that a reader would not see, or that would
// change how the others are shown. Line breaks and tabs stay.
func Visible(text string) string {
	if !strings.ContainsFunc(text, unseen) {
		return text
	}
	var b strings.Builder
	var last rune
	for _, r := range text {
		switch {
		case r == '\r':
			b.WriteRune('␍') // every line of a Windows file has one
		case r == '\ufe0f' && unicode.Is(unicode.So, last), !unseen(r): // the former completes an emoji
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, "⟨%U⟩", r)
		}
		last = r
	}
	return b.String()
}

func unseen(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	const brailleBlank = '\u2800'
	return r == brailleBlank || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Z,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Line returns text as one visible line of at most limit characters and an ellipsis.
func Line(text string, limit int) string {
	head, cut := firstRunes(strings.Trim(text, " \t\r\n"), limit)
	head = strings.ReplaceAll(strings.ReplaceAll(Visible(head), "\n", " ⏎ "), "\t", " ")
	head, cutAgain := firstRunes(head, limit)
	if cut || cutAgain {
		return head + "…"
	}
	return head
}

func firstRunes(text string, n int) (head string, cut bool) {
	for i := range text {
		if n == 0 {
			return text[:i], true
		}
		n--
	}
	return text, false
}

// Brief words a duration as people say it, to two units at most.
func Brief(d time.Duration) string {
	seconds := int(max(d, 0).Round(time.Second).Seconds())
	pair := func(big int, bigUnit string, small int, smallUnit string) string {
		if small == 0 {
			return fmt.Sprint(big, bigUnit)
		}
		return fmt.Sprintf("%d%s %d%s", big, bigUnit, small, smallUnit)
	}
	switch {
	case seconds < 60:
		return fmt.Sprint(seconds, "s")
	case seconds < 3600:
		return pair(seconds/60, "m", seconds%60, "s")
	case seconds < 86400:
		return pair(seconds/3600, "h", seconds%3600/60, "m")
	}
	return pair(seconds/86400, "d", seconds%86400/3600, "h")
}

// Number writes a count with commas between the thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count words a number of things, as in "1 request" and "1,200 requests".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Number(n) + " " + thing
}
