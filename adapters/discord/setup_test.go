package discord

import (
	"strings"
	"testing"

	"github.com/bwmarrin/discordgo"
	"github.com/google/go-cmp/cmp"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/bot"
)

func TestDiagnoseNamesEachSlipAndItsFix(t *testing.T) {
	t.Parallel()
	const room, token = "910000000000000001", discordtest.Token
	for name, c := range map[string]struct {
		options     discordtest.Options
		token, room string
		err, fix    string // parts of the first failure
	}{
		"all well":        {token: token, room: room},
		"pasted token":    {token: " Bot " + token + "\r\n", room: room},
		"no token":        {room: room, err: "not set", fix: "Developer Portal"},
		"wrong token":     {token: "wrong", room: room, err: "401", fix: "client secret"},
		"name for an ID":  {token: token, room: "#Room-1", err: "not a Discord channel's ID", fix: `discord: "` + room + `"`},
		"unknown name":    {token: token, room: "ops", err: "not a Discord channel's ID", fix: "Copy Channel ID"},
		"server's ID":     {token: token, room: discordtest.Guild, err: "no channel", fix: "Copy Channel ID"},
		"category's ID":   {token: token, room: discordtest.Category, err: "not a text channel", fix: "text channel"},
		"not invited":     {discordtest.Options{Uninvited: true}, token, room, "not been invited", "oauth2/authorize"},
		"endpoint is set": {discordtest.Options{EndpointURL: "https://example.com"}, token, room, "Endpoint URL", "clear it"},
		"permissions": {
			discordtest.Options{Withheld: discordgo.PermissionReadMessageHistory | discordgo.PermissionCreatePublicThreads},
			token, room, "lacks: Read Message History, Create Public Threads", "Edit Channel",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUpWith(t, c.options)
			checks := New(Config{Token: c.token, APIURL: f.URL() + "/"}).Diagnose(f.ctx, []string{c.room})
			for _, check := range checks {
				if check.Err != nil {
					if c.err == "" || !strings.Contains(check.Err.Error(), c.err) || !strings.Contains(check.Fix, c.fix) {
						t.Errorf("%s: %v; %s", check.What, check.Err, check.Fix)
					}
					return
				}
			}
			if c.err != "" || len(checks) != 4 {
				t.Errorf("got %+v", checks)
			}
		})
	}
}

func TestWhatSetUpOffers(t *testing.T) {
	f := setUp(t)
	link, err := f.chat.InviteLink(f.ctx)
	if err != nil || !strings.Contains(link, "client_id="+discordtest.Application) || !strings.HasSuffix(link, "permissions=309237763072") {
		t.Errorf("got %q, %v", link, err)
	}

	rooms, err := f.chat.Rooms(f.ctx)
	if err != nil || len(rooms) != 8 || rooms[1] != (bot.Named{ID: f.Room(1), Name: "room-1"}) {
		t.Errorf("got %v, %v", rooms, err)
	}

	f.post(f.room, cards("a"))
	f.Chatter(f.alice, f.room.Room, "")
	f.Chatter(f.alice, f.room.Room, "")
	users, err := f.chat.Users(f.ctx, f.room.Room)
	f.must(err)
	if diff := cmp.Diff([]bot.Named{{ID: f.User(0), Name: "user-0"}, {ID: f.alice, Name: "user-1"}}, users); diff != "" {
		t.Error(diff)
	}
}
