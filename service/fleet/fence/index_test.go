package fence

import (
	"math/rand/v2"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheIndexFindsCirclesOfAnySizeAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, around := range []orb.Point{{116, 40}, {180, -17}, {0, 0}, {-179.9, 89.5}} {
		near := func() orb.Point {
			p := geo.PointAtBearingAndDistance(around, 360*random.Float64(), 100_000*random.Float64())
			return orb.Point{nearest(p[0], 0), p[1]}
		}
		var index Index
		var circles []Outline
		for id := range int64(200) {
			centre := near()
			circle := Outline{Shape: "circle", Points: []Point{{centre.Lat(), centre.Lon()}}, Radius: float64(int(10) << random.IntN(17))}
			area, fault := circle.Area(id)
			require.Nil(t, fault)
			index.Add(area)
			circles = append(circles, circle)
		}
		for range 200 {
			p := near()
			want, got := map[int64]bool{}, map[int64]bool{}
			for id, c := range circles {
				if outside := geo.DistanceHaversine(orb.Point{c.Points[0].Lon, c.Points[0].Lat}, p) - c.Radius; outside <= Margin {
					want[int64(id)] = outside <= 0
				}
			}
			for _, hit := range index.AppendHits(nil, p) {
				got[hit.ID] = hit.Inside
			}
			require.Equal(t, want, got, "at %v", p)
		}
	}
}

func TestAPolygonGoesTheShortWayRound(t *testing.T) {
	area, fault := Outline{Points: []Point{{0, 179}, {0, -179}, {2, -179}, {1, 180}, {2, 179}}}.Area(1)
	require.Nil(t, fault)
	var index Index
	index.Add(area)
	for p, want := range map[orb.Point][]Hit{
		{179.5, 0.5}: {{area, true}}, {-179.5, 0.5}: {{area, true}}, {-180, 0.5}: {{area, true}},
		{-178.9998, 0.5}: {{area, false}}, {-178.999, 0.5}: nil, {180, 1.5}: nil, {0, 0.5}: nil,
	} {
		assert.Equal(t, want, index.AppendHits(nil, p), "at %v", p)
	}
	_, fault = Outline{Points: []Point{{80, 0}, {80, 120}, {80, -120}}}.Area(2)
	assert.ErrorIs(t, fault, errPole)
}
