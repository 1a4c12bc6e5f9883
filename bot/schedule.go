package bot

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// ParseSchedule reads a digest's schedule: five cron fields, or a word such as
// @hourly or "@every 3s". Each time on the wall clock of zone comes once, also
// on the days when that clock skips or repeats an hour.
func ParseSchedule(spec string, zone *time.Location) (cron.Schedule, error) {
	spec = strings.ToLower(strings.Join(strings.Fields(spec), " "))
	if strings.Contains(spec, "tz=") {
		return nil, errors.New("give the time zone under timezone, not in the schedule")
	}
	if every, ok := strings.CutPrefix(spec, "@every "); ok {
		d, err := time.ParseDuration(every)
		if err != nil || d < time.Second {
			return nil, fmt.Errorf("@every needs a duration of a second or more, such as 6h, not %q", every)
		}
		return cron.Every(d), nil
	}
	parsed, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, fmt.Errorf(`%w; write five cron fields such as "0 9 * * 1-5", or @hourly, @daily or @every 6h`, err)
	}
	schedule := wallClock{parsed, zone}
	if schedule.Next(time.Now()).IsZero() {
		return nil, errors.New("that date never comes")
	}
	return schedule, nil
}

// wallClock runs a schedule on a calendar without daylight saving, and then
// looks for each of its times in the zone.
type wallClock struct {
	schedule cron.Schedule
	zone     *time.Location
}

func (w wallClock) Next(after time.Time) time.Time {
	wall := sameWall(after.In(w.zone), time.UTC)
	for {
		if wall = w.schedule.Next(wall); wall.IsZero() {
			return wall
		}
		if next := sameWall(wall, w.zone); next.After(after) {
			return next
		}
	}
}

func sameWall(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
