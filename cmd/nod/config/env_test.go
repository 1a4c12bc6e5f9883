package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

// withEnvFile returns the path of a configuration that has such a file beside it, in an empty environment.
func withEnvFile(t *testing.T, text string, mode os.FileMode) string {
	t.Helper()
	for name := range new(config.Env).Variables() {
		t.Setenv(name, "")
	}
	path := filepath.Join(t.TempDir(), "nod.yaml")
	if err := os.WriteFile(config.EnvFile(path), []byte(text), mode); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(config.EnvFile(path), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEnvFile(t *testing.T) {
	path := withEnvFile(t, "\ufeff# secrets\r\nexport SLACK_BOT_TOKEN=\"xoxb-1\" # bot\r\n\r\nSLACK_APP_TOKEN = xapp-1 # app\r\nDISCORD_TOKEN=file\r\nNOD_REDIS_URL='redis://:a#b=@h'", 0o600)
	t.Setenv("DISCORD_TOKEN", "real\n")
	want := config.Env{SlackBotToken: "xoxb-1", SlackAppToken: "xapp-1", DiscordToken: "real", RedisURL: "redis://:a#b=@h"}
	if got, err := config.LoadEnv(path); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadEnvFile(t *testing.T) {
	for _, test := range []struct {
		text string
		mode os.FileMode
		want string
	}{
		{"DISCORD_TOKEN=secret", 0o644, "chmod 600"},
		{"DISCORD_TOKEN=secret", 0o660, "chmod 600"},
		{"\nsecret", 0o600, "nod.env:2: a line is NAME=value"},
		{"SLACK_TOKEN=secret", 0o600, "SLACK_BOT_TOKEN"},
		{"NOD_TOKEN=a\nNOD_TOKEN=secret", 0o600, "nod.env:2: NOD_TOKEN: is already given"},
	} {
		_, err := config.LoadEnv(withEnvFile(t, test.text, test.mode))
		if got := strings.ReplaceAll(fmt.Sprint(err), "secrets", ""); !strings.Contains(got, test.want) || strings.Contains(got, "secret") {
			t.Errorf("%q: got %v, want %s", test.text, err, test.want)
		}
	}
}

func TestSavingAChatKeepsTheOtherLines(t *testing.T) {
	path := withEnvFile(t, "# mine\nexport SLACK_BOT_TOKEN=old\nNOD_TOKEN=kept", 0o600)
	if err := config.SaveChatEnv(path, config.Slack, tokens); err != nil {
		t.Fatal(err)
	}
	want := config.Env{SlackBotToken: "xoxb-1", SlackAppToken: "xapp-1", AgentToken: "kept"}
	if got, err := config.LoadEnv(path); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestReplicasAgreeOnTheDefaultAgentsToken(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	replicas := make([]*config.Config, 8)
	var wg sync.WaitGroup
	for i := range replicas {
		replicas[i] = parse(t, "")
		wg.Go(func() {
			if err := replicas[i].AdmitDefaultAgent(dir); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	path := filepath.Join(dir, config.AgentTokenFile)
	token, _ := os.ReadFile(path)
	for _, cfg := range replicas {
		if cfg.Settings.Agents["default"].TokenSHA256 != approvals.HashToken(strings.TrimSpace(string(token))) {
			t.Error("a replica has another token than the file")
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestAPersonsTokenIsNotGivenToTheDefaultAgent(t *testing.T) {
	t.Parallel()
	cfg := parse(t, "people: {alice: {token_sha256: "+approvals.HashToken("hers")+"}}")
	cfg.Env.AgentToken = "hers"
	if err := cfg.AdmitDefaultAgent(t.TempDir()); err == nil || !strings.Contains(err.Error(), "alice") {
		t.Errorf("got %v", err)
	}
}
