package slack

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/deploy"
)

func TestDiagnose(t *testing.T) {
	const room = "C00000000"
	for name, c := range map[string]struct {
		bot, app, room string
		spoil          func(*rig)
		want           []string // in the one failure and its fix
	}{
		"all well":         {},
		"stray whitespace": {bot: slacktest.BotToken + "\r\n"},
		"swapped tokens":   {bot: slacktest.AppToken, app: slacktest.BotToken, want: []string{"swapped", "xoxb- token in SLACK_BOT_TOKEN"}},
		"user token":       {bot: "xoxp-1", want: []string{"does not start with xoxb-", "Install App"}},
		"old bot token":    {bot: "xoxb-old", want: []string{"invalid_auth", "Install App"}},
		"no app token":     {app: " ", want: []string{"SLACK_APP_TOKEN is not set", "connections:write"}},
		"old app token":    {app: "xapp-old", want: []string{"invalid_auth", "connections:write"}},
		"name for ID":      {room: "#Room-c00000000", want: []string{"not a channel's ID", "Write " + room}},
		"unknown name":     {room: "ops", want: []string{"not a channel's ID", "foot of its details"}},
		"not invited":      {spoil: func(r *rig) { r.SetMember(room, false) }, want: []string{"not in #room-", "/invite @nod"}},
		"archived":         {spoil: func(r *rig) { r.Archive(room) }, want: []string{"archived", "Unarchive"}},
		"scope":            {spoil: func(r *rig) { r.SetScopes(Scopes()[1:]...) }, want: []string{"lacks app_mentions:read", "reinstall"}},
		"card format": {
			spoil: func(r *rig) { r.Fail("blocks.validate", slacktest.Failure{Code: "invalid_blocks"}, 1) },
			want:  []string{"invalid_blocks", "Update nod"},
		},
		"no network": {
			spoil: func(r *rig) { r.Fail("auth.test", slacktest.Failure{HangUp: true}, 1) },
			want:  []string{"no answer", "connection to Slack"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(cfg *Config) {
				cfg.BotToken, cfg.AppToken = cmp.Or(c.bot, cfg.BotToken), cmp.Or(c.app, cfg.AppToken)
			})
			if c.spoil != nil {
				c.spoil(r)
			}
			var failed []string
			for _, check := range r.chat.Diagnose(r.ctx, []string{cmp.Or(c.room, room)}) {
				if check.Err != nil {
					failed = append(failed, check.Err.Error()+". "+check.Fix)
				}
			}
			if len(failed) != min(len(c.want), 1) {
				t.Fatalf("failures: %q", failed)
			}
			for _, want := range c.want {
				if !strings.Contains(failed[0], want) {
					t.Errorf("%q lacks %q", failed[0], want)
				}
			}
			expect(t, r.Calls(chattest.Post), 0)
		})
	}
}

func TestRoomsAndUsers(t *testing.T) {
	r := newRig(t)
	r.SetMember(r.Room(1), true)
	r.SetMember(r.Room(2), false)
	r.Archive(r.Room(3))
	r.SetTeam(r.User(1), "T0PARTNER")
	rooms, err := r.chat.Rooms(r.ctx)
	r.must(err)
	users, err := r.chat.Users(r.ctx, r.Room(0))
	r.must(err)
	want := []bot.Named{
		{ID: r.Room(0), Name: "room-c00000000"}, {ID: r.Room(1), Name: "room-c00000001"},
		{ID: r.User(0), Name: "user-U00000000"}, {ID: r.User(2), Name: "user-U00000002"},
	}
	if got := append(rooms, users...); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCreateAppURLCarriesTheManifest(t *testing.T) {
	link, err := CreateAppURL(deploy.SlackManifest)
	if err != nil {
		t.Fatal(err)
	}
	u, err := url.Parse(link)
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct {
		OAuth    struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
		Settings struct {
			SocketMode    bool `json:"socket_mode_enabled"`
			Interactivity struct {
				On bool `json:"is_enabled"`
			}
		}
	}
	if err := json.Unmarshal([]byte(u.Query().Get("manifest_json")), &manifest); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(manifest.OAuth.Scopes.Bot, Scopes()) || !manifest.Settings.SocketMode || !manifest.Settings.Interactivity.On {
		t.Errorf("the manifest says %+v", manifest)
	}
}
