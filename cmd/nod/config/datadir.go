package config

import (
	"fmt"
	"os"
	"path/filepath"
)

// DefaultListen is where the server listens, and clients look for it, unless told otherwise.
const DefaultListen = "127.0.0.1:7420"

// AgentTokenFile is the file in the data directory that holds the token which a
// server with no configured agents made for its one agent.
const AgentTokenFile = "agent-token"

// DataDir returns the directory of the embedded store and of local files. It may not exist yet.
func DataDir() (string, error) {
	if dir := os.Getenv("NOD_DATA_DIR"); dir != "" {
		return dir, nil
	}
	for _, name := range []string{"XDG_STATE_HOME", "LOCALAPPDATA"} {
		if dir := os.Getenv(name); dir != "" {
			return filepath.Join(dir, "nod"), nil
		}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("set NOD_DATA_DIR: %w", err)
	}
	return filepath.Join(home, ".local", "state", "nod"), nil
}
