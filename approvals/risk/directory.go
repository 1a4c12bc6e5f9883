package risk

import (
	"slices"
	"strings"
)

// chdir moves to a directory, and judges being there.
func (s *shell) chdir(to word) (v verdict) {
	const maxDirs = 16
	var dirs []string
	for _, from := range s.dirs {
		dir := s.place.resolve(from, to.text)
		v.add(s.place.judge(dir, to.glob, listing))
		if to.glob || to.text == "-" || strings.Contains(to.text, anything) {
			dir = nowhere
			if s.mayBeAnything(to) || holdsCredentials(s.place.resolve(from, to.text), to.glob) {
				v.raise(Impact, "moves to a directory that is only known when it runs")
			}
		}
		if !slices.Contains(s.visited, dir) && len(s.visited) >= maxDirs {
			dir = nowhere
			v.raise(Impact, "changes directory too often to follow")
		}
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
		if !slices.Contains(s.visited, dir) {
			s.visited = append(slices.Clip(s.visited), dir)
			s.changes++
		}
	}
	s.dirs = dirs
	return v
}

// touch judges an access to a path, from wherever the shell may be.
func (s *shell) touch(w word, how access) (v verdict) {
	if w.text == "" || w.text == "-" {
		return v
	}
	for _, dir := range s.dirs {
		if !s.spendOnPath(w.text) || !s.spend(len(dir)) {
			break
		}
		v.add(s.place.judge(s.place.resolve(dir, w.text), w.glob, how))
	}
	if how == listing {
		return v
	}
	// HEAD:.env, file=@.env and the like name a path after a prefix.
	if i := strings.LastIndexAny(w.text, ":=@"); i >= 0 && !strings.Contains(w.text, "://") {
		v.add(s.touch(word{w.text[i+1:], w.glob}, reading))
	}
	if i := strings.LastIndex(w.text, anything); i >= 0 && !strings.ContainsAny(w.text[i:], "./") {
		v.raise(Impact, "uses a file that is only known when it runs")
	}
	return v
}

func (s *shell) inWorkspace() bool {
	return !slices.ContainsFunc(s.dirs, func(dir string) bool { return !s.place.inside(dir) })
}
