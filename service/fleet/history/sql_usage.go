package history

import (
	"context"
	"os"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
)

const (
	// A row takes its fields and this much more, in pages that inserts leave about two thirds full.
	rowOverhead = 56
	pageFill    = 0.67
	enoughRows  = 10_000 // to tell the rate by
)

// Usage implements Store.
func (s *SQL) Usage(ctx context.Context, now time.Time) (u Usage, err error) {
	if u.BytesPerDay, err = s.growth(ctx, now); err != nil {
		return u, err
	}
	folder := s.dataDir
	if s.db.MySQL {
		u.Bytes, folder, err = s.mysqlSize(ctx)
	} else {
		err = s.db.Query(ctx).Raw("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()").Scan(&u.Bytes).Error
	}
	if measured, unseen := disk.UsageWithContext(ctx, folder); unseen == nil {
		u.FreeBytes = new(int64(measured.Free))
	}
	return u, err
}

// mysqlSize returns history's bytes, and MySQL's data folder if it is on this host.
func (s *SQL) mysqlSize(ctx context.Context) (bytes int64, folder string, err error) {
	partitions, err := s.partitions(ctx)
	if err != nil {
		return 0, "", err
	}
	for _, p := range partitions {
		bytes += p.bytes
	}
	var server struct{ Host, Folder string }
	err = s.db.Query(ctx).Raw("SELECT @@hostname AS host, @@datadir AS folder").Scan(&server).Error
	if here, _ := os.Hostname(); here != server.Host {
		server.Folder = ""
	}
	return bytes, server.Folder, err
}

// dailyGrowth is what growth found in one minute. It is kept, since a large fleet's minute has millions of rows.
type dailyGrowth struct{ minute, bytes int64 }

// growth extends the last whole minute, hour or day to a day: the shortest that holds enough rows.
func (s *SQL) growth(ctx context.Context, now time.Time) (int64, error) {
	present := now.UnixMilli() / bucketMillis
	if last := s.lastGrowth.Load(); last != nil && last.minute == present {
		return last.bytes, nil
	}
	var sample struct{ Reports, Bytes, Oldest int64 }
	for _, minutes := range []int64{1, hourBuckets, dayBuckets} {
		err := s.db.Query(ctx).Raw(`SELECT COUNT(*) AS reports, COALESCE(SUM(LENGTH(fields)), 0) AS bytes, COALESCE(MIN(bucket), 0) AS oldest
			FROM (SELECT bucket, fields FROM reports WHERE bucket >= ? AND bucket < ? ORDER BY bucket DESC LIMIT ?) newest`,
			present-minutes, present, 300*enoughRows).Scan(&sample).Error
		if err != nil {
			return 0, err
		}
		if sample.Reports >= enoughRows {
			break
		}
	}
	bytes := int64(float64(sample.Bytes+rowOverhead*sample.Reports) / pageFill * dayBuckets / float64(present-sample.Oldest))
	if sample.Reports >= enoughRows {
		s.lastGrowth.Store(&dailyGrowth{present, bytes})
	}
	return bytes, nil
}
