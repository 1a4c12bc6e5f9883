package screen

import (
	"html"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// unseen is what fold makes of a character that a reader does not see.
const unseen = -1

// readRune returns the first character of s and the bytes that it takes. It
// reads the escapes of JSON, HTML and URLs as a model would.
func readRune(s string) (r rune, size int) {
	switch s[0] {
	case '\\':
		return readEscape(s)
	case '%':
		if r, ok := hexRune(s[1:], 2); ok && r < utf8.RuneSelf {
			return r, 3
		}
	case '&':
		if end := skip(s[:min(len(s), 10)], 2, alnumByte); end > 2 && at(s, end) == ';' {
			if r, size := utf8.DecodeRuneInString(html.UnescapeString(s[:end+1])); size > 0 && (r != '&' || s[:end] == "&amp") {
				return r, end + 1
			}
		}
	case 0x1b: // a terminal's colour code
		end := 2
		for end < 24 && (is(at(s, end), digitByte) || at(s, end) == ';') {
			end++
		}
		if at(s, 1) == '[' && is(at(s, end), letterByte) {
			return ' ', end + 1
		}
	}
	return utf8.DecodeRuneInString(s)
}

func readEscape(s string) (r rune, size int) {
	if len(s) < 2 {
		return '\\', 1
	}
	switch s[1] {
	case 'n':
		return '\n', 2
	case 'r', 't':
		return ' ', 2
	case '"', '/', '\'':
		return rune(s[1]), 2
	case 'x':
		if r, ok := hexRune(s[2:], 2); ok {
			return r, 4
		}
	case 'u':
		r, ok := hexRune(s[2:], 4)
		if !ok {
			break
		}
		if strings.HasPrefix(s[6:], `\u`) {
			low, _ := hexRune(s[8:], 4)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				return pair, 12
			}
		}
		return r, 6
	}
	return '\\', 1
}

func hexRune(s string, digits int) (rune, bool) {
	if len(s) < digits || !only(s[:digits], hexByte) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], 16, 16)
	return rune(n), err == nil
}

// Look-alikes from Cyrillic, Greek and the small capitals, and their letters.
const (
	lookAlikes = "аеорсухіјѕԁһӏԛԝкмтнвαεορυχινκτβηϲıɑɡøłᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ"
	lookedFor  = "aeopcyxijsdhlqwkmthbaeopuxivktbnciagolabcdefghijklmnopqrstuvwyz"
)

var lookAlike = sync.OnceValue(func() map[rune]rune {
	letters := map[rune]rune{'‘': '\'', '’': '\'', '“': '"', '”': '"', '„': '"', '«': '"', '»': '"', '。': '!', '、': ',', '–': '—', '【': '[', '】': ']'}
	for i, r := range []rune(lookAlikes) {
		letters[r] = rune(lookedFor[i])
	}
	// These Greek capitals look like other letters than their lower case does.
	letters['Ν'], letters['Υ'], letters['Η'], letters['Μ'], letters['Ζ'] = 'n', 'y', 'h', 'm', 'z'
	return letters
})

// fold returns the plain lower-case form of r: no accent, width or style.
func fold(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return unicode.ToLower(r)
	case unspaced(r), r >= 0x2500 && r < 0x2900: // no need to look up lines and symbols
		return r
	case r >= '🄰' && r <= '🆉' && (r-'🄰')%32 < 26: // letters in squares and circles
		return 'a' + (r-'🄰')%32
	case unicode.Is(unicode.Cf, r), unicode.Is(unicode.Mn, r), r == 'ㅤ':
		return unseen
	}
	var buf [utf8.UTFMax]byte
	if parts := norm.NFKD.Properties(utf8.AppendRune(buf[:0], r)).Decomposition(); parts != nil {
		r, _ = utf8.DecodeRune(parts)
	}
	letters := lookAlike()
	if plain, ok := letters[r]; ok {
		return plain
	}
	r = unicode.ToLower(r)
	if plain, ok := letters[r]; ok {
		return plain
	}
	return r
}

// unspaced reports whether r is Chinese, Japanese or Korean, where blanks do
// not mark off words.
func unspaced(r rune) bool {
	return r >= 0x3041 && r <= 0x30ff || r >= 0x4e00 && r <= 0x9fff || r >= 0xac00 && r <= 0xd7a3
}

// plainText returns s with its escapes and disguises taken off.
func plainText(s string) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(s) {
		var written, folded []rune
		latin := true
		for word != "" {
			r, size := readRune(word)
			word = word[size:]
			f := fold(r)
			if f == unseen {
				continue
			}
			if written = append(written, r); r < utf8.RuneSelf {
				f = r
			}
			folded = append(folded, f)
			latin = latin && (f < utf8.RuneSelf || !unicode.IsLetter(f))
		}
		if latin {
			written = folded
		}
		out.WriteString(string(written) + " ")
	}
	return strings.TrimSpace(out.String())
}
