package risk

import (
	"net"
	"path"
	"slices"
	"strings"
)

// Similar proposes a pattern for actions of the same type, such as "npm run
// build *" or "docs/**", or "" where none is safe. It matches the action that it
// came from, as an allow rule and as a reject rule.
func (a Assessment) Similar() string {
	if a.MustAsk || a.guarded {
		return ""
	}
	var match string
	switch target := a.action.Target; a.action.Kind {
	case KindCommand:
		match = similarCommand(a.parts)
	case KindRead, KindEdit:
		match = a.similarPaths()
	case KindNetwork:
		if u, ok := parseAddress(target); ok && (u.scheme != "" || strings.Contains(u.host, ".")) && !strings.Contains(u.host, "*") {
			if match = u.host; u.port != "" || strings.Contains(match, ":") {
				match = strings.TrimSuffix(net.JoinHostPort(u.host, u.port), ":")
			}
		}
	case KindTool:
		if strings.Contains(target, "/") && !strings.ContainsAny(target, globSyntax) {
			match = target
		}
	}
	if match == "" {
		return ""
	}
	set := NewSet([]Pattern{{a.action.Kind, match}})
	_, covers := set.Covers(a, nil)
	if _, touches := set.Touches(a, nil); !covers || !touches {
		return ""
	}
	return match
}

const globSyntax = `*?[]{}\`

// similarPaths proposes the directory that holds all the paths or, at the top of the workspace, their extension.
func (a Assessment) similarPaths() string {
	if len(a.paths) == 0 {
		return ""
	}
	dir := path.Dir(a.paths[0])
	for dir != "/" && slices.ContainsFunc(a.paths, func(file string) bool { return !within(dir, file) }) {
		dir = path.Dir(dir)
	}
	var match string
	switch p, ext := a.place, path.Ext(a.paths[0]); {
	case p.inside(dir) && dir != p.root:
		match = escapeGlob(dir[len(p.root)+1:]) + "/**"
	case p.inside(dir) && ext != "":
		match = "*" + escapeGlob(ext)
	case !hasHole(dir) && !within(dir, p.root) && !holdsCredentials(dir, false) && strings.Count(dir, "/") > 1:
		match = escapeGlob(dir) + "/**"
	}
	return match
}

func escapeGlob(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune(globSyntax, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// similarCommand names the one type of command that matters among the parts.
func similarCommand(parts []*part) (match string) {
	allRead := !slices.ContainsFunc(parts, func(p *part) bool { return p.class.Above(Read) })
	wrappers := map[*part]bool{}
	for _, p := range parts {
		wrappers[p.wrapper] = true
	}
	for _, p := range parts {
		if len(p.words) == 0 {
			continue
		}
		if known := programs()[programName(p.words[0].text)]; known != nil && known.has(traitShell) {
			return ""
		}
		top := p // the outermost wrapper that a pattern has to name
		for w := p.wrapper; w != nil; w = w.wrapper {
			if w.class != Read {
				top = w
			}
		}
		if wrappers[p] || top.class == Read && (!allRead || p.words[0].text == "cd") {
			continue
		}
		words := top.words[:len(top.words)-len(p.words)+p.stem]
		if p.stem == 0 || slices.ContainsFunc(words, func(w word) bool { return !isPlain(w.text) }) || match != "" && match != join(words)+" *" {
			return ""
		}
		match = join(words) + " *"
	}
	return match
}

// isPlain reports whether a word needs no quotes. Settings are left out, since they may hold a secret.
func isPlain(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > '~' || !isLetter(byte(r)) && !isDigit(byte(r)) && !strings.ContainsRune("-_./:", r)
	})
}

// stemLength counts the words that say what type of command this is: the
// program, its subcommands and its task.
func (c *call) stemLength() int {
	p, n := c.program, c.named
	if p.has(traitWraps | traitJoins | traitShell | traitScript | traitQuery | traitExact) {
		return 0
	}
	more := 0
	switch {
	case p.has(traitTasks):
		more = 1
	case p.has(traitVerbs):
		more = max(1, 2-len(c.parents))
	}
	for ; more > 0 && n < len(c.words) && isPlain(c.words[n].text) && !isFlag(c.words[n].text) && (p.has(traitTasks) || !strings.ContainsAny(c.words[n].text, "./")); more-- {
		n++
	}
	if n == c.named && (p.subcommands != nil && n == 1 || p.has(traitVerbs) && p.class == Impact || p.has(traitTasks) && len(c.operands) > 0) {
		return 0 // it would cover every subcommand or task
	}
	return n
}
