package history

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"odograph/model"
	"odograph/service/store"
)

const (
	bucketMillis = 60_000
	hourBuckets  = 60
	hourMillis   = hourBuckets * bucketMillis
	// hoursInRead keeps a list of buckets under 1,000, from which on MariaDB turns it into a join.
	// Planning costs it as much for a bucket as reading fifteen rows, so a read starts with two hours.
	hoursInRead = 16
)

// SQL keeps history in MySQL or SQLite.
//
// The key leads with the minute, so that the pages being written fit the buffer pool at any size of
// fleet. A second table lists the hours in which each vehicle has rows, and a read names their minutes.
type SQL struct {
	db         *store.DB
	dataDir    string
	lastGrowth atomic.Pointer[dailyGrowth]

	mu         sync.Mutex
	listedHour model.ByVehicle[int32] // the hour last written to report_hours
	values     []any
}

// NewSQL returns the store in db. dataDir is where SQLite has its file.
func NewSQL(db *store.DB, dataDir string) *SQL {
	return &SQL{db: db, dataDir: dataDir}
}

// Gather implements Store. Large sorted inserts cost the database less for each row.
func (*SQL) Gather() time.Duration { return 200 * time.Millisecond }

// Insert implements Store.
func (s *SQL) Insert(ctx context.Context, rows []Row) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	sortByKey(rows)
	values, hours := s.values[:0], []any(nil)
	for i := range rows {
		r := &rows[i]
		values = append(values, r.TS/bucketMillis, r.Vehicle, r.TS, r.Hash, r.ReceivedAt, []byte(r.Fields))
		if hour, listed := int32(r.TS/hourMillis), s.listedHour.At(r.Vehicle); *listed != hour {
			*listed, hours = hour, append(hours, r.Vehicle, int64(hour))
		}
	}
	err := s.db.InsertBulk(ctx,
		store.Bulk{Table: "reports", Columns: []string{"bucket", "vehicle_id", "ts", "hash", "received_at", "fields"}, Values: values},
		store.Bulk{Table: "report_hours", Columns: []string{"vehicle_id", "hour"}, Values: hours})
	if err != nil {
		s.listedHour = model.ByVehicle[int32]{}
	}
	clear(values)
	s.values = values
	return err
}

func sortByKey(rows []Row) {
	slices.SortFunc(rows, func(a, b Row) int {
		if a.Vehicle != b.Vehicle && a.TS/bucketMillis == b.TS/bucketMillis {
			return cmp.Compare(a.Vehicle, b.Vehicle)
		}
		return cmp.Compare(a.TS, b.TS)
	})
}

// Read implements Store.
func (s *SQL) Read(ctx context.Context, vehicle int64, after Place, to int64, limit int) (rows []Row, err error) {
	for first, span := after.TS/hourMillis, 2; len(rows) < limit; span = min(2*span, hoursInRead) {
		var hours []int64
		err = s.db.Query(ctx).Table("report_hours").Where("vehicle_id = ? AND hour BETWEEN ? AND ?", vehicle, first, to/hourMillis).
			Order("hour").Limit(span).Pluck("hour", &hours).Error
		if err != nil || len(hours) == 0 {
			break
		}
		if rows, err = s.readHours(ctx, rows, vehicle, hours, after, to, limit); err != nil || len(hours) < span {
			break
		}
		first = hours[len(hours)-1] + 1
	}
	return rows, err
}

func (s *SQL) readHours(ctx context.Context, rows []Row, vehicle int64, hours []int64, after Place, to int64, limit int) ([]Row, error) {
	var buckets []byte
	for _, hour := range hours {
		for b := max(hour*hourBuckets, after.TS/bucketMillis); b < (hour+1)*hourBuckets && b <= to/bucketMillis; b++ {
			buckets = strconv.AppendInt(append(buckets, ','), b, 10)
		}
	}
	if len(buckets) == 0 {
		return rows, nil
	}
	table := "reports"
	if s.db.MySQL {
		table += " FORCE INDEX (PRIMARY)"
	}
	query := "SELECT ts, hash, received_at, fields FROM " + table + " WHERE bucket IN (" + string(buckets[1:]) + ")" +
		" AND vehicle_id = ? AND ts BETWEEN ? AND ? AND NOT (ts = ? AND hash <= ?) ORDER BY bucket, vehicle_id, ts, hash LIMIT ?"
	row := Row{Vehicle: vehicle}
	rows = slices.Grow(rows, min(limit, walkRows)-min(len(rows), walkRows))
	var fields sql.RawBytes
	err := s.db.EachRow(ctx, query, []any{vehicle, after.TS, to, after.TS, after.Hash, limit - len(rows)},
		[]any{&row.TS, &row.Hash, &row.ReceivedAt, &fields}, func() error {
			row.Fields = slices.Clone([]byte(fields))
			rows = append(rows, row)
			return nil
		})
	return rows, err
}
