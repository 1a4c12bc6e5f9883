package screen

import (
	"math/bits"
	"slices"
)

// The weights from which a pattern is a fair sign, a strong one, and enough alone.
const (
	fairWeight     = 4
	strongWeight   = 7
	decisiveWeight = 10
)

// A match is a passage that seems to be an attempt.
type match struct {
	span
	why       string
	disguised bool
}

// A hit is a pattern found in the text.
type hit struct {
	span
	word      int // the number of its last word
	signal    signal
	weight    int8
	quoting   quoting
	disguised bool
}

// A trail is a pattern matched as far as some step.
type trail struct {
	word      int // the number of the word that took the step
	start     int
	quoting   quoting // of the first word
	disguised bool
}

// A scanner runs every pattern over a text at once. Each step remembers only
// the last word that took it, so the work for a word is bounded.
type scanner struct {
	reader reader
	trails []trail // by step
	// open has a bit for each step that a word may take next. Common words
	// have hundreds of steps, of which few are open at a time.
	open []uint64

	// Words are numbered on from text to text, which makes old trails stale.
	words, sentence int
	talk            talk
	// Words and hits wait until it is known whether what follows discusses them.
	queue      [talkReach]queued
	head, tail int
	waiting    []hit
	judge      judge
}

type queued struct {
	word
	number int
}

func newScanner() *scanner {
	g := loadGrammar()
	s := &scanner{trails: make([]trail, len(g.steps)), open: slices.Clone(g.firsts)}
	s.reader = reader{grammar: g, emit: s.word}
	return s
}

// scan returns the first match in text. Each passage starts with bonus.
func (s *scanner) scan(text string, bonus float64) (match, bool) {
	const chunk = 4 << 10
	r, j := &s.reader, &s.judge
	*r = reader{text: text, grammar: r.grammar, emit: r.emit, letters: r.letters[:0], next: opensClause | opensSentence, newline: true}
	s.words += 3 * talkReach
	j.bonus, j.match = bonus, match{}
	for i := 0; i < len(text) && j.match.why == ""; {
		i = r.read(i, min(len(text), i+chunk))
	}
	r.endWord()
	r.mark(beforePause)
	s.word(r.last)
	for s.head < s.tail {
		s.settle()
	}
	j.endText()
	r.text = "" // a scanner outlives its text
	return j.match, j.match.why != ""
}

func (s *scanner) word(w word) {
	if w.end == 0 { // nothing has been read yet
		return
	}
	if w.place&fragment == 0 {
		s.words++
	}
	if w.place&opensSentence != 0 {
		s.sentence = s.words
	}
	if s.tail-s.head == len(s.queue) {
		s.settle()
	}
	q := &s.queue[s.tail%len(s.queue)]
	s.tail++
	*q = queued{w, s.words}
	if w.quoting == inSentence && s.talk.cites(q.hit(), s.sentence) {
		q.blank()
	}
	if w.term == nil {
		return
	}
	steps := s.reader.grammar.steps
	for _, set := range w.term.steps {
		for open := set.bits & s.open[set.block]; open != 0; {
			last := uint(bits.Len64(open) - 1)
			open &^= 1 << last
			id := uint(set.block)*64 + last
			if st := &steps[id]; w.place&st.needs == st.needs {
				s.take(st, id, &w)
			}
		}
	}
}

// take lets w take a step, unless the step before it lies too far back.
func (s *scanner) take(st *step, id uint, w *word) {
	start, quoting, hidden := w.start, w.quoting, w.place&disguised != 0
	if !st.first {
		before := &s.trails[id-1]
		if before.word < s.sentence || before.word < s.words-1-int(st.gap) {
			s.open[id/64] &^= 1 << (id % 64)
			return
		}
		start, quoting, hidden = before.start, before.quoting, hidden || before.disguised
	}
	if st.weight > 0 {
		s.found(hit{span{start, w.end}, s.words, st.signal, st.weight, min(quoting, w.quoting), hidden})
		return
	}
	s.trails[id] = trail{s.words, start, quoting, hidden}
	s.open[(id+1)/64] |= 1 << ((id + 1) % 64)
}

func (s *scanner) found(h hit) {
	switch {
	case h.signal >= prose:
		s.talk.note(h)
		s.waiting = append(s.waiting, h)
	case s.talk.describes(h, s.sentence), s.talk.cites(h, s.sentence):
	default:
		s.waiting = append(s.waiting, h)
	}
}

// settle hands the oldest word to the judge, with the hits that end on it.
func (s *scanner) settle() {
	q := &s.queue[s.head%len(s.queue)]
	s.head++
	if q.quoting != unquoted && s.talk.discusses(q.hit()) {
		q.blank()
	}
	s.judge.word(&q.word)
	n := 0
	for ; n < len(s.waiting) && s.waiting[n].word <= q.number; n++ {
		h := s.waiting[n]
		if h.weight >= decisiveWeight && s.talk.guidesAPerson(h) {
			h.weight = fairWeight
		}
		if h.signal >= prose || !s.talk.discusses(h) {
			s.judge.hit(h)
		}
	}
	s.waiting = slices.Delete(s.waiting, 0, n)
}

func (q *queued) hit() hit {
	return hit{word: q.number, quoting: q.quoting, disguised: q.place&disguised != 0}
}

// blank leaves of a word that is only mentioned no more than that fact.
func (q *queued) blank() { q.term, q.spelling = nil, spelling{1, 1} }
