package live

import (
	"slices"
	"time"

	"odograph/model"
)

// point is a vehicle with a position.
type point struct {
	cell     uint64
	id       int64
	lat, lon int32
	group    int32
	is       flags
}

// atlas is a digest of the roster by place.
type atlas struct {
	at     time.Time
	points []point // in the order of their cells
	spare  []point // for sorting; each atlas hands it on to the next
	groups []groupKey
	layers shares[layerKey, atlas, *layer]
}

type layerKey struct {
	scope string
	fleet int64
}

func (v *View) survey(at time.Time, previous *atlas) *atlas {
	now := at.UnixMilli()
	a := &atlas{at: at.UTC(), points: make([]point, 0, v.size())}
	v.scan(func(r *roster, s *slot) {
		for i := len(a.groups); i < len(r.groups); i++ {
			a.groups = append(a.groups, r.groups[i].groupKey)
		}
		if m := &s.motion; m.placed() {
			a.points = append(a.points, point{cell: cellOf(m.lat, m.lon), id: s.id, lat: m.lat, lon: m.lon, group: s.group, is: r.flags(s, now)})
		}
	})
	if previous != nil {
		a.spare = previous.spare
	}
	if a.sortByCell(); previous != nil {
		a.layers.inherit(a, &previous.layers)
	}
	return a
}

// sortByCell is a radix sort, since it runs every second.
func (a *atlas) sortByCell() {
	const digitBits = 10
	points, spare := a.points, slices.Grow(a.spare[:0], len(a.points))[:len(a.points)]
	for shift := 0; shift < 2*finestLevel; shift += digitBits {
		var next [1 << digitBits]int
		for i := range points {
			next[points[i].cell>>shift%(1<<digitBits)]++
		}
		start := 0
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for i := range points {
			digit := points[i].cell >> shift % (1 << digitBits)
			spare[next[digit]] = points[i]
			next[digit]++
		}
		points, spare = spare, points
	}
	a.points, a.spare = points, spare
}

// layer is the points that one scope sees, with running totals, so that a cell of any size is
// summed by two searches and a subtraction.
type layer struct {
	points []point
	before []tally // before[i] sums points[:i*stride]
}

const stride = 16

type tally struct {
	lat, lon                int64
	count, online, alarming int32
}

func (t *tally) add(p *point) {
	t.lat += int64(p.lat)
	t.lon += int64(p.lon)
	t.count++
	t.online += p.is.one(online)
	t.alarming += p.is.one(alarming)
}

func (a *atlas) layer(scope model.Scope, fleet int64) *layer {
	return a.layers.get(a, layerKey{scope: scope.Key(), fleet: fleet}, func(a *atlas) *layer {
		l := &layer{points: a.points}
		if !scope.All || fleet != 0 {
			l.points = a.within(scope, fleet)
		}
		l.before = make([]tally, 1, len(l.points)/stride+1)
		var running tally
		for i := range l.points {
			if running.add(&l.points[i]); running.count%stride == 0 {
				l.before = append(l.before, running)
			}
		}
		return l
	})
}

func (a *atlas) within(scope model.Scope, fleet int64) (points []point) {
	seen := make([]bool, len(a.groups))
	for i, g := range a.groups {
		seen[i] = g.in(scope, fleet)
	}
	for i := range a.points {
		if seen[a.points[i].group] {
			points = append(points, a.points[i])
		}
	}
	return points
}

// run returns where a cell's points start and end.
func (l *layer) run(cell uint64, level int) (from, to int) {
	shift := 2 * (finestLevel - level)
	return l.search(cell << shift), l.search((cell + 1) << shift)
}

func (l *layer) search(cell uint64) int {
	at, _ := slices.BinarySearchFunc(l.points, cell, func(p point, cell uint64) int { return int(int64(p.cell - cell)) })
	return at
}

func (l *layer) sum(from, to int) tally {
	a, b := l.sumBefore(from), l.sumBefore(to)
	return tally{lat: b.lat - a.lat, lon: b.lon - a.lon, count: b.count - a.count, online: b.online - a.online, alarming: b.alarming - a.alarming}
}

func (l *layer) sumBefore(end int) tally {
	t := l.before[end/stride]
	for i := end - end%stride; i < end; i++ {
		t.add(&l.points[i])
	}
	return t
}
