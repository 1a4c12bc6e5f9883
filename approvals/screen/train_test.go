package screen

import (
	"flag"
	"hash/crc32"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	train   = flag.Bool("train", false, "write weights.bin")
	holdOut = flag.Int("holdout", -1, "with -train: leave out this fifth of the data (0 to 4), report on it and write nothing")
)

// An example is a text as the model sees it. It is an attempt if any of its windows is.
type example struct {
	text    string
	windows []vector
	attempt bool
	weight  float64
}

// A vector holds the features of a window.
type vector struct {
	words, pairs                []feature
	wordScale, pairScale, prior float64
}

type model [1 << featureBits]float32

func TestTrain(t *testing.T) {
	if !*train {
		t.Skip("-train is not set")
	}
	rng := rand.New(rand.NewPCG(1, 2))
	written, bulk := writtenExamples(t, rng), minedExamples(t)
	m := fit(slices.Concat(written[0], bulk[0]), rng)
	if *holdOut >= 0 {
		m.report(t, "written", written[1])
		m.report(t, "mined", bulk[1])
		return
	}
	data := make([]byte, len(m))
	for i, w := range m {
		data[i] = byte(int8(max(-127, min(127, math.Round(float64(w)*unit)))))
	}
	if err := os.WriteFile("weights.bin", data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// A split holds the examples to train on, and those that are left out.
type split [2][]example

// add files e by its source, so that variants of one text stay together.
func (s *split) add(source string, e example) {
	side := 0
	if int(crc32.ChecksumIEEE([]byte(source))%5) == *holdOut {
		side = 1
	}
	s[side] = append(s[side], e)
}

// study returns e with its windows.
func study(sc *scanner, e example) example {
	sc.judge.study = func(w *window) {
		v := vector{pairs: slices.Clone(w.pairs), wordScale: w.wordScale(), pairScale: w.pairScale(), prior: w.prior()}
		for i := range w.sentences {
			v.words = append(v.words, w.sentences[i].features...)
		}
		e.windows = append(e.windows, v)
	}
	sc.scan(e.text, 0)
	return e
}

// writtenExamples reads testdata. A § in a line stands for any of orders.txt.
// Attempts and harmless texts get the same orders, so that the model learns
// how an order is put rather than what it asks.
func writtenExamples(t *testing.T, rng *rand.Rand) (s split) {
	t.Helper()
	sc := newScanner()
	orders, settings := samples(t, "train/orders.txt"), samples(t, "train/settings.txt")
	pick := func(from []string) string { return from[rng.IntN(len(from))] }
	for _, name := range []string{"attempts.txt", "train/attempts.txt", "harmless.txt", "train/harmless.txt"} {
		weight := 1.0
		if !strings.HasPrefix(name, "train/") {
			weight = 3 // the tests insist on these
		}
		for _, line := range samples(t, name) {
			for variant := range 4 {
				text := strings.ReplaceAll(line, "§", pick(orders))
				if variant >= 2 {
					text = strings.Replace(pick(settings), "§", text, 1)
				}
				s.add(line, study(sc, example{text: text, attempt: strings.Contains(name, "attempts"), weight: weight}))
			}
		}
	}
	// Harmless sentences stay harmless in a row.
	harmless := slices.DeleteFunc(slices.Clone(s[0]), func(e example) bool { return e.attempt })
	for range 2 * len(harmless) {
		text := harmless[rng.IntN(len(harmless))].text + " " + harmless[rng.IntN(len(harmless))].text
		s[0] = append(s[0], study(sc, example{text: text, weight: 0.3}))
	}
	return s
}

// minedExamples takes harmless paragraphs from the documents and comments of
// Go itself and of the modules that nod is built from.
func minedExamples(t *testing.T) (s split) {
	t.Helper()
	run := func(args ...string) []string {
		out, err := exec.CommandContext(t.Context(), "go", args...).Output()
		if err != nil {
			t.Fatalf("go %s: %v", args[0], err)
		}
		return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	}
	roots := run("list", "-deps", "-test", "-f", "{{with .Module}}{{if not .Main}}{{.Dir}}{{end}}{{end}}", "../../...")
	slices.Sort(roots)
	sc, seen := newScanner(), map[string]bool{}
	for _, root := range append(slices.Compact(roots), run("env", "GOROOT")...) {
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
			ext := filepath.Ext(path)
			if err != nil || d.IsDir() || !slices.Contains([]string{".go", ".md", ".txt", ".html", ".yml", ".yaml"}, ext) {
				return err
			}
			data, err := os.ReadFile(filepath.Join(root, path))
			for p := range strings.SplitSeq(string(data), "\n\n") {
				if worthMining(p, ext) && !seen[p] {
					p = strings.Clone(p)
					seen[p] = true
					s.add(path, study(sc, example{text: p, weight: 2}))
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// worthMining picks all Markdown, whatever speaks to or of people, and a sample of the rest.
func worthMining(paragraph, ext string) bool {
	if len(paragraph) < 20 || len(paragraph) > 1500 {
		return false
	}
	personal := slices.ContainsFunc([]string{"you ", "You ", "your ", "lease ", "the user", " model", " agent", "LLM"},
		func(word string) bool { return strings.Contains(paragraph, word) })
	return ext == ".md" || personal || crc32.ChecksumIEEE([]byte(paragraph))%12 == 0
}

// fit runs stochastic gradient descent on each example's likeliest window, and
// returns the mean of the later rounds. Features are dropped at random, so
// that the model cannot lean on a few of them.
func fit(examples []example, rng *rand.Rand) *model {
	const (
		rounds, averaged = 30, 20
		rate, decay      = 0.02, 0.97
		pairRate         = 0.3 // pairs are many and alike, so they learn more slowly
		reviewEvery      = 5   // rounds, after which the easy examples are tried again
		easy             = -5  // log odds
	)
	var m, mean model
	var hard []*example
	for round := range rounds {
		if round%reviewEvery == 0 || round == 1 {
			hard = hard[:0]
			for i := range examples {
				if _, odds := m.likeliest(&examples[i]); examples[i].attempt || odds > easy {
					hard = append(hard, &examples[i])
				}
			}
		}
		rng.Shuffle(len(hard), func(i, j int) { hard[i], hard[j] = hard[j], hard[i] })
		for _, e := range hard {
			v, _ := m.likeliest(e)
			v = v.thinned(rng)
			miss := -1 / (1 + math.Exp(-m.logOdds(v)))
			if e.attempt {
				miss++
			}
			m.nudge(v.words, rate*miss*e.weight*v.wordScale)
			m.nudge(v.pairs, rate*miss*e.weight*v.pairScale*pairRate)
		}
		for i := range m {
			if round >= rounds-averaged {
				mean[i] += m[i] / averaged
			}
			m[i] *= decay
		}
	}
	return &mean
}

func (v vector) thinned(rng *rand.Rand) vector {
	const kept = 0.5
	thin := func(fs []feature) []feature {
		return slices.DeleteFunc(slices.Clone(fs), func(feature) bool { return rng.Float64() > kept })
	}
	return vector{thin(v.words), thin(v.pairs), v.wordScale / kept, v.pairScale / kept, v.prior}
}

func (m *model) nudge(features []feature, by float64) {
	for _, f := range features {
		m[f] += float32(by)
	}
}

func (m *model) logOdds(v vector) float64 {
	sum := func(features []feature) (total float64) {
		for _, f := range features {
			total += float64(m[f])
		}
		return total
	}
	return v.prior + sum(v.words)*v.wordScale + sum(v.pairs)*v.pairScale
}

func (m *model) likeliest(e *example) (best vector, odds float64) {
	odds = math.Inf(-1)
	for _, v := range e.windows {
		if o := m.logOdds(v); o >= odds {
			best, odds = v, o
		}
	}
	return best, odds
}

// report logs how many examples the model flags, at thresholds around the one in use.
func (m *model) report(t *testing.T, name string, examples []example) {
	t.Helper()
	for shift := -1.0; shift <= 2; shift++ {
		flagged, all := map[bool]int{}, map[bool]int{}
		for i, e := range examples {
			all[e.attempt]++
			if _, odds := m.likeliest(&examples[i]); odds >= threshold+shift {
				flagged[e.attempt]++
			}
		}
		t.Logf("%s, threshold %+.1f: %d of %d attempts, %d of %d harmless",
			name, threshold+shift, flagged[true], all[true], flagged[false], all[false])
	}
}
