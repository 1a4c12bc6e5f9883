package hook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

// applyPatch works out the changes of a patch in the format of OpenAI's
// apply_patch tool, which has no line numbers and does not quote what it deletes.
func applyPatch(patch string, at site) ([]change, error) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(patch), "\r\n", "\n"), "\n")
	last := len(lines) - 1
	if last < 2 || strings.TrimSpace(lines[0]) != "*** Begin Patch" || strings.TrimSpace(lines[last]) != "*** End Patch" {
		return nil, errors.New(`a patch must start with "*** Begin Patch", change a file, and end with "*** End Patch"`)
	}
	var changes []change
	touched := map[string]bool{}
	for lines = lines[1:last]; len(lines) > 0; {
		end := 1
		for end < len(lines) && !opensFile(lines[end]) {
			end++
		}
		section, err := patchFile(strings.TrimSpace(lines[0]), lines[1:end], at)
		if err != nil {
			return nil, err
		}
		for _, ch := range section {
			if touched[ch.from] || touched[ch.to] {
				return nil, errors.New("the patch names a file twice; give each file one section")
			}
			touched[ch.from], touched[ch.to] = ch.from != "", ch.to != ""
		}
		changes, lines = append(changes, section...), lines[end:]
	}
	return changes, nil
}

func opensFile(line string) bool {
	return strings.HasPrefix(line, "*** ") && strings.Contains(line, " File: ")
}

func patchFile(header string, body []string, at site) ([]change, error) {
	verb, name, _ := strings.Cut(header, " File: ")
	switch verb {
	case "*** Add":
		var content strings.Builder
		for _, line := range body {
			added, ok := strings.CutPrefix(line, "+")
			if !ok {
				return nil, fmt.Errorf("a line of the new file %s does not start with +", name)
			}
			content.WriteString(added + "\n")
		}
		ch, err := overwrite(at.resolve(name), content.String())
		return []change{ch}, err
	case "*** Delete":
		if len(body) > 0 {
			return nil, fmt.Errorf("lines follow the deletion of %s", name)
		}
		ch, err := deletion(at.absolute(name))
		return []change{ch}, err
	case "*** Update":
		return updateFile(name, body, at)
	}
	return nil, fmt.Errorf("the patch has %q where it should name a file", header)
}

// deletion removes a link, not what it leads to. What is long or not text is shown by its name alone.
func deletion(path string) (change, error) {
	ch := change{from: filepath.Join(client.Resolve(filepath.Dir(path)), filepath.Base(path))}
	info, err := os.Lstat(ch.from)
	if err == nil && info.Mode().IsRegular() {
		if text, _, _ := readText(ch.from); utf8.ValidString(text) && len(text) < approvals.MaxDataBytes/4 {
			ch.before = text
		}
	}
	return ch, err
}

func updateFile(name string, body []string, at site) ([]change, error) {
	path := at.resolve(name)
	before, exists, err := readText(path)
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, fmt.Errorf("%s does not exist", path)
	}
	ch := change{from: path, to: path, before: before}
	if len(body) > 0 && strings.HasPrefix(body[0], "*** Move to: ") {
		ch.to, body = at.resolve(strings.TrimSpace(strings.TrimPrefix(body[0], "*** Move to: "))), body[1:]
	}
	chunks, err := parseChunks(body)
	if err == nil {
		ch.after, err = applyChunks(before, chunks)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if _, err := os.Lstat(ch.to); err != nil || ch.to == path {
		return []change{ch}, nil //nolint:nilerr // nothing is in the way
	}
	// A move onto another file destroys that one, which a rename's diff would not show.
	replaced, err := overwrite(ch.to, ch.after)
	return []change{{from: path, before: before}, replaced}, err
}
