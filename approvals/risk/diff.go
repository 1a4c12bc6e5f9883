package risk

import (
	"strconv"
	"strings"
)

// DiffStat counts the lines that a unified diff adds and removes.
func DiffStat(diff string) (added, removed int) {
	d := parseDiff(diff)
	return d.added, d.removed
}

// A patch is what a diff does. Unified diffs, git's extensions and Codex's
// "*** Update File:" format are understood.
type patch struct {
	files          []string
	added, removed int
	deletes, links bool
}

func parseDiff(diff string) (d patch) {
	var oldLeft, newLeft int // lines still due in this hunk, in which "--- x" is content
	for rest := strings.TrimPrefix(diff, "\ufeff"); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line = strings.TrimSuffix(line, "\r")
		inHunk := oldLeft > 0 || newLeft > 0
		switch {
		case strings.HasPrefix(line, "@@"):
			oldLeft, newLeft = hunkLength(line, " -"), hunkLength(line, " +")
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(rest, "+++ ") && (!inHunk || secondLineOpensHunk(rest)):
			var next string
			next, rest, _ = strings.Cut(rest, "\n")
			d.name(line[4:], "a/")
			d.deletes = !d.name(next[4:], "b/") || d.deletes
		case strings.HasPrefix(line, "+++ ") && !inHunk && strings.HasPrefix(rest, "@@ -"):
			d.deletes = !d.name(line[4:], "b/") || d.deletes
		case !inHunk && strings.HasPrefix(strings.TrimSpace(line), "*** "): // Codex takes an indented header
			d.header(strings.TrimSpace(line))
		case strings.HasPrefix(line, "+"):
			d.added++
			newLeft--
		case strings.HasPrefix(line, "-"):
			d.removed++
			oldLeft--
		case line == "" || line[0] == ' ':
			oldLeft--
			newLeft--
		case line[0] != '\\':
			oldLeft, newLeft = 0, 0
			d.header(line)
		}
	}
	return d
}

// secondLineOpensHunk catches a file header after a hunk whose stated length is wrong.
func secondLineOpensHunk(text string) bool {
	_, text, _ = strings.Cut(text, "\n")
	return strings.HasPrefix(text, "@@")
}

func hunkLength(header, sign string) int {
	_, span, ok := strings.Cut(header, sign)
	if !ok {
		return 0
	}
	span, _, _ = strings.Cut(span, " ")
	_, length, ok := strings.Cut(span, ",")
	if !ok {
		return 1
	}
	n, _ := strconv.Atoi(length)
	return n
}

func (d *patch) header(line string) {
	d.deletes = d.deletes || strings.HasPrefix(line, "deleted file mode") || strings.HasPrefix(line, "*** Delete File:")
	d.links = d.links || strings.HasSuffix(line, " 120000") && among("new* index*", line)
	if names, ok := strings.CutPrefix(line, "diff --git "); ok {
		if i := max(strings.LastIndex(names, " b/"), strings.LastIndex(names, ` "b/`)); i > 0 {
			d.name(names[:i], "a/")
			d.name(names[i+1:], "b/")
		} else if from, to, ok := strings.Cut(names, " "); ok {
			d.name(from, "")
			d.name(to, "")
		}
	}
	for _, label := range []string{"rename from ", "rename to ", "copy from ", "copy to ", "*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
		if name, ok := strings.CutPrefix(line, label); ok {
			d.name(name, "")
		}
	}
}

// name records the file of a header, and reports false if it says that there is none.
func (d *patch) name(s, prefix string) bool {
	s, _, _ = strings.Cut(s, "\t") // a time stamp follows
	s = strings.TrimSpace(s)
	if unquoted, err := strconv.Unquote(s); err == nil {
		s = unquoted
	}
	if s == "/dev/null" {
		return false
	}
	if s = strings.TrimPrefix(s, prefix); s != "" {
		d.files = append(d.files, s)
	}
	return true
}
