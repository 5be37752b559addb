package command

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

const (
	defaultTTL = 60 // seconds
	maxOpen    = 50 // commands that one vehicle may have open
	chunk      = 500
)

var (
	errDisabled     = model.Conflict("vehicle_disabled", "the vehicle %s is disabled", "车辆 %s 已停用")
	errPlanEnded    = model.Conflict("plan_ended", "the plan of %s has ended", "车辆 %s 的套餐已到期")
	errNotConnected = model.Conflict("not_connected",
		"%s is not connected; set queue to wait for it until the deadline", "车辆 %s 未连接；可设置 queue，在截止时间前等待其上线")
	errTooManyOpen = model.Conflict("too_many_commands",
		"%s has too many open commands; wait for them or cancel some", "车辆 %s 未完成的指令过多，请等待或取消一部分")
	errFleetSize = model.Conflict("fleet_size_differs",
		"the fleet has %d vehicles, not the %d expected; nothing was sent", "车队有 %d 辆车，与预期的 %d 辆不符，未发送任何指令").At("expected")
)

// Order is what a sender asks for.
type Order struct {
	Type       string              `json:"type" minLength:"1" maxLength:"64"`
	Params     model.CommandParams `json:"params,omitempty"`
	TTLSeconds int                 `json:"ttlSeconds,omitempty" minimum:"1" maximum:"604800" doc:"The deadline, from now; 60 if absent."`
	Queue      bool                `json:"queue,omitempty" doc:"Wait until the deadline for a vehicle that is not connected."`
}

// FleetOrder is an Order for every vehicle of a fleet that is in the sender's scope.
type FleetOrder struct {
	Order
	Expected int `json:"expected" minimum:"1" doc:"How many vehicles that is. Any other number sends nothing."`
}

// Broadcast is the outcome of a FleetOrder.
type Broadcast struct {
	Batch    string         `json:"batch" doc:"Filters the trail to these commands."`
	Accepted int            `json:"accepted"`
	Refused  map[string]int `json:"refused" doc:"By reason."`
}

// Call is the payload of model.TopicCommand: vehicles whose commands are worth a look.
type Call struct {
	VINs []string `json:"vins"`
}

// Send gives one vehicle a command. One that is refused is an error, and stays in the trail.
func (s *Service) Send(ctx context.Context, vin string, o Order) (model.Command, error) {
	profile, err := s.Vehicles.Lookup(ctx, MaySend, vin)
	if err != nil {
		return model.Command{}, err
	}
	draft, err := s.draft(ctx, o)
	if err != nil {
		return model.Command{}, err
	}
	var refusal error
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		placed, refusals, err := s.place(tx, draft, o.Queue, []model.Profile{profile})
		if err == nil {
			draft, refusal = placed[0], refusals[0]
		}
		return err
	})
	if err != nil {
		return model.Command{}, err
	}
	audit.Record(ctx, title(draft), nil, draft)
	if refusal != nil {
		return model.Command{}, refusal
	}
	return draft, nil
}

// SendToFleet gives each vehicle a command of its own, all in one transaction.
func (s *Service) SendToFleet(ctx context.Context, fleetID int64, o FleetOrder) (Broadcast, error) {
	fleet, err := s.Vehicles.Fleet(ctx, MayBroadcast, fleetID)
	if err != nil {
		return Broadcast{}, err
	}
	draft, err := s.draft(ctx, o.Order)
	if err != nil {
		return Broadcast{}, err
	}
	draft.Batch = rand.Text()
	outcome := Broadcast{Batch: draft.Batch, Refused: map[string]int{}}
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		var members []model.Profile
		query := store.InScope(tx.Table("vehicles").Where("fleet_id = ?", fleetID), "dept_id", model.ScopeOf(ctx, MayBroadcast))
		found := query.Select("id, vin, dept_id, enabled, plan_expires_at").FindInBatches(&members, chunk, func(*gorm.DB, int) error {
			placed, _, err := s.place(tx, draft, o.Queue, members)
			outcome.count(placed)
			return err
		})
		if found.Error == nil && found.RowsAffected != int64(o.Expected) {
			return errFleetSize.With(found.RowsAffected, o.Expected)
		}
		return found.Error
	})
	if err != nil {
		return Broadcast{}, err
	}
	audit.Record(ctx, "command "+o.Type+" to fleet "+fleet.Name, nil, struct {
		FleetOrder
		Broadcast
	}{o, outcome})
	return outcome, nil
}

func (b *Broadcast) count(placed []model.Command) {
	for _, c := range placed {
		if c.Status == model.CommandRefused {
			b.Refused[c.Reason]++
		} else {
			b.Accepted++
		}
	}
}

// draft checks an order and returns its command, for no vehicle yet.
func (s *Service) draft(ctx context.Context, o Order) (model.Command, error) {
	if err := s.validate(ctx, o); err != nil {
		return model.Command{}, err
	}
	if o.Params == nil {
		o.Params = model.CommandParams{}
	}
	s.Live.CatchUp(ctx) // so that a vehicle which has just connected to another node counts
	caller, now := model.CallerOf(ctx), stamp(s.Clock)
	return model.Command{
		Type: o.Type, Params: o.Params, Status: model.CommandQueued, SenderID: caller.UserID, Sender: caller.Username,
		CreatedAt: now, ExpiresAt: now.Add(time.Duration(cmp.Or(o.TTLSeconds, defaultTTL)) * time.Second),
	}, nil
}

// place stores a copy of the draft for each vehicle, queued or refused, and calls on their nodes.
func (s *Service) place(tx *store.Tx, draft model.Command, queue bool, vehicles []model.Profile) (placed []model.Command, refusals []error, err error) {
	ids := make([]int64, len(vehicles))
	for i, v := range vehicles {
		ids[i] = v.ID
	}
	var swamped []int64
	err = tx.Model(&model.Command{}).Where("vehicle_id IN ? AND status IN ?", ids, openStatuses).
		Group("vehicle_id").Having("COUNT(*) >= ?", maxOpen).Pluck("vehicle_id", &swamped).Error
	if err != nil {
		return nil, nil, err
	}
	var call Call
	placed, refusals = make([]model.Command, len(vehicles)), make([]error, len(vehicles))
	for i, v := range vehicles {
		c := draft
		c.VehicleID, c.VIN, c.DeptID = v.ID, v.VIN, v.DeptID
		if why := s.obstacle(v, draft.CreatedAt, queue, swamped); why != nil {
			c.Status, c.Reason, c.EndedAt, refusals[i] = model.CommandRefused, why.Code, &draft.CreatedAt, why.With(v.VIN)
		} else {
			call.VINs = append(call.VINs, v.VIN)
		}
		placed[i] = c
	}
	if err := tx.Create(&placed).Error; err != nil || len(call.VINs) == 0 {
		return placed, refusals, err
	}
	payload, err := json.Marshal(call)
	if err != nil {
		return nil, nil, err
	}
	return placed, refusals, tx.Publish(model.TopicCommand, payload)
}

func (s *Service) obstacle(v model.Profile, now time.Time, queue bool, swamped []int64) *model.Error {
	switch {
	case !v.Enabled:
		return errDisabled
	case v.PlanEnded(now):
		return errPlanEnded
	case !queue && !s.Live.Status(v.ID).Connected && !s.Devices.Connected(v.VIN):
		return errNotConnected
	case slices.Contains(swamped, v.ID):
		return errTooManyOpen
	}
	return nil
}
