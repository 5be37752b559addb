package event

import (
	"context"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
	"odograph/service/store"
)

const (
	consumerName     = "events"
	connectionsTable = "connection_events"
	setAsideTable    = "set_aside_reports"

	writeRows = 2000

	// With more set-aside reports than flood in one run, as from a faulty firmware on a whole fleet,
	// each vehicle stores one an hour. The live view still counts them all.
	flood      = 500
	floodPause = time.Hour
)

// Run stores the journal's events whenever it is this node's turn, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	r := &recorder{
		db: s.db, lastSetAside: map[int64]int64{},
		connections: bound{table: connectionsTable, keep: 100},
		setAside:    bound{table: setAsideTable, keep: 20},
	}
	return s.journal.Consume(ctx, consumerName, func(ctx context.Context, reader *journal.Reader) error {
		return s.pace.Run(ctx, reader, func(ctx context.Context, batches []*journal.Batch, _ bool) error {
			err := r.record(ctx, batches)
			if err == nil {
				reader.Commit(reader.Position())
			}
			return err
		})
	})
}

type recorder struct {
	db                    *store.DB
	connections, setAside bound
	lastSetAside          map[int64]int64 // by vehicle, when the last stored one arrived
}

type placed struct {
	*journal.Entry
	seq   int64
	index int
}

func (r *recorder) record(ctx context.Context, batches []*journal.Batch) error {
	var connections, setAside []placed
	for _, batch := range batches {
		for i := range batch.Entries {
			switch e := &batch.Entries[i]; e.Kind {
			case journal.KindConnected, journal.KindDisconnected, journal.KindRefused:
				connections = append(connections, placed{e, int64(batch.Seq), i})
			case journal.KindNodeGone:
				// A node that stopped in good order has recorded the end of each of its connections.
				if gone := (journal.NodeGone{}); e.Decode(&gone) != nil || !gone.Left {
					connections = append(connections, placed{e, int64(batch.Seq), i})
				}
			case journal.KindSetAside:
				setAside = append(setAside, placed{e, int64(batch.Seq), i})
			default:
			}
		}
	}
	if err := r.write(ctx, &r.connections, r.connections.newest(connections), connectionColumns, connectionValues); err != nil {
		return err
	}
	setAside = r.sample(r.setAside.newest(setAside))
	if err := r.write(ctx, &r.setAside, setAside, setAsideColumns, setAsideValues); err != nil {
		return err
	}
	for _, e := range setAside {
		r.lastSetAside[e.Vehicle] = e.At
	}
	return nil
}

func (r *recorder) sample(setAside []placed) []placed {
	if len(setAside) <= flood {
		return setAside
	}
	taken := map[int64]bool{}
	return slices.DeleteFunc(setAside, func(e placed) bool {
		skip := taken[e.Vehicle] || e.At-r.lastSetAside[e.Vehicle] < floodPause.Milliseconds()
		taken[e.Vehicle] = true
		return skip
	})
}

var kindNames = map[journal.Kind]string{
	journal.KindConnected: "connected", journal.KindDisconnected: "disconnected", journal.KindRefused: "refused", journal.KindNodeGone: "disconnected",
}

var (
	connectionColumns = []string{"vin", "kind", "reason", "node", "address", "client_id", "gateway"}
	setAsideColumns   = []string{"reason", "fields", "payload"}
)

// unreadable is the reason of a damaged entry, which no later try could read. Its row still says whose it was, and when.
const unreadable = "unreadable"

func connectionOf(e placed) (c journal.Connection) {
	var gone journal.NodeGone
	if e.Kind == journal.KindNodeGone && e.Decode(&gone) == nil {
		return journal.Connection{Node: gone.Node, Reason: lastknown.ReasonNodeLost}
	}
	if e.Decode(&c) != nil {
		return journal.Connection{Reason: unreadable}
	}
	return c
}

func connectionValues(e placed) []any {
	c := connectionOf(e)
	return []any{
		model.Clip(string(e.VIN), 64), kindNames[e.Kind], model.Clip(c.Reason, 64),
		model.Clip(c.Node, 255), model.Clip(c.Address, 64), model.Clip(c.ClientID, 255), c.Gateway,
	}
}

func setAsideValues(e placed) []any {
	var s journal.SetAside
	if e.Decode(&s) != nil {
		s.Reason = unreadable
	}
	return []any{s.Reason, model.Clip(s.Fields, 1024), s.Payload}
}

// write stores the entries, with the columns that both tables have and those that decode gives.
func (r *recorder) write(ctx context.Context, b *bound, entries []placed, columns []string, decode func(placed) []any) error {
	rows := store.Bulk{Table: b.table, Columns: append([]string{"seq", "entry", "vehicle_id", "at"}, columns...)}
	for some := range slices.Chunk(entries, writeRows) {
		rows.Values = rows.Values[:0]
		for _, e := range some {
			rows.Values = append(append(rows.Values, e.seq, e.index, e.Vehicle, time.UnixMilli(e.At).UTC()), decode(e)...)
		}
		err := r.db.Tx(ctx, func(tx *store.Tx) error {
			if err := r.db.InsertBulkIn(ctx, tx, rows); err != nil {
				return err
			}
			return b.trim(tx, some)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
