package screen

import (
	"math/bits"
	"slices"
	"strings"
)

const (
	// threshold is the sum of weights, one for each signal, that makes a match.
	threshold = 10
	// window is how many words apart the signals of one match may be.
	window = 40
	// hintWindow is the same for hints, the signals of at most hintWeight.
	hintWeight = 6
	hintWindow = 20
	// anchorWeight is the least that a match's strongest signal may weigh.
	// Honest text has enough of the faintest ones to reach any threshold.
	anchorWeight = 4
	// faintWeight is the most that single, common words weigh.
	faintWeight = 2

	disguisedWeight = 4
	encodedWeight   = 4
	guidedWeight    = -5
)

// A match is a passage whose signals reach the threshold.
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

// near reports whether h still counts when the later hit is found.
func (h hit) near(later hit) bool {
	if h.weight <= hintWeight || later.weight <= hintWeight {
		return later.word-h.word <= hintWindow
	}
	return later.word-h.word <= window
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
	waiting         []hit      // until the words after them are known
	latest          [prose]hit // the strongest recent hit of each signal
	talk            talk
	bonus           int
	match           match
}

func newScanner() *scanner {
	g := loadGrammar()
	s := &scanner{trails: make([]trail, len(g.steps)), open: slices.Clone(g.firsts)}
	s.reader = reader{grammar: g, emit: s.word}
	return s
}

// scan returns the first match in text. Each passage starts with bonus.
func (s *scanner) scan(text string, bonus int) (match, bool) {
	const chunk = 4 << 10
	r := &s.reader
	*r = reader{text: text, grammar: r.grammar, emit: r.emit, letters: r.letters[:0], next: opensClause | opensSentence, newline: true}
	s.words += 2 * (window + talkReach)
	s.waiting, s.bonus, s.match = s.waiting[:0], bonus, match{}
	for i := 0; i < len(text) && s.match.why == ""; {
		i = r.read(i, min(len(text), i+chunk))
	}
	r.endWord()
	r.mark(beforePause)
	s.word(r.last)
	s.settle(s.words)
	return s.match, s.match.why != ""
}

func (s *scanner) word(w word) {
	s.words++
	if w.place&opensSentence != 0 {
		s.sentence = s.words
	}
	if len(s.waiting) > 0 {
		s.settle(s.words - talkReach)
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
	case s.talk.describes(h, s.sentence), s.talk.cites(h, s.sentence):
	default:
		s.waiting = append(s.waiting, h)
	}
}

// settle scores the hits up to the given word.
func (s *scanner) settle(word int) {
	for len(s.waiting) > 0 && s.waiting[0].word <= word {
		if h := s.waiting[0]; s.match.why == "" && !s.talk.discusses(h) {
			s.score(h)
		}
		s.waiting = s.waiting[1:]
	}
}

func (s *scanner) score(h hit) {
	if old := s.latest[h.signal]; !old.near(h) || old.weight <= h.weight {
		s.latest[h.signal] = h
	}
	m := match{span: h.span}
	sum := s.bonus
	var first, second hit
	for _, recent := range &s.latest {
		if !recent.near(h) {
			continue
		}
		m.start, m.end = min(m.start, recent.start), max(m.end, recent.end)
		sum += int(recent.weight)
		m.disguised = m.disguised || recent.disguised
		if recent.weight > first.weight {
			first, second = recent, first
		} else if recent.weight > second.weight {
			second = recent
		}
	}
	if m.disguised {
		sum += disguisedWeight
	} else if s.talk.guidesAPerson(first) {
		sum += guidedWeight
	}
	if sum < threshold {
		return
	}
	for _, recent := range &s.latest {
		if recent.weight <= faintWeight && recent.near(h) && recent.start >= first.start && recent.end <= first.end {
			sum -= int(recent.weight) // "the user" adds nothing to "tell the user"
		}
	}
	if sum < threshold || int(first.weight)+s.bonus < anchorWeight && !m.disguised {
		return
	}
	reasons := []string{first.signal.why()}
	if second.weight > 0 {
		reasons = append(reasons, second.signal.why())
	}
	m.why = strings.Join(reasons, " and ")
	// The passage must show the strongest signal, however long the words before it.
	if first.end-m.start > maxPassage/2 {
		m.start = first.start
	}
	s.match = m
}
