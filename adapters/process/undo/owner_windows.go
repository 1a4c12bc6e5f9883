package undo

import "io/fs"

// keepOwner does nothing on Windows, where a file takes its access rights from its folder.
func keepOwner(string, fs.FileInfo) {}
