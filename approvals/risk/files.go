package risk

import (
	"slices"
	"strings"
)

func judgeRead(p *place, target string) (v verdict, paths []string) {
	if strings.Contains(target, "://") {
		return judgeNetwork(p, target), nil
	}
	// Agents' search tools send a directory or a glob.
	file := p.resolve(p.root, target)
	v.raise(Read, "reads "+p.show(file))
	v.add(p.judge(file, hasGlob(target), searching))
	if strings.HasPrefix(target, `\\`) && !p.inside(file) {
		v.raise(Impact, "reads from another machine")
	}
	return v, []string{file}
}

// isBelow reports whether a name can only lead down from where it starts.
func isBelow(name string) bool {
	return !among(`/* \* ~* *..*`, name) && !hasDrive(name)
}

func judgeEdit(p *place, target, diff string) (v verdict, paths []string) {
	d := parseDiff(diff)
	if len(d.files) > maxWords {
		return pastLimit(), nil
	}
	if target != "" {
		paths = append(paths, p.resolve(p.root, target))
	}
	slices.Sort(d.files)
	d.files = slices.Compact(d.files)
	for _, name := range d.files {
		// A diff of one file often names it by the end of its path alone.
		if target == "" || len(d.files) > 1 || !strings.HasSuffix(paths[0], p.resolve("", name)) || !isBelow(name) {
			paths = append(paths, p.resolve(p.root, name))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)

	if d.deletes {
		v.raise(Destructive, "deletes a file")
	}
	if d.links {
		v.raise(Impact, "makes a symbolic link, which may lead out of the workspace")
	}
	for _, file := range paths {
		v.add(p.judge(file, false, writing))
	}
	if v.class == "" || len(paths) == 0 || len(d.files) == 0 && target != "" && paths[0] == p.root {
		v.raise(Impact, "nod cannot tell which files this changes")
		return v, nil
	}
	return v, paths
}
