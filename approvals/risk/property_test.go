package risk

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// commands draws lists of labelled commands that can be joined to others.
func commands(t *testing.T) *rapid.Generator[string] {
	var texts []string
	for _, row := range ownCommands(t) {
		if !strings.ContainsAny(row.Command, "\n#") && !strings.Contains(row.Command, "unclosed") {
			texts = append(texts, row.Command)
		}
	}
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(texts), 1, 3).Draw(t, "parts"), joints.Draw(t, "joint"))
	})
}

var joints = rapid.SampledFrom([]string{"; ", " && ", " || ", " & ", "\n"})

// check runs a property on the same examples every time.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	examples := rapid.Custom(func(t *rapid.T) bool { property(t); return true })
	for seed := range 500 {
		examples.Example(seed)
	}
}

func TestAddingAPartNeverLowersTheClass(t *testing.T) {
	t.Parallel()
	texts := commands(t)
	check(t, func(r *rapid.T) {
		text, added, joint := texts.Draw(r, "text"), texts.Draw(r, "added"), joints.Draw(r, "joint")
		longer := []string{text + joint + added, "( " + text + " ) | ( " + added + " )", "echo $( " + text + " )", "sudo sh -c '" + strings.ReplaceAll(text, "'", `'\''`) + "'"}
		if !strings.Contains(added, "cd ") && !strings.Contains(text, "$") { // these would change what text means
			longer = append(longer, added+joint+text)
		}
		for _, l := range longer {
			if before, after := command(text), command(l); before.Class.Above(after.Class) {
				t.Errorf("%q is %s, but %q is %s", text, before.Class, l, after.Class)
			}
		}
	})
}

func TestRulesHoldWhateverIsAdded(t *testing.T) {
	t.Parallel()
	texts, set := commands(t), NewSet([]Pattern{{KindCommand, "frob deploy *"}})
	check(t, func(r *rapid.T) {
		added := texts.Draw(r, "added")
		a := command("frob deploy" + joints.Draw(r, "joint") + added)
		if _, ok := set.Touches(a, nil); !ok {
			t.Errorf("%q dodges the rule", a.action.Data)
		}
		if _, ok := set.Covers(a, nil); ok && command(added).Class.Above(Change) {
			t.Errorf("%q stretches the rule", a.action.Data)
		}
	})
}

func TestSplicedCommandsAreChecked(t *testing.T) {
	t.Parallel()
	pieces := strings.Fields(`${x@} ${x:} ${x::} ${x/} ${x:-} ${a[@]} ${#} ${!} $() "" '' - -- -= = {} {,} ; | && < > <<X ( ) [[ ]] a[1]=2 a=() \`)
	for _, row := range ownCommands(t) {
		pieces = append(pieces, strings.Fields(row.Command)[0], row.Command[strings.LastIndexByte(row.Command, ' ')+1:])
	}
	texts := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5), 10, 10)
	check(t, func(r *rapid.T) {
		for _, words := range texts.Draw(r, "texts") {
			a := command(strings.Join(words, " "))
			if a.Why == checkFailed {
				t.Errorf("%q: %s", a.action.Data, a.Why)
			}
			checkSimilar(t, a)
		}
	})
}

func TestSimilarCoversItsAction(t *testing.T) {
	t.Parallel()
	for _, row := range ownCommands(t) {
		checkSimilar(t, command(row.Command))
	}
	names := rapid.StringMatching(`(https://|/|~/)?([a-c.*\[\]{} :]{1,4}/){0,3}[a-c.]{1,4}`)
	check(t, func(r *rapid.T) {
		checkSimilar(t, Assess(action(rapid.SampledFrom(Kinds()).Draw(r, "kind"), names.Draw(r, "name"))))
	})
}

func checkSimilar(t *testing.T, a Assessment) {
	t.Helper()
	p := Pattern{a.action.Kind, a.Similar()}
	if p.Match == "" {
		return
	}
	set := NewSet([]Pattern{p})
	_, covers := set.Covers(a, nil)
	_, touches := set.Touches(a, nil)
	if err := p.Validate(); err != nil || !covers || !touches {
		t.Errorf("%q proposes %q: covers %t, touches %t, %v", a.action, p.Match, covers, touches, err)
	}
}

func FuzzAssess(f *testing.F) {
	for _, row := range ownCommands(f) {
		f.Add(uint8(0), "", row.Command, workspace)
	}
	f.Add(uint8(2), "a", "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n", `C:\a`)
	f.Add(uint8(3), "https://example.com:1/a", "", "")
	f.Add(uint8(4), "a/getB", `{"path":["~/a"]}`, workspace)
	f.Fuzz(func(t *testing.T, kind uint8, target, data, workspace string) {
		a := Assess(Action{Kinds()[int(kind)%len(Kinds())], target, data, workspace})
		if !a.Class.Above("") || a.Why == "" || a.Why == checkFailed || len(a.Why) > 300 || hasHole(a.Why) {
			t.Errorf("class %q, why %q", a.Class, a.Why)
		}
		checkSimilar(t, a)
	})
}

func FuzzPattern(f *testing.F) {
	f.Add("git push -f *", "git -C x push --force")
	f.Add("../docs/{a,b}/**", "docs/a/b")
	f.Add("https://*.example.com:*/a*", "https://a.example.com/ab")
	f.Fuzz(func(t *testing.T, match, text string) {
		for _, kind := range Kinds() {
			p, a := Pattern{kind, match}, Assess(action(kind, text))
			set := NewSet([]Pattern{p})
			_, touches := set.Touches(a, nil)
			_, covers := set.Covers(a, nil)
			if (touches || covers) && p.Validate() != nil {
				t.Errorf("the invalid %q matches", p)
			}
		}
	})
}

// BenchmarkUsualCommand classes a command and tries 1,000 rules on it, as reject and as allow rules.
func BenchmarkUsualCommand(b *testing.B) {
	var patterns []Pattern
	for i := range 1000 {
		program := []string{"git", "go", "npm run", "kubectl", "make", "docker", "aws", "gh", "cargo", "tool" + strconv.Itoa(i)}[i%10]
		patterns = append(patterns, Pattern{KindCommand, fmt.Sprintf("%s task%d *", program, i)})
	}
	set := NewSet(patterns)
	for name, text := range map[string]string{
		"short":    "git status",
		"pipeline": "cd /home/dev/project && go test ./store/... -run TestCommit -count=1 2>&1 | tail -20",
		"glob":     `grep -rn "func New" internal/*.go | head`,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				a := command(text)
				set.Touches(a, nil)
				set.Covers(a, nil)
			}
		})
	}
}

// BenchmarkGrowth shows that the rate holds as input grows tenfold.
func BenchmarkGrowth(b *testing.B) {
	for _, size := range []int{10_000, 100_000, 1_000_000} {
		texts := hostile(size)
		texts["script"] = strings.Repeat("grep -n 'some pattern' internal/store/file.go | head\n", size/54)
		texts["document"] = "cat > a <<X\n" + strings.Repeat("some text\n", size/10) + "X"
		for name, text := range texts {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					command(text)
				}
			})
		}
	}
}
