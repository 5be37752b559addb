package trip

import (
	"context"
	"iter"
	"math"
	"time"

	"github.com/paulmach/orb"

	"odograph/model"
	"odograph/service/fleet/history"
)

// shortestTrip is in metres. Less is a manoeuvre, and part of a stop.
const shortestTrip = 200

// Trip is a drive between two stops.
type Trip struct {
	StartedAt  time.Time `json:"startedAt"`
	EndedAt    time.Time `json:"endedAt"`
	DistanceKm float64   `json:"distanceKm"`
	Start      TripEnd   `json:"start"`
	End        TripEnd   `json:"end"`
	MaxSpeed   *float64  `json:"maxSpeed,omitempty" doc:"The highest that was reported, in km/h."`
	SocUsed    *float64  `json:"socUsed,omitempty" doc:"In points of charge; negative if it gained some."`
}

// TripEnd is where a trip began or ended.
type TripEnd struct {
	Lat float64  `json:"lat"`
	Lon float64  `json:"lon"`
	Soc *float64 `json:"soc,omitempty"`
}

// Stop is the time between two trips.
type Stop struct {
	StartedAt time.Time `json:"startedAt"`
	EndedAt   time.Time `json:"endedAt"`
	Lat       float64   `json:"lat"`
	Lon       float64   `json:"lon"`
	SocGained *float64  `json:"socGained,omitempty" doc:"In points of charge; negative if it lost some."`
}

// Trips is a stretch of one vehicle's history.
type Trips struct {
	Items []Trip     `json:"items" doc:"Oldest first. A trip that runs past from or to is cut there."`
	Stops []Stop     `json:"stops" doc:"The stop after each trip but the last."`
	Next  *time.Time `json:"next" doc:"If the limit was reached, the from of the next page."`
}

// Trips finds at most limit trips in a range that the caller may read.
func (s *Service) Trips(ctx context.Context, r history.Range, limit int) (Trips, error) {
	rows, err := s.reads.Rows(ctx, r)
	if err != nil {
		return Trips{}, err
	}
	return findTrips(rows, limit)
}

func findTrips(rows iter.Seq2[history.Row, error], limit int) (Trips, error) {
	c := cutter{trips: []Trip{}}
	for row, err := range rows {
		if err != nil {
			return Trips{}, err
		}
		if c.take(row.Report); len(c.trips) > limit {
			break
		}
	}
	c.finish()
	found := Trips{Items: c.trips, Stops: []Stop{}}
	if len(c.trips) > limit {
		found.Items, found.Next = c.trips[:limit], &c.trips[limit].StartedAt
	}
	for i := 1; i < len(found.Items); i++ {
		before, after := found.Items[i-1], found.Items[i]
		found.Stops = append(found.Stops, Stop{
			StartedAt: before.EndedAt, EndedAt: after.StartedAt, Lat: before.End.Lat, Lon: before.End.Lon,
			SocGained: difference(after.Start.Soc, before.End.Soc),
		})
	}
	return found, nil
}

// cutter cuts a vehicle's hops into trips.
type cutter struct {
	follower Follower
	soc      *float64 // the last that was reported
	socThere *float64 // as of the follower's SeenAt
	fastest  *float64 // since then
	open     Trip
	metres   float64 // of the open trip; 0 if there is none
	trips    []Trip
}

func (c *cutter) take(r model.Report) {
	if soc, ok := r.Fields.Get(model.TagSoc).Float(); ok && (c.soc == nil || soc != *c.soc) {
		c.soc = new(soc)
	}
	if speed, ok := r.Fields.Get(model.TagSpeed).Float(); ok && (c.fastest == nil || speed > *c.fastest) {
		c.fastest = new(speed)
	}
	if hop, moved := c.follower.Take(r); moved {
		if hop.Metres == 0 || hop.Left-c.open.EndedAt.UnixMilli() >= stopAfter {
			c.finish()
		}
		if hop.Metres > 0 {
			c.extend(hop, r.TS)
		}
	}
	if c.follower.SeenAt == r.TS {
		c.socThere, c.fastest = c.soc, nil
	}
}

func (c *cutter) extend(hop Hop, ts int64) {
	if c.metres == 0 {
		c.open = Trip{StartedAt: time.UnixMilli(hop.Left).UTC(), Start: tripEnd(hop.From, c.socThere)}
	}
	c.metres += hop.Metres
	c.open.EndedAt, c.open.End = time.UnixMilli(ts).UTC(), tripEnd(c.follower.At, c.soc)
	if c.open.Start.Soc == nil {
		c.open.Start.Soc = c.soc
	}
	if c.open.MaxSpeed == nil || c.fastest != nil && *c.fastest > *c.open.MaxSpeed {
		c.open.MaxSpeed = c.fastest
	}
}

func (c *cutter) finish() {
	if c.metres >= shortestTrip {
		c.open.DistanceKm, c.open.SocUsed = kilometres(c.metres), difference(c.open.Start.Soc, c.open.End.Soc)
		c.trips = append(c.trips, c.open)
	}
	c.metres = 0
}

func tripEnd(p orb.Point, soc *float64) TripEnd { return TripEnd{Lat: p.Lat(), Lon: p.Lon(), Soc: soc} }

func kilometres(metres float64) float64 { return math.Round(metres) / 1000 }

func difference(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(math.Round((*a-*b)*100) / 100)
}
