package cli

import (
	"context"

	"odograph/service/fleet/sim"
)

// addRules must come before the first report, because a rule does not look back.
func (s *stage) addRules(ctx context.Context) {
	var areas, zones, depots []int64
	for _, city := range sim.Cities() {
		fence := func(name string, shape object) int64 {
			shape["name"], shape["deptId"] = city.Name+" "+name, s.depts[city.Name]
			return s.create(ctx, "/fences", shape)
		}
		at := func(north, east float64) object { return object{"lat": city.Lat + north, "lon": city.Lon + east} }
		depotLat, depotLon := city.Depot()
		// The circle leaves out the corners of the square, where a vehicle now and then goes.
		areas = append(areas, fence("service area", object{"points": []object{at(0, 0)}, "radius": city.Reach() * 1.2}))
		depots = append(depots, fence("depot", object{"points": []object{{"lat": depotLat, "lon": depotLon}}, "radius": 150}))
		zones = append(zones, fence("restricted zone", object{
			"points": []object{at(-0.024, 0.016), at(-0.022, 0.027), at(-0.029, 0.031), at(-0.034, 0.024), at(-0.031, 0.015)},
		}))
	}
	for _, rule := range []object{
		{"name": "Low charge", "kind": "threshold", "field": "soc", "op": "<", "value": 15, "severity": "warning"},
		{"name": "Speeding", "kind": "threshold", "field": "speed", "op": ">", "value": 85, "severity": "critical"},
		{"name": "Silent for a minute", "kind": "offline", "durationSeconds": 60, "severity": "warning"},
		{"name": "In a restricted zone", "kind": "enter", "fenceIds": zones, "severity": "warning"},
		{"name": "Outside the service area", "kind": "leave", "fenceIds": areas, "severity": "critical"},
		{"name": "At the Shanghai depot", "kind": "enter", "fenceIds": depots[:1], "deptId": s.depts["Shanghai"], "severity": "info"},
		{"name": "Plan ends soon", "kind": "plan", "days": 14, "severity": "info"},
		{"name": "Insurance ends soon", "kind": "insurance", "days": 14, "severity": "info"},
	} {
		s.create(ctx, "/alarm-rules", rule)
	}
}
