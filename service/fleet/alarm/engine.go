package alarm

import (
	"slices"
	"time"

	"odograph/model"
	"odograph/service/fleet/fence"
	"odograph/service/fleet/live"
	"odograph/service/fleet/trip"
)

// engine applies the rules to reports. It does no I/O, and allocates only to raise or clear an alarm,
// or for a vehicle's first marks.
type engine struct {
	*book
	memory
	vehicle    func(id int64) live.Vehicle
	lastChange int64
	// checkpointDue is set by a change that neither the alarm rows nor a replay would bring back.
	checkpointDue bool

	raised, cleared []Alarm // not yet stored; a cleared one has only its id, its rule and its end
	here, there     []fence.Hit
}

// sighting is the report that is being judged.
type sighting struct {
	*watch
	id  int64
	ts  int64
	seq uint64
}

func (e *engine) take(id int64, r model.Report, seq uint64) {
	s := sighting{watch: e.watch(id), id: id, ts: r.TS, seq: seq}
	if r.TS < s.Newest {
		return
	}
	s.Newest = r.TS
	hop, moved := s.Follower.Take(r)
	for i := range e.byField {
		e.checkField(s, &e.byField[i], r.Fields)
	}
	if len(e.ofFences) > 0 && (moved || len(s.Marks) > 0 && s.Follower.MovedAt != 0) {
		e.checkFences(s, hop, moved)
	}
	if len(s.Marks) > 0 {
		s.tidy()
	}
}

func (e *engine) checkField(s sighting, f *fieldRules, fields model.Fields) {
	var value model.Value
	if f.tag == model.TagExtra {
		value = fields.Find(f.name)
	} else {
		value = fields.Get(f.tag)
	}
	number, isNumber := value.Float()
	text, isText := value.Text()
	for _, r := range f.rules {
		var is verdict
		switch {
		case s.seq <= r.AfterSeq:
			continue
		case isText && r.isText:
			is = r.judgeText(text)
		case isNumber && !r.isText:
			is = r.judge(number)
		default:
			continue
		}
		m := s.find(r.ID)
		if m == nil && is == holding && r.covers(e.vehicle(s.id)) {
			m = s.mark(r.ID)
		}
		if m != nil && e.advance(s, r, m, is) {
			e.raise(s.id, r, m, s.ts, r.Field, value.String())
		}
	}
}

// advance moves a mark on, clears its alarm if that is over, and tells whether one is due.
func (e *engine) advance(s sighting, r *activeRule, m *mark, is verdict) (due bool) {
	if is != holding {
		if m.Since = 0; is == over && m.Alarm != 0 && s.ts > m.Flipped {
			e.clear(m, s.ts, byCondition)
		}
		return false
	}
	if m.Since == 0 {
		m.Since = s.ts
	}
	return m.Alarm == 0 && s.ts-m.Since >= r.duration && s.ts > m.Flipped
}

func (e *engine) checkFences(s sighting, hop trip.Hop, moved bool) {
	e.here, e.there = e.fences.AppendHits(e.here[:0], s.Follower.At), e.there[:0]
	if !moved {
		e.there = append(e.there, e.here...)
	} else if hop.Left != 0 {
		e.there = e.fences.AppendHits(e.there, hop.From)
	}
	if len(e.here)+len(e.there)+len(s.Marks) == 0 {
		return
	}
	for _, r := range e.ofFences {
		if s.seq > r.AfterSeq {
			e.checkCrossing(s, r, moved)
		}
	}
}

// checkCrossing counts a vehicle as inside from when it passes the line until it is past the margin.
// Only a move can start a condition: a fence that is drawn round a vehicle, or away from it, cannot.
func (e *engine) checkCrossing(s sighting, r *activeRule, moved bool) {
	in, near := r.find(e.here)
	from, _ := r.find(e.there)
	m := s.find(r.ID)
	if m == nil {
		if !moved || (in == nil) == (from == nil) || !r.covers(e.vehicle(s.id)) {
			return
		}
		m = s.mark(r.ID)
	}
	was := from != nil || m.Inside
	if in != nil {
		m.Fence = in.ID
	} else if from != nil {
		m.Fence = from.ID
	}
	m.Inside = in != nil || was && near
	is := over
	if m.Inside == (r.Kind == kindEnter) && (moved && was != m.Inside || m.Since != 0 || m.Alarm != 0) {
		is = holding
	}
	if e.advance(s, r, m, is) {
		e.raise(s.id, r, m, s.ts, e.fenceNames[m.Fence], "")
	}
}

func (e *engine) raise(id int64, r *activeRule, m *mark, at int64, subject, value string) {
	v := e.vehicle(id)
	if !r.covers(v) {
		m.Since = 0
		return
	}
	e.lastChange++
	m.Alarm, m.Flipped = e.lastChange, at
	a := Alarm{
		ID: m.Alarm, VehicleID: id, VIN: v.VIN, DeptID: v.DeptID, RuleID: r.ID, RuleName: r.Name, Kind: r.Kind, Severity: r.Severity,
		Subject: subject, Value: model.Clip(value, maxValueBytes), RaisedAt: time.UnixMilli(at).UTC(),
	}
	if f := &e.watch(id).Follower; f.MovedAt != 0 {
		a.Lat, a.Lon = new(f.At.Lat()), new(f.At.Lon())
	}
	e.raised = append(e.raised, a)
}

func (e *engine) clear(m *mark, at int64, by string) {
	at = max(at, m.Flipped)
	if m.Alarm == dismissed {
		e.checkpointDue = true
	} else {
		e.lastChange++
		ended := time.UnixMilli(at).UTC()
		e.cleared = append(e.cleared, Alarm{ID: m.Alarm, RuleID: m.Rule, RaisedAt: ended, ClearedAt: &ended, ClearedBy: by, ClearedChange: e.lastChange})
	}
	m.Alarm, m.Since, m.Flipped = 0, 0, at
}

// release ends a vehicle's marks of the rules that no longer cover it.
func (e *engine) release(id int64, now int64) {
	w, v := e.watch(id), e.vehicle(id)
	w.Marks = slices.DeleteFunc(w.Marks, func(m mark) bool {
		r := e.byID[m.Rule]
		switch {
		case r != nil && r.covers(v):
			return false
		case m.Alarm != 0 && r == nil:
			e.clear(&m, now, byRule)
		case m.Alarm != 0:
			e.clear(&m, now, byVehicle)
		}
		return true
	})
}
