// Package event owns the records that explain a vehicle's silence: its connection events, and its
// reports that were set aside. It promises that both are bounded for each vehicle, however a device
// misbehaves, and that a flood of either does not hold up the journal.
package event

import (
	"context"
	"strings"
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/live"
	"odograph/service/fleet/vehicle"
	"odograph/service/store"
)

// KeptFor is how long both kinds of record are kept.
const KeptFor = 30 * 24 * time.Hour

// ConnectionEvent is a sign-in, its refusal or its end.
type ConnectionEvent struct {
	ID       int64     `json:"id"`
	VIN      string    `json:"vin" gorm:"column:vin" doc:"For a refusal, the user name that was tried."`
	At       time.Time `json:"at"`
	Kind     string    `json:"kind" enum:"connected,disconnected,refused"`
	Reason   string    `json:"reason"`
	Node     string    `json:"node"`
	Address  string    `json:"address"`
	ClientID string    `json:"clientId"`
	Gateway  bool      `json:"gateway"`
}

// SetAsideReport is a payload, a report or some fields that could not be stored.
type SetAsideReport struct {
	ID      int64     `json:"id"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason"`
	Fields  string    `json:"fields" doc:"The fields left out of a report that was otherwise kept, comma-separated."`
	Payload string    `json:"payload" doc:"The first 2,048 bytes."`
}

// Service stores the records, and lists them within the caller's scope.
type Service struct {
	db       *store.DB
	journal  *journal.Journal
	pace     *journal.Pace
	vehicles *vehicle.Service
	now      model.Clock
}

// New returns the service. Every node runs Run.
func New(db *store.DB, j *journal.Journal, vehicles *vehicle.Service, now model.Clock) *Service {
	return &Service{db: db, journal: j, pace: journal.NewPace(j), vehicles: vehicles, now: now}
}

// ConnectionQuery filters connection events.
type ConnectionQuery struct {
	model.ListQuery
	VIN    string    `query:"vin" maxLength:"64"`
	Kind   string    `query:"kind" enum:"connected,disconnected,refused"`
	Reason string    `query:"reason" maxLength:"64"`
	Node   string    `query:"node" maxLength:"255"`
	From   time.Time `query:"from"`
	To     time.Time `query:"to"`
}

// Connections lists connection events, newest first. Those that belong to no vehicle need a scope of everything.
func (s *Service) Connections(ctx context.Context, q ConnectionQuery) (model.Page[ConnectionEvent], error) {
	query := s.vehicles.RowsInScope(ctx, s.db.Query(ctx), model.ScopeOf(ctx, live.PermissionVehicles), "NULL")
	if vin := strings.TrimSpace(q.VIN); vin != "" {
		profile, err := s.vehicles.Lookup(ctx, live.PermissionVehicles, vin)
		if err != nil && !model.IsNotFound(err) {
			return model.Page[ConnectionEvent]{}, err
		}
		query = query.Where("vehicle_id IN ? AND vin = ?", []int64{0, profile.ID}, vin)
	}
	query = store.Filter(store.Filter(store.Filter(query, "kind = ?", q.Kind), "reason = ?", q.Reason), "node = ?", q.Node)
	query = store.Filter(store.Filter(query, "at >= ?", q.From.UTC()), "at <= ?", q.To.UTC())
	s.pace.Await(ctx)
	return store.List[ConnectionEvent](query, q.ListQuery, store.Listing{
		Search: []string{"vin", "address", "client_id"}, Sorts: map[string]string{"at": "at"},
	})
}

// SetAsideQuery filters one vehicle's set-aside reports.
type SetAsideQuery struct {
	model.ListQuery
	VIN    string `path:"vin"`
	Reason string `query:"reason" maxLength:"64"`
}

// SetAside lists a vehicle's set-aside reports, newest first.
func (s *Service) SetAside(ctx context.Context, q SetAsideQuery) (model.Page[SetAsideReport], error) {
	profile, err := s.vehicles.Lookup(ctx, live.PermissionVehicles, q.VIN)
	if err != nil {
		return model.Page[SetAsideReport]{}, err
	}
	query := store.Filter(s.db.Query(ctx).Where("vehicle_id = ?", profile.ID), "reason = ?", q.Reason)
	s.pace.Await(ctx)
	return store.List[SetAsideReport](query, q.ListQuery, store.Listing{Search: []string{"payload"}, Sorts: map[string]string{"at": "at"}})
}

// Prune deletes the records that are older than KeptFor, and returns how many.
func (s *Service) Prune(ctx context.Context) (deleted int64, err error) {
	for _, table := range []string{connectionsTable, setAsideTable} {
		n, err := s.db.Prune(ctx, table, "at", s.now().Add(-KeptFor).UTC())
		if deleted += n; err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}
