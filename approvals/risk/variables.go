package risk

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Names of environment variables.
const (
	// harmlessVariables change at most how output looks, or what a build targets.
	harmlessVariables = `LANG LANGUAGE LC_* TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR* CI DEBUG VERBOSE RUST_LOG RUST_BACKTRACE
		GOOS GOARCH CGO_ENABLED GOMAXPROCS PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS`
	// steeringVariables change which code runs, or where it connects.
	steeringVariables = `*PATH path HOME IFS ENV SHELL SHELLOPTS BASH* ZDOTDIR PS0 PS1 PS4 GLOBIGNORE LD_* DYLD_* GIT_* SSH_* XDG_* LESS* MAN*
		*PAGER *EDITOR VISUAL BROWSER *ASKPASS *_COMMAND *_CMD *OPTIONS *OPTS *OPT *FLAGS *CONFIG* npm_config_* *_HOME *PROXY *_proxy *_HOST *_URL
		*_WRAPPER *_RUNNER *_PROFILE *_CONTEXT PYTHON* PERL* RUBYLIB RUSTC CC CXX GOROOT GOENV GOTOOLCHAIN GOBIN MAKEFILES TMPDIR TF_*`
	// scratchVariables look like those, but are names that scripts use for their own ends.
	// zsh ties path to PATH, but scripts for bash use it freely.
	scratchVariables = `path CONFIG CONFIG_FILE CONFIG_DIR CONFIG_PATH MANIFEST* BASE_URL FILEPATH *FILE_PATH *DIR_PATH *LOG_PATH *REPO_PATH
		*SESSION_PATH *TRANSCRIPT_PATH *DATA_PATH *OUTPUT_PATH SRC_PATH FULL_PATH REL_PATH BASE_PATH`
	// secretVariables hold credentials. ENV is for PowerShell's $env:NAME.
	secretVariables = `*TOKEN* *SECRET* *PASSWORD* *PASSWD* *_PASS PGPASS SSHPASS *_SK *PASSPHRASE* *CREDENTIAL* *_KEY *_KEY_* *APIKEY* *_PAT *_AUTH *_PWD *_DSN *COOKIE* *WEBHOOK*
		DATABASE_URL DB_URL *REDIS_URL MONGO*_UR* POSTGRES*_UR* *CONNECTION_STRING ENV`
	// plainVariables hold a number, or the name of a user or an ordinary directory.
	plainVariables = `? $ ! # RANDOM SECONDS LINENO UID EUID PPID USER LOGNAME HOSTNAME SHELL PATH TMPDIR GOPATH GOROOT GOMODCACHE
		JAVA_HOME VIRTUAL_ENV *PROJECT_DIR GITHUB_WORKSPACE`
)

// parameter returns what is known of $name or ${name…}.
func (s *shell) parameter(p *syntax.ParamExp) word {
	if p.Param == nil || p.Excl || p.Exp != nil && p.Exp.Op == syntax.OtherParamOps && p.Exp.Word.Lit() == "P" {
		s.find(verdict{class: Destructive, why: "expands a variable in a way that can run hidden code"})
		return word{text: anything}
	}
	value := s.lookup(p.Param.Value)
	s.spend(len(value.text))
	if p.Exp == nil && p.Repl == nil && p.Slice == nil && p.Index == nil && !p.Length {
		return value
	}
	if text, ok := slice(value, p); ok {
		return word{text: text}
	}
	s.descend(&syntax.ParamExp{Index: p.Index, Slice: p.Slice})
	var other word
	switch {
	case p.Length:
		return word{text: listed}
	case p.Repl != nil:
		s.expandOne(p.Repl.Orig)
		other = s.expandOne(p.Repl.With)
	case p.Exp != nil:
		other = s.expandOne(p.Exp.Word)
		if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
			s.find(s.assign(p.Param.Value, word{text: anything}, false))
		}
	}
	if (p.Repl != nil || p.Slice != nil) && !hasHole(value.text) { // known text, cut up to spell something else
		return word{text: anything}
	}
	return s.either(value, other)
}

// slice works out ${name:2:4} where all of it is known.
func slice(value word, p *syntax.ParamExp) (string, bool) {
	if p.Slice == nil || p.Index != nil || value.glob || hasHole(value.text) {
		return "", false
	}
	runes := []rune(value.text)
	bounds := [2]int{0, len(runes)}
	for i, expr := range []syntax.ArithmExpr{p.Slice.Offset, p.Slice.Length} {
		if expr == nil {
			continue
		}
		w, ok := expr.(*syntax.Word)
		if !ok {
			return "", false
		}
		n, err := strconv.ParseUint(w.Lit(), 0, 16)
		if err != nil {
			return "", false
		}
		bounds[i] = int(n)
	}
	runes = runes[min(bounds[0], len(runes)):]
	return string(runes[:min(bounds[1], len(runes))]), true
}

// setArguments gives a shell its $0, $1 and so on. Since shift moves them, any may be any.
func (s *shell) setArguments(args []word) (restore func()) {
	outer := s.arguments
	if s.arguments = ""; len(args) > 0 {
		s.arguments = s.either(args...).text
	}
	return func() { s.arguments = outer }
}

func (s *shell) lookup(name string) word {
	if s.arguments != "" && name != "" && (isDigit(name[0]) || name == "@" || name == "*") {
		return word{text: s.arguments}
	}
	if value, ok := s.vars[name]; ok {
		return value
	}
	switch {
	case name == "HOME", name == "USERPROFILE":
		return word{text: "~"}
	case name == "PWD":
		return word{text: s.cwd()}
	case name == "XDG_CONFIG_HOME":
		return word{text: "~/.config"}
	case name == "XDG_STATE_HOME":
		return word{text: "~/.local/state"}
	case among(plainVariables, name):
		return word{text: listed}
	}
	s.find(judgeVariableRead(name))
	return word{text: anything}
}

func judgeVariableRead(name string) (v verdict) {
	if among(secretVariables, strings.ToUpper(name)) {
		v = verdict{class: Impact, why: "reads the credential in $" + mention(name), guarded: true}
	}
	if among("NOD_DATA_DIR NOD_CONFIG NOD_TOKEN NOD_REDIS_URL", name) {
		v.mustAsk = "touches nod's own settings"
	}
	return v
}

// either returns a hole for a value that is made from one of several words.
func (s *shell) either(words ...word) word {
	for _, w := range words {
		if s.mayBeAnything(w) || hasFlag(w.text) || w.text == "~" || path.IsAbs(w.text) && !hasHole(w.text) && holdsCredentials(path.Clean(w.text), w.glob) {
			return word{text: anything}
		}
	}
	return word{text: listed}
}

func hasFlag(text string) bool {
	for field := range strings.FieldsSeq(text) {
		if name := strings.TrimLeft(field, "-"); name != field && name != "" && isLetter(name[0]) {
			return true
		}
	}
	return false
}

// assign sets a variable. Branches are not told apart, so one that gets a
// second value may have either from then on.
func (s *shell) assign(name string, value word, exported bool) verdict {
	v := judgeVariable(name, value.text, exported)
	old, known := s.vars[name]
	if !known && among("HOME PWD _ REPLY", name) {
		old, known = word{text: anything}, true
	}
	if known && old != value {
		if value = s.either(old, value); value != old {
			s.changes++
		}
	}
	if s.vars == nil {
		s.vars = map[string]word{}
	}
	s.vars[name] = value
	return v
}

// judgeVariable judges setting a variable. One that steers programs is likely
// to be exported already.
func judgeVariable(name, value string, exported bool) (v verdict) {
	switch {
	case strings.HasPrefix(name, "NOD_"):
		v = verdict{class: Impact, why: "changes nod's own settings", mustAsk: "changes nod's own settings"}
	case among(harmlessVariables, name), among("*PAGER *EDITOR", name) && (value == "" || among("cat true :", value)):
	case !exported && among(scratchVariables, name):
	case among(steeringVariables, name):
		v.raise(Impact, "sets "+mention(name)+", which changes what runs")
	case exported && among("prod production prod-* *-prod", value):
		v.raise(Impact, "points "+mention(name)+" at production")
	case exported:
		v.raise(Change, "sets "+mention(name)+" for the programs that follow")
	}
	return v
}

func (s *shell) assignment(a *syntax.Assign) word {
	value := s.expandOne(a.Value)
	if a.Index != nil {
		s.descend(a.Index)
	}
	switch {
	case a.Array != nil:
		var items []word
		for _, e := range a.Array.Elems {
			if e.Index != nil {
				s.descend(e.Index)
			}
			if e.Value != nil {
				items = append(items, s.expand([]*syntax.Word{e.Value})...)
			}
		}
		return s.either(items...)
	case a.Append:
		return s.either(word{text: s.lookup(a.Name.Value).text + value.text})
	}
	return value
}

// declare follows export, declare, local and the like.
func (s *shell) declare(c *syntax.DeclClause) {
	p := s.begin([]word{{text: c.Variant.Value}}, nil)
	exported, named := c.Variant.Value == "export", false
	for _, a := range c.Args {
		value := s.assignment(a)
		switch {
		case a.Name == nil && among("-r -a -A -i -g -x -p", value.text):
			exported = exported || value.text == "-x"
		case a.Name == nil:
			p.raise(Impact, "declares variables in a way that nod cannot follow")
		case a.Naked:
			named = true
			p.add(judgeVariableRead(a.Name.Value))
			p.add(judgeVariable(a.Name.Value, anything, exported))
			value.text = a.Name.Value
		default:
			named = true
			p.add(s.assign(a.Name.Value, value, exported))
			value.text = a.Name.Value + "=" + value.text
		}
		p.words = append(p.words, value)
	}
	if !named {
		p.raise(Impact, "prints the environment, credentials included")
	}
}
