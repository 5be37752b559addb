package history

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"odograph/model"
)

const (
	dayBuckets = 24 * hourBuckets
	daysAhead  = 7
)

// partition is one of MySQL's. The first also takes all older rows, and the last, ahead, all later ones.
type partition struct {
	name  string
	end   int64 // the first bucket that it does not hold
	bytes int64
}

func (s *SQL) partitions(ctx context.Context) (all []partition, err error) {
	var p partition
	var end string
	err = s.db.EachRow(ctx, `SELECT partition_name, partition_description, data_length FROM information_schema.partitions
		WHERE table_schema = DATABASE() AND table_name = 'reports' ORDER BY partition_ordinal_position`,
		nil, []any{&p.name, &end, &p.bytes}, func() (err error) {
			if p.end = math.MaxInt64; end != "MAXVALUE" {
				p.end, err = strconv.ParseInt(end, 10, 64)
			}
			all = append(all, p)
			return err
		})
	return all, err
}

// Prepare implements Store. It adds a partition for each UTC day, while the last is still empty and so costs nothing to split.
func (s *SQL) Prepare(ctx context.Context, now time.Time) error {
	if !s.db.MySQL {
		return nil
	}
	have, err := s.partitions(ctx)
	if err != nil {
		return err
	}
	today := now.UnixMilli() / bucketMillis / dayBuckets * dayBuckets
	next := today
	if len(have) > 1 {
		next = max(today, have[len(have)-2].end+dayBuckets)
	}
	var added []string
	for end := next; end <= today+(1+daysAhead)*dayBuckets; end += dayBuckets {
		name := time.UnixMilli(end * bucketMillis).UTC().Format("before_20060102")
		added = append(added, fmt.Sprintf("PARTITION %s VALUES LESS THAN (%d)", name, end))
	}
	if len(added) == 0 {
		return nil
	}
	return s.alter(ctx, "REORGANIZE PARTITION ahead INTO ("+strings.Join(added, ", ")+", PARTITION ahead VALUES LESS THAN MAXVALUE)")
}

// Expire implements Store. It drops whole partitions, and deletes only what is left.
func (s *SQL) Expire(ctx context.Context, before time.Time) error {
	hour := before.UnixMilli() / hourMillis
	cutoff := before.UnixMilli() / bucketMillis
	if err := s.dropPartitions(ctx, cutoff); err != nil {
		return err
	}
	// Hours go before their rows, so that a late report in between is at worst deleted, never hidden.
	if _, err := s.db.DeleteInSteps(ctx, "report_hours", "vehicle_id, hour", "hour < ?", hour); err != nil {
		return err
	}
	s.mu.Lock()
	s.listedHour = model.ByVehicle[int32]{}
	s.mu.Unlock()
	_, err := s.db.DeleteInSteps(ctx, "reports", "bucket, vehicle_id, ts, hash", "bucket < ?", cutoff)
	return err
}

func (s *SQL) dropPartitions(ctx context.Context, cutoff int64) error {
	if !s.db.MySQL {
		return nil
	}
	have, err := s.partitions(ctx)
	var expired []string
	for _, p := range have {
		if p.end <= cutoff {
			expired = append(expired, p.name)
		}
	}
	if err != nil || len(expired) == 0 {
		return err
	}
	return s.alter(ctx, "DROP PARTITION "+strings.Join(expired, ", "))
}

// alter gives up when the table stays in use, as by a backup: inserts queue up behind a waiting ALTER.
func (s *SQL) alter(ctx context.Context, change string) error {
	conn, err := s.db.SQL.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), "SET SESSION lock_wait_timeout = DEFAULT")
		_ = conn.Close()
	}()
	if _, err := conn.ExecContext(ctx, "SET SESSION lock_wait_timeout = 5"); err != nil {
		return err
	}
	if _, err := conn.ExecContext(ctx, "ALTER TABLE reports "+change); err != nil {
		return fmt.Errorf("changing the partitions of history: %w", err)
	}
	return nil
}
