package history

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"odograph/model"
)

const (
	dayMillis = 24 * hourMillis
	// daysInInsert is under the 100 partitions that current releases allow in one insert.
	daysInInsert = 64
	startTimeout = 10 * time.Second
	// firstSyncing is the first year whose releases all have the settings in syncSettings.
	firstSyncing = 21
)

// The statements here are those that both 18.16 and current releases accept.
//
// Merges keep the row with the highest earliness, which is the first arrival, as the SQL store does.
var clickHouseTables = []string{
	`CREATE TABLE IF NOT EXISTS {db}.reports (vehicle_id Int64, ts Int64, hash Int64, earliness UInt64, fields String)
		ENGINE = ReplacingMergeTree(earliness) PARTITION BY toInt32(intDiv(ts, 86400000))
		PRIMARY KEY (vehicle_id, ts) ORDER BY (vehicle_id, ts, hash)`,
	`CREATE TABLE IF NOT EXISTS {db}.reports_owner (token String, at DateTime DEFAULT now()) ENGINE = MergeTree ORDER BY at`,
}

// ClickHouse keeps history in a partition for each UTC day, sorted by vehicle and time.
//
// A repeated row stays on disk until a merge meets its twin, so every read leaves repeats out itself.
type ClickHouse struct {
	*clickHouseClient
	synced   bool
	failedAt atomic.Pointer[time.Time] // nil if the last insert succeeded
}

// OpenClickHouse connects to the database that a URL names, and creates it and its tables if need be.
func OpenClickHouse(ctx context.Context, url string) (*ClickHouse, error) {
	client, err := newClickHouseClient(url)
	if err != nil {
		return nil, err
	}
	c := &ClickHouse{clickHouseClient: client}
	if err := c.create(ctx); err != nil {
		c.Close()
		if errors.Is(err, ErrClickHouseDown) {
			err = errors.Unwrap(err)
		}
		return nil, fmt.Errorf("cannot use ClickHouse at %s: %w", c, err)
	}
	return c, nil
}

func (c *ClickHouse) create(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// A user who was given one database may not even ask to create it.
	exists, err := c.integer(ctx, "SELECT toInt64(count()) FROM system.databases WHERE name = '%s'", c.database)
	if err == nil && exists == 0 {
		err = c.exec(ctx, "CREATE DATABASE IF NOT EXISTS {db}")
	}
	if err != nil {
		return err
	}
	settings, err := c.syncSettings(ctx)
	for i := 0; i < len(clickHouseTables) && err == nil; i++ {
		err = c.exec(ctx, "%s %s", clickHouseTables[i], settings)
	}
	return err
}

// syncSettings has a table answer an insert only once it is on disk, since the journal then lets go
// of its reports. It is empty for a release that cannot.
func (c *ClickHouse) syncSettings(ctx context.Context) (string, error) {
	major, err := c.integer(ctx, "SELECT toInt64(splitByChar('.', version())[1])")
	if c.synced = major >= firstSyncing; !c.synced {
		return "", err
	}
	return "SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1", nil
}

// Synced tells whether this release of ClickHouse can sync inserts.
func (c *ClickHouse) Synced() bool { return c.synced }

// String is the URL without user and password.
func (c *ClickHouse) String() string { return c.server + "/" + c.database }

// Close ends the connections.
func (c *ClickHouse) Close() { c.http.CloseIdleConnections() }

// Failing tells whether this node's inserts fail. It forgets one that was not tried again, as when another node took over.
func (c *ClickHouse) Failing() bool {
	at := c.failedAt.Load()
	return at != nil && time.Since(*at) < 2*statementTimeout
}

// Gather implements Store. Each insert makes a part on disk, and merges keep up with about one a second.
func (*ClickHouse) Gather() time.Duration { return time.Second }

// Insert implements Store.
func (c *ClickHouse) Insert(ctx context.Context, rows []Row) (err error) {
	if fitting(rows) < len(rows) {
		slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.TS, b.TS) })
	}
	for len(rows) > 0 && err == nil {
		some := rows[:fitting(rows)]
		err = c.insert(ctx, "INSERT INTO {db}.reports (vehicle_id, ts, hash, earliness, fields) FORMAT RowBinary", encodeRows(some))
		rows = rows[len(some):]
	}
	if err == nil {
		c.failedAt.Store(nil)
	} else if ctx.Err() == nil {
		c.failedAt.Store(new(time.Now()))
	}
	return err
}

// fitting returns how many of the first rows fit one insert.
func fitting(rows []Row) int {
	days, last := map[int64]bool{}, int64(-1)
	for i := range rows {
		if day := rows[i].TS / dayMillis; day != last {
			if days[day], last = true, day; len(days) > daysInInsert {
				return i
			}
		}
	}
	return len(rows)
}

// fixedBytes is the four integers that start a row in RowBinary.
const fixedBytes = 4 * 8

func encodeRows(rows []Row) []byte {
	size := 0
	for i := range rows {
		size += fixedBytes + binary.MaxVarintLen32 + len(rows[i].Fields)
	}
	out := make([]byte, 0, size)
	for i := range rows {
		r := &rows[i]
		for _, n := range [...]int64{r.Vehicle, r.TS, r.Hash, math.MaxInt64 - r.ReceivedAt} {
			out = binary.LittleEndian.AppendUint64(out, uint64(n))
		}
		out = append(binary.AppendUvarint(out, uint64(len(r.Fields))), r.Fields...)
	}
	return out
}

func decodeRows(rows []Row, in []byte) ([]Row, error) {
	for len(in) > 0 {
		size, width := binary.Uvarint(in[min(fixedBytes, len(in)):])
		if width <= 0 || size > uint64(len(in)-fixedBytes-width) {
			return nil, errors.New("ClickHouse's reply ends inside a row")
		}
		column := func(i int) int64 { return int64(binary.LittleEndian.Uint64(in[8*i:])) }
		end := fixedBytes + width + int(size)
		rows = append(rows, Row{
			Vehicle: column(0), Report: model.Report{TS: column(1), Fields: in[fixedBytes+width : end : end]},
			Hash: column(2), ReceivedAt: math.MaxInt64 - column(3),
		})
		in = in[end:]
	}
	return rows, nil
}

// Read implements Store. ClickHouse sorts all rows of a range before it takes the first, so a wide
// range is read in stretches: one day that has rows, then four, then sixteen.
func (c *ClickHouse) Read(ctx context.Context, vehicle int64, after Place, to int64, limit int) (rows []Row, err error) {
	var days []int64
	if to/dayMillis-after.TS/dayMillis > 1 {
		if days, err = c.days(ctx, after.TS/dayMillis, to/dayMillis); err != nil {
			return nil, err
		}
	}
	for stretch := 1; stretch < len(days); stretch *= 4 {
		end := days[stretch] * dayMillis
		if rows, err = c.readStretch(ctx, rows, vehicle, after, end-1, limit); err != nil || len(rows) == limit {
			return rows, err
		}
		after, days = Before(end), days[stretch:]
	}
	return c.readStretch(ctx, rows, vehicle, after, to, limit)
}

func (c *ClickHouse) readStretch(ctx context.Context, rows []Row, vehicle int64, after Place, to int64, limit int) ([]Row, error) {
	reply, err := c.send(ctx, fmt.Sprintf(`SELECT vehicle_id, ts, hash, earliness, fields FROM {db}.reports
		WHERE vehicle_id = %d AND ts >= %d AND ts <= %d AND (ts > %[2]d OR hash > %[4]d)
		ORDER BY ts, hash, earliness DESC LIMIT 1 BY ts, hash LIMIT %d FORMAT RowBinary`, vehicle, after.TS, to, after.Hash, limit-len(rows)), nil)
	if err != nil {
		return nil, err
	}
	return decodeRows(rows, reply)
}

// days lists the partitions from one day to another, in order.
func (c *ClickHouse) days(ctx context.Context, first, last int64) ([]int64, error) {
	return c.integers(ctx, "SELECT DISTINCT toInt64OrZero(partition) AS day FROM %s AND day >= %d AND day <= %d ORDER BY day", c.parts(), first, last)
}

func (c *ClickHouse) parts() string {
	return "system.parts WHERE database = '" + c.database + "' AND table = 'reports' AND active"
}
