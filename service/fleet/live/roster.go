package live

import (
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
)

const (
	// noGroup marks a vehicle that is deleted, or whose first report overtook its registration.
	noGroup int32 = 0

	movingSpeed = 1 * gaugeScale // km/h; below it, a parked receiver's drift would count
	rateSeconds = 5              // reports a second are averaged over this many
)

// roster is the view's data. The view's lock guards it.
type roster struct {
	slots   model.ByVehicle[slot]
	count   int // of the slots in use
	groups  []group
	groupAt map[groupKey]int32
	fleets  map[int64]model.FleetChange
	timeout time.Duration
}

type slot struct {
	lastknown.Presence
	motion    motion
	id        int64
	names     string // the VIN and the plate, in one allocation
	seq       uint64
	revision  int64
	group     int32
	vinLength uint8
	enabled   bool
	alarming  bool
}

func (s *slot) vin() string   { return s.names[:s.vinLength] }
func (s *slot) plate() string { return s.names[s.vinLength:] }

type groupKey struct{ dept, fleet int64 }

// group is the vehicles that share a department and a fleet. Sums are kept for each.
type group struct {
	groupKey
	timeout  int64 // milliseconds
	arrivals [rateSeconds + 1]struct{ second, reports int64 }
}

func newRoster(timeout time.Duration) *roster {
	return &roster{
		groupAt: map[groupKey]int32{}, fleets: map[int64]model.FleetChange{},
		groups: []group{noGroup: {timeout: timeout.Milliseconds()}}, timeout: timeout,
	}
}

func (r *roster) find(id int64) *slot {
	if s := r.slots.Find(id); s != nil && s.id != 0 {
		return s
	}
	return nil
}

func (r *roster) slot(id int64) *slot {
	s := r.slots.At(id)
	if s.id == 0 {
		s.id, r.count = id, r.count+1
	}
	return s
}

func (r *roster) apply(batch *journal.Batch) {
	for i := range batch.Entries {
		switch e := &batch.Entries[i]; {
		case lastknown.Concerns(e):
			s := r.slot(e.Vehicle)
			if s.Apply(batch, i); s.names == "" {
				s.names, s.vinLength = string(e.VIN), uint8(len(e.VIN))
			}
			if e.Kind == journal.KindReport {
				s.seq = max(s.seq, batch.Seq)
				s.motion.takeReport(e.Report())
				r.groups[s.group].countReport(e.At / 1000)
			}
		case e.Kind == journal.KindVehicleChange:
			var changes model.RegistryChanges
			if e.Decode(&changes) == nil {
				r.change(changes)
			}
		case e.Kind == journal.KindNodeGone:
			var gone journal.NodeGone
			if e.Decode(&gone) == nil {
				r.loseNode(gone)
			}
		}
	}
}

func (r *roster) loseNode(gone journal.NodeGone) {
	for _, page := range r.slots.Pages() {
		for i := range page {
			page[i].LoseNode(gone)
		}
	}
}

func (r *roster) change(changes model.RegistryChanges) {
	for _, fleet := range changes.Fleets {
		if fleet.Revision > r.fleets[fleet.ID].Revision {
			r.fleets[fleet.ID] = fleet
		}
	}
	if len(changes.Fleets) > 0 {
		for i := range r.groups {
			r.groups[i].timeout = r.fleetTimeout(r.groups[i].fleet)
		}
	}
	for _, vehicle := range changes.Vehicles {
		r.register(vehicle)
	}
}

// register keeps a deleted vehicle's slot, so that a change that was overtaken cannot bring it back.
func (r *roster) register(c model.VehicleChange) *slot {
	s := r.slot(c.ID)
	if c.Revision > s.revision {
		s.names, s.vinLength = c.VIN+c.Plate, uint8(len(c.VIN))
		s.revision, s.enabled, s.group = c.Revision, c.Enabled, noGroup
		if !c.Deleted {
			s.group = r.group(groupKey{dept: c.DeptID, fleet: c.FleetID})
		}
	}
	return s
}

func (r *roster) restore(c model.VehicleChange, record lastknown.Record) {
	s := r.register(c)
	s.Presence, s.seq = record.Presence, record.Seq
	s.motion.takeState(record.State)
}

func (r *roster) group(key groupKey) int32 {
	at, known := r.groupAt[key]
	if !known {
		at = int32(len(r.groups))
		r.groups, r.groupAt[key] = append(r.groups, group{groupKey: key, timeout: r.fleetTimeout(key.fleet)}), at
	}
	return at
}

func (r *roster) fleetTimeout(fleet int64) int64 {
	if own := r.fleets[fleet].OnlineTimeoutSeconds; own > 0 {
		return int64(own) * 1000
	}
	return r.timeout.Milliseconds()
}

func (r *roster) markAlarming(ids []int64, is bool) {
	for _, id := range ids {
		r.slot(id).alarming = is
	}
}

type flags uint8

const (
	online flags = 1 << iota
	offline
	neverSeen
	connected
	moving
	charging
	alarming
)

func (f flags) has(flag flags) bool { return f&flag != 0 }

// one returns 1 if the flag is set, for counting.
func (f flags) one(flag flags) int32 { return int32(min(f&flag, 1)) }

func (r *roster) flags(s *slot, now int64) (is flags) {
	switch {
	case s.SeenAt == 0:
		is = offline | neverSeen
	case s.SeenAt+r.groups[s.group].timeout <= now:
		is = offline
	case s.motion.gauges[speedGauge] >= movingSpeed:
		is = online | moving
	default:
		is = online
	}
	if is.has(online) && s.motion.gauges[chargingGauge] != 0 {
		is |= charging
	}
	if s.Connection != 0 {
		is |= connected
	}
	if s.alarming {
		is |= alarming
	}
	return is
}

func (r *roster) describe(s *slot, now int64) Vehicle {
	g := &r.groups[s.group]
	v := Vehicle{
		ID: s.id, DeptID: g.dept, FleetID: g.fleet, VIN: s.vin(), Enabled: s.enabled,
		Connected: s.Connection != 0, SeenAt: s.SeenAt, Seq: s.seq,
	}
	if s.SeenAt != 0 {
		v.OnlineUntil = s.SeenAt + g.timeout
	}
	v.Online = v.OnlineUntil > now
	v.Node, v.Ended = s.LastConnection()
	return v
}

func (s *slot) setAside(reason string, now int64) (count int64) {
	for _, c := range s.SetAside() {
		if c.Current(now) && (reason == anyReason || reason == c.Reason) {
			count += c.Count
		}
	}
	return count
}

func (g *group) countReport(second int64) {
	a := &g.arrivals[second%int64(len(g.arrivals))]
	if a.second < second {
		a.second, a.reports = second, 0
	}
	if a.second == second {
		a.reports++
	}
}

// recentReports counts those of the last rateSeconds whole seconds.
func (g *group) recentReports(second int64) (reports int64) {
	for _, a := range g.arrivals {
		if second-rateSeconds <= a.second && a.second < second {
			reports += a.reports
		}
	}
	return reports
}
