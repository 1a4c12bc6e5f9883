package risk

import (
	"slices"
	"strings"
)

// onlyLists reports whether a call prints nothing but names and numbers that it
// found, or whole lines of its input. Any other may print a flag or a
// credential's path, as "date +-delete" and "tr _ -" do.
func (c *call) onlyLists() bool {
	if c.program.has(traitWraps | traitJoins | traitShell) { // what it runs is judged by itself
		return true
	}
	if c.name == "git" || c.name == "go" {
		return c.subcommandLists()
	}
	switch c.name {
	case "ls", "wc", "du", "pwd", "true", "false", ":", "which", "fd", "fdfind", "whoami", "id", "uname", "hostname", "nproc", "pgrep", "pidof":
		return !c.hasFlag("--format", "--time-style")
	case "realpath", "readlink": // the path need not exist
		return !c.hasFlag("--relative-to", "--relative-base") && !strings.ContainsAny(join(c.operands), " \t\n")
	case "brew":
		return c.hasFlag("--prefix")
	case "find", "gfind":
		return !slices.ContainsFunc(c.words, func(w word) bool { return among("-printf -fprintf", w.text) })
	case "head", "tail", "sort", "uniq":
		return len(c.operands) == 0 && !c.hasFlag("-c", "--bytes")
	case "grep", "egrep", "fgrep", "rg":
		filters := len(c.operands)+len(c.values(rolePattern)) == 1 && c.name != "rg" && !c.hasFlag("-r", "-R", "--recursive", "-d", "-o", "--only-matching")
		return !c.hasFlag("--label", "--group-separator") && (filters || c.hasFlag("-l", "-L", "--files", "--files-with-matches", "-c", "--count"))
	case "echo", "basename", "dirname", "seq":
		return !slices.ContainsFunc(c.words[1:], func(w word) bool { return strings.Trim(w.text, listed+"/0123456789") != "" })
	case "date", "gdate":
		return !slices.ContainsFunc(c.operands, func(w word) bool { return !isTimestamp(w.text) })
	}
	return false
}

func (c *call) subcommandLists() bool {
	only := func(flags string) bool {
		return !slices.ContainsFunc(c.flags, func(f flag) bool { return !among(flags, f.name) })
	}
	switch c.title() {
	case "git ls-files", "git ls-tree", "git merge-base", "git rev-list", "git branch", "git describe", "git symbolic-ref":
		return !c.hasFlag("--format", "--pretty", "--oneline", "--header", "--dirty", "--broken", "-v", "--verbose")
	case "git log":
		return c.hasFlag("--format", "--pretty") && !c.hasFlag("-p", "-u", "--patch", "--line-prefix") &&
			!slices.ContainsFunc(c.flags, func(f flag) bool {
				return among("--format --pretty", f.name) && !among("%H %h format:%H format:%h", f.value.text)
			})
	case "git diff", "git diff-tree":
		return c.hasFlag("--name-only") && !c.hasFlag("--line-prefix", "--format", "--pretty")
	case "git rev-parse": // it repeats the flags that it does not know
		return only("-C -q --show-* --git-* --absolute-git-dir --abbrev-ref --short --verify")
	case "go env":
		return true
	case "go list":
		return !slices.ContainsFunc(c.flags, func(f flag) bool { return f.name == "-f" && !among("{{.Dir}} {{.ImportPath}}", f.value.text) })
	}
	return false
}

// isTimestamp reports whether a format of date gives one word that starts with a digit, such as +%Y-%m-%d.
func isTimestamp(format string) bool {
	return strings.HasPrefix(format, "+%") && !strings.Contains(format, "%%") && strings.Trim(format[1:], "%YymdHMSFTsNZ-_:") == ""
}
