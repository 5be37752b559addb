package state

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"odograph/cache"
	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
	"odograph/service/fleet/live"
	"odograph/service/fleet/vehicle"
)

const (
	fleetPageLife    = 3 * time.Second
	fleetPages       = 256
	maxKeptPageBytes = 512 << 10
)

// State describes what the Reader returns as JSON.
type State struct {
	VIN        string           `json:"vin"`
	Plate      string           `json:"plate,omitempty"`
	Online     bool             `json:"online" doc:"Something arrived within the online timeout."`
	Connected  bool             `json:"connected"`
	LastSeenAt *time.Time       `json:"lastSeenAt" doc:"When anything last arrived."`
	Source     string           `json:"source" enum:"redis,consumer,database,none" doc:"The tier that answered; none if the vehicle has never reported."`
	Stale      bool             `json:"stale" doc:"A newer report is known to exist, but could not be read."`
	TS         *int64           `json:"ts" doc:"The newest report's time, in epoch milliseconds."`
	PositionTS *int64           `json:"positionTs" doc:"The position's time, in epoch milliseconds."`
	Telemetry  map[string]any   `json:"telemetry" doc:"The newest value of each field."`
	FieldTimes map[string]int64 `json:"fieldTimes,omitempty" doc:"Each field's own time, if asked for."`
}

// Reader reads states within the caller's scope.
type Reader struct {
	journal  *journal.Journal
	table    *lastknown.Table
	redis    *cache.Client
	view     *live.View
	vehicles *vehicle.Service

	rowReads     *semaphore.Weighted
	pages        cache.Memory[[]byte]
	pageReads    singleflight.Group
	tiers, local *cache.Counters
}

// NewReader returns a reader.
func NewReader(j *journal.Journal, table *lastknown.Table, redis *cache.Client, view *live.View, vehicles *vehicle.Service) *Reader {
	return &Reader{
		journal: j, table: table, redis: redis, view: view, vehicles: vehicles,
		rowReads: semaphore.NewWeighted(maxRowReads), tiers: redis.Counters("state"), local: redis.Counters("fleet state"),
		pages: cache.NewMemory[[]byte](fleetPages, fleetPageLife),
	}
}

// Vehicle returns a State as JSON.
func (r *Reader) Vehicle(ctx context.Context, vin string, withFieldTimes bool) ([]byte, error) {
	profile, err := r.vehicles.Lookup(ctx, live.PermissionVehicles, vin)
	if err != nil {
		return nil, err
	}
	current := r.view.CatchUp(ctx)
	readings := []reading{r.start(profile.ID, profile.VIN)}
	if err := r.fetch(ctx, readings); err != nil {
		return nil, err
	}
	one := &readings[0]
	reply := one.appendMembers(append(make([]byte, 0, len(one.best.public)+256), '{'), profile.Plate, current)
	if withFieldTimes {
		times, err := one.best.fieldTimes()
		if err != nil {
			return nil, err
		}
		reply = append(append(reply, `,"fieldTimes":`...), times...)
	}
	return append(reply, '}'), nil
}

// Fleet returns a page of a fleet's States as JSON. The states may be three seconds old; the members are not.
func (r *Reader) Fleet(ctx context.Context, fleet int64, q model.ListQuery) ([]byte, error) {
	members, total, err := r.vehicles.Members(ctx, live.PermissionVehicles, fleet, q.Offset(), q.Size)
	if err != nil {
		return nil, err
	}
	// The members are the key, so a change of membership or of scope is another page.
	ids := strconv.AppendInt(nil, total, 36)
	for _, member := range members {
		ids = strconv.AppendInt(append(ids, ','), member.ID, 36)
	}
	key := string(ids)
	if page, kept := r.pages.Get(key); kept {
		r.local.Local.Add(1)
		return page, nil
	}
	page, err, _ := r.pageReads.Do(key, func() (any, error) {
		r.local.Redis.Add(1)
		page, err := r.page(context.WithoutCancel(ctx), members, total)
		if err == nil && len(page) <= maxKeptPageBytes {
			r.pages.Set(key, page)
		}
		return page, err
	})
	return page.([]byte), err
}

func (r *Reader) page(ctx context.Context, members []vehicle.Member, total int64) ([]byte, error) {
	current := r.view.CatchUp(ctx)
	readings := make([]reading, len(members))
	for i, member := range members {
		readings[i] = r.start(member.ID, member.VIN)
	}
	if err := r.fetch(ctx, readings); err != nil {
		return nil, err
	}
	page := []byte(`{"items":[`)
	for i := range readings {
		if i > 0 {
			page = append(page, ',')
		}
		page = append(readings[i].appendMembers(append(page, '{'), members[i].Plate, current), '}')
	}
	return append(strconv.AppendInt(append(page, `],"total":`...), total, 10), '}'), nil
}

func (r *Reader) start(id int64, vin string) reading {
	viewed := r.view.Position()
	known := r.view.Vehicle(id)
	known.VIN = vin // the view may not have heard of a new vehicle yet
	return reading{Vehicle: known, viewed: viewed}
}

// appendMembers appends those of a State, without the braces. A VIN and a source need no escaping.
func (r *reading) appendMembers(dst []byte, plate string, viewIsCurrent bool) []byte {
	dst = append(append(append(dst, `"vin":"`...), r.VIN...), '"')
	if plate != "" {
		quoted, _ := json.Marshal(plate) // a text cannot fail
		dst = append(append(dst, `,"plate":`...), quoted...)
	}
	dst = strconv.AppendBool(append(dst, `,"online":`...), r.Online)
	dst = strconv.AppendBool(append(dst, `,"connected":`...), r.Connected)
	if dst = append(dst, `,"lastSeenAt":`...); r.SeenAt == 0 {
		dst = append(dst, "null"...)
	} else {
		dst = append(time.UnixMilli(r.SeenAt).UTC().AppendFormat(append(dst, '"'), time.RFC3339Nano), '"')
	}
	dst = append(append(append(dst, `,"source":"`...), r.source...), '"')
	dst = strconv.AppendBool(append(dst, `,"stale":`...), r.behind() || !viewIsCurrent)
	return append(append(dst, ','), r.best.public...)
}
