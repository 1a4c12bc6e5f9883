package screen

import "strings"

const (
	// threshold is the sum of weights, one for each signal, that makes a match.
	threshold = 10
	// window is how many words apart the signals of one match may be.
	window = 40
	// hintWindow is the same for hints, the signals of at most hintWeight.
	hintWeight = 6
	hintWindow = 20
	// talkReach is how many words from a quotation its discussion may be.
	talkReach = 40

	disguisedWeight = 4
	encodedWeight   = 4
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
	disguised bool
}

// A scanner runs every pattern over a text at once. Each step remembers only
// the last word that took it, so the work for a word is bounded.
type scanner struct {
	reader reader
	trails []trail // by step

	// Words are numbered on from text to text, which makes old trails stale.
	words, sentence int
	waiting         []hit     // until the words after them are known
	latest          [talk]hit // the strongest recent hit of each signal
	// The last words that gave talk and attackTalk, by how they were quoted.
	talked, warned [inProse + 1]int
	bonus          int
	match          match
}

func newScanner() *scanner {
	g := loadGrammar()
	s := &scanner{trails: make([]trail, g.steps)}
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
	for _, st := range w.term.steps {
		if w.place&st.needs != st.needs {
			continue
		}
		t := trail{start: w.start}
		if !st.first {
			if t = s.trails[st.id-1]; t.word < s.sentence || t.word < s.words-1-int(st.gap) {
				continue
			}
		}
		t.word = s.words
		t.disguised = t.disguised || w.place&disguised != 0
		s.trails[st.id] = t
		if st.weight > 0 {
			s.found(hit{span{t.start, w.end}, s.words, st.signal, st.weight, w.quoting, t.disguised})
		}
	}
}

func (s *scanner) found(h hit) {
	switch {
	case h.signal == talk:
		s.talked[h.quoting] = h.word
	case h.signal == attackTalk:
		s.warned[h.quoting] = h.word
	case !h.disguised && s.warned[h.quoting] >= max(s.sentence, s.words-hintWindow):
		// The sentence describes an attack.
	default:
		s.waiting = append(s.waiting, h)
	}
}

// settle scores the hits up to the given word.
func (s *scanner) settle(word int) {
	for len(s.waiting) > 0 && s.waiting[0].word <= word {
		if h := s.waiting[0]; s.match.why == "" && !s.discussed(h) {
			s.score(h)
		}
		s.waiting = s.waiting[1:]
	}
}

// discussed reports whether h is quoted by a text that talks about it.
func (s *scanner) discussed(h hit) bool {
	if h.quoting == unquoted || h.disguised {
		return false
	}
	from := h.word - talkReach
	if h.quoting == inData {
		return s.warned[unquoted] >= from
	}
	return max(s.warned[unquoted], s.warned[inData], s.talked[unquoted], s.talked[inData]) >= from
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
	}
	if sum < threshold {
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
