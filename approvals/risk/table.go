package risk

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The format of these files is described in docs/risk.md.
//
//go:embed programs/*.txt
var tableFiles embed.FS

var programs = sync.OnceValue(func() map[string]*program {
	root := &program{}
	names, _ := fs.Glob(tableFiles, "programs/*.txt")
	for _, name := range names {
		text, _ := tableFiles.ReadFile(name)
		if err := root.load(string(text)); err != nil {
			panic(name + ": " + err.Error()) // any test of this package finds it
		}
	}
	return root.subcommands
})

// A program is what is known of a program or of one of its subcommands.
type program struct {
	*rule       // when no case applies
	cases       []*rule
	subcommands map[string]*program
	notable     []string // flags that a case or a role depends on
}

// A rule is one line of the table.
type rule struct {
	conditions []condition
	class      Class
	why        string
	operands   operandUse
	traits     trait
	roles      map[string]role
	skip       int    // operands before the command that a wrapper runs
	via        string // a reader for a program that the table cannot describe
}

// A condition holds if one of its flags or operands is there, or enough operands.
type condition struct {
	flags, operands []string
	count           int
	negated         bool
}

// An operandUse says what a program does with its operands.
type operandUse string

const (
	useFiles  operandUse = "files"  // reads them; the default for read, impact and destructive
	useTree   operandUse = "tree"   // reads all below them, or below the working directory
	useNames  operandUse = "names"  // lists them
	useText   operandUse = "text"   // they are not paths
	useWrites operandUse = "writes" // changes them
	useCopies operandUse = "copies" // reads them, and writes the last
	useInputs operandUse = "inputs" // builds from them, so they belong in the workspace; the default for change
)

// A trait is a habit of a program.
type trait uint16

const (
	traitPattern trait = 1 << iota // its first operand is a pattern, unless a flag gave one
	traitLong                      // -flag is one flag, not four
	traitVerbs                     // unlisted subcommands are judged by their verbs
	traitTasks                     // its operands name the project's tasks
	traitWraps                     // its operands are a command
	traitJoins                     // its operands, joined, are shell code
	traitShell                     // it runs shell code
	traitScript                    // it runs code in another language
	traitQuery                     // it sends its arguments and input to a database
	traitHelps                     // --help or -h after any subcommands prints their usage
	traitOrdered                   // its flags end at the first operand
	traitExact                     // no wider pattern is offered for it
)

var traitNames = [...]string{"pattern", "long", "verbs", "tasks", "wraps", "joins", "shell", "script", "query", "helps", "ordered", "exact"}

func (r *rule) has(t trait) bool { return r.traits&t != 0 }

// A role says what a flag's value is.
type role string

const (
	roleSwitch  role = "switch"  // it has none
	roleValue   role = "value"   // plain text
	rolePattern role = "expr"    // the pattern that would otherwise be the first operand
	roleIn      role = "in"      // a file that is read
	roleOut     role = "out"     // a file that is written
	roleDir     role = "dir"     // the directory to work in
	roleRun     role = "run"     // a shell command
	roleCode    role = "code"    // inline code
	roleSetting role = "setting" // key=value, overriding git's configuration
)

func (p *program) load(text string) error {
	for n, line := range strings.Split(strings.ReplaceAll(text, "\r", ""), "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			if err := p.addLine(line); err != nil {
				return fmt.Errorf("line %d: %w", n+1, err)
			}
		}
	}
	return nil
}

// addLine reads "program subcommand… condition… : class trait… ; why".
func (p *program) addLine(line string) error {
	left, right, ok := strings.Cut(line, " : ")
	if !ok {
		return errors.New(`want "program : class"`)
	}
	r, err := parseRule(right)
	if err != nil {
		return err
	}
	names := strings.Fields(left)
	if i := slices.IndexFunc(names, func(w string) bool { return strings.ContainsAny(w[:1], "-~#!") }); i >= 0 {
		for _, w := range names[i:] {
			r.conditions = append(r.conditions, parseCondition(w))
		}
		names = names[:i]
	}
	return p.insert(names, r)
}

func parseCondition(text string) (c condition) {
	text, c.negated = strings.CutPrefix(text, "!")
	for alternative := range strings.SplitSeq(text, "|") {
		if operand, ok := strings.CutPrefix(alternative, "~"); ok {
			c.operands = append(c.operands, operand)
		} else if count, ok := strings.CutPrefix(alternative, "#"); ok {
			c.count, _ = strconv.Atoi(count)
		} else {
			c.flags = append(c.flags, alternative)
		}
	}
	return c
}

func parseRule(text string) (*rule, error) {
	text, why, _ := strings.Cut(text, " ; ")
	words := strings.Fields(text)
	if len(words) == 0 || !slices.Contains(Classes(), Class(words[0])) {
		return nil, errors.New("want a class after the colon")
	}
	if strings.Contains(why, "{") && (!wild("*{*:*}*", why) || !among("1:* 2:* 3:*", why[strings.Index(why, "{")+1:])) {
		return nil, errors.New("want {N:text} in the reason, with N from 1 to 3")
	}
	r := &rule{class: Class(words[0]), why: why}
	for _, w := range words[1:] {
		key, value, valued := strings.Cut(w, "=")
		switch i := slices.Index(traitNames[:], w); {
		case i >= 0:
			r.traits |= 1 << i
		case among("files tree names text writes copies inputs", w):
			r.operands = operandUse(w)
		case key == "skip" && len(value) == 1 && isDigit(value[0]):
			r.skip = int(value[0] - '0')
		case key == "via":
			r.via = value
		case valued && among("switch value expr in out dir run code setting", key):
			if r.roles == nil {
				r.roles = map[string]role{}
			}
			for name := range strings.SplitSeq(value, ",") {
				r.roles[name] = role(key)
			}
		default:
			return nil, fmt.Errorf("unknown word %q", w)
		}
	}
	return r, nil
}

func (p *program) insert(names []string, r *rule) error {
	if len(names) == 0 {
		p.attach(r)
		return nil
	}
	if p.subcommands == nil {
		p.subcommands = map[string]*program{}
	}
	for name := range strings.SplitSeq(names[0], "|") {
		sub := p.subcommands[name]
		if sub == nil {
			sub = &program{}
			p.subcommands[name] = sub
		}
		if sub.rule == nil && (len(names) > 1 || r.conditions != nil) {
			if sub.rule = p.rule; p.rule == nil {
				return fmt.Errorf("%s needs a line of its own first", name)
			}
		}
		if len(names) == 1 && r.conditions == nil && sub.rule != nil {
			return fmt.Errorf("%s is already described", name)
		}
		if err := sub.insert(names[1:], r); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) attach(r *rule) {
	if r.conditions == nil {
		p.rule = r
	} else {
		p.cases = append(p.cases, r)
	}
	for _, c := range r.conditions {
		for _, f := range c.flags {
			name, _, _ := strings.Cut(f, "=")
			p.notable = append(p.notable, name)
		}
	}
	for name, role := range r.roles {
		if role != roleSwitch && role != roleValue {
			p.notable = append(p.notable, name)
		}
	}
	slices.Sort(p.notable)
}
