package live

import (
	"context"
	"time"
)

const (
	maxCells = 1024
	// A map tile of 256 pixels is 2^cellsInTile cells wide.
	cellsInTile = 2
	// From streetZoom on, a view with up to maxMarkers vehicles shows each of them.
	streetZoom = 12
	maxMarkers = 500
)

// Map is the vehicles in a box. A cluster at the edge may count some that lie just outside.
type Map struct {
	At       time.Time `json:"at"`
	Total    int32     `json:"total" doc:"The vehicles in all clusters, and the single ones."`
	Clusters []Cluster `json:"clusters"`
	Vehicles []Marker  `json:"vehicles"`
}

// Cluster is several vehicles close together, at their mean position.
type Cluster struct {
	Lat      float64 `json:"lat"`
	Lon      float64 `json:"lon"`
	Count    int32   `json:"count"`
	Online   int32   `json:"online"`
	Alarming int32   `json:"alarming"`
}

// Marker is a single vehicle.
type Marker struct {
	VIN      string   `json:"vin"`
	Plate    string   `json:"plate,omitempty"`
	Lat      float64  `json:"lat"`
	Lon      float64  `json:"lon"`
	Heading  *float64 `json:"heading,omitempty"`
	Speed    *float64 `json:"speed,omitempty"`
	Soc      *float64 `json:"soc,omitempty"`
	Status   string   `json:"status" enum:"moving,charging,idle,offline"`
	Alarming bool     `json:"alarming"`
}

// Map shows the caller's vehicles in the box, or those of one fleet, as they look at a web map's zoom.
// Where that would take too many cells, it uses larger ones.
func (v *View) Map(ctx context.Context, box Box, zoom int, fleet int64) Map {
	v.CatchUp(ctx)
	a := v.atlas.get(v)
	l := a.layer(ScreenScope(ctx), fleet)

	level := min(zoom+cellsInTile, finestLevel)
	cells := box.cellsOf(level, maxCells)
	for cells == nil {
		level--
		cells = box.cellsOf(level, maxCells)
	}
	clusters, singles := l.cluster(box, cells, level, zoom >= streetZoom)
	m := Map{At: a.at, Clusters: clusters, Vehicles: v.markers(singles), Total: int32(len(singles))}
	for _, c := range clusters {
		m.Total += c.Count
	}
	return m
}

func (l *layer) cluster(box Box, cells []uint64, level int, closeUp bool) (clusters []Cluster, singles []*point) {
	runs, total := make([][2]int, 0, len(cells)), 0
	for _, cell := range cells {
		if from, to := l.run(cell, level); from < to {
			runs, total = append(runs, [2]int{from, to}), total+to-from
		}
	}
	apart := closeUp && total <= maxMarkers
	clusters = []Cluster{}
	for _, run := range runs {
		var t tally
		if points := l.points[run[0]:run[1]]; apart || len(points) <= 2*stride {
			first := len(singles)
			for i := range points {
				if box.holds(&points[i]) {
					singles = append(singles, &points[i])
					t.add(&points[i])
				}
			}
			if apart || t.count <= 1 {
				continue
			}
			singles = singles[:first]
		} else {
			t = l.sum(run[0], run[1])
		}
		n := int64(t.count)
		clusters = append(clusters, Cluster{Lat: degrees(t.lat / n), Lon: degrees(t.lon / n), Count: t.count, Online: t.online, Alarming: t.alarming})
	}
	return clusters, singles
}

func (v *View) markers(points []*point) []Marker {
	markers := make([]Marker, len(points))
	v.mu.RLock()
	defer v.mu.RUnlock()
	for i, p := range points {
		m := Marker{Lat: degrees(int64(p.lat)), Lon: degrees(int64(p.lon)), Status: p.is.activity(), Alarming: p.is.has(alarming)}
		if s := v.roster.find(p.id); s != nil {
			m.VIN, m.Plate = s.vin(), s.plate()
			m.Heading, m.Speed, m.Soc = s.motion.gauge(headingGauge), s.motion.gauge(speedGauge), s.motion.gauge(socGauge)
		}
		markers[i] = m
	}
	return markers
}

func (f flags) activity() string {
	switch {
	case f.has(offline):
		return "offline"
	case f.has(moving):
		return "moving"
	case f.has(charging):
		return "charging"
	default:
		return "idle"
	}
}
