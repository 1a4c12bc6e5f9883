package approvals

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestVisible(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"ls -l\n\tgrüße 日本 ⚠️": "ls -l\n\tgrüße 日本 ⚠️",
		"a\u202eb\u200bc":      "a⟨U+202E⟩b⟨U+200B⟩c",
		"\x1b[2J\x7f\u009b":    "⟨U+001B⟩[2J⟨U+007F⟩⟨U+009B⟩",
		"a\r\nb\u00a0c\u2028":  "a␍\nb⟨U+00A0⟩c⟨U+2028⟩",
		"a\U000e0041\ufe0f":    "a⟨U+E0041⟩⟨U+FE0F⟩",
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLineIsOneShortVisibleLine(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 40).Draw(t, "limit")
		line := Line(rapid.String().Draw(t, "text"), limit)
		if strings.ContainsFunc(line, unicode.IsControl) || Visible(line) != line || utf8.RuneCountInString(line) > limit+1 {
			t.Fatalf("got %q", line)
		}
	})
}

func TestDurations(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"90s": "1m 30s", " 1H ": "1h", "7d": "7d", "49h": "2d 1h"} {
		if d, err := ParseDuration(text); err != nil || Brief(d) != want {
			t.Errorf("%q: %s, %v; want %s", text, Brief(d), err, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9.]{0,20}[a-z]{0,2}`).Draw(t, "text")
		if d, err := ParseDuration(text); (err == nil) != (d > time.Duration(0)) {
			t.Fatalf("%q gives %v, %v", text, d, err)
		}
	})
}

func TestBadAsksNameTheirCause(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		`{"action":`:                                   "ends too early",
		`{"action":{"summary":'x'}}`:                   "invalid JSON at byte",
		`{"action":{"summary":"x"}} {}`:                "more text follows",
		"{\"action\":{\"summary\":\"\xff\"}}":          "not UTF-8",
		`[]`:                                           "must be an object",
		`{"action":{"headline":"x"}}`:                  `unknown field "headline"`,
		`{"action":{"summary":"x"},"timeout":30}`:      "timeout must be a string",
		`{"action":{"summary":"x"},"timeout":"soon"}`:  `timeout: "soon"`,
		`{"action":{"summary":"x"},"timeout":"-1s"}`:   "positive",
		`{"action":{"summary":"x"},"timeout":"31d"}`:   "30 days",
		`{"action":{"summary":"x"},"mode":"full"}`:     "one of all, plan",
		`{"action":{"summary":"x","kind":"shell"}}`:    "action.kind must be one of",
		`{"action":{"reason":"x"}}`:                    "needs a summary, a target or data",
		`{"action":{"data":"` + big(1<<20+1) + `"}}`:   "limit is 1 MiB",
		`{"action":{"target":"` + big(4<<10+1) + `"}}`: "limit is 4 KiB",
	} {
		ask, err := Decode[Ask]([]byte(body))
		if err == nil {
			err = ask.Validate()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: %v, want %q", body, err, want)
		}
	}
}

func big(n int) string { return strings.Repeat("x", n) }

func TestCount(t *testing.T) {
	t.Parallel()
	for n, want := range map[int]string{0: "0 files", 1: "1 file", 999: "999 files", 1000: "1,000 files", 1002003: "1,002,003 files"} {
		if got := Count(n, "file"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}
