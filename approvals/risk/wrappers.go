package risk

import (
	"slices"
	"strings"
)

// runOperands follows the command or the code that a program is given to run.
func (s *shell) runOperands(c *call) {
	p := c.program
	rest := c.operands[min(p.skip, len(c.operands)):]
	switch {
	case p.has(traitShell):
		s.runShell(c)
	case p.has(traitScript):
		s.runInterpreter(c)
	case len(rest) == 0:
		// ssh host <<EOF and sudo -s start a shell on their input.
		if (p.has(traitJoins) || c.hasFlag("-s", "-i", "--shell", "--login")) && len(c.values(roleRun)) == 0 && (s.stdin.document || s.stdin.redirected) {
			s.runShellInput(c)
		}
	case p.has(traitJoins):
		s.subshell(func() { s.script(join(rest)) })
	case c.hasFlag("-v", "-V") && c.name == "command":
	default:
		if rest[0].text == "--" {
			rest = rest[1:]
		}
		s.runWith(rest, countSettings(rest), c.part)
	}
}

func countSettings(words []word) int {
	if i := slices.IndexFunc(words, func(w word) bool { return !strings.Contains(w.text, "=") }); i >= 0 {
		return i
	}
	return len(words)
}

func (s *shell) runShell(c *call) {
	switch {
	case len(c.flags) == 1 && c.hasFlag("-n") && len(c.operands) == 1: // only checks the syntax
		c.add(s.touch(c.operands[0], reading))
	case c.hasFlag("-c") && len(c.operands) > 0:
		for _, w := range c.operands[1:] {
			c.add(s.touch(w, searching))
		}
		restore := s.setArguments(c.operands[1:])
		s.subshell(func() { s.script(c.operands[0].text) })
		restore()
	case c.hasFlag("-c"):
		c.raise(Destructive, "runs code that nod cannot see")
	case len(c.operands) == 0 || c.hasFlag("-s") || c.operands[0].text == "-":
		s.runShellInput(c)
	case strings.HasPrefix(c.operands[0].text, "+"):
		c.raise(Destructive, "starts a shell in a way that nod cannot follow")
	default:
		s.runScriptFile(c)
	}
}

func (s *shell) runShellInput(c *call) {
	if !s.stdin.document {
		c.raise(Destructive, mention(c.name)+" runs whatever it is fed, which nod cannot see")
		return
	}
	code := s.stdin.text
	s.stdin = input{redirected: true, forged: true}
	s.subshell(func() { s.script(code) })
}

func (s *shell) runScriptFile(c *call) {
	c.add(s.runFile(c.operands[0]))
	for i, w := range c.operands[1:] {
		if i < 3 && !strings.Contains(w.text, ".") {
			c.add(judgeName(w.text))
		}
		c.add(s.useOperand(w, useInputs))
	}
}

func (s *shell) runInterpreter(c *call) {
	code := c.values(roleCode)
	switch {
	case len(code) > 0:
		for _, w := range code {
			s.inline(c, w.text)
		}
		for _, w := range c.operands {
			c.add(s.touch(w, reading))
		}
	case c.hasFlag("-m") && len(c.operands) > 0: // python -m pytest
		if c.operands[0].text != "json.tool" {
			c.add(s.runFile(word{text: "."}))
			c.why = "runs the module " + mention(c.operands[0].text)
		}
		c.stem = 1
		s.run(c.operands, c.part)
	case len(c.operands) > 0 && c.operands[0].text != "-":
		s.runScriptFile(c)
	case s.stdin.document:
		s.inline(c, s.stdin.text)
	case len(c.flags) == 1 && c.hasFlag("-v", "-V") && !s.stdin.redirected && (c.name != "python" && c.name != "python3" || c.hasFlag("-V")):
	case c.hasFlag("--test"):
		c.add(s.runFile(word{text: "."}))
	default:
		s.runShellInput(c)
	}
}

func (s *shell) inline(c *call, code string) {
	if s.spend(len(code)) {
		c.add(judgeCode(s.place, code))
	}
	if strings.Trim(code, anything+listed) == "" {
		c.raise(Destructive, "runs code that nod cannot see")
	}
}

// gitSetting judges git -c key=value, since most of git's settings can name a program.
func (s *shell) gitSetting(setting string) (v verdict) {
	key, value, _ := strings.Cut(setting, "=")
	key = strings.ToLower(key)
	if among("color.* user.name user.email core.quotepath core.autocrlf core.abbrev advice.* log.date init.defaultbranch commit.gpgsign diff.renames diff.noprefix", key) ||
		among("core.pager core.editor pager.*", key) && (value == "" || among("cat true false :", value)) {
		return v
	}
	v.raise(Impact, "overrides git's "+mention(key)+", which can run other programs")
	if code, isShell := strings.CutPrefix(value, "!"); isShell || among("*pager* *editor *command *.external *.fsmonitor", key) {
		s.subshell(func() { s.script(code) })
	} else if strings.HasPrefix(key, "alias.") {
		s.script("git " + value)
	}
	return v
}
