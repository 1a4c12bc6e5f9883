// Package nodtest runs the built nod binary with real stores and chat stand-ins,
// for end-to-end tests and benchmarks.
package nodtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot/chattest"
)

// The names in a site's configuration. Alice and Bob approve, as each chat's users 1 and 2.
const (
	Channel = "ops" // in each chat's room 1
	Agent   = "deploy-bot"
	Alice   = "alice"
	Bob     = "bob"
)

// Token returns the token of a site's agent or person.
func Token(name string) string { return "token-of-" + name }

// Build compiles nod into a directory as a release would, and returns the program's path.
func Build(dir string, flags ...string) (string, error) {
	program := filepath.Join(dir, "nod")
	build := exec.Command("go", slices.Concat([]string{"build", "-o", program}, flags, []string{"github.com/nod-approvals/nod/cmd/nod"})...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build nod: %w\n%s", err, out)
	}
	return program, nil
}

// A Site is one installation of nod. Any number of servers may run on one with Redis.
type Site struct {
	Program  string
	Wrapper  []string // a command that runs the program, if any
	Dir      string   // holds the configuration, the data and the servers' log
	RedisURL string   // empty for the embedded store
	Chats    []chattest.StandIn
	Agents   []string // beside Agent
	Settings []string // further lines of the channel's configuration
}

// DataDir returns the site's data directory.
func (s *Site) DataDir() string { return filepath.Join(s.Dir, "data") }

// Log returns what the site's servers have logged.
func (s *Site) Log() string {
	text, _ := os.ReadFile(s.logPath()) // there is none before the first start
	return string(text)
}

func (s *Site) logPath() string { return filepath.Join(s.Dir, "nod.log") }

// Configure writes the site's configuration.
func (s *Site) Configure() error {
	var b strings.Builder
	b.WriteString("people:\n")
	for i, person := range []string{Alice, Bob} {
		fmt.Fprintf(&b, "  %s:\n    token_sha256: %q\n", person, approvals.HashToken(Token(person)))
		for _, chat := range s.Chats {
			fmt.Fprintf(&b, "    %s: %q\n", chat.Name(), chat.User(i+1))
		}
	}
	b.WriteString("agents:\n")
	for _, agent := range append([]string{Agent}, s.Agents...) {
		fmt.Fprintf(&b, "  %s: {token_sha256: %q, channels: [%s]}\n", agent, approvals.HashToken(Token(agent)), Channel)
	}
	fmt.Fprintf(&b, "channels:\n  %s:\n    approvers: [%s, %s]\n", Channel, Alice, Bob)
	for _, chat := range s.Chats {
		fmt.Fprintf(&b, "    %s: %q\n", chat.Name(), chat.Room(1))
	}
	for _, line := range s.Settings {
		fmt.Fprintf(&b, "    %s\n", line)
	}
	return os.WriteFile(filepath.Join(s.Dir, "nod.yaml"), []byte(b.String()), 0o600)
}

// Command returns nod with some arguments, in the site's directory and with none of this process's settings.
func (s *Site) Command(env []string, args ...string) *exec.Cmd {
	args = slices.Concat(s.Wrapper, []string{s.Program}, args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = s.Dir
	cmd.Env = slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(s.Dir, "home"), "NOD_DATA_DIR=" + s.DataDir()}, env)
	return cmd
}

// ServerEnv returns the variables that point a server at the site's store and chats.
func (s *Site) ServerEnv() []string {
	env := []string{"NOD_REDIS_URL=" + s.RedisURL}
	for _, chat := range s.Chats {
		env = append(env, chat.Env()...)
	}
	return env
}
