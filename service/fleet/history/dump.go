package history

import (
	"context"
	"database/sql"
	"math"
	"slices"
)

// Source is a Store that can be copied whole.
type Source interface {
	Store
	// Count returns the number of rows, repeats that are yet to be merged included.
	Count(ctx context.Context) (int64, error)
	// Dump visits the rows of all vehicles, period by period, from the period that holds a time.
	// So a dump that was cut short goes on from the time of the last row that it dealt with.
	Dump(ctx context.Context, from int64, visit func(Row) error) error
}

// IsTable tells whether the SQL store keeps history in the table of that name.
func IsTable(name string) bool { return name == "reports" || name == "report_hours" }

// Count implements Source.
func (s *SQL) Count(ctx context.Context) (rows int64, err error) {
	err = s.db.Query(ctx).Table("reports").Count(&rows).Error
	return rows, err
}

// Dump implements Source. Its period is a minute.
func (s *SQL) Dump(ctx context.Context, from int64, visit func(Row) error) error {
	var row Row
	var fields sql.RawBytes
	return s.db.EachRow(ctx, "SELECT vehicle_id, ts, hash, received_at, fields FROM reports WHERE bucket >= ? ORDER BY bucket",
		[]any{from / bucketMillis}, []any{&row.Vehicle, &row.TS, &row.Hash, &row.ReceivedAt, &fields}, func() error {
			row.Fields = slices.Clone([]byte(fields))
			return visit(row)
		})
}

// Count implements Source.
func (c *ClickHouse) Count(ctx context.Context) (int64, error) {
	return c.integer(ctx, "SELECT toInt64(sum(rows)) FROM %s", c.parts())
}

// Dump implements Source. Its period is a day.
func (c *ClickHouse) Dump(ctx context.Context, from int64, visit func(Row) error) error {
	days, err := c.days(ctx, from/dayMillis, math.MaxInt32)
	for i := 0; i < len(days) && err == nil; i++ {
		err = c.dumpRange(ctx, days[i]*dayMillis, (days[i]+1)*dayMillis-1, visit)
	}
	return err
}

func (c *ClickHouse) dumpRange(ctx context.Context, from, to int64, visit func(Row) error) error {
	vehicles, err := c.integers(ctx, "SELECT DISTINCT vehicle_id FROM {db}.reports WHERE ts >= %d AND ts <= %d", from, to)
	for _, vehicle := range vehicles {
		for row, err := range Walk(ctx, c, vehicle, from, to) {
			if err == nil {
				err = visit(row)
			}
			if err != nil {
				return err
			}
		}
	}
	return err
}
