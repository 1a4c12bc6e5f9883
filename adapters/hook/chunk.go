package hook

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A chunk is the part of a patch that changes one place in a file, somewhere after its anchor.
type chunk struct {
	anchor string
	lines  []string // each starts with a space, + or -
	atEnd  bool
}

func parseChunks(body []string) ([]chunk, error) {
	var chunks []chunk
	for _, line := range body {
		if anchor, ok := strings.CutPrefix(line, "@@"); ok {
			chunks = append(chunks, chunk{anchor: strings.TrimPrefix(anchor, " ")})
			continue
		}
		if len(chunks) == 0 {
			chunks = append(chunks, chunk{})
		}
		switch c := &chunks[len(chunks)-1]; {
		case line == "" && c.atEnd:
		case line == "*** End of File":
			c.atEnd = true
		case line == "":
			c.lines = append(c.lines, " ")
		case strings.ContainsAny(line[:1], " +-"):
			c.lines = append(c.lines, line)
		default:
			return nil, fmt.Errorf("the patch's line %q starts with none of space, + and -", line)
		}
	}
	return chunks, nil
}

// quoted returns the lines that the chunk expects in the file.
func (c chunk) quoted() (lines []string) {
	for _, line := range c.lines {
		if line[0] != '+' {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

func applyChunks(content string, chunks []chunk) (string, error) {
	newline := "\n"
	if first, _, found := strings.Cut(content, "\n"); found && strings.HasSuffix(first, "\r") {
		newline = "\r\n"
	}
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += newline
	}
	lines := slices.Collect(strings.Lines(content))
	var result, appended []string
	copied, from := 0, 0
	for _, c := range chunks {
		if c.anchor != "" {
			if from = seek(lines, []string{c.anchor}, from, false) + 1; from == 0 {
				return "", fmt.Errorf("the line %q is not there; read the file again", c.anchor)
			}
		}
		quoted := c.quoted()
		if len(quoted) == 0 {
			for _, line := range c.lines {
				appended = append(appended, line[1:]+newline)
			}
			continue
		}
		at := seek(lines, quoted, from, c.atEnd)
		if n := len(c.lines) - 1; at < 0 && len(quoted) > 1 && c.lines[n] == " " { // a blank line after the chunk
			c.lines = c.lines[:n]
			at = seek(lines, c.quoted(), from, c.atEnd)
		}
		if at < 0 {
			return "", fmt.Errorf("the lines from %q on are not there; read the file again and quote it exactly", quoted[0])
		}
		result = append(result, lines[copied:at]...)
		for _, line := range c.lines {
			switch line[0] {
			case '+':
				result = append(result, line[1:]+newline)
				continue
			case ' ':
				result = append(result, lines[at])
			}
			at++
		}
		if copied, from = at, at; at == len(lines) && len(appended) > 0 {
			return "", errors.New("two chunks change the end of the file; make them one")
		}
	}
	return strings.Join(slices.Concat(result, lines[copied:], appended), ""), nil
}

// seek finds lines as the tool does: exactly if it can, and then minding white space less and less.
func seek(lines, wanted []string, from int, atEnd bool) int {
	last := len(lines) - len(wanted)
	if atEnd {
		from = max(from, last)
	}
	for _, tidy := range []func(string) string{
		func(s string) string { return strings.TrimRight(s, "\r\n") },
		func(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) },
		strings.TrimSpace,
	} {
		for i := from; i <= last; i++ {
			if slices.EqualFunc(lines[i:i+len(wanted)], wanted, func(a, b string) bool { return tidy(a) == tidy(b) }) {
				return i
			}
		}
	}
	return -1
}
