package history

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
)

// tooLargeToDrop starts the refusal to drop a partition above max_partition_size_to_drop, 50 GB unless set.
const tooLargeToDrop = "Code: 359"

// Prepare implements Store. ClickHouse adds partitions by itself.
func (*ClickHouse) Prepare(context.Context, time.Time) error { return nil }

// Expire implements Store. It drops whole days, and has ClickHouse delete what is left in the background.
func (c *ClickHouse) Expire(ctx context.Context, before time.Time) error {
	cutoff := before.UnixMilli()
	days, err := c.days(ctx, 0, cutoff/dayMillis-1)
	if err != nil {
		return err
	}
	for _, day := range days {
		err := c.exec(ctx, "ALTER TABLE {db}.reports DROP PARTITION %d", day)
		if said, _ := errors.AsType[refusal](err); err != nil && !strings.HasPrefix(string(said), tooLargeToDrop) {
			return err
		}
	}
	left, err := c.integer(ctx, "SELECT ts FROM {db}.reports WHERE ts < %d LIMIT 1", cutoff)
	if err != nil || left == 0 {
		return err
	}
	return c.exec(ctx, "ALTER TABLE {db}.reports DELETE WHERE ts < %d", cutoff)
}

// Usage implements Store.
func (c *ClickHouse) Usage(ctx context.Context, now time.Time) (u Usage, err error) {
	if u.Bytes, err = c.integer(ctx, "SELECT toInt64(sum(bytes_on_disk)) FROM %s", c.parts()); err != nil {
		return u, err
	}
	if u.BytesPerDay, err = c.growth(ctx, now, u.Bytes); err != nil {
		return u, err
	}
	u.FreeBytes = c.freeBytes(ctx)
	return u, nil
}

// growth extends the last minute, hour or day to a day: the shortest that holds enough rows.
func (c *ClickHouse) growth(ctx context.Context, now time.Time, bytes int64) (int64, error) {
	stored, err := c.Count(ctx)
	if err != nil || stored == 0 {
		return 0, err
	}
	var sample []int64 // the count, and the oldest time
	present := now.UnixMilli()
	for _, millis := range []int64{bucketMillis, hourMillis, dayMillis} {
		sample, err = c.integers(ctx, "SELECT toInt64(count()), min(ts) FROM {db}.reports WHERE ts >= %d AND ts < %d", present-millis, present)
		if err != nil {
			return 0, err
		}
		if len(sample) == 2 && sample[0] >= enoughRows {
			break
		}
	}
	if len(sample) != 2 {
		return 0, nil
	}
	return int64(float64(bytes) / float64(stored) * float64(sample[0]) * dayMillis / float64(max(present-sample[1], bucketMillis))), nil
}

// freeBytes asks ClickHouse. A release without system.disks is measured from here, if it is on this host.
func (c *ClickHouse) freeBytes(ctx context.Context) *int64 {
	if free, err := c.integer(ctx, "SELECT toInt64(free_space) FROM system.disks WHERE name = 'default'"); err == nil {
		return &free
	}
	host, _ := c.text(ctx, "SELECT hostName()")
	folder, _ := c.text(ctx, "SELECT data_path FROM system.databases WHERE name = '%s'", c.database)
	here, _ := os.Hostname()
	if measured, unseen := disk.UsageWithContext(ctx, folder); unseen == nil && host == here {
		return new(int64(measured.Free))
	}
	return nil
}
