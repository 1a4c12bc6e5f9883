package bot

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestEachDayHasOneSlot(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range []string{"30 1 * * *", "0 2 * * *", "30 2 * * *", " 0  9 * * * "} {
			schedule, err := ParseSchedule(spec, zone)
			if err != nil {
				t.Fatal(err)
			}
			at := time.Date(2027, 1, 1, 0, 0, 0, 0, zone)
			for day := 1; day <= 365; day++ {
				// The job runs a moment after its slot.
				if at = schedule.Next(at).Add(time.Second); at.YearDay() != day {
					t.Fatalf("%q in %s: slot %d is at %s", spec, name, day, at)
				}
			}
		}
	}
}

func TestBadSchedules(t *testing.T) {
	t.Parallel()
	for spec, want := range map[string]string{
		"TZ=UTC": "timezone", "0 9 30 2 *": "never comes", "@every 0s": "a second or more", "0 9 * *": "five cron fields", "": "five cron fields",
	} {
		if _, err := ParseSchedule(spec, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", spec, err, want)
		}
	}
}

func TestCutTextLosesNothingUnsaid(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a\né😀"))).Draw(t, "text")
		limit := rapid.IntRange(8, 40).Draw(t, "limit")
		head, missing, tail := Clip(text, limit)
		shown := utf8.RuneCountInString(head + tail)
		if !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail) || shown > limit || shown+missing != utf8.RuneCountInString(text) {
			t.Fatalf("Clip gives %q, %d, %q", head, missing, tail)
		}
		pages := paginate(text, limit)
		for _, page := range pages {
			if len(page) > limit || !utf8.ValidString(page) || strings.Join(pages, "") != text {
				t.Fatalf("paginate gives %q", pages)
			}
		}
	})
}
