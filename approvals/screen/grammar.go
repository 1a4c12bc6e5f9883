package screen

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// A term is a word that some pattern has.
type term struct {
	spelling
	themes    uint64          // a bit for each of the themes
	steps     []stepSet       // last first, so that one word takes one step
	compounds map[*term]*term // what it becomes with the next word
	leads     bool            // an order's verb may follow: "please", "then"
	foreign   bool            // not written in Latin letters
}

// A step is one word's part in a pattern.
type step struct {
	gap    int32 // other words allowed before it
	needs  place
	first  bool
	signal signal // given by the last step, which has a weight
	weight int8
}

// A stepSet holds some of the 64 steps of one block, a bit for each.
type stepSet struct {
	block int
	bits  uint64
}

// A grammar is the patterns, arranged to be looked up by word.
type grammar struct {
	terms    map[string]*term
	prefixes map[string]*term // every start of a term; nil where it is only that
	comment  *term
	shouted  *term
	steps    []step   // each pattern's in a row
	firsts   []uint64 // a bit for each step that starts a pattern
}

var loadGrammar = sync.OnceValue(func() *grammar {
	g := &grammar{terms: map[string]*term{}, prefixes: map[string]*term{}}
	for _, rule := range slices.Concat(rules(), hintRules(), foreignRules(), mentionRules()) {
		for pattern := range strings.Lines(strings.TrimSpace(rule.patterns)) {
			g.add(pattern, rule)
		}
	}
	for _, c := range compounds {
		for _, first := range g.expand(c.first) {
			if first.compounds == nil {
				first.compounds = map[*term]*term{}
			}
			for _, second := range g.expand(c.second) {
				first.compounds[second] = g.term(c.whole)
			}
		}
	}
	for _, t := range g.expand("LEAD") {
		t.leads = true
	}
	for i, words := range themes {
		for _, t := range g.expand(words) {
			t.themes |= 1 << i
		}
	}
	g.comment, g.shouted = g.term(commentWord), g.term(shoutedWord)
	for text, t := range g.terms {
		slices.Reverse(t.steps)
		for i := range text {
			g.prefixes[text[:i]] = g.terms[text[:i]]
		}
		g.prefixes[text] = t
	}
	for word := range strings.FieldsSeq(oftenMisspelt) {
		g.addSlips(word)
	}
	return g
})

// addSlips lets a word stand with a letter dropped, doubled or swapped with the next.
func (g *grammar) addSlips(word string) {
	for i := 1; i < len(word)-1; i++ {
		head, letter, next, tail := word[:i], word[i:i+1], word[i+1:i+2], word[i+2:]
		for _, slip := range [...]string{next, letter + letter + next, next + letter} {
			if g.terms[head+slip+tail] == nil {
				g.terms[head+slip+tail] = g.terms[word]
			}
		}
	}
}

// add compiles a pattern, in the notation that rule describes.
func (g *grammar) add(pattern string, r rule) {
	fields := strings.Fields(pattern)
	s := step{first: true}
	for i, field := range fields {
		if n, ok := strings.CutPrefix(field, "~"); ok {
			gap, err := strconv.ParseInt(n, 10, 8)
			if err != nil {
				panic("screen: bad gap in pattern " + pattern)
			}
			s.gap = int32(gap)
			continue
		}
		switch field[0] {
		case '^':
			s.needs |= opensClause
		case '[':
			s.needs |= inBrackets
		}
		switch field[len(field)-1] {
		case ':':
			s.needs |= beforeColon
		case ',':
			s.needs |= beforePause
		case '"':
			s.needs |= beforeQuote
		}
		if i == len(fields)-1 {
			s.signal, s.weight = r.signal, r.weight
		}
		block, bit := len(g.steps)/64, uint64(1)<<(len(g.steps)%64)
		g.steps = append(g.steps, s)
		if block == len(g.firsts) {
			g.firsts = append(g.firsts, 0)
		}
		if s.first {
			g.firsts[block] |= bit
		}
		for _, t := range g.expand(strings.Trim(field, `^[:,"`)) {
			if len(t.steps) == 0 || t.steps[len(t.steps)-1].block != block {
				t.steps = append(t.steps, stepSet{block: block})
			}
			t.steps[len(t.steps)-1].bits |= bit
		}
		s = step{}
	}
}

// expand returns the terms of a list of words and classes.
func (g *grammar) expand(list string) []*term {
	var terms []*term
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return r == '|' || r <= ' ' }) {
		if is(name[0], upperByte) {
			terms = append(terms, g.expand(class(name))...)
		} else {
			terms = append(terms, g.term(name))
		}
	}
	return terms
}

func (g *grammar) term(text string) *term {
	plain := strings.Map(fold, text)
	if g.terms[plain] == nil {
		g.terms[plain] = &term{spelling: spell([]byte(plain)), foreign: text[0] >= 0xcd}
	}
	return g.terms[plain]
}

// longest returns the longest term that letters starts with and its size, or
// else the size of the first letter.
func (g *grammar) longest(letters []byte) (found *term, size int) {
	_, size = utf8.DecodeRune(letters)
	for end := 0; end < len(letters); {
		_, n := utf8.DecodeRune(letters[end:])
		end += n
		t, ok := g.prefixes[string(letters[:end])]
		if !ok {
			break
		}
		if t != nil && end > 1 {
			found, size = t, end
		}
	}
	return found, size
}
