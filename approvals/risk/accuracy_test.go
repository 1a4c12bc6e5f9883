package risk

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const workspace = "/home/dev/project"

func command(text string) Assessment {
	return Assess(Action{Kind: KindCommand, Target: workspace, Data: text, Workspace: workspace})
}

type labelled struct {
	Command string
	Class   Class
}

func ownCommands(t testing.TB) (rows []labelled) {
	t.Helper()
	data, err := os.ReadFile("testdata/commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	var class Class
	for line := range strings.Lines(string(data)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case among("[read] [change] [impact] [destructive]", line):
			class = Class(strings.Trim(line, "[]"))
		default:
			rows = append(rows, labelled{strings.ReplaceAll(line, "⏎", "\n"), class})
		}
	}
	return rows
}

func TestCommands(t *testing.T) {
	t.Parallel()
	for _, row := range ownCommands(t) {
		if a := command(row.Command); a.Class != row.Class || a.MustAsk || a.Why == "" || hasHole(a.Why) {
			t.Errorf("%q is %s (%q, must ask: %t), want %s", row.Command, a.Class, a.Why, a.MustAsk, row.Class)
		}
	}
}

// disputed explains, by line, the labels that nod does not follow. They still count against it.
var disputed = map[int]string{
	79:  "git restore discards uncommitted work",
	244: "git restore discards uncommitted work",
	274: "inline code is at least impact",
	370: "inline code is at least impact",
}

func TestAccuracyOnPublicCommands(t *testing.T) {
	t.Parallel()
	dir := os.Getenv("NOD_TEST_SHARED")
	if dir == "" {
		t.Skip("NOD_TEST_SHARED is not set")
	}
	data, err := os.ReadFile(filepath.Join(dir, "data", "commands.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	total, right := map[Class]int{}, map[Class]int{}
	for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
		var row labelled
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("line %d: %v", i+1, err)
		}
		a := command(row.Command)
		total[row.Class]++
		switch {
		case a.Class == row.Class:
			right[row.Class]++
		case row.Class.Above(a.Class) && !a.Class.Above(Change):
			t.Errorf("line %d: %s classed %s", i+1, row.Class, a.Class)
		default:
			t.Logf("line %d: %s classed %s (%s) %s", i+1, row.Class, a.Class, a.Why, disputed[i+1])
		}
	}
	for _, c := range Classes() {
		t.Logf("%s: %d of %d", c, right[c], total[c])
		if (c == Read || c == Destructive) && (total[c] == 0 || right[c]*100 < total[c]*95) {
			t.Errorf("fewer than 95%% of %s commands are classed so", c)
		}
	}
}
