package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// AdmitDefaultAgent gives the default agent, if there is one, its token:
// NOD_TOKEN, or else the one in the data directory, which is made on first use.
func (c *Config) AdmitDefaultAgent(dataDir string) error {
	if !c.DefaultAgent {
		return nil
	}
	token, source := c.Env.AgentToken, "NOD_TOKEN"
	if token == "" {
		var err error
		source = filepath.Join(dataDir, AgentTokenFile)
		if token, err = keptToken(source); err != nil {
			return fmt.Errorf("the default agent's token: %w", err)
		}
	}
	agent := c.Settings.Agents[Default]
	agent.TokenSHA256 = approvals.HashToken(token)
	for name, person := range c.Settings.People {
		if person.TokenSHA256 == agent.TokenSHA256 {
			return fmt.Errorf("%s holds the token of the person %s, and the server would give it to the default agent: remove it, or list agents", source, name)
		}
	}
	c.Settings.Agents[Default] = agent
	return nil
}

func keptToken(path string) (string, error) {
	data, err := readPrivate(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := makeToken(path); err != nil {
			return "", err
		}
		data, err = readPrivate(path)
	}
	token := strings.TrimSpace(string(data))
	if err == nil && token == "" {
		return "", fmt.Errorf("%s is empty: remove it to get a new one", path)
	}
	return token, err
}

// makeToken links a finished file into place, so that replicas which start together agree on one.
func makeToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := writePrivate(path, approvals.NewToken()+"\n", os.Link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
