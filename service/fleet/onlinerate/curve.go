package onlinerate

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/fleet/live"
)

// OnlineRate is the online rate of a scope over the last 24 hours.
type OnlineRate struct {
	Points []Point `json:"points" doc:"Oldest first, ending with the present. They are a minute apart, and closer in the last hour; a wider gap means that no node ran."`
}

// Point is the vehicles that were online, of those registered, at one time.
type Point struct {
	At     time.Time `json:"at"`
	Online int64     `json:"online"`
	Total  int64     `json:"total"`
}

// Curve returns the online rate of the caller's scope. A vehicle counts where it belonged at the time.
func (r *Recorder) Curve(ctx context.Context) OnlineRate {
	scope, samples := live.ScreenScope(ctx), r.kept()
	summed, _ := r.curves.Get(scope.Key()) // only samples that are new since then need summing
	points := make([]Point, len(samples), len(samples)+1)
	for i, s := range samples {
		for len(summed) > 0 && summed[0].At.UnixMilli() < s.at {
			summed = summed[1:]
		}
		if len(summed) > 0 && summed[0].At.UnixMilli() == s.at {
			points[i] = summed[0]
		} else {
			points[i] = s.within(scope)
		}
	}
	r.curves.Set(scope.Key(), points)
	present := r.view.Summary(ctx, 0)
	if len(points) == 0 || present.At.After(points[len(points)-1].At) {
		points = append(points, Point{At: present.At, Online: int64(present.Online), Total: int64(present.Total)})
	}
	return OnlineRate{Points: points}
}

// sample holds three varints for each department in order of id: the step from the last id, the
// vehicles, and those online. A day of 2,000 departments then takes about 8 MB.
type sample struct {
	at     int64
	counts []byte
}

type tallies map[int64]*struct{ total, online uint64 }

func (t tallies) count(dept int64, online bool) {
	tally := t[dept]
	if tally == nil {
		tally = &struct{ total, online uint64 }{}
		t[dept] = tally
	}
	if tally.total++; online {
		tally.online++
	}
}

func (t tallies) encode() []byte {
	counts, previous := []byte{}, int64(0)
	for _, dept := range slices.Sorted(maps.Keys(t)) {
		counts = binary.AppendUvarint(counts, uint64(dept-previous))
		counts = binary.AppendUvarint(binary.AppendUvarint(counts, t[dept].total), t[dept].online)
		previous = dept
	}
	return counts
}

func (s sample) within(scope model.Scope) Point {
	p, rest, depts := Point{At: time.UnixMilli(s.at).UTC()}, s.counts, scope.Depts
	next := func() int64 {
		number, size := binary.Uvarint(rest)
		if rest = rest[max(size, 0):]; size <= 0 {
			rest = nil
		}
		return int64(number)
	}
	for dept := int64(0); len(rest) > 0; {
		dept += next()
		total, online := next(), next()
		for len(depts) > 0 && depts[0] < dept {
			depts = depts[1:]
		}
		if scope.All || len(depts) > 0 && depts[0] == dept {
			p.Total, p.Online = p.Total+total, p.Online+online
		}
	}
	return p
}
