package trip

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"odograph/model"
	"odograph/service/fleet/history"
	"odograph/service/store"
)

const (
	// Every time zone's midnight falls on the start of a quarter of an hour.
	quarterMillis = 15 * 60_000
	dayQuarters   = 96
	dayMillis     = dayQuarters * quarterMillis
)

// quarters is what a vehicle drove in one UTC day: for each quarter in which it moved, in order,
// the quarter's number in one byte and the decimetres in four.
type quarters []byte

const quarterSize = 5

func (q quarters) add(quarter byte, metres float64) quarters {
	if len(q) == 0 || q[len(q)-quarterSize] != quarter {
		q = append(q, quarter, 0, 0, 0, 0)
	}
	sum := q[len(q)-quarterSize+1:]
	binary.BigEndian.PutUint32(sum, binary.BigEndian.Uint32(sum)+uint32(math.Round(metres*10)))
	return q
}

// all yields each quarter's number and metres.
func (q quarters) all() iter.Seq2[int64, float64] {
	return func(yield func(int64, float64) bool) {
		for len(q) >= quarterSize && yield(int64(q[0]), float64(binary.BigEndian.Uint32(q[1:]))/10) {
			q = q[quarterSize:]
		}
	}
}

// progress is how far a vehicle's fixes have been followed. A day's row keeps it as of that day's end,
// which is where summing the next day again starts from.
type progress struct {
	Follower
	Last history.Place
}

func (p *progress) encode() []byte {
	data, _ := binary.Append(nil, binary.BigEndian, p) // its size is fixed
	return data
}

func (p *progress) decode(data []byte) error {
	_, err := binary.Decode(data, binary.BigEndian, p)
	return err
}

// tally is one vehicle's sums for the day of its last fix.
type tally struct {
	progress
	quarters quarters
}

func (t *tally) day() int64 { return t.Last.TS / dayMillis }

// take adds a fix that comes after the last. A hop counts for the quarter in which it ends.
func (t *tally) take(r model.Report, place history.Place) {
	if r.TS/dayMillis != t.day() {
		t.quarters = t.quarters[:0]
	}
	t.Last = place
	if hop, _ := t.Take(r); hop.Metres > 0 {
		t.quarters = t.quarters.add(byte(r.TS%dayMillis/quarterMillis), hop.Metres)
	}
}

// dayRows are copies of tallies, on their way to the table.
type dayRows []any

var dayColumns = []string{"day", "vehicle_id", "quarters", "follower", "through"}

func (rows dayRows) add(vehicle int64, t *tally, through uint64) dayRows {
	return append(rows, t.day(), vehicle, slices.Clone([]byte(t.quarters)), t.encode(), int64(through))
}

// bulk leaves alone a row that holds more of the journal, so a node that has lost its turn can undo nothing.
func (rows dayRows) bulk() store.Bulk {
	return store.Bulk{Table: "distance_days", Columns: dayColumns, Values: rows, ReplaceBy: "through"}
}

// vehicleDay names a row.
type vehicleDay struct{ VehicleID, Day int64 }

func repairBulk(days ...vehicleDay) store.Bulk {
	bulk := store.Bulk{Table: "distance_repairs", Columns: []string{"vehicle_id", "day"}}
	for _, d := range days {
		bulk.Values = append(bulk.Values, d.VehicleID, d.Day)
	}
	return bulk
}
