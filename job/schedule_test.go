package job_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"odograph/job"
	"odograph/model"
)

func TestScheduleGivesItsNextTimes(t *testing.T) {
	for name, c := range map[string]struct{ cron, zone, after, want string }{
		"Quartz steps":      {"0/5 * * * * ?", "UTC", "2027-01-01T00:00:00Z", "01-01T00:00:05Z 01-01T00:00:10Z"},
		"Quartz, any year":  {"0 0 12 ? JUL WED *", "UTC", "2027-01-01T00:00:00Z", "07-07T12:00:00Z"},
		"7 is Sunday":       {"0 9 * * 6-7", "UTC", "2027-01-01T00:00:00Z", "01-02T09:00:00Z 01-03T09:00:00Z 01-09T09:00:00Z"},
		"a zone of its own": {"@daily", "Asia/Shanghai", "2027-01-01T00:00:00Z", "01-02T00:00:00+08:00"},
		"a leap day":        {"0 0 29 2 *", "UTC", "2027-01-01T00:00:00Z", "02-29T00:00:00Z"},
		"a time left out":   {"30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "03-28T03:00:00+02:00 03-29T02:30:00+02:00"},
		"a time twice":      {"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", "10-31T02:30:00+02:00 11-01T02:30:00+01:00"},
		"midnight left out": {"0 0 * * *", "America/Santiago", "2027-09-04T12:00:00Z", "09-05T01:00:00-03:00 09-06T00:00:00-03:00"},
		"hourly in autumn":  {"0 * * * *", "Europe/Berlin", "2027-10-30T23:30:00Z", "10-31T02:00:00+02:00 10-31T02:00:00+01:00 10-31T03:00:00+01:00"},
		"hourly in spring":  {"15 * * * *", "Europe/Berlin", "2027-03-28T00:00:00Z", "03-28T01:15:00+01:00 03-28T03:15:00+02:00"},
	} {
		schedule, err := job.ParseSchedule(c.cron, c.zone)
		require.NoError(t, err, name)
		at, err := time.Parse(time.RFC3339, c.after)
		require.NoError(t, err)
		for want := range strings.FieldsSeq(c.want) {
			at = schedule.Next(at)
			require.Equal(t, want, at.Format("01-02T15:04:05Z07:00"), name)
		}
	}
}

func TestScheduleThatWouldMeanSomethingElseIsRefused(t *testing.T) {
	for code, expressions := range map[string][]string{
		"bad_cron":            {"", "* * * *", "61 * * * *", "@fortnightly", "*/0 * * * *"},
		"cron_time_zone":      {"TZ=UTC", "CRON_TZ=Asia/Tokyo 0 0 * * *"},
		"cron_every":          {"@every 5s"},
		"cron_year":           {"0 0 0 1 1 ? 2030"},
		"cron_quartz_only":    {"0 0 0 L * ?", "0 0 0 15W * ?", "0 0 0 ? * FRI#3", "0 0 0 ? * 6L"},
		"cron_weekday_number": {"0 0 9 ? * 2", "0 0 9 * * 1-5"},
		"cron_step":           {"*/90 * * * *"},
		"cron_never":          {"0 0 30 2 *", ", * * * * *"},
	} {
		for _, expression := range expressions {
			_, err := job.ParseSchedule(expression, "UTC")
			require.Error(t, err, expression)
			require.Equal(t, code, model.ErrorOf(err).Code, expression)
		}
	}
}

// Nodes ask at different moments, and only claim the same row if they get the same answer.
func TestAnyMomentBeforeARunLeadsToThatRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule, err := job.ParseSchedule(
			rapid.SampledFrom([]string{"*/20 * * * *", "30 2 * * *", "*/10 0-3 * * *", "0 0 * * SUN", "45 * * * SUN"}).Draw(t, "cron"),
			rapid.SampledFrom([]string{"Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu"}).Draw(t, "zone"))
		require.NoError(t, err)
		change := rapid.SampledFrom([]string{"2027-03-27", "2027-04-03", "2027-09-04", "2027-10-02", "2027-10-30"}).Draw(t, "day")
		at, _ := time.Parse(time.DateOnly, change)
		for range 100 {
			next := schedule.Next(at)
			require.True(t, next.After(at))
			between := at.Add(time.Duration(rapid.Int64Range(0, int64(next.Sub(at))-1).Draw(t, "wait")))
			require.Equal(t, next.UTC(), schedule.Next(between).UTC())
			at = next
		}
	})
}
