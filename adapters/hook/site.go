package hook

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/nod-approvals/nod/adapters/client"
)

// A site is where an agent works. Its paths have no symbolic links in them.
type site struct {
	root string // the project, which does not move
	dir  string // where the agent is now
	home string
}

// absolute reads a path as agents do.
func (s site) absolute(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok && s.home != "" {
		return filepath.Join(s.home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.dir, path)
}

// resolve returns the file that a path really leads to.
func (s site) resolve(path string) string { return client.Resolve(s.absolute(path)) }

// searched returns what a search of a place covers. Its pattern may narrow that
// down, or lead out of the project, but never makes another place look like the project.
func (s site) searched(place, pattern string) string {
	base := s.resolve(place)
	if info, err := os.Stat(base); pattern == "" || pattern[0] == '!' || err != nil || !info.IsDir() {
		return base
	}
	matched := site{dir: base, home: s.home}.resolve(pattern)
	if _, narrows := within(base, matched); narrows {
		return matched
	}
	_, fromInside := within(s.root, base)
	if _, toInside := within(s.root, matched); fromInside && !toInside {
		return matched
	}
	return base
}

// within returns a path as seen from a directory, if it is inside.
func within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// show returns a path from the project's root, if it is inside.
func (s site) show(path string) string {
	if rel, ok := within(s.root, path); ok {
		path = rel
	}
	return filepath.ToSlash(path)
}
