//go:build unix

package undo

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a file the owner and group of the one that it replaced, as far as that is allowed.
func keepOwner(path string, old fs.FileInfo) {
	want := old.Sys().(*syscall.Stat_t)
	if info, err := os.Stat(path); err == nil {
		// A needless change of owner would clear the set-user-ID bit.
		if got := info.Sys().(*syscall.Stat_t); got.Uid != want.Uid || got.Gid != want.Gid {
			_ = os.Lchown(path, int(want.Uid), int(want.Gid))
		}
	}
}
