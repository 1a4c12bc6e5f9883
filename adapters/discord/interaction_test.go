package discord

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nod-approvals/nod/bot"
)

func TestATapInADirectMessageNamesItsUser(t *testing.T) {
	f := setUp(t)
	f.listen()
	f.connected()
	f.Dispatch("INTERACTION_CREATE", []byte(`{"id":"1","type":3,"channel_id":"2","user":{"id":"3"},
		"message":{"id":"4","components":[{"type":17}]},"data":{"custom_id":"0:approve:a"}}`))
	want := bot.Input{ID: "1", User: "3", Place: bot.Place{Room: "2"}, Message: "4", Action: "approve:a"}
	if diff := cmp.Diff(want, receive(f, f.inputs)); diff != "" {
		t.Error(diff)
	}
}

func TestRecordedInteractions(t *testing.T) {
	shared := os.Getenv("NOD_TEST_SHARED")
	if shared == "" {
		t.Skip("NOD_TEST_SHARED is not set")
	}
	f := setUp(t)
	f.listen()
	f.connected()
	form := bot.Input{User: "506759329068613643", Place: bot.Place{Room: "1317207700261834803"}, Action: "fooo", Text: "Fooooo"}
	for name, want := range map[string]bot.Input{
		"button_in_thread": {
			User: "1033044521375764530", Action: "hello", Message: "1457536567810854934",
			Place: bot.Place{Room: "1457510428359004343", Thread: "1457536551830421524"},
		},
		"button_in_dm":            {User: "1033044521375764530", Place: bot.Place{Room: "DM_CHANNEL_123"}, Action: "dm-action", Message: "MSG_DM_123"},
		"modal_submit":            form,
		"modal_submit_with_label": form,
		"slash_command":           {User: "506759329068613643", Place: bot.Place{Room: "1038831656682930227"}, Text: "1033681843708510238 erfhi"},
	} {
		event, err := os.ReadFile(filepath.Join(shared, "platforms/specs/discord/incoming", name+".json"))
		f.must(err)
		f.Dispatch("INTERACTION_CREATE", bytes.ReplaceAll(event, []byte(`"name": "nick"`), []byte(`"name": "nod"`)))
		got := receive(f, f.inputs)
		want.ID = got.ID
		if diff := cmp.Diff(want, got); diff != "" || got.ID == "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
