package risk

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const systemDirs = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/go/bin /opt/homebrew/bin"

func (s *shell) begin(words []word, wrapper *part) *part {
	p := &part{verdict: verdict{class: Read, why: onlyReads}, words: words, wrapper: wrapper, aside: s.aside}
	s.parts = append(s.parts, p)
	return p
}

func (s *shell) simple(c *syntax.CallExpr) {
	var settings []word
	for _, a := range c.Assigns {
		if value := s.assignment(a); len(c.Args) == 0 {
			s.find(s.assign(a.Name.Value, value, false))
		} else {
			settings = append(settings, word{text: a.Name.Value + "=" + value.text})
		}
	}
	if len(c.Args) == 0 {
		return
	}
	// A variable may be unset on the branch that really runs, making the next word the program.
	if slices.ContainsFunc(c.Args[0].Parts, isExpansion) {
		s.find(verdict{class: Impact, why: "the program's name comes from an expansion"})
	}
	s.runWith(append(settings, s.expand(c.Args)...), len(settings), nil)
}

func isExpansion(p syntax.WordPart) bool {
	switch p := p.(type) {
	case *syntax.DblQuoted:
		return slices.ContainsFunc(p.Parts, isExpansion)
	case *syntax.ParamExp, *syntax.CmdSubst:
		return true
	}
	return false
}

// runWith follows a command whose first n words set variables for it.
func (s *shell) runWith(words []word, n int, wrapper *part) {
	if n > 0 {
		wrapper = s.begin(words, wrapper)
		wrapper.stem = n
		for _, w := range words[:n] {
			if name, value, _ := strings.Cut(w.text, "="); name != "IFS" || n == len(words) || words[n].text != "read" {
				wrapper.add(judgeVariable(name, value, true))
				s.assign(name, word{text: value}, true) // for a shell that it starts
			}
		}
	}
	s.run(words[n:], wrapper)
}

func (s *shell) run(words []word, wrapper *part) {
	if len(words) == 0 {
		return
	}
	c := &call{part: s.begin(words, wrapper), name: programName(words[0].text)}
	if hasHole(c.name) || words[0].glob && c.name != "[" {
		c.raise(Destructive, "runs a program that is only known when it runs")
		return
	}
	known := programs()[unversioned(c.name)]
	c.program = known
	file := strings.ReplaceAll(words[0].text, `\`, "/")
	switch local := strings.Contains(file, "/") && !among(systemDirs, path.Dir(file)); {
	case local && known == nil:
		c.program = programs()["(local)"]
		fallthrough
	case local:
		c.add(s.runFile(words[0]))
	case known == nil:
		c.program = programs()["(unknown)"]
		c.raise(Impact, mention(c.name)+" is not a program that nod knows")
		c.add(judgeName(c.name))
	}
	c.subcommands = c.program.subcommands != nil || c.program.has(traitVerbs)
	c.parse(words[1:])
	c.stem = c.stemLength()
	if c.asksForHelp() {
		return
	}
	s.nested(func() {
		if len(c.values(roleDir)) == 0 {
			s.apply(c)
			return
		}
		s.subshell(func() {
			for _, dir := range c.values(roleDir) {
				c.add(s.chdir(dir))
			}
			s.apply(c)
		})
	})
}

// programName drops what does not change which program is meant: its directory, letter case and .exe.
func programName(text string) string {
	return strings.TrimSuffix(strings.ToLower(text[strings.LastIndexAny(text, `/\`)+1:]), ".exe")
}

// unversioned turns python3.12 into python. It leaves other names alone, since id3 is not id.
func unversioned(name string) string {
	stem := strings.TrimRight(name, "0123456789.-")
	if stem != name && among("python pypy pip node php ruby perl lua sqlite gcc g++ clang clang++ clang-format clang-tidy rebar mkfs.ext", stem) {
		return stem
	}
	return name
}

// runFile judges running a script or program by its path.
func (s *shell) runFile(file word) (v verdict) {
	if among("/dev/* /proc/*", file.text) || hasHole(path.Base(file.text)) {
		v.raise(Destructive, "runs code that nod cannot see")
	}
	for _, dir := range s.dirs {
		if resolved := s.place.resolve(dir, file.text); !s.place.inside(resolved) || !s.place.inside(dir) {
			v.raise(Impact, "runs "+s.place.show(resolved)+" outside the workspace")
		}
	}
	v.raise(Change, "runs the project's "+mention(file.text))
	v.add(judgeName(path.Base(file.text)))
	v.add(s.touch(file, reading))
	return v
}

// apply judges a call by the table.
func (s *shell) apply(c *call) {
	p := c.program
	if p.via != "" && reader(p.via)(s, c) {
		return
	}
	operands := c.operands
	if p.has(traitPattern) && len(operands) > 0 && len(c.values(rolePattern)) == 0 && !c.hasFlag("-f", "--file", "--from-file", "--files") {
		operands = operands[1:]
	}
	if p.has(traitWraps | traitJoins | traitShell | traitScript) {
		operands = nil
		s.runOperands(c)
	}
	matched := false
	for _, r := range p.cases {
		if c.meets(r) {
			matched = true
			s.applyRule(c, r, operands)
		}
	}
	if !matched {
		s.applyRule(c, p.rule, operands)
	}
	for _, parent := range c.parents {
		for _, r := range parent.cases {
			if first := r.conditions[0]; r.class.Above(Change) && !first.negated && first.count == 0 && first.operands == nil && c.meets(r) {
				c.raise(r.class, c.explain(r))
			}
		}
	}
	s.applyTraits(c)
}

func (s *shell) applyRule(c *call, r *rule, operands []word) {
	use := cmp.Or(r.operands, c.program.operands)
	if use == "" && r.class == Change {
		use = useInputs
	}
	var v verdict
	if r.class == Change && use != useWrites && use != useCopies && !s.inWorkspace() {
		v.raise(Impact, c.title()+" runs outside the workspace")
	}
	if len(operands) == 0 && (use == useTree || use == useNames) {
		operands = []word{{text: "."}}
	}
	for i, w := range operands {
		w.glob = w.glob || c.name == "git" && hasGlob(w.text) // git expands quoted ones itself
		v.add(s.useOperand(w, use))
		if use == useCopies && i == len(operands)-1 {
			v.add(s.touch(w, writing))
		} else if use == useCopies {
			v.add(s.touch(word{operands[len(operands)-1].text + "/" + path.Base(w.text), w.glob}, writing))
		}
	}
	for _, f := range c.flags {
		v.add(s.useFlag(f, cmp.Or(r.roles[f.name], f.role), r.class))
	}
	if r.class.Above(Change) && !v.guarded || r.class.Above(v.class) || r.class == Change && r.why != "" && v.class == Change {
		c.raise(r.class, c.explain(r))
	}
	c.add(v)
}

func (s *shell) useOperand(w word, use operandUse) verdict {
	switch use {
	case useText:
		return verdict{}
	case useNames:
		return s.touch(w, listing)
	case useTree, useCopies:
		return s.touch(w, searching)
	case useWrites:
		return s.touch(w, writing)
	case useInputs:
		if _, value, ok := strings.Cut(w.text, "="); ok { // make PREFIX=/usr
			w.text = value
		}
		if hasHole(w.text) && !strings.Contains(w.text, "/") {
			break
		}
		if strings.Contains(w.text, "://") {
			return verdict{class: Impact, why: "uses the network"}
		}
		if v := s.touch(w, writing); v.class != Change {
			return v
		}
		return verdict{}
	}
	return s.touch(w, reading)
}

func (s *shell) useFlag(f flag, r role, class Class) (v verdict) {
	switch r {
	case roleIn:
		return s.touch(word{f.value.text, hasGlob(f.value.text)}, reading)
	case roleOut:
		return s.touch(f.value, writing)
	case roleRun:
		v.raise(Impact, mention(f.name)+" runs another command")
		s.subshell(func() { s.script(strings.TrimPrefix(f.value.text, "exec=")) })
	case roleSetting:
		return s.gitSetting(f.value.text)
	case "":
		if class == Change && f.value.text != "" {
			return s.useOperand(f.value, useInputs)
		}
		return s.touch(f.value, reading)
	}
	return v
}

func (s *shell) applyTraits(c *call) {
	p, args := c.program, c.words[1:]
	if p.has(traitVerbs | traitTasks) {
		for _, w := range c.operands[:min(len(c.operands)-c.passed, 6)] {
			if p.has(traitTasks) || !strings.Contains(w.text, ".") {
				c.add(judgeName(w.text))
			}
		}
		if slices.ContainsFunc(c.flags, func(f flag) bool {
			return among("--delete* --force-delete* --destroy* --purge* --prune --wipe* --drop --remove --erase* --truncate --force-reset", f.name)
		}) {
			c.raise(Destructive, c.title()+" is told to delete")
		}
	}
	// In "tool -- git push", the tool is likely to be a wrapper.
	if rest := c.operands[len(c.operands)-c.passed:]; p.has(traitVerbs) && len(rest) > 0 && programs()[programName(rest[0].text)] != nil {
		s.run(rest, c.part)
	}
	if p.subcommands != nil && len(c.operands) > c.passed && hasHole(c.operands[0].text) && !strings.Contains(c.operands[0].text, "/") {
		c.raise(Impact, c.title()+" gets a subcommand that is only known when it runs")
	}
	if p.has(traitQuery) && s.spend(len(s.stdin.text)) {
		for _, f := range c.flags {
			c.add(judgeQuery(f.value.text))
		}
		c.add(judgeQuery(join(c.operands) + ";" + s.stdin.text))
	}
	if c.unsure {
		c.raise(Impact, "nod does not know all the options given to "+mention(c.name))
	}
	if len(p.cases) > 0 || p.via != "" || slices.ContainsFunc(p.notable, func(n string) bool { return p.roles[n] == roleOut || p.roles[n] == roleRun }) {
		s.judgeUnknownFlags(c)
	}
	if c.class.Above(Change) && slices.ContainsFunc(args, func(w word) bool { return among("nod nod.service nod:{*", w.text) }) && !among("git go cargo npm gh", c.name) {
		c.mustAsk = "acts on nod itself"
	}
	if s.feeding && !s.forged {
		s.forged = !c.onlyLists() || s.stdin.document && s.stdin.forged || c.class != Read || slices.ContainsFunc(args, func(w word) bool {
			return s.mayBeAnything(w) || p.operands == useNames && w.text != "" && holdsCredentials(s.place.resolve(s.cwd(), w.text), w.glob)
		})
	}
}

// judgeUnknownFlags guards a program that some flag makes harmful against words that may turn out to be that flag.
func (s *shell) judgeUnknownFlags(c *call) {
	if slices.ContainsFunc(c.flags, func(f flag) bool { return hasHole(f.name) || hasGlob(f.name) && f.value.glob }) ||
		!c.hasFlag("--") && slices.ContainsFunc(c.operands, func(w word) bool { return strings.Contains(w.text, anything) }) {
		c.raise(Impact, c.title()+" gets options that are only known when it runs")
	}
}
