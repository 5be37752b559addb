// Package trip owns what positions say about driving: which moves are real, trips and stops, and
// the distance of each day.
//
// It promises that the figures depend only on which reports a vehicle has, not on their order or on
// repeats, and that neither a wild fix nor a parked receiver's jitter adds any distance.
package trip

import (
	"time"

	"odograph/model"
	"odograph/service/fleet/history"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/vehicle"
	"odograph/service/setting"
	"odograph/service/store"
)

// Parts are what the service is built on.
type Parts struct {
	DB        *store.DB
	Journal   *journal.Journal
	History   history.Store
	Vehicles  *vehicle.Service
	Settings  *setting.Service
	Retention time.Duration // history's
	Now       model.Clock
}

// Service finds trips, and keeps and reads the daily sums.
type Service struct {
	Parts
	reads *history.Service
	pace  *journal.Pace
}

// New returns the service. Every node runs Run.
func New(p Parts) *Service {
	return &Service{Parts: p, reads: history.New(p.History, p.Vehicles, p.Retention, p.Now), pace: journal.NewPace(p.Journal)}
}
