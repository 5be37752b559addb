package cli

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"

	"odograph/service/fleet/sim"
)

const (
	fenceRules     = 4
	maxBenchFences = 4000
)

// addRules lays fences of a few hundred metres over the streets that the vehicles drive: circles and octagons by turns.
func (b *bench) addRules(ctx context.Context) error {
	if b.Fences == 0 {
		return nil
	}
	var fences [fenceRules][]int64
	cities, dice := sim.Cities(), rand.New(rand.NewPCG(1, 1))
	for i := range b.Fences {
		city, radius := &cities[dice.IntN(len(cities))], 100+200*dice.Float64()
		east, north := (2*dice.Float64()-1)*city.Reach(), (2*dice.Float64()-1)*city.Reach()
		at := func(angle, metres float64) object {
			lat, lon := city.Offset(east+metres*math.Cos(angle), north+metres*math.Sin(angle))
			return object{"lat": lat, "lon": lon}
		}
		fence := object{"points": []object{at(0, 0)}, "radius": radius}
		if i%2 == 1 {
			var corners []object
			for corner := range 8 {
				corners = append(corners, at(float64(corner)*math.Pi/4, radius))
			}
			fence = object{"points": corners}
		}
		id, err := b.create(ctx, "/fences", fence)
		if err != nil {
			return err
		}
		fences[i%fenceRules] = append(fences[i%fenceRules], id)
	}
	rules := []object{
		{"kind": "threshold", "field": "soc", "op": "<", "value": 15},
		{"kind": "threshold", "field": "speed", "op": ">", "value": 85},
		{"kind": "threshold", "field": "batteryTemp", "op": ">", "value": 55},
		{"kind": "threshold", "field": "motorTemp", "op": ">", "value": 110},
		{"kind": "threshold", "field": "voltage", "op": "<", "value": 300},
		{"kind": "offline", "durationSeconds": 300},
	}
	for _, ids := range fences {
		rules = append(rules, object{"kind": "enter", "fenceIds": ids})
	}
	for _, rule := range rules {
		if _, err := b.create(ctx, "/alarm-rules", rule); err != nil {
			return err
		}
	}
	b.line("rules", "%d, with %d fences", len(rules), b.Fences)
	return nil
}

// create names a record, and notes it for removeRules.
func (b *bench) create(ctx context.Context, path string, fields object) (id int64, err error) {
	fields["name"] = fmt.Sprintf("%s %d", b.Prefix, len(b.made)+1)
	if id, err = b.server.create(ctx, path, fields); err == nil {
		b.made = append(b.made, fmt.Sprintf("%s/%d", path, id))
	}
	return id, err
}

// removeRules goes backwards, since a fence cannot be deleted while a rule uses it.
func (b *bench) removeRules(ctx context.Context) error {
	for _, path := range slices.Backward(b.made) {
		if err := b.server.call(ctx, http.MethodDelete, path, nil, nil); err != nil {
			return fmt.Errorf("removing the run's rules and fences: %w", err)
		}
	}
	return nil
}
