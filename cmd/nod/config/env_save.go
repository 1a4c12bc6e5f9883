package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// SaveChatEnv puts a chat's variables in the private file beside a configuration, and keeps its other lines.
func SaveChatEnv(configPath, chat string, env Env) error {
	path, prefix := EnvFile(configPath), strings.ToUpper(chat)+"_"
	data, err := readPrivate(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	old, err := plainText(data)
	if err != nil {
		return err
	}
	var text strings.Builder
	for line := range strings.Lines(old) {
		if name, _, _ := assignment(line); !strings.HasPrefix(name, prefix) {
			text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	variables := env.Variables()
	for _, name := range names(variables) {
		if value := *variables[name]; value != "" && strings.HasPrefix(name, prefix) {
			fmt.Fprintf(&text, "%s=%s\n", name, value)
		}
	}
	return writePrivate(path, text.String(), os.Rename)
}

// writePrivate writes a draft that only its owner can read, and has publish give it its name.
func writePrivate(path, text string, publish func(draft, path string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(text)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return publish(draft.Name(), path)
}
