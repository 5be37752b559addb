// Package command sends orders to vehicles and keeps their trail.
//
// Commands wait in the database, which is the record. The package promises that a status never
// moves backwards, that nothing is sent after its deadline or once cancelled, and that only the
// vehicle itself can make a command delivered or give it a result.
package command

import (
	"context"
	"strings"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/fleet/live"
	"odograph/service/fleet/vehicle"
	"odograph/service/store"
)

// The permissions.
const (
	MayList      = "command:list"
	MaySend      = "command:add"
	MayBroadcast = "command:broadcast"
)

var (
	errNotFound = model.NotFound("command_not_found", "there is no such command", "指令不存在")
	errTooLate  = model.Conflict("command_not_queued",
		"only a queued command can be cancelled, and this one is %s", "只能取消排队中的指令，该指令的状态为 %s")
)

// Devices is this node's device endpoint, which in turn calls the Courier.
type Devices interface {
	// Connected tells whether the vehicle has a connection to this node.
	Connected(vin string) bool
	// Listening returns the vehicle's id if a connection to this node takes its commands, and else 0.
	Listening(vin string) int64
	// Deliver sends a command without blocking.
	Deliver(Delivery)
}

// Service is what operators do with commands.
type Service struct {
	Parts
	cached *cache.Through[model.Command]
}

// Parts are what the service stands on.
type Parts struct {
	DB       *store.DB
	Vehicles *vehicle.Service
	Live     *live.View
	Devices  Devices
	// MoreTypes returns the types that an administrator has added.
	MoreTypes func(context.Context) ([]Type, error)
	Clock     model.Clock
}

// New returns the service.
func New(parts Parts, caches *cache.Client) *Service {
	return &Service{Parts: parts, cached: cache.NewThrough(caches, cache.Options[model.Command]{
		Name: "command", TTL: 2 * defaultTTL * time.Second, NotFound: errNotFound,
		// A copy of an open command could be behind what another node has already shown.
		Current: func(_ string, c *model.Command) bool { return c != nil && !c.Status.Open() },
	})}
}

// Get returns a command to whoever may list commands, or send them, for its vehicle.
func (s *Service) Get(ctx context.Context, id int64) (model.Command, error) {
	return s.find(ctx, id, model.ScopeOf(ctx, MayList).Union(model.ScopeOf(ctx, MaySend)))
}

// find applies the scope to where the vehicle is now, or where it was if it has been deleted.
func (s *Service) find(ctx context.Context, id int64, scope model.Scope) (model.Command, error) {
	c, err := s.cached.Get(ctx, cache.CommandKey(id), func(ctx context.Context) (c model.Command, err error) {
		err = s.DB.Query(ctx).Take(&c, id).Error
		return c, store.Found(err, errNotFound)
	})
	if err != nil || scope.All {
		return c, err
	}
	dept := c.DeptID
	if profile, err := s.Vehicles.Profile(ctx, c.VIN); err == nil && profile.ID == c.VehicleID {
		dept = profile.DeptID
	} else if err != nil && !model.IsNotFound(err) {
		return model.Command{}, err
	}
	if !scope.Has(dept) {
		return model.Command{}, errNotFound
	}
	return c, nil
}

// Query filters the trail.
type Query struct {
	model.ListQuery
	VIN    string `query:"vin" maxLength:"32"`
	Type   string `query:"type" maxLength:"64"`
	Status string `query:"status" enum:"queued,sent,delivered,succeeded,failed,expired,timeout,cancelled,refused"`
	Batch  string `query:"batch" maxLength:"32"`
}

// List returns the trail, newest first.
func (s *Service) List(ctx context.Context, q Query) (model.Page[model.Command], error) {
	query := s.Vehicles.RowsInScope(ctx, s.DB.Query(ctx), model.ScopeOf(ctx, MayList), "commands.dept_id")
	query = store.Filter(query, "vin = ?", strings.ToUpper(q.VIN))
	query = store.Filter(query, "type = ?", q.Type)
	query = store.Filter(query, "status = ?", q.Status)
	query = store.Filter(query, "batch = ?", q.Batch)
	return store.List[model.Command](query, q.ListQuery, store.Listing{
		Search: []string{"vin", "sender"},
		Sorts:  map[string]string{"createdAt": "id", "vin": "vin", "status": "status", "type": "type"},
	})
}

// Cancel withdraws a command that has not been sent.
func (s *Service) Cancel(ctx context.Context, id int64) (model.Command, error) {
	before, err := s.find(ctx, id, model.ScopeOf(ctx, MaySend))
	if err != nil {
		return model.Command{}, err
	}
	var after model.Command
	err = amend(ctx, s.DB, []int64{id}, func(c *model.Command) bool {
		queued := c.Status == model.CommandQueued
		if queued {
			c.Status, c.EndedAt = model.CommandCancelled, new(stamp(s.Clock))
		}
		after = *c
		return queued
	})
	if err == nil && after.Status != model.CommandCancelled {
		err = errTooLate.With(after.Status)
	}
	if err != nil {
		return model.Command{}, err
	}
	audit.Record(ctx, title(after), before, after)
	return after, nil
}

// Prune deletes the commands of more than a year ago, and returns how many.
func (s *Service) Prune(ctx context.Context) (int64, error) {
	return s.DB.Prune(ctx, "commands", "created_at", stamp(s.Clock).AddDate(-1, 0, 0))
}

func title(c model.Command) string { return "command " + c.Type + " to " + c.VIN }

// stamp is the time as the database keeps it.
func stamp(clock model.Clock) time.Time { return clock().UTC().Truncate(time.Millisecond) }
