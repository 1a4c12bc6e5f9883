package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// EnvFileName is the private file, beside the configuration, that may hold the variables of Env.
const EnvFileName = "nod.env"

// Env holds the server's variables, most of them secret.
type Env struct {
	SlackBotToken, SlackAppToken, SlackAPIURL string
	DiscordToken, DiscordAPIURL               string
	RedisURL                                  string
	AgentToken                                string // of the default agent

	Unneeded bool // nothing will connect, so no token is missed
}

// Variables returns the fields by the names of their variables.
func (e *Env) Variables() map[string]*string {
	return map[string]*string{
		"SLACK_BOT_TOKEN": &e.SlackBotToken,
		"SLACK_APP_TOKEN": &e.SlackAppToken,
		"SLACK_API_URL":   &e.SlackAPIURL,
		"DISCORD_TOKEN":   &e.DiscordToken,
		"DISCORD_API_URL": &e.DiscordAPIURL,
		"NOD_REDIS_URL":   &e.RedisURL,
		"NOD_TOKEN":       &e.AgentToken,
	}
}

// EnvFile returns the path of the private file that belongs to a configuration.
func EnvFile(configPath string) string { return filepath.Join(filepath.Dir(configPath), EnvFileName) }

// LoadEnv reads the environment and, for what that lacks, the file beside a configuration.
func LoadEnv(configPath string) (Env, error) {
	var env Env
	if configPath != "" {
		if err := env.readFile(EnvFile(configPath)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Env{}, err
		}
	}
	for name, field := range env.Variables() {
		*field = cmp.Or(strings.TrimSpace(os.Getenv(name)), *field)
	}
	return env, nil
}

func (e *Env) readFile(path string) error {
	data, err := readPrivate(path)
	if err != nil {
		return err
	}
	text, err := plainText(data)
	if err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	var mistakes Mistakes
	variables := e.Variables()
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, assigns := assignment(line)
		switch field := variables[name]; {
		case !assigns || field == nil: // the line is not repeated, as it may be a bare secret
			mistakes = append(mistakes, Mistake{path, i + 1, "", "a line is NAME=value, and the names are " + known(variables)})
		case *field != "":
			mistakes = append(mistakes, Mistake{path, i + 1, name, "is already given: keep one"})
		default:
			*field = value
		}
	}
	if len(mistakes) > 0 {
		return mistakes
	}
	return nil
}

func assignment(line string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
	return strings.TrimSpace(name), unquote(value), ok
}

// unquote returns a value without its quotes, or the comment that follows it.
func unquote(text string) string {
	for _, mark := range []string{`"`, `'`} {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(text), mark); ok {
			inside, _, _ := strings.Cut(rest, mark)
			return inside
		}
	}
	text, _, _ = strings.Cut(text, " #")
	return strings.TrimSpace(text)
}

// readPrivate reads a file of secrets, unless everybody can. A group may, since
// that is how a service is given a file that root owns.
func readPrivate(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o027 != 0 {
		return nil, fmt.Errorf("%s holds secrets, and other users can read or change it: run chmod 600 %[1]s", path)
	}
	return os.ReadFile(path)
}

// CheckChat reports a chat's tokens that are missing, or plainly the wrong ones.
func (e *Env) CheckChat(chat string) error {
	const where = "in the environment or in " + EnvFileName + " beside the configuration"
	switch {
	case chat == Discord && e.DiscordToken == "":
		return errors.New("needs DISCORD_TOKEN, " + where)
	case chat == Discord:
		return nil
	case e.SlackBotToken == "" || e.SlackAppToken == "":
		return errors.New("needs both SLACK_BOT_TOKEN (xoxb-…) and SLACK_APP_TOKEN (xapp-…), " + where)
	case strings.HasPrefix(e.SlackBotToken, "xapp-") || strings.HasPrefix(e.SlackAppToken, "xox"):
		return errors.New("the Slack tokens are swapped: SLACK_BOT_TOKEN starts with xoxb- and SLACK_APP_TOKEN with xapp-")
	}
	return nil
}
