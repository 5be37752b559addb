// Package fence owns the geometry of fences: which of many circles and polygons hold a position.
//
// Positions are WGS-84, and every edge goes the short way round, also across 180°. A look-up
// allocates nothing, and its cost depends on the fences near the position, not on their number.
package fence

import (
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"github.com/paulmach/orb/planar"

	"odograph/model"
)

// Margin is how far outside a fence, in metres, a position still counts as near it.
const Margin = 30.0

const metresInDegree = orb.EarthRadius * math.Pi / 180

var (
	errCircle  = model.Invalid("bad_circle", "a circle has one point, its centre, and a radius of 10 m to 1,000 km", "圆形围栏须有一个圆心，半径为 10 米至 1000 公里")
	errPolygon = model.Invalid("bad_polygon", "a polygon needs three points or more that are not on one line; a circle needs one point and a radius", "多边形至少需要三个不共线的点；圆形须有一个圆心和半径")
	errPole    = model.Invalid("fence_round_pole", "a polygon cannot go all the way round the earth", "多边形不能环绕地球一周")
)

// Point is a position in degrees.
type Point struct {
	Lat float64 `json:"lat" minimum:"-90" maximum:"90"`
	Lon float64 `json:"lon" minimum:"-180" maximum:"180"`
}

// Outline is a fence's shape.
type Outline struct {
	Shape  string  `json:"shape" enum:"circle,polygon"`
	Points []Point `json:"points" gorm:"serializer:json" doc:"A polygon's corners, or a circle's centre."`
	Radius float64 `json:"radius,omitempty" doc:"A circle's, in metres."`
}

// Area is an outline that is ready for look-ups.
type Area struct {
	ID int64

	bound  orb.Bound // with the margin; its longitudes may pass ±180
	centre orb.Point
	radius float64
	ring   orb.Ring // nil for a circle; no edge spans over 180°
}

// Area checks the outline and prepares it.
func (o Outline) Area(id int64) (*Area, *model.Error) {
	a := &Area{ID: id, radius: o.Radius}
	if o.Shape == "circle" {
		if len(o.Points) != 1 || o.Radius < 10 || o.Radius > 1e6 {
			return nil, errCircle
		}
		a.centre = orb.Point{o.Points[0].Lon, o.Points[0].Lat}
		a.bound = pad(a.centre.Bound(), o.Radius+Margin)
		return a, nil
	}
	if len(o.Points) < 3 {
		return nil, errPolygon
	}
	lon := o.Points[0].Lon
	for i := range len(o.Points) + 1 {
		p := o.Points[i%len(o.Points)]
		lon = nearest(p.Lon, lon)
		a.ring = append(a.ring, orb.Point{lon, p.Lat})
	}
	if bound := a.ring.Bound(); !a.ring.Closed() || bound.Right()-bound.Left() >= 360 {
		return nil, errPole
	}
	if math.Abs(planar.Area(a.ring)) < 1/(metresInDegree*metresInDegree) {
		return nil, errPolygon
	}
	a.bound = pad(a.ring.Bound(), Margin)
	a.centre = a.bound.Center()
	return a, nil
}

// nearest returns the spelling of a longitude that is within 180° of another.
func nearest(lon, to float64) float64 { return lon - 360*math.Round((lon-to)/360) }

// pad is unlike orb's, which stops at ±180°.
func pad(b orb.Bound, metres float64) orb.Bound {
	north := metres / metresInDegree
	poleward := min(max(-b.Bottom(), b.Top())+north, 90)
	east := min(north/math.Cos(poleward*math.Pi/180), 180)
	return orb.Bound{Min: orb.Point{b.Left() - east, b.Bottom() - north}, Max: orb.Point{b.Right() + east, b.Top() + north}}
}

// Hit is a fence that a position is in or near.
type Hit struct {
	*Area
	Inside bool
}

func (a *Area) test(p orb.Point) (inside, near bool) {
	if p[0] = nearest(p[0], a.centre[0]); !a.bound.Contains(p) {
		return false, false
	}
	if a.ring == nil {
		metres := geo.DistanceHaversine(a.centre, p)
		return metres <= a.radius, metres <= a.radius+Margin
	}
	if planar.RingContains(a.ring, p) {
		return true, true
	}
	narrowing := math.Cos(p[1] * math.Pi / 180)
	local := func(q orb.Point) orb.Point { return orb.Point{(q[0] - p[0]) * narrowing, q[1] - p[1]} }
	const limit = Margin / metresInDegree
	for i := 1; i < len(a.ring); i++ {
		if planar.DistanceFromSegmentSquared(local(a.ring[i-1]), local(a.ring[i]), orb.Point{}) <= limit*limit {
			return false, true
		}
	}
	return false, false
}
