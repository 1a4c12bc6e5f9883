package risk

import (
	"cmp"
	"slices"
	"strings"
)

// reader returns the code for a program whose arguments are a language of their
// own. It reports whether it has judged the whole call; if not, the table goes on.
func reader(name string) func(*shell, *call) bool {
	switch name {
	case "cd":
		return (*shell).cd
	case "read":
		return (*shell).readInto
	case "names":
		return (*shell).variableNames
	case "env":
		return (*shell).env
	case "eval":
		return (*shell).eval
	case "find":
		return (*shell).findFiles
	case "xargs":
		return (*shell).xargs
	case "tar":
		return (*shell).tar
	case "sed":
		return (*shell).sed
	case "awk":
		return (*shell).awk
	case "jq":
		return (*shell).jq
	case "sqlite":
		return (*shell).sqlite
	case "rsync":
		return (*shell).rsync
	case "nod":
		return (*shell).nod
	}
	return nil
}

func (s *shell) cd(c *call) bool {
	to := word{text: "~"}
	if len(c.operands) > 0 {
		to = c.operands[0]
	} else if c.name != "cd" {
		to.text = "-"
	}
	before := s.dirs
	c.add(s.chdir(to))
	if c.wrapper != nil || c.words[0].text != c.name { // env cd is another process
		s.dirs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, s.dirs))))
	}
	return true
}

func (s *shell) readInto(c *call) bool {
	value := word{text: listed}
	if s.stdin.forged || !s.stdin.redirected && !s.stdin.document {
		value.text = anything
	}
	for _, w := range slices.Concat(c.operands, c.values(rolePattern)) {
		c.add(judgeSubscript(w.text))
		c.add(s.assign(w.text, value, false))
	}
	return true
}

// variableNames judges the programs whose arguments can name a variable.
func (s *shell) variableNames(c *call) bool {
	for _, w := range c.words[1:] {
		c.add(judgeSubscript(w.text))
		switch c.name {
		case "printenv":
			if c.add(judgeVariableRead(w.text)); hasHole(w.text) {
				c.raise(Impact, "prints a variable that is only known when it runs")
			}
		case "set":
			s.arguments = ""
		case "unset":
			c.add(s.assign(w.text, word{text: listed}, false))
		}
	}
	return c.name == "test" || c.name == "["
}

func (s *shell) env(c *call) bool {
	if len(c.operands) > 0 && c.operands[0].text == "-" {
		c.operands = c.operands[1:]
	}
	if countSettings(c.operands) == len(c.operands) && len(c.values(roleRun)) == 0 {
		c.add(verdict{class: Impact, why: "prints the environment, credentials included", guarded: true})
	}
	return false
}

// eval still follows the code, so that rules see what can be seen.
func (s *shell) eval(c *call) bool {
	c.raise(Destructive, c.name+" runs code that nod cannot check")
	s.script(join(c.words[1:]))
	return true
}

func (s *shell) nod(c *call) bool {
	c.mustAsk = "runs one of nod's own commands"
	return false
}

// sqlite lets a plain query of a local file pass as a read.
func (s *shell) sqlite(c *call) bool {
	if len(c.operands) < 2 || slices.ContainsFunc(c.flags, func(f flag) bool { return f.role != roleSwitch }) ||
		slices.ContainsFunc(c.operands[1:], func(w word) bool { return !onlySelects(w.text) }) {
		return false
	}
	c.add(s.touch(c.operands[0], reading))
	return true
}

// rsync is cp when it has no other machine to talk to, and no flag that the table notes.
func (s *shell) rsync(c *call) bool {
	if slices.ContainsFunc(c.words, func(w word) bool { return strings.Contains(w.text, ":") || hasHole(w.text) }) ||
		slices.ContainsFunc(c.flags, func(f flag) bool { return f.role != roleSwitch && f.role != roleValue }) {
		return false
	}
	local := &rule{class: Change, operands: useCopies}
	if c.hasFlag("-n", "--dry-run", "--list-only") {
		local = &rule{class: Read, operands: useNames}
	}
	s.applyRule(c, local, c.operands)
	return true
}

func (s *shell) findFiles(c *call) bool {
	args := c.words[1:]
	for len(args) > 0 && among("-H -L -P -E -O*", args[0].text) {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(w word) bool { return among("-* ( !", w.text) })
	if n < 0 {
		n = len(args)
	}
	roots, names := args[:n], []string(nil)
	if n == 0 {
		roots = []word{{text: "."}}
	}
	for _, root := range roots {
		c.add(s.touch(root, listing))
	}
	for i := n; i < len(args); i++ {
		var next word
		if i+1 < len(args) {
			next = args[i+1]
		}
		switch arg := args[i].text; {
		case arg == "-delete":
			c.raise(Destructive, "deletes the files that it finds")
			first := len(s.parts)
			s.runOnFound(c, []word{{text: "rm"}, {text: "{}"}}, roots, names)
			for _, rm := range s.parts[first:] { // they are there for rules to match
				rm.why = c.why
			}
		case among("-fprint* -fls", arg):
			c.add(s.touch(next, writing))
		case among("-name -iname -path -ipath -wholename", arg) && (i == 0 || !among("! -not", args[i-1].text)):
			names = append(names, next.text)
		case among("-exec -execdir -ok -okdir", arg):
			start := i + 1
			for i++; i < len(args) && args[i].text != ";" && (args[i].text != "+" || args[i-1].text != "{}"); {
				i++
			}
			s.runOnFound(c, args[start:i], roots, names)
		case strings.Contains(arg, anything) || arg != "" && arg[0] == '-' && (args[i].glob || hasHole(arg)):
			c.raise(Impact, "find gets options that are only known when it runs")
		}
	}
	s.applyTraits(c)
	return true
}

// runOnFound follows a command once for each sort of path that {} may become.
func (s *shell) runOnFound(c *call, command, roots []word, names []string) {
	if names == nil {
		names = []string{"*"}
	}
	for _, root := range roots {
		if v := s.touch(root, searching); v.class != "" {
			c.add(v)
		}
		for _, name := range names {
			s.run(s.replace(command, "{}", word{root.text + "/" + name, true}), nil)
			if s.overLimit {
				return
			}
		}
	}
}

func (s *shell) replace(command []word, mark string, with word) []word {
	command = slices.Clone(command)
	for i, w := range command {
		n := strings.Count(w.text, mark)
		if !s.spend(len(w.text) + n*len(with.text)) {
			return nil
		}
		if n > 0 {
			command[i] = word{strings.ReplaceAll(w.text, mark, with.text), w.glob || with.glob}
		}
	}
	return command
}

func (s *shell) xargs(c *call) bool {
	item := word{text: listed}
	if s.stdin.forged || len(c.values(roleIn)) > 0 {
		item.text = anything
	}
	command := append(slices.Clip(c.operands), item)
	for _, f := range c.flags {
		if among("-I -J -i --replace", f.name) {
			command = s.replace(c.operands, cmp.Or(f.value.text, "{}"), item)
		}
		c.add(s.useFlag(f, f.role, Read))
	}
	if c.unsure {
		c.raise(Impact, "nod does not know all the options given to xargs")
	}
	if len(c.operands) > 0 {
		s.run(command, nil)
	}
	return true
}

// tar rewrites the old style, "tar czf out.tgz", with dashes.
func (s *shell) tar(c *call) bool {
	if len(c.words) < 2 || strings.HasPrefix(c.words[1].text, "-") {
		return false
	}
	var args []word
	rest := c.words[2:]
	for _, letter := range c.words[1].text[:min(len(c.words[1].text), 32)] {
		name := "-" + string(letter)
		if args = append(args, word{text: name}); c.program.roles[name] != "" && len(rest) > 0 {
			args, rest = append(args, rest[0]), rest[1:]
		}
	}
	c.flags, c.operands, c.passed = nil, nil, 0
	c.parse(append(args, rest...))
	return false
}

func (s *shell) jq(c *call) bool {
	// --arg takes two words, so the filter may be any operand. In {env: 1} it is only a key.
	for _, w := range c.operands {
		if among("*.json *.jsonl *.yaml *.yml", w.text) && slices.Contains(slices.Collect(tokens(w.text, "_./-")), w.text) {
			continue // a plain file name, such as config/test-env.json
		}
		for t := range tokens(strings.ReplaceAll(w.text, "env:", ""), "_.") {
			if among("env env.* ENV ENV.* import include strenv envsubst load load_str load_xml load_props load_base64 strload", t) {
				c.raise(Impact, c.name+" reads the environment or other files")
			}
		}
	}
	return false
}
