package slack

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/deploy"
)

// spec returns the path of one of Slack's own schemas or samples.
func spec(t *testing.T, name string) string {
	shared := os.Getenv("NOD_TEST_SHARED")
	if shared == "" {
		t.Skip("NOD_TEST_SHARED is not set")
	}
	return filepath.Join(shared, "platforms", "specs", "slack", name)
}

func TestManifestMatchesSchema(t *testing.T) {
	c := jsonschema.NewCompiler()
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if strings.Contains(pattern, "(?!") {
			pattern = `[^\s\S]` // Go has no look-ahead, so fields that need it must stay unused
		}
		return regexp.Compile(pattern)
	})
	schema, err := c.Compile(spec(t, "manifest.schema.1.0.0.json"))
	if err != nil {
		t.Fatal(err)
	}
	manifest, err := jsonschema.UnmarshalJSON(bytes.NewReader(deploy.SlackManifest))
	if err == nil {
		err = schema.Validate(manifest)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestSamplePayloads(t *testing.T) {
	room := bot.Place{Room: "C111"}
	for name, want := range map[string]bot.Input{
		"hello":                  {},
		"disconnect":             {},
		"envelope_app_mention":   {ID: "Ev01ERKCFKK9", User: "U111", Place: room, Text: "hey"},
		"envelope_slash_command": {User: "U111", Place: room},
		"envelope_block_actions": {User: "U111", Place: room, Message: "1605853634.000400", Action: "underlying"},

		"payload_block_actions_ephemeral": {User: "U111", Place: bot.Place{Room: "C111", Thread: "1693616242.466609"}, Action: "1"},
		"payload_block_actions_in_thread": {
			User: "U00FAKEUSER1", Place: bot.Place{Room: "C00FAKECHAN1", Thread: "1767326125.870439"}, Message: "1767326126.896109",
		},
		"payload_view_submission":           {User: "U12345678", Place: room, Action: "save"},
		"payload_view_submission_null_team": {User: "W111", Place: room, Action: "save"},
	} {
		t.Run(name, func(t *testing.T) {
			frame, err := os.ReadFile(spec(t, "incoming/"+name+".json"))
			if err != nil {
				t.Fatal(err)
			}
			if strings.HasPrefix(name, "payload") {
				frame = []byte(`{"type":"interactive","payload":` + string(frame) + `}`)
			}
			var e envelope
			if err := json.Unmarshal(frame, &e); err != nil {
				t.Fatal(err)
			}
			e.Payload.View.Memory = string(encode(memory{room, "save"})) // as if nod had opened it
			x, _ := e.exchange()
			expect(t, x.Input, want)
		})
	}
}
