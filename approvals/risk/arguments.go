package risk

import (
	"path"
	"slices"
	"strings"
)

// A call is a simple command, read with the help of the table.
type call struct {
	*part
	name     string
	program  *program   // the innermost subcommand that the table knows
	parents  []*program // those around it
	named    int        // words up to that subcommand
	flags    []flag
	operands []word
	passed   int  // how many of the operands follow --
	unsure   bool // it is not clear whether a flag takes the next word as its value
}

type flag struct {
	name    string
	role    role
	value   word
	inexact bool // abbreviated, or given a value, as in --dry-run=false
}

// parse sorts the arguments into subcommands, flags and operands.
func (c *call) parse(args []word) {
	c.named = 1
	var ended, unknownFlag bool
	for len(args) > 0 {
		w := args[0]
		if !ended && len(w.text) > 1 && w.text[0] == '-' {
			ended = w.text == "--"
			first := len(c.flags)
			args = c.parseFlag(w, args[1:])
			unknownFlag = unknownFlag || !ended && slices.ContainsFunc(c.flags[first:], func(f flag) bool {
				return f.role == "" && f.value.text == "" && !isDigit(f.name[len(f.name)-1])
			})
			continue
		}
		if sub := c.program.subcommands[w.text]; sub != nil && len(c.operands) == 0 && !ended {
			c.parents, c.program, c.unsure = append(c.parents, c.program), sub, c.unsure || unknownFlag
			args = args[1:]
			c.named = len(c.words) - len(args)
			continue
		}
		if c.program.has(traitWraps|traitJoins|traitShell|traitScript) && len(c.operands) >= c.program.skip {
			c.operands, c.unsure = append(c.operands, args...), c.unsure || unknownFlag
			return
		}
		if c.operands, args = append(c.operands, w), args[1:]; ended {
			c.passed++
		}
		ended = ended || c.program.has(traitOrdered)
	}
}

// parseFlag reads one word of flags, and returns the words that are left.
func (c *call) parseFlag(w word, rest []word) []word {
	p := c.program
	name, value, valued := strings.Cut(w.text, "=")
	if p.has(traitLong) && len(name) > 2 && name[1] == '-' {
		name = name[1:]
	}
	f := flag{name: name, inexact: valued}
	switch known := p.roles[name] != "" || slices.Contains(p.notable, name); {
	case known, p.has(traitLong), len(name) <= 2:
	case name[1] == '-': // GNU programs take any prefix of a flag
		if i := slices.IndexFunc(p.notable, func(n string) bool { return strings.HasPrefix(n, name) }); i >= 0 {
			f.name, f.inexact = p.notable[i], true
		}
	default: // a cluster, in which a letter that takes a value takes the rest
		var seen [256]bool
		for i := 1; i < len(name); i++ {
			f.name = "-" + name[i:i+1]
			role := p.roles[f.name]
			if role != "" && role != roleSwitch && i+1 < len(w.text) {
				value, valued = w.text[i+1:], true
				break
			}
			if i+1 < len(name) && !seen[name[i]] {
				seen[name[i]] = true
				c.flags = append(c.flags, flag{name: f.name, role: role})
			}
		}
	}
	f.role, f.value = p.roles[f.name], word{value, w.glob}
	if !valued && f.role != "" && f.role != roleSwitch && len(rest) > 0 {
		f.value, rest = rest[0], rest[1:]
		next, _, _ := strings.Cut(f.value.text, "=")
		c.unsure = c.unsure || f.role == roleValue && slices.Contains(p.notable, next) // the value may be optional
	}
	c.flags = append(c.flags, f)
	return rest
}

func (c *call) hasFlag(names ...string) bool {
	return slices.ContainsFunc(c.flags, func(f flag) bool { return slices.Contains(names, f.name) })
}

func (c *call) values(r role) (values []word) {
	for _, f := range c.flags {
		if f.role == r {
			values = append(values, f.value)
		}
	}
	return values
}

// meets reports whether a case applies. A flag that makes a command safer
// counts only if it is spelt out and nothing takes it back.
func (c *call) meets(r *rule) bool {
	lowers := c.program.class.Above(r.class)
	for _, cond := range r.conditions {
		strict := lowers != cond.negated
		found := cond.count > 0 && len(c.operands) >= cond.count ||
			slices.ContainsFunc(c.flags, func(f flag) bool {
				return slices.ContainsFunc(cond.flags, func(want string) bool {
					if name, value, valued := strings.Cut(want, "="); valued {
						return name == f.name && wild(value, strings.ToLower(f.value.text))
					}
					return want == f.name && (!strict || !f.inexact || f.role != "" && f.role != roleSwitch)
				})
			}) ||
			slices.ContainsFunc(cond.operands, func(pattern string) bool {
				return slices.ContainsFunc(c.operands, func(w word) bool { return operandMatches(pattern, w.text) })
			})
		if found == cond.negated {
			return false
		}
	}
	return !lowers || !c.hasFlag("--no-dry-run", "--no-list", "--no-staged", "--no-stdout", "--no-check", "--no-cached")
}

// operandMatches is path.Match with a slash as an ordinary character.
func operandMatches(pattern, text string) bool {
	if !strings.ContainsAny(pattern, "?[") {
		return wild(pattern, text)
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x02"), strings.ReplaceAll(text, "/", "\x02"))
	return ok
}

// asksForHelp reports whether the command only prints its usage or version.
func (c *call) asksForHelp() bool {
	if len(c.flags) != 1 || c.flags[0].role != "" && c.flags[0].role != roleSwitch || c.program.has(traitTasks) && len(c.parents) > 0 {
		return false
	}
	if c.passed > 0 || len(c.operands) > 0 && !c.program.has(traitHelps) {
		return false
	}
	switch c.words[len(c.words)-1].text {
	case "--help":
		return true
	case "--version", "-version":
		return len(c.words) == 2 && (c.words[1].text == "--version" || c.program.has(traitLong))
	case "-h":
		return len(c.parents) > 0 || c.program.has(traitHelps)
	}
	return false
}

// explain words a rule's reason. In it, {2:text} is the second operand or, without one, the text.
func (c *call) explain(r *rule) string {
	if r.why == "" && r.has(traitQuery) {
		return "uses a database"
	}
	if r.why == "" {
		switch r.class {
		case Read:
			return onlyReads
		case Change:
			return c.title() + " works inside the workspace"
		case Impact:
			return c.title() + " reaches outside the workspace"
		}
		return c.title() + " deletes or overwrites for good"
	}
	before, rest, ok := strings.Cut(r.why, "{")
	if !ok {
		return r.why
	}
	field, after, _ := strings.Cut(rest, "}")
	text := field[2:]
	if n := int(field[0] - '1'); n < len(c.operands) {
		text = mention(c.operands[n].text)
	}
	return before + text + after
}

// title is the program with its subcommand, as in "git push".
func (c *call) title() string {
	if c.named > 1 {
		return mention(c.name) + " " + mention(c.words[c.named-1].text)
	}
	return mention(c.name)
}
