package job

import (
	"time"

	"github.com/robfig/cron/v3"

	"odograph/service/setting"
)

const everyHour = 1<<24 - 1

// Schedule is a cron expression in a time zone.
//
// When the clocks change, one that runs in every hour keeps its pace. One that names its hours
// runs once for a time that comes twice, and at the end of the gap for a time that is left out.
type Schedule struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

// ParseSchedule reads an expression and the name of its zone.
func ParseSchedule(expression, zoneName string) (Schedule, error) {
	spec, refusal := parseCron(expression)
	if refusal != nil {
		return Schedule{}, refusal.At("cron")
	}
	zone, err := setting.LoadZone(zoneName, "timeZone")
	return Schedule{spec, zone}, err
}

// Next returns the first scheduled time after the given one, in the schedule's zone.
// The library would skip a day's run in spring and repeat one in autumn, so it sees only wall times.
func (s Schedule) Next(after time.Time) time.Time {
	if s.spec.Hour&everyHour == everyHour {
		return s.nextAtPace(after)
	}
	for wall := after.Add(s.offset(after)).UTC(); ; {
		if wall = s.spec.Next(wall); wall.IsZero() {
			return wall
		}
		if at := s.firstShowing(wall); at.After(after) {
			return at.In(s.zone)
		}
	}
}

// nextAtPace searches each stretch of constant offset in turn.
func (s Schedule) nextAtPace(after time.Time) time.Time {
	for stretch := after; ; {
		offset := s.offset(stretch)
		wall := s.spec.Next(after.Add(offset).UTC())
		if wall.IsZero() {
			return wall
		}
		_, end := stretch.In(s.zone).ZoneBounds()
		if at := wall.Add(-offset); !end.After(stretch) || at.Before(end) {
			return at.In(s.zone)
		}
		stretch, after = end, end.Add(-time.Second)
	}
}

// firstShowing returns the first instant at which the zone's clocks show the wall time, or have jumped past it.
func (s Schedule) firstShowing(wall time.Time) time.Time {
	earlier, later := s.offset(wall.Add(-24*time.Hour)), s.offset(wall.Add(24*time.Hour))
	for _, offset := range []time.Duration{earlier, later} {
		if at := wall.Add(-offset); s.offset(at) == offset {
			return at
		}
	}
	jump, _ := wall.Add(-earlier).In(s.zone).ZoneBounds()
	return jump
}

func (s Schedule) offset(at time.Time) time.Duration {
	_, seconds := at.In(s.zone).Zone()
	return time.Duration(seconds) * time.Second
}
