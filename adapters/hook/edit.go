package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// maxFileBytes is the size of the largest file that the hook compares.
const maxFileBytes = 16 << 20

// A change is what an edit does to one file.
type change struct {
	from, to      string // from is empty for a new file, and to for a deleted one
	before, after string
}

// changes works out what a call would do to the files as they are now.
func (c *call) changes(at site) ([]change, error) {
	text := c.args.text(c.tool.text)
	if c.tool.use == patches {
		return applyPatch(text, at)
	}
	if c.args.text(c.tool.place) == "" {
		return nil, errors.New("it names no file")
	}
	ch, err := overwrite(at.resolve(c.args.text(c.tool.place)), text)
	if err == nil && c.tool.use == replaces {
		all := c.tool.all != "" && strings.Trim(strings.ToLower(string(c.args[c.tool.all])), `"`) == "true"
		if ch.after, err = replace(ch.before, c.args.text(c.tool.old), text, all); err != nil {
			err = fmt.Errorf("%s: %w", ch.to, err)
		}
	}
	return []change{ch}, err
}

// overwrite is the change that gives a file this content.
func overwrite(path, content string) (change, error) {
	before, exists, err := readText(path)
	if !exists {
		return change{to: path, after: content}, err
	}
	return change{path, path, before, content}, err
}

func readText(path string) (text string, exists bool, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", false, nil
	case err != nil:
		return "", false, err
	case !info.Mode().IsRegular():
		return "", true, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileBytes:
		return "", true, fmt.Errorf("%s is too large to compare: the limit is %d MiB", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if text = string(data); strings.Contains(text, "\x00") {
		return "", true, fmt.Errorf("%s is a binary file", path)
	}
	return text, true, err
}

// replace insists on an exact match. Agents guess when there is none, and
// nobody can approve a guess that has not been made yet.
func replace(content, old, with string, all bool) (string, error) {
	if old == "" {
		if strings.TrimSpace(content) != "" {
			return "", errors.New("the text to replace is empty, and the file is not")
		}
		return with, nil
	}
	if crlf := strings.Count(content, "\r\n"); crlf > 0 && (crlf == strings.Count(content, "\n") || !strings.Contains(content, old)) {
		toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		old, with = toCRLF.Replace(old), toCRLF.Replace(with)
	}
	switch n := strings.Count(content, old); {
	case n == 0:
		return "", errors.New("the text to replace is not there; read the file again and quote it exactly")
	case n > 1 && !all:
		return "", fmt.Errorf("the text to replace is there %d times; quote more of it", n)
	case len(content)+n*(len(with)-len(old)) > maxFileBytes:
		return "", fmt.Errorf("the result is too large to compare: the limit is %d MiB", maxFileBytes>>20)
	}
	return strings.ReplaceAll(content, old, with), nil
}

// proposeEdit shows changes as one unified diff.
func (s site) proposeEdit(changes []change) (proposal, error) {
	p := proposal{Action: approvals.Action{Kind: risk.KindEdit}}
	var diff strings.Builder
	var names []string
	for _, ch := range changes {
		if strings.Contains(ch.after, "\x00") {
			return p, fmt.Errorf("the new content of %s is binary", ch.to)
		}
		part := s.diff(ch)
		if !utf8.ValidString(part) {
			return p, fmt.Errorf("%s is not text in UTF-8", cmp.Or(ch.from, ch.to))
		}
		diff.WriteString(part)
		if diff.Len() > approvals.MaxDataBytes {
			return p, fmt.Errorf("its diff is too large: the limit is %d MiB, so make the change in smaller steps", approvals.MaxDataBytes>>20)
		}
		for i, path := range []string{ch.from, ch.to} {
			if path != "" && (i == 0 || path != ch.from) {
				p.files, names = append(p.files, path), append(names, s.show(path))
			}
		}
	}
	if p.Data = diff.String(); len(p.files) == 1 {
		p.Target = p.files[0]
	} else {
		p.Summary = approvals.Line(strconv.Itoa(len(names))+" files: "+strings.Join(names, ", "), 500)
	}
	return p, nil
}

func (s site) diff(ch change) string {
	from, to := s.label("a/", ch.from), s.label("b/", ch.to)
	if diff := udiff.Unified(from, to, ch.before, ch.after); diff != "" {
		return diff
	}
	return "--- " + from + "\n+++ " + to + "\n"
}

// label names a file in a diff's header, in a way that no name can break out of.
func (s site) label(prefix, path string) string {
	if path == "" {
		return "/dev/null"
	}
	name := s.show(path)
	if !filepath.IsAbs(name) {
		name = prefix + name
	}
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` || strings.HasSuffix(name, " ") {
		return quoted
	}
	return name
}
