package history

import (
	"context"
	"time"
)

const day = 24 * time.Hour

// Prepare makes room for the coming days.
func (s *Service) Prepare(ctx context.Context) error { return s.store.Prepare(ctx, s.now()) }

// Expire removes what is past the retention, and returns the cutoff, or the zero time if all is kept.
// From a day's retention on, it removes whole UTC days, which MySQL drops without reading them.
func (s *Service) Expire(ctx context.Context) (time.Time, error) {
	if s.retention == 0 {
		return time.Time{}, nil
	}
	cutoff := s.now().Add(-s.retention).UTC()
	if s.retention >= day {
		cutoff = cutoff.Truncate(day)
	}
	return cutoff, s.store.Expire(ctx, cutoff)
}

// Usage is the room that a Store takes.
type Usage struct {
	Bytes       int64  `json:"bytes" doc:"For SQLite, the whole database."`
	BytesPerDay int64  `json:"bytesPerDay" doc:"At the recent rate of reports."`
	FreeBytes   *int64 `json:"freeBytes" doc:"Null if the database's disk cannot be seen from this node."`
}

// Storage is how long history's disk will last.
type Storage struct {
	Usage
	RetentionSeconds int64    `json:"retentionSeconds" doc:"0 keeps everything."`
	DaysLeft         *float64 `json:"daysLeft" doc:"Null if the free space is unknown, or will not run out."`
}

// Storage measures history and its disk.
func (s *Service) Storage(ctx context.Context) (Storage, error) {
	usage, err := s.store.Usage(ctx, s.now())
	return Storage{Usage: usage, RetentionSeconds: int64(s.retention.Seconds()), DaysLeft: usage.daysLeft(s.retention)}, err
}

func (u Usage) daysLeft(retention time.Duration) *float64 {
	if u.FreeBytes == nil || u.BytesPerDay == 0 {
		return nil
	}
	perDay, daysKept := float64(u.BytesPerDay), float64(retention+day)/float64(day)
	if retention > 0 && perDay*daysKept <= float64(u.Bytes+*u.FreeBytes) {
		return nil
	}
	return new(float64(*u.FreeBytes) / perDay)
}
