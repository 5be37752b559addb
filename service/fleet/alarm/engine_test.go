package alarm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"odograph/model"
	"odograph/service/fleet/fence"
	"odograph/service/fleet/live"
)

// city has 1,000 fences, half of them polygons of 12 corners, within 50 km, and ten rules.
func city(random *rand.Rand) *book {
	var fences []Fence
	var ids []int64
	for id := range int64(1000) {
		centre := fence.Point{Lat: 31 + random.Float64()/2, Lon: 121 + random.Float64()/2}
		outline := fence.Outline{Shape: "circle", Points: []fence.Point{centre}, Radius: 400}
		if id%2 == 0 {
			outline = fence.Outline{Shape: "polygon"}
			for corner := range 12 {
				north, east := math.Sincos(float64(corner) * math.Pi / 6)
				outline.Points = append(outline.Points, fence.Point{Lat: centre.Lat + north/250, Lon: centre.Lon + east/250})
			}
		}
		fences, ids = append(fences, Fence{ID: id, Outline: outline}), append(ids, id)
	}
	rules := []Rule{{Kind: kindEnter, FenceIDs: ids}, {Kind: kindLeave, FenceIDs: ids}}
	for _, field := range []string{"soc", "speed", "voltage", "current", "batteryTemp", "motorTemp", "range", "tyre"} {
		rules = append(rules, Rule{Kind: kindThreshold, Field: field, Op: "<", Value: 1.0})
	}
	for i := range rules {
		rules[i].ID, rules[i].Scope = int64(i+1), model.Scope{All: true}
	}
	return newBook(rules, fences)
}

// traffic returns a function that gives the engine the next report of a fleet whose vehicles shuttle 100 m to and fro.
func traffic(b *book, vehicles int) (e *engine, next func()) {
	e = &engine{book: b, vehicle: func(id int64) live.Vehicle { return live.Vehicle{ID: id, DeptID: 1, Enabled: true} }}
	random, fields := rand.New(rand.NewPCG(2, 2)), make([]model.Fields, 2*vehicles)
	for id := range vehicles {
		lat, lon := 31+random.Float64()/2, 121+random.Float64()/2
		for end := range 2 {
			payload := fmt.Appendf(nil, `{"lat":%.6f,"lon":%.6f,"speed":36,"heading":90,"odometer":1234.5,"range":250,"soc":61.5,`+
				`"voltage":380.2,"current":41,"batteryTemp":28,"motorTemp":55,"gear":"D","tyre":2.4}`, lat+float64(end)/1100, lon)
			fields[end*vehicles+id] = new(model.ReportDecoder).Decode(payload, 0)[0].Report.Fields
		}
	}
	var n int
	return e, func() {
		e.take(int64(n%vehicles), model.Report{TS: int64(1+n/vehicles) * 10_000, Fields: fields[n%len(fields)]}, 1)
		e.raised, e.cleared, n = e.raised[:0], e.cleared[:0], n+1
	}
}

func TestAReportThatChangesNothingAllocatesNothing(t *testing.T) {
	e, next := traffic(city(rand.New(rand.NewPCG(1, 1))), 1)
	next()
	before := e.lastChange
	assert.Zero(t, testing.AllocsPerRun(100, next))
	assert.Equal(t, before, e.lastChange)
}

func BenchmarkReport(b *testing.B) {
	for name, rules := range map[string]*book{"no rule": newBook(nil, nil), "ten rules and 1000 fences": city(rand.New(rand.NewPCG(1, 1)))} {
		b.Run(name, func(b *testing.B) {
			_, next := traffic(rules, 100_000)
			b.ReportAllocs()
			for b.Loop() {
				next()
			}
		})
	}
}
