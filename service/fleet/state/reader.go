package state

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"

	"odograph/cache"
	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
	"odograph/service/fleet/live"
	"odograph/service/fleet/vehicle"
)

const (
	fleetPageLife   = 3 * time.Second
	fleetPagesBytes = 32 << 20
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
	pages        *otter.Cache[pageKey, []byte]
	tiers, local *cache.Counters
}

// pageKey holds the members themselves, so a change of membership or scope is a different page.
type pageKey struct {
	members string
	total   int64
}

// NewReader returns a reader.
func NewReader(j *journal.Journal, table *lastknown.Table, redis *cache.Client, view *live.View, vehicles *vehicle.Service) *Reader {
	return &Reader{
		journal: j, table: table, redis: redis, view: view, vehicles: vehicles,
		rowReads: semaphore.NewWeighted(maxRowReads), tiers: redis.Counters("state"), local: redis.Counters("fleet state"),
		pages: otter.Must(&otter.Options[pageKey, []byte]{
			MaximumWeight:    fleetPagesBytes,
			Weigher:          func(key pageKey, page []byte) uint32 { return uint32(len(key.members) + len(page)) },
			ExpiryCalculator: otter.ExpiryWriting[pageKey, []byte](fleetPageLife),
		}),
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
	var ids []byte
	for _, member := range members {
		ids = strconv.AppendInt(append(ids, ','), member.ID, 36)
	}
	key := pageKey{members: string(ids), total: total}
	if page, kept := r.pages.GetIfPresent(key); kept {
		r.local.Local.Add(1)
		return page, nil
	}
	return r.pages.Get(context.WithoutCancel(ctx), key, otter.LoaderFunc[pageKey, []byte](func(ctx context.Context, key pageKey) ([]byte, error) {
		r.local.Redis.Add(1)
		return r.page(ctx, members, key.total)
	}))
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
	known := r.view.Vehicle(id)
	known.VIN = vin // the view may not have heard of a new vehicle yet
	return reading{Vehicle: known}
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
