package client

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

const separator = string(filepath.Separator)

// ResolveAsk resolves an ask's workspace and, where that is a path, its target.
// The server judges paths as text, so a link could otherwise lead an action out
// of the workspace unseen. Ask and Submit call it.
func ResolveAsk(ask *approvals.Ask) {
	ask.Workspace = Resolve(ask.Workspace)
	target := &ask.Action.Target
	switch kind := ask.Action.Kind; {
	case kind != risk.KindCommand && kind != risk.KindRead && kind != risk.KindEdit:
	case filepath.IsAbs(*target):
		*target = Resolve(*target)
	case *target != "" && filepath.IsAbs(ask.Workspace):
		if resolved := Resolve(ask.Workspace + separator + *target); resolved != filepath.Join(ask.Workspace, *target) {
			*target = resolved
		}
	}
}

// Resolve follows the symbolic links in an absolute path as far as it exists,
// including a link to a file that a write would create. Other paths stay as they are.
func Resolve(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	links := 40 // as many as Linux follows
	return resolve(path, &links)
}

// resolve cleans no path before its links are followed: link/.. is not where the link lies.
func resolve(path string, links *int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), separator))
	if dir == "" || name == "" {
		return path
	}
	dir = resolve(dir, links)
	path = filepath.Join(dir, name)
	target, err := os.Readlink(path)
	if err != nil || *links == 0 {
		return path
	}
	*links--
	if !filepath.IsAbs(target) {
		target = dir + separator + target
	}
	return resolve(target, links)
}
