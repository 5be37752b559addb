package live

import (
	"cmp"
	"math"

	"odograph/model"
	"odograph/service/fleet/lastknown"
)

// Numbers are kept in fixed point.
const (
	degreeScale = 1e7
	gaugeScale  = 1000
)

const (
	speedGauge = iota
	socGauge
	headingGauge
	chargingGauge
	gaugeCount
)

// motion is the few fields of a state that the map and the sums need. It follows the rule of
// lastknown's fold: the newest value wins, and at one instant the greater. A time of 0 means absent.
type motion struct {
	positionTS int64
	gaugeTS    [gaugeCount]int64
	lat, lon   int32
	gauges     [gaugeCount]int32
}

func (m *motion) takeReport(r model.Report) {
	m.takePosition(r.Fields, r.TS)
	for f, rest := r.Fields.Next(); f != nil && f.Tag() <= model.TagCharging; f, rest = rest.Next() {
		m.takeGauge(f, r.TS)
	}
}

func (m *motion) takeState(s lastknown.State) {
	m.takePosition(s.Fields(), s.PositionTS())
	for f, ts := range s.Timed() {
		m.takeGauge(f, ts)
	}
}

func (m *motion) takePosition(fields model.Fields, ts int64) {
	latitude, longitude, ok := fields.Position()
	lat, lon := fixed(latitude, degreeScale), fixed(longitude, degreeScale)
	if ok && cmp.Or(cmp.Compare(ts, m.positionTS), cmp.Compare(lat, m.lat), cmp.Compare(lon, m.lon)) > 0 {
		m.positionTS, m.lat, m.lon = ts, lat, lon
	}
}

func (m *motion) takeGauge(f model.Field, ts int64) {
	var g int
	switch f.Tag() {
	case model.TagSpeed:
		g = speedGauge
	case model.TagSoc:
		g = socGauge
	case model.TagHeading:
		g = headingGauge
	case model.TagCharging:
		g = chargingGauge
	default:
		return
	}
	number, _ := f.Value().Float()
	if value := fixed(number, gaugeScale); ts > m.gaugeTS[g] || ts == m.gaugeTS[g] && value > m.gauges[g] {
		m.gaugeTS[g], m.gauges[g] = ts, value
	}
}

func (m *motion) placed() bool { return m.positionTS != 0 }

// gauge returns nil if the vehicle never reported it.
func (m *motion) gauge(g int) *float64 {
	if m.gaugeTS[g] == 0 {
		return nil
	}
	return new(float64(m.gauges[g]) / gaugeScale)
}

func fixed(number, scale float64) int32 { return int32(math.Round(number * scale)) }

func degrees(scaled int64) float64 { return float64(scaled) / degreeScale }
