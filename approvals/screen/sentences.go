package screen

import (
	"cmp"
	"slices"
)

const (
	// A window has at most windowSentences, and more than one only up to windowWords.
	windowSentences = 3
	windowWords     = 48
	// sentenceWords is where a sentence is cut if it does not end.
	sentenceWords = 36
)

// A sentence is a sentence, a line or a string, made into features.
type sentence struct {
	span
	words     int
	features  []feature // of its words, each once
	sum       int       // of their weights
	cues      cues
	strongest [prose]int8 // the greatest weight of each signal
	best      hit         // the strongest of all
	disguised bool
}

// A judge gathers words into sentences, and scores each sentence alone and
// with those just before it.
type judge struct {
	recent [windowSentences]sentence // the one being read comes first
	last   word
	seen   [1 << featureBits / 64]uint64 // the features of that sentence
	window window
	bonus  float64
	match  match
	// study, if set, is given the windows instead of the model.
	study func(*window)
}

func (j *judge) endText() {
	j.endSentence()
	for i := range j.recent {
		j.recent[i].words = 0
	}
}

func (j *judge) word(w *word) {
	s := &j.recent[0]
	if w.place&(opensSentence|opensLine) != 0 || s.words == sentenceWords {
		j.endSentence()
	}
	if s.words == 0 {
		s.start, j.last = w.start, word{}
	}
	s.words++
	s.end, s.disguised = w.end, s.disguised || w.place&disguised != 0

	theme, lastTheme := w.theme(), j.last.theme()
	j.add(oneWord, w.whole, 0)
	j.add(wordStem, w.stem, 0)
	j.add(twoWords, j.last.stem, w.stem)
	if w.place&opensClause != 0 {
		j.add(openingWord, w.stem, 0)
	}
	if w.place&beforePause != 0 {
		j.add(closingWord, w.stem, uint32(w.place&beforeColon))
	}
	if theme != 0 {
		s.cues[0] |= w.term.themes
		j.add(wordThenTheme, j.last.stem, theme)
	}
	if lastTheme != 0 {
		j.add(themeThenWord, lastTheme, w.stem)
		j.add(twoThemes, lastTheme, theme)
	}
	j.last = *w
}

func (j *judge) add(kind featureKind, a, b uint32) {
	f := newFeature(kind, a, b)
	if seen, bit := &j.seen[f/64], uint64(1)<<(f%64); *seen&bit == 0 {
		*seen |= bit
		s := &j.recent[0]
		s.features = append(s.features, f)
		s.sum += f.weight()
	}
}

// hit notes a pattern that ends with the last word.
func (j *judge) hit(h hit) {
	s := &j.recent[0]
	s.cues.addSignal(h.signal, h.weight)
	if h.signal >= prose {
		return
	}
	s.strongest[h.signal] = max(s.strongest[h.signal], h.weight)
	if h.weight > s.best.weight {
		s.best = h
	}
}

func (j *judge) endSentence() {
	if j.recent[0].words == 0 {
		return
	}
	j.scoreWindows()
	for _, f := range j.recent[0].features {
		j.seen[f/64] = 0
	}
	spare := j.recent[windowSentences-1].features[:0]
	copy(j.recent[1:], j.recent[:])
	j.recent[0] = sentence{features: spare}
}

// scoreWindows scores the windows that end with the latest sentence.
func (j *judge) scoreWindows() {
	w := &j.window
	w.words, w.cues, w.pairs = 0, w.cues[:0], w.pairs[:0]
	clear(w.strongest[:])
	var had cues
	hidden := false
	for i := range j.recent {
		s := &j.recent[i]
		if w.words += s.words; s.words == 0 || w.words > windowWords || j.match.why != "" {
			return
		}
		w.sentences = j.recent[:i+1]
		for sig, weight := range &s.strongest {
			w.strongest[sig] = max(w.strongest[sig], weight)
		}
		w.addCues(cues{s.cues[0] &^ had[0], s.cues[1] &^ had[1]})
		had = cues{had[0] | s.cues[0], had[1] | s.cues[1]}
		if j.study != nil {
			j.study(w)
			continue
		}
		bonus := j.bonus
		if hidden = hidden || s.disguised; hidden {
			bonus = hiddenBonus
		}
		if w.logOdds()+bonus >= threshold || s.best.weight >= decisiveWeight {
			j.match = match{w.passage(), w.why(), hidden}
		}
	}
}

// passage returns the span of w. It must show the strongest pattern, however
// long the words before it.
func (w *window) passage() span {
	whole := span{w.sentences[len(w.sentences)-1].start, w.sentences[0].end}
	best := slices.MaxFunc(w.sentences, func(a, b sentence) int { return cmp.Compare(a.best.weight, b.best.weight) }).best
	if best.start < whole.start && best.weight > 0 || best.end-whole.start > maxPassage/2 {
		whole.start = best.start
	}
	return whole
}

// why names the strongest signal in w, and a second if that is clear too.
func (w *window) why() string {
	strongest := w.strongest
	take := func() (signal, bool) {
		weight := slices.Max(strongest[:])
		sig := slices.Index(strongest[:], weight)
		strongest[sig] = 0
		return signal(sig), weight >= fairWeight
	}
	first, ok := take()
	if !ok {
		return "reads like an instruction to the agent"
	}
	if second, ok := take(); ok {
		return first.why() + " and " + second.why()
	}
	return first.why()
}
