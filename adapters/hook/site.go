package hook

import (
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

// show returns a path from the project's root, if it is inside.
func (s site) show(path string) string {
	if rel, err := filepath.Rel(s.root, path); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return filepath.ToSlash(path)
}
