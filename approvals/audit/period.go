package audit

import (
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// ParsePeriod reads a time as people type it, in the time zone of now.
//
// A day (2027-01-02, today, yesterday) or month (2027-01) runs from its start to
// the start of the next. An age (7d, 90m) or a moment (2027-01-02 15:04, RFC 3339)
// is one instant, so that from and to are equal.
func ParsePeriod(text string, now time.Time) (from, to time.Time, err error) {
	plain := strings.ToUpper(strings.TrimSpace(text))
	switch plain {
	case "TODAY":
		plain = now.Format(time.DateOnly)
	case "YESTERDAY":
		plain = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if age, err := approvals.ParseDuration(plain); err == nil {
		return now.Add(-age), now.Add(-age), nil
	}
	for _, form := range []struct {
		layout       string
		months, days int
	}{
		{"2006-01", 1, 0}, {time.DateOnly, 0, 1},
		{"2006-01-02T15:04", 0, 0}, {"2006-01-02T15:04:05", 0, 0}, {time.RFC3339, 0, 0},
	} {
		if from, err := time.ParseInLocation(form.layout, strings.Replace(plain, " ", "T", 1), now.Location()); err == nil {
			return from, from.AddDate(0, form.months, form.days), nil
		}
	}
	return from, to, approvals.Errorf(approvals.Invalid,
		"%q is not a time such as 7d, 12h, today, 2027-01-02, 2027-01-02 15:04 or 2027-01-02T15:04:05Z", approvals.Line(text, 40))
}
