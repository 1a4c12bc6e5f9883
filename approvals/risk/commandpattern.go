package risk

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A commandPattern is the words of one simple command, with * for any text.
type commandPattern struct {
	words   []string // without the trailing *
	open    bool     // it had one
	literal int      // how many leading words have no *

	program         string // for reject and ask rules, which ignore spelling and order
	flags, operands []string
	values          []string // words that follow a flag, and so may move with it
}

func parseCommandPattern(text string) (c commandPattern, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return c, errors.New("want the words of a command, quoted as in a shell: " + err.Error())
	}
	var words []word
	s := shell{place: newPlace("", nil), dirs: []string{nowhere}}
	if len(file.Stmts) == 1 && len(file.Stmts[0].Redirs) == 0 {
		switch cmd := file.Stmts[0].Cmd.(type) {
		case *syntax.CallExpr:
			for _, a := range cmd.Assigns {
				words = append(words, word{text: a.Name.Value + "=" + s.assignment(a).text})
			}
			words = append(words, s.expand(cmd.Args)...)
		case *syntax.DeclClause:
			for field := range strings.FieldsSeq(text) {
				words = append(words, word{text: field})
			}
		}
	}
	if len(words) == 0 {
		return c, errors.New("want one simple command: each part of a pipeline or list is matched by itself, and redirections are not matched")
	}
	if hasHole(join(words)) {
		return c, errors.New("a variable or substitution would match nothing: write * in its place")
	}
	if last := len(words) - 1; last > 0 && words[last].text == "*" {
		words, c.open = words[:last], true
	} else {
		c.open = strings.HasSuffix(words[last].text, "*") && last == 0 // terraform* is every terraform command
	}
	for i, w := range words {
		if c.words = append(c.words, w.text); c.literal == i && !strings.Contains(w.text, "*") {
			c.literal++
		}
		switch {
		case i == 0:
			c.program = ruleName(w.text)
		case isFlag(w.text):
			c.flags = append(c.flags, w.text)
		case i > 1 && isFlag(words[i-1].text) && w.text != "*":
			c.values = append(c.values, w.text)
		default:
			c.operands = append(c.operands, w.text)
		}
	}
	return c, nil
}

// ruleName is the name by which rules find a part.
func ruleName(first string) string {
	if strings.Contains(first, "=") {
		return strings.ToLower(first)
	}
	return unversioned(programName(first))
}

func isFlag(text string) bool { return len(text) > 1 && text[0] == '-' }

// allows matches word for word. A wildcard stays within its word, and does not climb out of a directory.
func (c *commandPattern) allows(p *part) bool {
	if len(p.words) < len(c.words) || !c.open && len(p.words) > len(c.words) {
		return false
	}
	if p.guarded && (len(p.words) > len(c.words) || c.literal < len(c.words)) {
		return false
	}
	for i, want := range c.words {
		text := p.words[i].text
		if text != want && (!wild(want, text) || hasHole(text) || want != "*" && strings.Contains(text, "../")) {
			return false
		}
	}
	return true
}

// touches matches however the command is spelt: flags in any order and place,
// further flags, and a path before the program.
func (c *commandPattern) touches(p *part) bool {
	args := p.words[1:]
	for _, want := range c.flags {
		if !givesFlag(args, want) {
			return false
		}
	}
	for _, want := range c.values {
		if !slices.ContainsFunc(args, func(w word) bool { return givesValue(w.text, want) }) {
			return false
		}
	}
	// Only flags and their values may come before a subcommand.
	wanted, anchored := c.operands, p.subcommands
	for i, w := range args {
		for len(wanted) > 0 && wanted[0] == "*" {
			wanted, anchored = wanted[1:], false
		}
		switch {
		case isFlag(w.text):
		case len(wanted) > 0 && mayBe(wanted[0], w.text):
			wanted, anchored = wanted[1:], false
		case strings.HasPrefix(w.text, "+"), i > 0 && isFlag(args[i-1].text) && !strings.Contains(args[i-1].text, "="):
		case anchored && len(wanted) > 0:
			return false
		case p.subcommands && !c.open && c.literal == len(c.words) && !slices.Contains(c.values, w.text):
			return false
		}
	}
	return !slices.ContainsFunc(wanted, func(w string) bool { return w != "*" }) &&
		(wild(c.program, ruleName(p.words[0].text)) || wild(c.program, programName(p.words[0].text)))
}

// givesValue finds prod in "prod", "-nprod" and "--namespace=prod".
func givesValue(text, want string) bool {
	if !isFlag(text) {
		return mayBe(want, text)
	}
	_, value, valued := strings.Cut(text, "=")
	return valued && mayBe(want, value) || text[2:] == want
}

// mayBe reports whether an operand is, or may turn out to be, what a pattern wants.
func mayBe(want, text string) bool {
	if want != "" && text != "" && isLetter(want[0]) && isLetter(text[0]) && want[0] != text[0] {
		return false // the usual case, with many rules for one program
	}
	tidy := func(s string) string { return strings.TrimSuffix(strings.TrimPrefix(s, "./"), "/") }
	return wild(want, text) || wild(tidy(want), tidy(text)) && tidy(want) != "" || hasHole(text) && wild(fillHoles(text, "*"), want)
}

func givesFlag(args []word, want string) bool {
	name, value, valued := strings.Cut(want, "=")
	for i, w := range args {
		given, givenValue, ok := strings.Cut(w.text, "=")
		if !ok && i+1 < len(args) {
			givenValue = args[i+1].text
		}
		if isFlag(given) && sameFlag(name, given) && (!valued || mayBe(value, givenValue)) {
			return true
		}
	}
	if len(want) <= 2 || len(want) > 5 || want[1] == '-' || valued || strings.Contains(want, "*") {
		return false
	}
	for _, letter := range want[1:] { // -rf is also -f -r
		if !givesFlag(args, "-"+string(letter)) {
			return false
		}
	}
	return true
}

func sameFlag(want, given string) bool {
	short := func(name string) string {
		switch name {
		case "--force", "--force-with-lease":
			return "-f"
		case "--recursive", "-R":
			return "-r"
		case "--namespace":
			return "-n"
		}
		return name
	}
	if wild(strings.TrimLeft(want, "-"), strings.TrimLeft(given, "-")) || len(given) > 4 && strings.HasPrefix(want, given) {
		return true
	}
	if want == "--force-with-lease" {
		return false
	}
	want, given = short(want), short(given)
	return len(want) == 2 && given[1] != '-' && (strings.Contains(given[1:], want[1:]) || want == "-r" && strings.Contains(given, "R"))
}
