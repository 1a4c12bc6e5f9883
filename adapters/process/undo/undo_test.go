package undo

import (
	"os"
	"path/filepath"
	"testing"
)

func TestBeforeKeepsACopy(t *testing.T) {
	s, path := Open(t.TempDir()), filepath.Join(t.TempDir(), "a")
	for _, err := range []error{os.WriteFile(path, []byte("old"), 0o600), s.Before("s", path), os.WriteFile(path, []byte("new"), 0o600), s.After("s", path)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	err := s.withRecord("s", path, func(r *record) error {
		got, err := os.ReadFile(r.copyOf(r.Base))
		if string(got) != "old" {
			t.Errorf("copy = %q", got)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
