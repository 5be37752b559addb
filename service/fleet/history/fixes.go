package history

import (
	"iter"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
)

const (
	// A hop is a jump if it is longer than minJump and faster than maxSpeed. Receivers that repeat a fix
	// catch up by hundreds of metres in a second, and that distance was really driven.
	minJump  = 2000.0      // metres
	maxSpeed = 400.0 / 3.6 // metres a second
	// lookahead is how many wrong fixes in a row can be told from a real move, such as by air freight.
	lookahead = 16
)

// Fix is a row that has a position.
type Fix struct {
	Row
	Point orb.Point
}

// Metres returns the distance to another fix, the short way round.
func (f *Fix) Metres(to *Fix) float64 { return geo.DistanceHaversine(f.Point, to.Point) }

func (f *Fix) jumpsTo(to *Fix) bool { return IsJump(f.Metres(to), to.TS-f.TS) }

// Fixes yields the rows that have a position, without those that jump far away and back.
func Fixes(rows iter.Seq2[Row, error]) iter.Seq2[Fix, error] {
	return func(yield func(Fix, error) bool) {
		var sane *Fix // the last that was yielded
		var ahead []Fix
		pass := func(keep int) bool {
			for len(ahead) > keep {
				if wrong := strays(sane, ahead); wrong > 0 {
					ahead = ahead[wrong:]
					continue
				}
				if sane, ahead = &ahead[0], ahead[1:]; !yield(*sane, nil) {
					return false
				}
			}
			return true
		}
		for row, err := range rows {
			if err != nil {
				yield(Fix{}, err)
				return
			}
			if lat, lon, ok := row.Fields.Position(); ok {
				if ahead = append(ahead, Fix{Row: row, Point: orb.Point{lon, lat}}); !pass(lookahead) {
					return
				}
			}
		}
		pass(0)
	}
}

// strays counts the wrong fixes at the start of ahead, which follow sane unless that is nil.
func strays(sane *Fix, ahead []Fix) int {
	if sane == nil {
		if len(ahead) > 2 && ahead[0].jumpsTo(&ahead[1]) && ahead[0].jumpsTo(&ahead[2]) && !ahead[1].jumpsTo(&ahead[2]) &&
			!slices.ContainsFunc(ahead[3:], func(f Fix) bool { return !ahead[0].jumpsTo(&f) }) {
			return 1
		}
		return 0
	}
	away := sane.Metres(&ahead[0])
	if away <= minJump {
		return 0
	}
	jumped := sane.jumpsTo(&ahead[0])
	for back := 1; back < len(ahead); back++ {
		// After a long stop the way out can look possible, and only the way back shows the fault.
		if sane.Metres(&ahead[back]) < away/4 && (jumped || ahead[back-1].jumpsTo(&ahead[back])) {
			return back
		}
	}
	return 0
}
