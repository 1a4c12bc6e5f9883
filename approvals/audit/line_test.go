package audit

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/approvals"
)

func TestALineKeepsAnEventsExactBytes(t *testing.T) {
	t.Parallel()
	awkward := rapid.SampledFrom([]string{
		`\`, `\u0085`, `"`, `,"chain":{}`, "\x1b", "\x7f", "\u009b", "\u00a0", "\u202e", "\u2028", "\ufffd", "\xff", "❤\ufe0f", "\U000e0041", "<",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(awkward, rapid.String())).Draw(t, "text"), "")
		entry := approvals.Event{Type: approvals.EventRefused, Note: text}.Entry()
		entry.Position = approvals.Position{Millis: rapid.Uint64().Draw(t, "millis"), Seq: 1}
		want := proof{Seal: seal{1, 2}, Next: justAfter(entry.Position)}
		line := appendLine(nil, entry, &want)

		got, p, ok := parseLine(nil, bytes.TrimSpace(line))
		if !ok || p != want || got.Position != entry.Position || !bytes.Equal(got.Data, entry.Data) {
			t.Fatalf("%s became %s", entry.Data, got.Data)
		}
		var read approvals.Event
		if err := json.Unmarshal(line, &read); err != nil || read.Note != decode(entry).Note || read.Position != entry.Position {
			t.Fatalf("%s reads as %+v: %v", line, read, err)
		}
		if approvals.Visible(string(line)) != string(line) {
			t.Fatalf("%q hides a character", line)
		}
	})
}

func TestChangingAnyByteOfAnEventInALineShows(t *testing.T) {
	t.Parallel()
	entry := approvals.Event{Type: approvals.EventRefused, Note: "a\\\u202e\U000e0041\n"}.Entry()
	entry.Position.Millis = 1
	line := bytes.TrimSpace(appendLine(nil, entry, &proof{}))
	for i := range bytes.LastIndex(line, []byte(chainField)) {
		for _, b := range []byte("\\\"u0d8 \xff") {
			changed := bytes.Clone(line)
			changed[i] = b
			if got, _, ok := parseLine(nil, changed); ok && b != line[i] && (Link{}).then(got) == (Link{}).then(entry) {
				t.Errorf("%s passes for %s", changed, line)
			}
		}
	}
}
