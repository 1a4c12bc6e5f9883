package undo

import (
	"os"
	"path/filepath"
	"time"
)

const (
	keepFor    = 7 * 24 * time.Hour
	sweepEvery = time.Hour
)

// sweep clears the copies of files that have not been edited for a week. It must not hold up an
// edit, so what it cannot remove is left for next time.
func (s *Store) sweep() {
	now, stamp := s.now(), filepath.Join(s.dir, "swept")
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()).Abs() < sweepEvery {
		return
	}
	for _, session := range folders(s.dir) {
		for _, file := range folders(session) {
			if info, err := os.Stat(file); err == nil && now.Sub(info.ModTime()) > keepFor {
				_ = os.RemoveAll(file)
			}
		}
		_ = os.Remove(session) // only goes if it is empty
	}
	_ = os.WriteFile(stamp, []byte(now.Format(time.RFC3339)), 0o600)
}

func folders(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that is missing holds nothing
	var found []string
	for _, entry := range entries {
		if entry.IsDir() {
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	return found
}
