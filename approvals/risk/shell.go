package risk

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A part is one simple command, or with no words one redirection or expansion.
// A wrapper and the command that it runs are a part each.
type part struct {
	verdict
	words       []word
	wrapper     *part // its words end in this part's
	aside       bool  // a redirection, or inside a substitution
	subcommands bool  // its first operand may be one
	stem        int   // how many words say what type of command it is; 0 if no pattern is safe
}

// A shell follows a command as bash would run it, taking every branch.
type shell struct {
	place     *place
	parts     []*part
	dirs      []string // where the shell may be now
	visited   []string // where it may be if a cd failed or was skipped
	vars      map[string]word
	stdin     input
	arguments string // the hole that stands for $1 and the like, where they were given

	aside   bool
	feeding bool // output goes to a pipe or a substitution
	forged  bool // that output may be any text at all
	changes int  // to visited and vars, so that loops know to go round again

	depth, words, bytes int
	overLimit           bool
}

// An input is what a command finds on its standard input.
type input struct {
	redirected bool   // by a pipe or from a file
	document   bool   // text is all of it
	text       string // as far as it is known
	forged     bool
}

func judgeCommand(p *place, dir, command string) (v verdict, parts []*part) {
	// No text from an agent may bring the server down, whatever the parser makes of it.
	defer func() {
		if recover() != nil {
			v, parts = verdict{class: Destructive, why: checkFailed, mustAsk: checkFailed}, nil
		}
	}()
	dirs := []string{p.resolve(p.root, dir)}
	s := shell{place: p, dirs: dirs, visited: dirs}
	s.script(command)
	if s.overLimit {
		v = pastLimit()
	}
	for _, part := range s.parts {
		v.add(part.verdict)
	}
	v.raise(Read, onlyReads)
	if v.class.Above(Change) && !s.overLimit {
		v.why = allReasons(v, s.parts)
	}
	return v, s.parts
}

// allReasons adds what the other parts of the same class do, so that a mild reason does not hide a grave one.
func allReasons(v verdict, parts []*part) string {
	const maxBytes = 200
	why := v.why
	for _, p := range parts {
		if p.class != v.class || strings.Contains("; "+why+"; ", "; "+p.why+"; ") {
			continue
		}
		if len(why)+len(p.why) > maxBytes {
			return why + "; and more"
		}
		why += "; " + p.why
	}
	return why
}

const (
	onlyReads   = "only reads"
	checkFailed = "nod failed to check this command"
)

// find records a finding that belongs to no simple command.
func (s *shell) find(v verdict) {
	if v != (verdict{}) {
		s.parts = append(s.parts, &part{verdict: v, aside: true})
	}
}

// spend counts work, and reports whether it is still within the limits.
func (s *shell) spend(bytes int) bool {
	s.words++
	s.bytes += bytes
	s.overLimit = s.overLimit || s.words > maxWords || s.bytes > maxExpandBytes || s.depth > maxDepth
	return !s.overLimit
}

// spendOnPath counts each wildcard as a word, since it is tried against every sensitive name.
func (s *shell) spendOnPath(file string) bool {
	s.words += strings.Count(file, "*") + strings.Count(file, "?") + strings.Count(file, "[")
	return !s.overLimit
}

func (s *shell) nested(f func()) {
	if s.depth++; s.spend(0) {
		f()
	}
	s.depth--
}

// subshell runs f, and then goes back to the present directory.
func (s *shell) subshell(f func()) {
	dirs, visited := s.dirs, s.visited
	s.visited = dirs
	f()
	s.dirs, s.visited = dirs, visited
}

var errTooDeep = errors.New("nested too deeply")

// A shallowReader stops the parser, which recurses without a limit of its own,
// before deep nesting overflows the stack. The parser reads a kilobyte at a time.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 100 * maxDepth
	if r.Len() > 0 && int64(r.Len()) < r.Size() && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

func (s *shell) script(code string) {
	if !s.spend(len(code)) {
		return
	}
	// To bash a carriage return is a letter and to the parser a space, so "\r#" would hide the rest of a line.
	understood := !strings.Contains(code, anything) && !strings.Contains(code, "\r#")
	for stmt, err := range syntax.NewParser().StmtsSeq(shallowReader{strings.NewReader(strings.TrimPrefix(fillHoles(code, "${_}"), "\ufeff"))}) {
		if err != nil {
			s.overLimit = s.overLimit || errors.Is(err, errTooDeep)
			understood = false
		} else if !s.overLimit {
			s.list(stmt)
		}
	}
	if strings.Contains(code, listed) {
		s.find(verdict{class: Impact, why: "pastes another program's output into shell code"})
	}
	if !understood {
		s.find(verdict{class: Destructive, why: "runs shell code that nod cannot read"})
	}
}

func (s *shell) list(stmts ...*syntax.Stmt) {
	for _, stmt := range stmts {
		s.stmt(stmt)
		s.dirs = s.visited
	}
}

func (s *shell) stmt(stmt *syntax.Stmt) {
	if stmt == nil || !s.spend(0) {
		return
	}
	stdin := s.stdin
	for _, r := range stmt.Redirs {
		s.redirect(r, stmt.Cmd)
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.simple(cmd)
	case *syntax.BinaryCmd:
		s.chain(cmd)
	default:
		s.nested(func() { s.compound(cmd) })
	}
	if s.stdin = stdin; stmt.Negated {
		s.dirs = s.visited
	}
}

func isPipe(b *syntax.BinaryCmd) bool { return b.Op == syntax.Pipe || b.Op == syntax.PipeAll }

// chain follows a pipeline, or a list joined by && and ||. Length is not
// nesting, so the parser's left-leaning tree is flattened first.
func (s *shell) chain(last *syntax.BinaryCmd) {
	links := []*syntax.BinaryCmd{last}
	for {
		x := links[len(links)-1].X
		b, ok := x.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(b) != isPipe(last) || len(x.Redirs) > 0 || x.Negated {
			break
		}
		links = append(links, b)
	}
	slices.Reverse(links)
	if isPipe(last) {
		s.pipeline(links)
		return
	}
	s.stmt(links[0].X)
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			s.stmt(link.Y)
		} else {
			s.dirs = s.visited
			s.list(link.Y)
		}
	}
}

func (s *shell) pipeline(links []*syntax.BinaryCmd) {
	feeding, forged := s.feeding, s.forged
	s.feeding, s.forged = true, s.stdin.forged
	stage := links[0].X
	for _, link := range links {
		s.subshell(func() { s.stmt(stage) })
		s.stdin = input{redirected: true, forged: s.forged, text: s.printed(stage)}
		stage = link.Y
	}
	s.feeding = feeding
	s.list(stage) // zsh runs the last stage in the shell itself
	s.forged = s.forged || forged
}

// printed returns the text that a stage just followed is seen to print.
func (s *shell) printed(stage *syntax.Stmt) string {
	for _, r := range stage.Redirs {
		if r.Hdoc != nil {
			return r.Hdoc.Lit()
		}
	}
	if n := len(s.parts); n > 0 && len(s.parts[n-1].words) > 0 && among("echo printf", s.parts[n-1].words[0].text) {
		return join(s.parts[n-1].words[1:])
	}
	return ""
}

func (s *shell) compound(cmd syntax.Command) {
	switch c := cmd.(type) {
	case *syntax.Subshell:
		s.subshell(func() { s.list(c.Stmts...) })
	case *syntax.Block:
		s.list(c.Stmts...)
	case *syntax.TimeClause:
		s.stmt(c.Stmt)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			s.list(c.Cond...)
			s.list(c.Then...)
		}
	case *syntax.WhileClause:
		s.loop(slices.Concat(c.Cond, c.Do))
	case *syntax.ForClause:
		s.forLoop(c)
	case *syntax.DeclClause:
		s.declare(c)
	case *syntax.FuncDecl:
		s.find(verdict{class: Impact, why: "defines a function, which changes what later commands do"})
		s.stmt(c.Body)
	default: // case, coproc, tests and arithmetic
		s.descend(cmd)
	}
}

// descend follows the statements and words below a node that does nothing itself.
func (s *shell) descend(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			s.list(n)
			return false
		case *syntax.Word:
			s.expandOne(n)
			return false
		}
		return s.spend(0)
	})
}

// loop follows a body again if the first round changed what the second would do.
func (s *shell) loop(body []*syntax.Stmt) {
	before := s.changes
	if s.list(body...); s.changes != before {
		s.list(body...)
	}
}

func (s *shell) forLoop(c *syntax.ForClause) {
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		s.descend(c.Loop)
		s.loop(c.Do)
		return
	}
	items := s.expand(iter.Items)
	if len(items) == 0 {
		items = []word{{text: anything}}
	}
	name := iter.Name.Value
	for _, item := range items {
		delete(s.vars, name)
		s.find(s.assign(name, item, false))
		s.loop(c.Do)
	}
	for _, item := range items { // break may leave any of them
		s.assign(name, item, false)
	}
}
