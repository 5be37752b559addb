package history

import (
	"cmp"
	"context"
	"math"
	"slices"

	"odograph/model"
)

// Track is where a vehicle went.
type Track struct {
	Points []TrackPoint `json:"points" doc:"Oldest first. Each was really reported."`
	Fixes  int          `json:"fixes" doc:"In the range, before thinning."`
}

// TrackPoint is one report's position, with what else it said of the drive.
type TrackPoint struct {
	TS      int64    `json:"ts"`
	Lat     float64  `json:"lat"`
	Lon     float64  `json:"lon"`
	Speed   *float64 `json:"speed,omitempty"`
	Heading *float64 `json:"heading,omitempty"`
	Soc     *float64 `json:"soc,omitempty"`
}

// Track returns at most limit fixes, chosen so that moving evenly from each to the next stays closest
// to where the vehicle was at every moment. That keeps stops as well as corners.
func (s *Service) Track(ctx context.Context, r Range, limit int) (Track, error) {
	sp, err := s.resolve(ctx, r)
	if err != nil {
		return Track{}, err
	}
	var track Track
	var kept []Fix
	for fix, err := range Fixes(s.walk(ctx, sp)) {
		if err != nil {
			return Track{}, err
		}
		if len(kept) == 4*limit {
			kept = thinTrack(kept, 2*limit)
		}
		fix.Fields = slices.Clone(fix.Fields) // else it keeps its whole page from ClickHouse in memory
		kept = append(kept, fix)
		track.Fixes++
	}
	kept = thinTrack(kept, limit)
	track.Points = make([]TrackPoint, len(kept))
	for i, fix := range kept {
		track.Points[i] = TrackPoint{
			TS: fix.TS, Lat: fix.Point.Lat(), Lon: fix.Point.Lon(),
			Speed: fix.number(model.TagSpeed), Heading: fix.number(model.TagHeading), Soc: fix.number(model.TagSoc),
		}
	}
	return track, nil
}

func (r *Row) number(tag model.Tag) *float64 {
	if value, ok := r.Fields.Get(tag).Float(); ok {
		return &value
	}
	return nil
}

// thinTrack is Douglas-Peucker with distances taken at equal times, which orb's simplifiers cannot do.
func thinTrack(fixes []Fix, limit int) []Fix {
	if len(fixes) <= limit {
		return fixes
	}
	last := len(fixes) - 1
	weights := make([]float64, len(fixes))
	weights[0], weights[last] = math.Inf(1), math.Inf(1)
	weigh(fixes, weights, math.MaxFloat64)

	order := make([]int, len(fixes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	slices.Sort(order[:limit])
	for i, at := range order[:limit] {
		fixes[i] = fixes[at]
	}
	return fixes[:limit]
}

// weigh gives each inner fix the error of leaving it out, capped by that of the fix that split off its stretch.
func weigh(fixes []Fix, weights []float64, ceiling float64) {
	first, last := &fixes[0], &fixes[len(fixes)-1]
	east, north := shortWay(last.Point.Lon()-first.Point.Lon()), last.Point.Lat()-first.Point.Lat()
	narrowing, span := math.Cos(first.Point.Lat()*math.Pi/180), float64(max(last.TS-first.TS, 1))
	worst, split := 0.0, 0
	for i := 1; i < len(fixes)-1; i++ {
		f := &fixes[i]
		share := float64(f.TS-first.TS) / span
		dx := shortWay(f.Point.Lon()-first.Point.Lon()-share*east) * narrowing
		dy := f.Point.Lat() - first.Point.Lat() - share*north
		if off := dx*dx + dy*dy; off > worst {
			worst, split = off, i
		}
	}
	if split > 0 {
		weights[split] = min(worst, ceiling)
		weigh(fixes[:split+1], weights[:split+1], weights[split])
		weigh(fixes[split:], weights[split:], weights[split])
	}
}

// shortWay brings a difference of longitudes within ±180°.
func shortWay(degrees float64) float64 { return degrees - 360*math.Round(degrees/360) }
