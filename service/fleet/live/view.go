// Package live owns the live view: each node's compact picture of every vehicle, kept up to date
// from the journal. It answers from memory alone, so it outlives both Redis and the database, and
// no summary or map reply grows with the fleet.
package live

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

// View is the live view of one node.
type View struct {
	db      *store.DB
	journal *journal.Journal
	now     model.Clock

	mu       sync.RWMutex
	roster   *roster
	alarming []int64       // sorted
	advanced chan struct{} // closed and replaced when applied rises
	applied  atomic.Uint64
	changes  atomic.Uint64 // rises whenever the sums might

	reader *journal.Reader
	sums   recent[sums]
	atlas  recent[atlas]
}

// New returns an empty view. Load fills it and Run keeps it up to date.
func New(db *store.DB, j *journal.Journal, now model.Clock, onlineTimeout time.Duration) *View {
	v := &View{db: db, journal: j, now: now, roster: newRoster(onlineTimeout), advanced: make(chan struct{})}
	v.sums.build, v.atlas.build = v.sum, v.survey
	return v
}

func (v *View) size() int {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.roster.count
}

// Status is what a list shows of a vehicle's present.
type Status struct {
	Online     bool       `json:"online" doc:"Something arrived within the online timeout."`
	Connected  bool       `json:"connected"`
	Moving     bool       `json:"moving"`
	Charging   bool       `json:"charging"`
	Alarming   bool       `json:"alarming"`
	LastSeenAt *time.Time `json:"lastSeenAt,omitempty"`
	Lat        *float64   `json:"lat,omitempty"`
	Lon        *float64   `json:"lon,omitempty"`
	Speed      *float64   `json:"speed,omitempty"`
	Soc        *float64   `json:"soc,omitempty"`
	SetAside   int64      `json:"setAside" doc:"Reports set aside, counted until a day passes without another."`
}

// Status describes the vehicle with this id. An unknown one has never been seen.
func (v *View) Status(id int64) Status {
	now := v.now().UnixMilli()
	v.mu.RLock()
	defer v.mu.RUnlock()
	s := v.roster.find(id)
	if s == nil {
		return Status{}
	}
	is := v.roster.flags(s, now)
	status := Status{
		Online: is.has(online), Connected: is.has(connected), Moving: is.has(moving), Charging: is.has(charging), Alarming: is.has(alarming),
		Speed: s.motion.gauge(speedGauge), Soc: s.motion.gauge(socGauge), SetAside: s.setAside(anyReason, now),
	}
	if s.SeenAt != 0 {
		status.LastSeenAt = new(time.UnixMilli(s.SeenAt).UTC())
	}
	if s.motion.placed() {
		status.Lat, status.Lon = new(degrees(int64(s.motion.lat))), new(degrees(int64(s.motion.lon)))
	}
	return status
}

// Vehicle is what the product's own work needs of a vehicle. Times are epoch milliseconds.
type Vehicle struct {
	ID, DeptID, FleetID int64
	VIN                 string
	Enabled             bool
	Online, Connected   bool
	SeenAt              int64  // 0 if nothing ever arrived
	OnlineUntil         int64  // SeenAt plus the online timeout
	Seq                 uint64 // of the last batch that held a report of it
	Node, Ended         string // of its newest connection; Ended is the reason, once it is over
}

// Vehicle returns the vehicle with this id. An unknown one has never been seen.
func (v *View) Vehicle(id int64) Vehicle {
	now := v.now().UnixMilli()
	v.mu.RLock()
	defer v.mu.RUnlock()
	if s := v.roster.find(id); s != nil {
		return v.roster.describe(s, now)
	}
	return Vehicle{ID: id}
}

// Each calls visit for every registered vehicle. visit must be quick and must not use the view.
func (v *View) Each(visit func(Vehicle)) {
	now := v.now().UnixMilli()
	v.scan(func(r *roster, s *slot) { visit(r.describe(s, now)) })
}

// Keying returns what a vehicle's keys in Redis need: its VIN, also once it is deleted, and how long it
// stays online after a report. The VIN is empty if nothing that the view has read names the vehicle.
func (v *View) Keying(id int64) (vin string, onlineTimeout time.Duration) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	group := noGroup
	if s := v.roster.find(id); s != nil {
		vin, group = s.vin(), s.group
	}
	return vin, time.Duration(v.roster.groups[group].timeout) * time.Millisecond
}

// FleetName returns the name of the fleet with this id, or "".
func (v *View) FleetName(id int64) string {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.roster.fleets[id].Name
}

const anyReason = "any"

// Filter picks vehicles by their present. An empty field picks all.
type Filter struct {
	Status   string // online, offline, connected, moving, charging, alarming or never
	SetAside string // any, or a reason
}

var statusFlags = map[string]flags{
	"online": online, "offline": offline, "connected": connected, "moving": moving,
	"charging": charging, "alarming": alarming, "never": neverSeen,
}

// Select returns the ids of the vehicles in the scope that pass the filter, in ascending order.
func (v *View) Select(scope model.Scope, filter Filter) []int64 {
	now, wanted := v.now().UnixMilli(), statusFlags[filter.Status]
	var ids []int64
	v.scan(func(r *roster, s *slot) {
		if (filter.Status == "" || r.flags(s, now).has(wanted)) &&
			(filter.SetAside == "" || s.setAside(filter.SetAside, now) > 0) && scope.Has(r.groups[s.group].dept) {
			ids = append(ids, s.id)
		}
	})
	slices.Sort(ids)
	return ids
}

// SetAlarming names all the vehicles that have an open alarm. Each node's view must be told.
func (v *View) SetAlarming(ids []int64) {
	sorted := slices.Sorted(slices.Values(ids))
	v.mu.Lock()
	defer v.mu.Unlock()
	v.roster.markAlarming(v.alarming, false)
	v.roster.markAlarming(sorted, true)
	v.alarming = sorted
	v.changes.Add(1)
}

// scan visits the registered vehicles. It lets go of the lock between pages: a waiting writer holds
// up every reader behind it, and a whole fleet takes milliseconds.
func (v *View) scan(visit func(*roster, *slot)) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	r := v.roster
	for _, page := range r.slots.Pages() {
		for i := range page {
			if s := &page[i]; s.group != noGroup {
				visit(r, s)
			}
		}
		v.mu.RUnlock()
		v.mu.RLock()
	}
}
