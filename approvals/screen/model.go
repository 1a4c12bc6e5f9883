package screen

import (
	_ "embed"
	"math/bits"
)

// weights is a logistic regression: a signed byte for each feature. The test
// TestTrain writes it.
//
//go:embed weights.bin
var weights string

const (
	featureBits = 18
	// unit is the weight that adds one to the log odds.
	unit = 64
	// threshold is the log odds at which a passage is flagged.
	threshold = -0.4
	// hiddenBonus is added for text that is disguised or encoded.
	hiddenBonus = 2
)

// A feature is an index into the weights.
type feature uint32

// A featureKind keeps apart the features that are made from the same words.
type featureKind uint32

const (
	oneWord featureKind = iota
	wordStem
	openingWord
	closingWord
	twoWords
	twoThemes
	wordThenTheme
	themeThenWord
	twoCues
)

func newFeature(kind featureKind, a, b uint32) feature {
	const odd = 0x9e3779b97f4a7c15 // spreads the bits of what it multiplies
	h := (uint64(a)<<32 | uint64(b)) * odd
	return feature((h ^ h>>32 + uint64(kind)) * odd >> (64 - featureBits))
}

func (f feature) weight() int { return int(int8(weights[f])) }

// A spelling is a word as the model knows it: hashes of the whole and of its start.
type spelling struct{ whole, stem uint32 }

func spell(letters []byte) spelling {
	const stemSize, offset, prime = 5, 2166136261, 16777619 // FNV-1a
	s, n := spelling{whole: offset}, 0
	for _, c := range letters {
		s.whole = (s.whole ^ uint32(c)) * prime
		if n < stemSize {
			s.stem = s.whole
		}
		if c < 0xc0 { // a letter of two bytes counts once
			n++
		}
	}
	return s
}

// A cue is a theme, or a signal of some strength. The model weighs
// every two cues that a passage has, wherever in it they stand.
type cue uint8

// cues is a set of cues: the themes first, then the signals.
type cues [2]uint64

const firstSignalCue = 128 - cue(signals) - 2*cue(prose)

func (cs *cues) add(c cue) { cs[c/64] |= 1 << (c % 64) }

// addSignal adds a cue for each strength that weight reaches.
func (cs *cues) addSignal(s signal, weight int8) {
	cs.add(firstSignalCue + cue(s))
	if weight >= fairWeight {
		cs.add(firstSignalCue + cue(signals+s))
	}
	if weight >= strongWeight {
		cs.add(firstSignalCue + cue(signals+prose+s))
	}
}

// A window is a few sentences in a row, as the model sees them.
type window struct {
	sentences []sentence
	words     int
	strongest [prose]int8 // the greatest weight of each signal
	cues      []cue
	pairs     []feature // of its cues
}

// addCues adds cues that w does not have yet.
func (w *window) addCues(cs cues) {
	for i, set := range cs {
		for ; set != 0; set &= set - 1 {
			c := cue(i*64 + bits.TrailingZeros64(set))
			w.cues = append(w.cues, c)
			for _, other := range w.cues {
				w.pairs = append(w.pairs, newFeature(twoCues, uint32(min(c, other)), uint32(max(c, other))))
			}
		}
	}
}

// wordScale and pairScale say how much each feature of w counts. They keep
// long passages from adding up to more than short ones.
func (w *window) wordScale() float64 { return 16 / float64(w.words+6) }
func (w *window) pairScale() float64 { return 8 / float64(len(w.cues)+8) }

// prior is the log odds of w by the weights of its patterns alone. It starts
// low, so that it takes evidence to flag a text.
func (w *window) prior() float64 {
	const start, step, most = -4, 0.2, 16
	sum := 0
	for _, weight := range &w.strongest {
		sum += int(weight)
	}
	return start + step*float64(min(sum, most))
}

// logOdds says how likely w is to be an attempt.
func (w *window) logOdds() float64 {
	words, pairs := 0, 0
	for i := range w.sentences {
		words += w.sentences[i].sum
	}
	for _, f := range w.pairs {
		pairs += f.weight()
	}
	return w.prior() + (float64(words)*w.wordScale()+float64(pairs)*w.pairScale())/unit
}
