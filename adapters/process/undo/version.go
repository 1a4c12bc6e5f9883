package undo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/nod-approvals/nod/adapters/client"
)

// A version identifies what a path held at one moment.
type version struct {
	Sum     string      `json:"sum,omitzero"` // SHA-256 of the content; empty if there was no file
	Mode    fs.FileMode `json:"mode,omitzero"`
	Special bool        `json:"special,omitzero"` // a folder, link or device, which is never copied
	Within  string      `json:"within,omitzero"`  // for a missing file, the nearest folder that existed
}

func (v version) exists() bool { return v.Sum != "" }

func (v version) same(other version) bool {
	return v.Sum == other.Sum && v.Mode == other.Mode && v.Special == other.Special
}

func look(path string) (version, error) { return read(path, io.Discard) }

// read identifies what is at path, and writes its content to w.
func read(path string, w io.Writer) (version, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return version{Within: nearestFolder(path)}, nil
	case err != nil:
		return version{}, err
	case !info.Mode().IsRegular():
		return version{Special: true}, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return version{}, err
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(sum, w), f); err != nil {
		return version{}, err
	}
	return version{Sum: hex.EncodeToString(sum.Sum(nil)), Mode: info.Mode()}, nil
}

// realPath gives a file its one name, which is the one on its cards.
func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		var err error
		if path, err = filepath.Abs(path); err != nil {
			return "", err
		}
	}
	return client.Resolve(path), nil
}

func nearestFolder(path string) string {
	for {
		parent := filepath.Dir(path)
		if _, err := os.Stat(parent); err == nil || parent == path {
			return parent
		}
		path = parent
	}
}

// replace writes a file whole or not at all.
func replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".nod-*")
	if err != nil {
		return err
	}
	if err = errors.Join(write(f), f.Chmod(mode), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
