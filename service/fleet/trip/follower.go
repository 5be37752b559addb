package trip

import (
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"

	"odograph/model"
	"odograph/service/fleet/history"
)

// Distances are in metres, and times in milliseconds.
const (
	drivingSpeed = 5.0 // km/h; a parked receiver reports up to about this

	// A fix is a move once it is this far from the last one that was.
	drivingStep = 20.0
	parkedStep  = 100.0 // also for a report without a speed

	// Unless the vehicle says that it is driving, such moves wait for a second fix.
	spike   = 300.0
	longWay = 50_000.0

	// A hop that is too fast, or longer than farthest, is believed only when fixes have stayed there so long.
	farthest      = 500_000.0
	relocateAfter = 5 * 60_000
	relocateFixes = 3

	// stopAfter is the rest, or the silence, that ends a trip.
	stopAfter = 5 * 60_000
)

// Follower follows one vehicle's fixes, oldest first, and keeps the position that it believes.
// It never looks ahead, so that alarms, trips and running sums all see the same moves.
// Each vehicle has two in memory, and its fields are stored.
type Follower struct {
	At      orb.Point
	MovedAt int64 // when it came there; 0 before the first fix
	SeenAt  int64 // when it was last known to be there
	FixAt   int64 // the last fix, believed or not
	Trusted bool  // a second fix has borne out the first

	// The fixes in a row that were not believed, but agree with each other.
	Doubts     uint8      // up to relocateFixes
	DoubtedFor int32      // from the first of them to the last, up to relocateAfter
	Doubted    [2]float32 // the last, to within two metres
}

// Hop is a move that is believed. It ends at the follower's At and MovedAt.
type Hop struct {
	From   orb.Point
	Left   int64   // 0 for a vehicle's first fix
	Metres float64 // 0 if the way is unknown, or was not driven
}

// Take follows a report, and tells whether the vehicle has moved.
func (f *Follower) Take(r model.Report) (hop Hop, moved bool) {
	lat, lon, placed := r.Fields.Position()
	if !placed {
		return Hop{}, false
	}
	p := orb.Point{lon, lat}
	if f.MovedAt == 0 {
		*f = Follower{At: p, MovedAt: r.TS, SeenAt: r.TS, FixAt: r.TS}
		return Hop{}, true
	}
	speed, _ := r.Fields.Get(model.TagSpeed).Float()
	driving, metres, took := speed >= drivingSpeed, distance(f.At, p), r.TS-f.SeenAt
	switch {
	case metres < drivingStep || !driving && metres < parkedStep:
		f.stay(r.TS, driving)
		return Hop{}, false
	case metres > farthest || history.IsJump(metres, took):
		if f.doubt(p, r.TS); !f.relocated() {
			return Hop{}, false
		}
		metres = 0
	case !driving && (metres > longWay || metres < spike && f.SeenAt > f.MovedAt):
		if f.doubt(p, r.TS); f.Doubts < 2 {
			return Hop{}, false
		}
	}
	if took > stopAfter && metres/float64(took)*3600 < drivingSpeed {
		metres = 0 // it turned up somewhere else, and nobody knows when it went
	}
	hop = Hop{From: f.At, Left: f.SeenAt, Metres: metres}
	*f = Follower{At: p, MovedAt: r.TS, SeenAt: r.TS, FixAt: r.TS, Trusted: true}
	return hop, true
}

// stay leaves SeenAt alone while driving: the receiver is repeating an old fix, and will catch up.
// After a silence, though, the vehicle is setting off from where it stood.
func (f *Follower) stay(ts int64, driving bool) {
	if !driving || ts-f.FixAt > stopAfter {
		f.SeenAt = ts
	}
	*f = Follower{At: f.At, MovedAt: f.MovedAt, SeenAt: f.SeenAt, FixAt: ts, Trusted: f.Trusted || ts > f.MovedAt}
}

func (f *Follower) doubt(p orb.Point, ts int64) {
	if f.Doubts == 0 || history.IsJump(distance(orb.Point{float64(f.Doubted[0]), float64(f.Doubted[1])}, p), ts-f.FixAt) {
		f.Doubts, f.DoubtedFor = 1, 0
	} else if ts > f.FixAt {
		f.Doubts, f.DoubtedFor = min(f.Doubts+1, relocateFixes), int32(min(int64(f.DoubtedFor)+ts-f.FixAt, relocateAfter))
	}
	f.Doubted, f.FixAt = [2]float32{float32(p[0]), float32(p[1])}, ts
}

func (f *Follower) relocated() bool {
	return f.Doubts >= relocateFixes && (!f.Trusted || f.DoubtedFor >= relocateAfter)
}

// distance goes the short way round. The flat formula is three times as quick, and exact enough for a short way.
func distance(a, b orb.Point) float64 {
	if metres := geo.Distance(a, b); metres < longWay {
		return metres
	}
	return geo.DistanceHaversine(a, b)
}
