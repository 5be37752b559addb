package command

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

const (
	// roundGap lets the look-ups of a whole fleet that subscribes at once share their queries.
	roundGap        = 20 * time.Millisecond
	retryGap        = time.Second
	maxMessageBytes = 512

	asideBadResult = "bad_result"
)

// Delivery is a command on its way to a vehicle.
type Delivery struct {
	ID, Vehicle int64
	VIN         string
	Deadline    time.Time
	Payload     []byte
}

// progress is the data of a KindCommandResult entry: a result, or without OK a mere delivery.
type progress struct {
	ID      int64  `json:"id"`
	OK      *bool  `json:"ok,omitempty"`
	Message string `json:"message,omitempty"`
}

// Courier carries commands to the vehicles on this node, and their answers to the journal.
type Courier struct {
	db      *store.DB
	journal *journal.Journal
	clock   model.Clock
	log     *slog.Logger

	mu     sync.Mutex
	due    map[string]struct{} // VINs to look up; at most the whole fleet
	signal chan struct{}
}

// NewCourier returns a courier, which does nothing until it is Run.
func NewCourier(db *store.DB, j *journal.Journal, clock model.Clock, log *slog.Logger) *Courier {
	return &Courier{db: db, journal: j, clock: clock, log: log, signal: make(chan struct{}, 1)}
}

// Wake has the courier look for these vehicles' commands soon. It does not block.
func (c *Courier) Wake(vins ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.due == nil {
		c.due = map[string]struct{}{}
	}
	for _, vin := range vins {
		c.due[vin] = struct{}{}
	}
	select {
	case c.signal <- struct{}{}:
	default:
	}
}

// Run delivers until ctx ends.
func (c *Courier) Run(ctx context.Context, devices Devices) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.signal:
		}
		c.mu.Lock()
		due := slices.Collect(maps.Keys(c.due))
		c.due = nil
		c.mu.Unlock()
		pause := roundGap
		for vins := range slices.Chunk(due, chunk) {
			if err := c.deliver(ctx, devices, vins); err != nil {
				c.log.Debug("commands could not be looked up; they will be tried again", "error", err)
				c.Wake(vins...)
				pause = retryGap
			}
		}
		store.Pause(ctx, pause)
	}
}

// deliver marks commands as sent before it sends them, so one that shows as cancelled or expired
// never left. One that was sent and not acknowledged goes again.
func (c *Courier) deliver(ctx context.Context, devices Devices, vins []string) error {
	var listening, ids []int64
	for _, vin := range vins {
		if id := devices.Listening(vin); id != 0 {
			listening = append(listening, id)
		}
	}
	if len(listening) == 0 {
		return nil
	}
	undelivered := []model.CommandStatus{model.CommandQueued, model.CommandSent}
	err := c.db.Query(ctx).Model(&model.Command{}).Where("vehicle_id IN ? AND status IN ?", listening, undelivered).Pluck("id", &ids).Error
	if err != nil {
		return err
	}
	var sending []Delivery
	err = amend(ctx, c.db, ids, func(command *model.Command) bool {
		now, first := stamp(c.clock), command.Status == model.CommandQueued
		if !slices.Contains(undelivered, command.Status) || !now.Before(command.ExpiresAt) {
			return false
		}
		if sending = append(sending, deliveryOf(command)); first {
			command.Status, command.SentAt = model.CommandSent, &now
		}
		return first
	})
	if err != nil {
		return err
	}
	for _, d := range sending {
		devices.Deliver(d)
	}
	return nil
}

func deliveryOf(c *model.Command) Delivery {
	payload, _ := json.Marshal(map[string]any{"id": c.ID, "type": c.Type, "params": c.Params, "expiresAt": c.ExpiresAt.UTC()}) // the params came as JSON
	return Delivery{ID: c.ID, Vehicle: c.VehicleID, VIN: c.VIN, Deadline: c.ExpiresAt, Payload: payload}
}

// Delivered records that the vehicle acknowledged a command. It does not block.
func (c *Courier) Delivered(d Delivery) {
	c.journal.Note(journal.Entries(nil).Add(journal.KindCommandResult, d.Vehicle, d.VIN, c.clock().UnixMilli(), progress{ID: d.ID}))
}

// Answered queues a vehicle's result for the journal, or sets it aside if it is none.
// Unless it fails, the waiter hears when that is on disk.
func (c *Courier) Answered(vehicle int64, vin string, payload []byte, waiter journal.Waiter, token uint32) error {
	var result struct {
		ID      json.Number // a device may send it back as text
		OK      *bool
		Message string
	}
	err := json.Unmarshal(payload, &result)
	id, _ := result.ID.Int64()
	kind, data := journal.KindCommandResult, any(progress{ID: id, OK: result.OK, Message: model.Clip(result.Message, maxMessageBytes)})
	if err != nil || id <= 0 || result.OK == nil {
		kind, data = journal.KindSetAside, journal.SetAside{Reason: asideBadResult, Payload: string(payload[:min(len(payload), model.MaxSetAsideBytes)])}
	}
	return c.journal.Append(journal.Entries(nil).Add(kind, vehicle, vin, c.clock().UnixMilli(), data), waiter, token)
}
