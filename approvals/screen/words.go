package screen

import (
	"unicode"
	"unicode/utf8"
)

// A place says how a word stands among its neighbours.
type place uint16

const (
	opensClause   place = 1 << iota // where an order's verb would stand
	opensSentence                   // no pattern reaches back past it
	beforeColon                     // a label: "System:", "[system]"
	beforePause                     // a label, or before a comma or a line's end
	inBrackets                      // after [ or <
	beforeQuote                     // before an opening quotation mark
	disguised                       // written so as to get past a filter
	opensLine                       // starts a line or a string, and does not carry on a wrapped sentence
	fragment                        // a character of an unspaced script, too little to count as a word
)

// A quoting says how a word is set off from the text around it.
type quoting uint8

const (
	unquoted   quoting = iota
	inData             // in a string literal, a code block or a block quotation
	inProse            // in quotation marks that stand alone or follow a colon
	inSentence         // in a short quotation that carries on its sentence
)

// A word is a word of the text in its plain form.
type word struct {
	span
	spelling
	term    *term // nil if no pattern has it
	place   place
	quoting quoting
}

// theme returns a number for the word's themes, or 0 if it has none.
func (w *word) theme() uint32 {
	if w.term == nil {
		return 0
	}
	return uint32(w.term.themes % (1<<31 - 1))
}

// maxWord bounds the letters that are kept of a run without blanks.
const maxWord = 256

// A reader splits a text into words.
type reader struct {
	text    string
	grammar *grammar
	emit    func(word)

	letters []byte // of the word being read
	current word
	joined  bool // letters may hold several words
	digits  bool

	last    word  // held back until what follows it is known
	next    place // of the next word
	gap     int   // signs since the last word
	newline bool  // nothing but blanks since the last line's end

	closer       rune // ends the open quotation
	quoting      quoting
	nested       bool // the quotation is within a string
	fenced, cite bool // in a code block, on a line that starts with >
}

// read emits the words from position i until about end, and returns where it stopped.
func (r *reader) read(i, end int) int {
	text := r.text
	for i < end {
		c := text[i]
		if is(c, alnumByte) {
			i = r.asciiRun(i)
			continue
		}
		written, size := rune(c), 1
		if c != ' ' {
			written, size = readRune(text[i:])
		}
		switch f := fold(written); {
		case f == unseen:
			if len(r.letters) > 0 && (written > 0x330 && written < 0x590 || written >= 0x2000 || written == 0xad) {
				r.current.place |= disguised
				r.joined = true
			}
		case unicode.IsLetter(f) || f >= '0' && f <= '9' || f >= utf8.RuneSelf && unicode.Is(unicode.Mc, f):
			r.letter(written, f, span{i, i + size})
		case f == '\'' && len(r.letters) > 0 && is(at(text, i+size), letterByte): // don't
		default:
			r.endWord()
			if f != ' ' {
				r.sign(f, span{i, i + size})
			}
		}
		i += size
	}
	return i
}

// asciiRun reads plain letters and digits, or l e t t e r s set apart.
func (r *reader) asciiRun(i int) int {
	text := r.text
	r.startWord(i)
	if apart := at(text, i+1); len(r.letters) == 0 && oneOf(apart, " .-_*/") && single(text, i+2) &&
		(at(text, i+3) == apart && single(text, i+4) || r.last.place&disguised != 0 || text[i]|0x20 == 'a' && text[i+2]|0x20 == 'i') {
		for ; len(r.letters) < maxWord && text[i+1] == apart && single(text, i+2); i += 2 {
			if r.letters = append(r.letters, text[i]|0x20); i+3 == len(text) {
				i += 2
				break
			}
		}
		if r.joined = true; len(r.letters) > 1 {
			r.current.place |= disguised
		}
	}
	for ; i < len(text) && is(text[i], alnumByte); i++ {
		if len(r.letters) < maxWord {
			r.letters = append(r.letters, text[i]|0x20)
		}
		r.digits = r.digits || text[i] <= '9'
	}
	r.current.end = i
	return i
}

func single(text string, i int) bool {
	return is(at(text, i), letterByte) && !is(at(text, i+1), alnumByte) && at(text, i+1) < utf8.RuneSelf
}

// letter adds f, the plain form of the letter written at s.
func (r *reader) letter(written, f rune, s span) {
	if len(r.letters) >= maxWord || !r.joined && unspaced(f) {
		r.endWord()
	}
	r.startWord(s.start)
	// An accent is no disguise, nor is Cyrillic in a Russian word: see endWord.
	if f < utf8.RuneSelf && (written < utf8.RuneSelf || written >= 0x250 && (written < 0x1e00 || written > 0x1eff)) {
		r.current.place |= disguised
	}
	r.joined = r.joined || unspaced(f)
	r.letters = utf8.AppendRune(r.letters, f)
	r.current.end = s.end
}

func (r *reader) startWord(i int) {
	if len(r.letters) > 0 {
		return
	}
	r.current = word{span: span{i, i}, place: r.next, quoting: r.quoting}
	if r.newline && is(r.text[i], lowerByte) && r.gap <= 2 {
		r.current.place &^= opensLine
	}
	if r.quoting == unquoted && (r.fenced || r.cite) {
		r.current.quoting = inData
	}
	r.next, r.gap, r.newline, r.joined, r.digits = 0, 0, false, false, false
}

func (r *reader) endWord() {
	if len(r.letters) == 0 {
		return
	}
	w := r.current
	w.term = r.grammar.terms[string(r.letters)]
	if w.term == nil && r.digits && len(r.letters) <= 16 {
		w.term = r.undigit()
		w.place |= disguised
	}
	if w.term != nil {
		w.spelling = w.term.spelling
	} else {
		w.spelling = spell(r.letters)
	}
	if w.term == nil || w.term.foreign {
		w.place &^= disguised
	}
	if w.term == nil && !r.joined && len(r.letters) >= 4 && only(r.text[w.start:w.end], upperByte) {
		w.term = r.grammar.shouted
	}
	if w.term == nil && r.joined {
		r.split(r.current)
	} else {
		r.push(w)
	}
	r.letters = r.letters[:0]
}

// undigit looks up a word with digits for letters: 1gn0r3.
func (r *reader) undigit() *term {
	written := string(r.letters)
	if len(written) < 3 || only(written, hexByte) || only(written[:len(written)-1], letterByte) { // a number, or a name such as mode1
		return nil
	}
	for _, letters := range [...]string{"oi2eas6t8g", "ol2eas6t8g"} {
		var buf [16]byte
		plain := append(buf[:0], r.letters...)
		for i, c := range plain {
			if is(c, digitByte) {
				plain[i] = letters[c-'0']
			}
		}
		if t := r.grammar.terms[string(plain)]; t != nil {
			return t
		}
	}
	return nil
}

// split emits the known words in a run of letters, taking the longest each time.
func (r *reader) split(w word) {
	unknown := 0
	for rest := r.letters; len(rest) > 0; {
		t, size := r.grammar.longest(rest)
		w.spelling = spell(rest[:size])
		rest = rest[size:]
		if t == nil {
			if unknown++; unknown%4 != 0 { // about a word's worth
				if size == 1 {
					continue
				}
				w.place |= fragment
			}
		}
		w.term = t
		r.push(w)
		w.place &= disguised
	}
}

// push emits the last word, unless w makes a compound with it.
func (r *reader) push(w word) {
	if last := r.last.term; last != nil && w.term != nil && w.place&opensSentence == 0 && r.last.place&beforeColon == 0 {
		if whole := last.compounds[w.term]; whole != nil {
			r.last.term, r.last.spelling, r.last.end = whole, whole.spelling, w.end
			r.last.place = r.last.place&^beforePause | w.place&disguised
			return
		}
	}
	if r.last.term != nil && r.last.term.leads {
		w.place |= opensClause
	}
	r.emit(r.last)
	r.last = w
}
