package sim

import "math"

const (
	blockMetres     = 400.0
	metresPerDegree = 111_320.0
)

// City is a square of streets over the built-up, dry part of a real city.
type City struct {
	Name   string
	Region string
	// Lat and Lon are the middle of the square, in WGS-84.
	Lat, Lon float64

	reach    int     // blocks from the middle to an edge
	bearing  float64 // degrees by which the streets are turned clockwise from north
	plate    string
	carriers [2]string
}

// Cities lists where vehicles drive. A city appears in Plan's fleets in proportion to its area.
func Cities() []City {
	china, europe := [2]string{"China Mobile", "China Unicom"}, [2]string{"Vodafone", "Telefonica"}
	return []City{
		{"Shanghai", "China", 31.215, 121.385, 19, 340, "沪AD", china},
		{"Beijing", "China", 39.925, 116.400, 20, 358, "京AD", china},
		{"Shenzhen", "China", 22.675, 114.040, 13, 330, "粤BD", china},
		{"Chengdu", "China", 30.660, 104.065, 15, 30, "川AD", china},
		{"Berlin", "Europe", 52.520, 13.405, 13, 352, "B-E ", europe},
		{"Madrid", "Europe", 40.430, -3.680, 10, 5, "M-", europe},
		{"Austin", "Americas", 30.320, -97.710, 10, 28, "TX-", [2]string{"Verizon", "T-Mobile"}},
		{"Sao Paulo", "Americas", -23.560, -46.630, 11, 40, "SP-", [2]string{"Claro", "Telefonica"}},
	}
}

// corner is a street crossing, in blocks from the middle of the city.
type corner struct{ x, y int }

// depot is where a city's vehicles charge.
func (c *City) depot() corner { return corner{-c.reach / 2, c.reach / 3} }

// Depot is where the city's vehicles go to charge.
func (c *City) Depot() (lat, lon float64) {
	at := c.depot()
	return c.locate(float64(at.x), float64(at.y))
}

// locate turns blocks into degrees. Two long waves bend the grid, as real streets bend.
func (c *City) locate(x, y float64) (lat, lon float64) {
	x, y = x+0.45*math.Sin(y/2.7), y+0.45*math.Sin(x/3.3)
	sin, cos := math.Sincos(c.bearing * math.Pi / 180)
	return c.Offset((x*cos+y*sin)*blockMetres, (y*cos-x*sin)*blockMetres)
}

// Offset is the place so many metres from the middle.
func (c *City) Offset(east, north float64) (lat, lon float64) {
	return c.Lat + north/metresPerDegree, c.Lon + east/(metresPerDegree*math.Cos(c.Lat*math.Pi/180))
}

// Reach is the distance in metres from the middle of the square to an edge.
func (c *City) Reach() float64 { return float64(c.reach) * blockMetres }
