package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

var (
	tokens   = config.Env{SlackBotToken: "xoxb-1", SlackAppToken: "xapp-1", DiscordToken: "d"}
	digitsH  = strings.Repeat("0123456789", 7)[:64]
	lettersH = strings.Repeat("ab", 32)
	sameZone = cmp.Comparer(func(a, b *time.Location) bool { return a.String() == b.String() })
)

var sample = `listen: 127.0.0.1:8000
url: https://nod.example
people:
  alice: {slack: U012AB3CD, discord: "80351110224678912"}
  audra: {token_sha256: "` + digitsH + `"}
agents:
  deploy-bot: {token_sha256: "` + lettersH + `", channels: [ops]}
channels:
  ops:
    slack: C024BE91L
    discord: "41771983423143937"
    approvers: [alice, "slack:U07QCRPA4", "slack-group:S0614TZR7", "discord-role:41771983423143936"]
    viewers: [audra]
    mode: auto
    timeout: 30m
    quorum: {destructive: 1}
    digest: "0 9 * * 1-5"
    timezone: Europe/Berlin
    retention: 90d
    rules:
      - {effect: reject, kind: command, match: "terraform destroy *"}
`

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Parse("nod.yaml", []byte(text), tokens)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestFilesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	berlin, _ := time.LoadLocation("Europe/Berlin")
	want := &config.Config{Path: "nod.yaml", Listen: "127.0.0.1:8000", URL: "https://nod.example", Env: tokens, Settings: &approvals.Settings{
		People: map[string]approvals.Person{
			"alice": {Accounts: map[string]string{"slack": "U012AB3CD", "discord": "80351110224678912"}},
			"audra": {Accounts: map[string]string{}, TokenSHA256: digitsH},
		},
		Agents: map[string]approvals.Agent{"deploy-bot": {TokenSHA256: lettersH, Channels: []string{"ops"}}},
		Channels: map[string]*approvals.ChannelSettings{"ops": {
			Rooms:     map[string]string{"slack": "C024BE91L", "discord": "41771983423143937"},
			Approvers: []string{"alice", "slack:U07QCRPA4", "slack-group:S0614TZR7", "discord-role:41771983423143936"},
			Viewers:   []string{"audra"},
			Mode:      approvals.ModeAuto, Timeout: 30 * time.Minute, Quorum: map[risk.Class]int{risk.Destructive: 1},
			Digest: "0 9 * * 1-5", Location: berlin, Retention: 90 * 24 * time.Hour,
			Rules: []approvals.Rule{{Effect: approvals.EffectReject, Kind: risk.KindCommand, Match: "terraform destroy *"}},
		}},
	}}
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"clean":             sample,
		"CRLF":              change("\n", "\r\n"),
		"BOM":               "\ufeff" + sample,
		"UTF-16":            utf16,
		"no-break spaces":   change(" ", "\u00a0"),
		"no quotes":         change(`"`, ""),
		"single quotes":     change(`"`, "'"),
		"letter case":       change("auto", "Auto", "reject", "REJECT", "command", "Command", "destructive", "Destructive", "90d", "90D", lettersH, strings.ToUpper(lettersH)),
		"single values":     change("[ops]", "ops", "[audra]", "audra", "- {effect", "{effect"),
		"space after colon": change(`"slack:U07QCRPA4"`, "slack: U07QCRPA4"),
		"comments":          change("\n", "  # note\n\n"),
		"document marks":    "# nod\n---\n" + sample + "...\n",
		"trailing slash":    change("nod.example", "nod.example/"),
		"repeats in a list": change("[alice,", "[alice, alice,"),
		"anchors":           change("    mode: auto\n", "    <<: {mode: auto, timeout: 5m}\n", "  audra:", "  audra: &a", "[ops]", "&list [ops]"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(want, parse(t, text), sameZone); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDefaults(t *testing.T) {
	t.Parallel()
	want := &approvals.Settings{
		People: map[string]approvals.Person{},
		Agents: map[string]approvals.Agent{"default": {Channels: []string{"default"}}},
		Channels: map[string]*approvals.ChannelSettings{"default": {
			Rooms: map[string]string{}, Approvers: []string{"owner"}, Mode: approvals.ModeAsk, Timeout: time.Hour,
			Quorum: map[risk.Class]int{}, Digest: "0 9 * * *", Location: time.UTC,
		}},
	}
	for _, text := range []string{"", "\n", "\ufeff", "# nothing yet\n", "---\n", "{}", "people:\nagents: {}\nchannels:\n", "channels:\n  default:\n"} {
		cfg := parse(t, text)
		if diff := cmp.Diff(want, cfg.Settings, sameZone); diff != "" || !cfg.OwnerDecides || !cfg.DefaultAgent || cfg.Listen != config.DefaultListen {
			t.Errorf("%q gave %+v\n%s", text, cfg, diff)
		}
	}
}

func TestDigestOff(t *testing.T) {
	t.Parallel()
	for _, off := range []string{"off", "OFF", `"off"`, "false"} {
		if got := parse(t, "channels: {ops: {digest: "+off+"}}").Settings.Channels["ops"].Digest; got != "" {
			t.Errorf("digest: %s gave the schedule %q", off, got)
		}
	}
}

func TestAnAliasSharesAList(t *testing.T) {
	t.Parallel()
	cfg := parse(t, "channels:\n  a: {slack: C01, approvers: &team [slack:U01]}\n  b: {slack: C02, approvers: *team}\n")
	if diff := cmp.Diff([]string{"slack:U01"}, cfg.Settings.Channels["b"].Approvers); diff != "" {
		t.Error(diff)
	}
}

func TestAForgottenListGivesNobodyTheChannel(t *testing.T) {
	t.Parallel()
	cfg := parse(t, "people: {owner: {token_sha256: "+lettersH+"}}\nchannels: {ops: {}}")
	if cfg.OwnerDecides || len(cfg.Settings.Channels["ops"].Approvers) > 0 || len(cfg.Warnings) != 1 {
		t.Errorf("got %+v", cfg)
	}
}

func TestMistakes(t *testing.T) {
	t.Parallel()
	const secret = "nod_7zq3k5w2m4x6c7v2b3n4m5k6j7"
	for _, test := range []struct{ old, new, want string }{
		{"mode:", "mdoe:", "14: channels.ops.mdoe: unknown key: the keys here are slack, discord, approvers"},
		{"timeout: 30m", "mode: all", "15: channels.ops.mode: is already given on line 14"},
		{"deploy-bot", "Deploy_Bot", "7: agents.Deploy_Bot: a name is"},
		{"mode: auto", "mode: yolo", "14: channels.ops.mode: the mode must be one of all, changes, ask"},
		{"mode: auto", "mode: [auto]", "14: channels.ops.mode: must be a single value"},
		{"    approvers:", "    #", "9: channels.ops: a channel in a chat needs approvers"},
		{"approvers: [", "approvers: [] #", "12: channels.ops.approvers: a channel in a chat needs approvers"},
		{"[alice,", "[bob,", `12: channels.ops.approvers: "bob" is not among the people (alice, audra)`},
		{"slack:U07QCRPA4", "slack:@bob", `12: channels.ops.approvers: "@bob" is not the ID of a Slack member`},
		{"[ops]", "[prod]", `7: agents.deploy-bot.channels: there is no channel "prod": the channels are ops`},
		{"[ops]", "[]", "7: agents.deploy-bot.channels: is empty"},
		{"destructive: 1", "destructive: 2", "16: channels.ops.quorum.destructive: needs 2 people, but only 1"},
		{"destructive: 1", "destructive: 0", "16: channels.ops.quorum.destructive: must be a whole number, 1 or more"},
		{"destructive: 1", "danger: 1", "16: channels.ops.quorum.danger: the class must be one of read"},
		{"{destructive: 1}", "2", "16: channels.ops.quorum: must give the approvals needed by class"},
		{"  ops:\n", "  dev: {slack: C024BE91L, approvers: alice}\n  ops:\n", "11: channels.ops.slack: is the same as channels.dev.slack on line 9"},
		{"  ops:\n", "  dev: {slack: C099, approvers: [discord:123]}\n  ops:\n", "9: channels.dev.approvers: none of these can decide"},
		{lettersH, digitsH, "7: agents.deploy-bot.token_sha256: is the same as people.audra.token_sha256 on line 5"},
		{"audra: {", "audra: {slack: U012AB3CD, ", "5: people.audra.slack: is the same as people.alice.slack on line 4"},
		{lettersH, secret, "7: agents.deploy-bot.token_sha256: must be the token's SHA-256"},
		{lettersH, approvals.HashToken(""), "7: agents.deploy-bot.token_sha256: is the SHA-256 of an empty token"},
		{"channels: [ops]", "token: " + secret, "7: agents.deploy-bot.token: unknown key"},
		{"C024BE91L", secret, "10: channels.ops.slack:"},
		{"C024BE91L", `"#ops"`, `10: channels.ops.slack: "#ops" is not the ID of a Slack channel`},
		{"C024BE91L", "#ops", "10: channels.ops.slack: is empty (# starts a comment)"},
		{`"41771983423143937"`, "4.177198342314394e+16", "11: channels.ops.discord: \"4.177198342314394e+16\" is not the ID"},
		{"30m", "30", `15: channels.ops.timeout: "30" is not a positive duration`},
		{"30m", "31d", `15: channels.ops.timeout: "31d" is longer than the limit, 30d`},
		{"90d", "0", "19: channels.ops.retention: must be forever, or a duration"},
		{"Europe/Berlin", "Berlin", `18: channels.ops.timezone: "Berlin" is not a time zone`},
		{"0 9 * * 1-5", "daily", `17: channels.ops.digest: "daily" is neither off nor a schedule`},
		{`"0 9 * * 1-5"`, "@daily", "17: this is not valid YAML"},
		{`"0 9 * * 1-5"`, "*/5 * * * *", "17: this is not valid YAML"},
		{`"terraform destroy *"`, "*.pem", "21: a value that starts with * needs quotes"},
		{"effect: reject, ", "", "21: channels.ops.rules: a rule needs an effect"},
		{"reject", "deny", "21: channels.ops.rules.effect: the effect must be one of allow, ask, reject"},
		{`reject, kind: command, match: "terraform destroy *"`, "allow", "21: channels.ops.rules: this rule would allow everything"},
		{"terraform destroy *", "", "21: channels.ops.rules.match: give a pattern"},
		{"terraform destroy *", "echo 'a", "21: channels.ops.rules.match: "},
		{"127.0.0.1:8000", "8000", "1: listen: must be a host and port"},
		{"https://nod.example", "nod.example", "2: url: must be a scheme and host"},
		{"    mode: auto", "\tmode: auto", "14: this is not valid YAML"},
		{"agents:", "---\nagents:", "7: a second document starts here"},
	} {
		_, err := config.Parse("nod.yaml", []byte(strings.Replace(sample, test.old, test.new, 1)), tokens)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "nod.yaml:"+test.want) || strings.Contains(got, "\n") || strings.Contains(got, secret) {
			t.Errorf("with %q for %q:\n got %s\nwant nod.yaml:%s", test.new, test.old, got, test.want)
		}
	}
}

func TestAllMistakesAtOnce(t *testing.T) {
	t.Parallel()
	text := strings.NewReplacer("auto", "yolo", "30m", "soon", "[ops]", "[prod]").Replace(sample)
	_, err := config.Parse("nod.yaml", []byte(text), config.Env{SlackBotToken: "xapp-1", SlackAppToken: "xoxb-1"})
	mistakes, _ := errors.AsType[config.Mistakes](err)
	var lines []int
	for _, m := range mistakes {
		lines = append(lines, m.Line)
	}
	if !cmp.Equal(lines, []int{7, 10, 11, 14, 15}) || !strings.Contains(err.Error(), "swapped") || !strings.Contains(err.Error(), "DISCORD_TOKEN") {
		t.Errorf("got:\n%v", err)
	}
}

func TestAnEditedFileIsSoundOrRefused(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{"", "\n", "  ", "\t", ": ", "- ", "[", "]", "{", "}", `"`, "'", "#", "&a ", "*a", "!", "!!str ", "<<: ", "? ", "|", ">", "~", "---\n", "%", ","})
	rapid.Check(t, func(t *rapid.T) {
		text := sample
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			text = text[:at] + pieces.Draw(t, "piece") + text[min(len(text), at+rapid.IntRange(0, 12).Draw(t, "cut")):]
		}
		cfg, err := config.Parse("nod.yaml", []byte(text), tokens)
		if err != nil {
			if mistakes, _ := errors.AsType[config.Mistakes](err); len(mistakes) == 0 || mistakes[0].Line < 1 {
				t.Fatalf("no line in %v", err)
			}
			return
		}
		for name, c := range cfg.Settings.Channels {
			if len(c.Rooms) > 0 && len(c.Approvers) == 0 || c.Timeout <= 0 || c.Mode.Explain() == "" || config.CheckName(name) != nil {
				t.Fatalf("accepted %s: %+v", name, c)
			}
		}
	})
}
