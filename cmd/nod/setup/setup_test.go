package setup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/setup"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

// fresh returns the path for a configuration, and leaves only these of nod's variables set.
func fresh(t *testing.T, pairs ...string) string {
	for name := range new(config.Env).Variables() {
		t.Setenv(name, "")
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return filepath.Join(t.TempDir(), "nod.yaml")
}

func runInit(t *testing.T, opts setup.Options, answers ...string) (string, error) {
	var out strings.Builder
	opts.In, opts.Out, opts.Err = strings.NewReader(strings.Join(answers, "\r\n")), &out, &out
	err := setup.Init(t.Context(), opts)
	return out.String(), err
}

func doctor(t *testing.T, path string) (report string, failed int) {
	var out strings.Builder
	setup.Diagnose(t.Context(), path, filepath.Join(t.TempDir(), "data"), func(c ...bot.Checkup) { failed += setup.Print(&out, c...) })
	return out.String(), failed
}

func mustSay(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func load(t *testing.T, path string) *config.Config {
	t.Helper()
	cfg, err := config.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestInitLeadsPastTheUsualSlips(t *testing.T) {
	slack := slacktest.New()
	defer slack.Close()
	slack.SetMember(slack.Room(1), true)
	slack.SetMember(slack.Room(2), false)
	path := fresh(t, "SLACK_API_URL="+slack.APIURL())
	out, err := runInit(t, setup.Options{Path: path},
		"teams", " Slack ",
		"signing-secret", slacktest.AppToken, `"`+slacktest.BotToken+`"`,
		"#nowhere", slack.Room(2), "99", "#room-"+strings.ToLower(slack.Room(1)),
		"", "nobody", "Zoë Ray="+slack.User(1)+", "+slack.User(1))
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	mustSay(t, out, "manifest_json=", "starts with xoxb-", "/invite @", "no number 99", "at least one", "Sent a test card", "Withdrew it")
	if cards := slack.Messages(slack.Room(1)); len(cards) != 1 || slices.ContainsFunc(cards[0].Buttons, isApprove) {
		t.Errorf("the room shows %+v", cards)
	}

	fresh(t) // from here on, only the files tell
	if people := load(t, path).Settings.People; len(people) != 1 || people["zoe-ray"].Accounts["slack"] != slack.User(1) {
		t.Errorf("the people are %+v", people)
	}
	if text, _ := os.ReadFile(path); strings.Contains(string(text)+out, slacktest.BotToken) {
		t.Error("the token is in the configuration or the output")
	}
	if report, failed := doctor(t, path); failed > 0 {
		t.Error(report)
	}
	if _, err := runInit(t, setup.Options{Path: path}, "console", "bob"); !strings.Contains(fmt.Sprint(err), "exists") {
		t.Errorf("a second run gave %v", err)
	}
}

func isApprove(b chattest.Button) bool { return b.Label == "Approve" }

func TestInitByFlagsEndsWithATap(t *testing.T) {
	for _, chat := range []chattest.StandIn{slacktest.New(), discordtest.New(discordtest.Options{SkipSpec: true})} {
		defer chat.Close()
		cards, tapped := make(chan chattest.Message, 8), make(chan error, 1)
		defer chat.Watch(func(m chattest.Message) { cards <- m })()
		go func() {
			card := <-cards
			tapped <- chat.Tap(t.Context(), chat.User(1), card, card.Buttons[slices.IndexFunc(card.Buttons, isApprove)])
		}()
		path := fresh(t, chat.Env()...)
		out, err := runInit(t, setup.Options{
			Path: path, Chat: chat.Name(), Room: chat.Room(1), Approvers: []string{"alice=" + chat.User(1)}, Channel: "ops", Wait: time.Minute,
		})
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		if err := <-tapped; err != nil {
			t.Error(err)
		}
		mustSay(t, out, "It works: approved by alice.")
		if room := load(t, path).Settings.Channels["ops"].Rooms[chat.Name()]; room != chat.Room(1) {
			t.Errorf("the room is %q", room)
		}
	}
}

func TestInitWritesNothingUntilAllIsKnown(t *testing.T) {
	discord := discordtest.New(discordtest.Options{SkipSpec: true, Uninvited: true})
	defer discord.Close()
	for want, opts := range map[string]setup.Options{
		"give --chat":                {},
		"give --room":                {Chat: "discord"},
		"Add the bot to your server": {Chat: "discord", Room: "general"},
	} {
		opts.Path = fresh(t, discord.Env()...)
		_, err := runInit(t, opts)
		mustSay(t, fmt.Sprint(err), want)
		if left, _ := os.ReadDir(filepath.Dir(opts.Path)); len(left) > 0 {
			t.Errorf("wrote %v", left)
		}
	}
}

func TestInitForTheConsoleKeepsNoToken(t *testing.T) {
	path := fresh(t)
	out, err := runInit(t, setup.Options{Path: path, Chat: "console", Approvers: []string{"Alice", "007"}})
	if err != nil {
		t.Fatal(err)
	}
	token := regexp.MustCompile(`alice .*: (\S+)`).FindStringSubmatch(out)[1]
	cfg := load(t, path)
	if cfg.Settings.People["alice"].TokenSHA256 != approvals.HashToken(token) || !slices.Equal(cfg.Settings.Channels["default"].Approvers, []string{"alice", "007"}) {
		t.Errorf("got %+v", cfg.Settings)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("wrote %v", files)
	}
}

func TestDoctorNamesEveryFaultInOneRun(t *testing.T) {
	slack := slacktest.New()
	defer slack.Close()
	slack.SetMember(slack.Room(1), false)
	slack.SetScopes("chat:write", "channels:read")
	path := fresh(t, append(slack.Env(), "NOD_REDIS_URL="+redistest.Start(t, "--appendfsync", "no").URL)...)
	text := fmt.Sprintf("channels:\n  a: {slack: %s, approvers: slack:U01}\n  b: {slack: general, approvers: slack:U01}\n", slack.Room(1))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	report, failed := doctor(t, path)
	mustSay(t, report, `nod.yaml:3: channels.b.slack: "general" is not the ID`, "appendfsync", "lacks app_mentions:read", "Fix: Type /invite @")
	if failed != 4 || len(slack.Messages(slack.Room(1))) > 0 {
		t.Errorf("%d failed:\n%s", failed, report)
	}

	t.Setenv("SLACK_BOT_TOKEN", slacktest.AppToken)
	t.Setenv("SLACK_APP_TOKEN", slacktest.BotToken)
	report, _ = doctor(t, path)
	mustSay(t, report, "swapped")
}

func TestATokensLinesAreAConfiguration(t *testing.T) {
	t.Parallel()
	hash := approvals.HashToken("token")
	var out strings.Builder
	setup.Holder{Name: "deploy-bot", Agent: true}.Explain(&out, hash, config.Peek(""))
	cfg, err := config.Parse("nod.yaml", []byte(regexp.MustCompile(`agents:\n.*`).FindString(out.String())), config.Env{})
	if err != nil || cfg.Settings.Agents["deploy-bot"].TokenSHA256 != hash || strings.Contains(out.String(), "people:") {
		t.Errorf("%v:\n%s", err, &out)
	}
	mustSay(t, out.String(), "ACL SETUSER nod-deploy-bot", "#"+hash, "nod:{default}:queue:deploy-bot", "default is gone")
}

func TestAPersonsTokenKeepsTheirAccounts(t *testing.T) {
	t.Parallel()
	cfg, err := config.Parse("nod.yaml", []byte("people:\n  alice: {slack: U012AB3CD}\n"), config.Env{})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	setup.Holder{Name: "alice"}.Explain(&out, "HASH", cfg)
	mustSay(t, out.String(), `alice: {slack: "U012AB3CD", token_sha256: "HASH"}`)
	if strings.Contains(out.String(), "agent") {
		t.Errorf("a person gets an agent's advice:\n%s", &out)
	}
}
