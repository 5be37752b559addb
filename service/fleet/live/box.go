package live

import (
	"math"
	"strconv"
	"strings"

	"odograph/model"
)

var errBadBox = model.Invalid("bad_bbox",
	"bbox must be four numbers in degrees, west,south,east,north, with south at or below north",
	"bbox 须为以度为单位的四个数字：西,南,东,北，且南不大于北")

const fullTurn = 360 * degreeScale

// Box is a part of the map. It may lie across 180°.
type Box struct {
	west, width  int64 // west is within ±180°, and width at most a full turn
	south, north int64
}

// ParseBox reads "west,south,east,north", or "" for the world. A box across 180° has its west above
// its east, or a longitude beyond ±180, as a map that was panned round the world gives it.
func ParseBox(text string) (Box, error) {
	edges := []float64{-180, -90, 180, 90}
	if text != "" {
		edges = edges[:0]
		for part := range strings.SplitSeq(text, ",") {
			edge, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
			if err != nil || math.IsNaN(edge) || math.Abs(edge) > 1e6 {
				return Box{}, errBadBox.At("bbox")
			}
			edges = append(edges, edge)
		}
	}
	if len(edges) != 4 || edges[1] > edges[3] {
		return Box{}, errBadBox.At("bbox")
	}
	scaled := func(edge float64) int64 { return int64(math.Round(edge * degreeScale)) }
	west, width := scaled(edges[0]), scaled(edges[2])-scaled(edges[0])
	if width < 0 {
		width = wrap(width)
	}
	return Box{
		west: wrap(west+fullTurn/2) - fullTurn/2, width: min(width, fullTurn),
		south: scaled(min(max(edges[1], -90), 90)), north: scaled(min(max(edges[3], -90), 90)),
	}, nil
}

func (b Box) holds(p *point) bool {
	return b.south <= int64(p.lat) && int64(p.lat) <= b.north && wrap(int64(p.lon)-b.west) <= b.width
}

func wrap(angle int64) int64 { return (angle%fullTurn + fullTurn) % fullTurn }

// At level n, the world is cut into square cells, 2^n of them round the equator.
const finestLevel = 20 // cells of 38 m

// cellsOf returns the codes of the cells of a level that the box touches, or nil if they are over limit.
func (b Box) cellsOf(level, limit int) []uint64 {
	shift, round := finestLevel-level, int64(1)<<level
	west, east := column(b.west)>>shift, column(b.west+b.width)>>shift
	south, north := row(b.south)>>shift, row(b.north)>>shift
	east = min(east, west+round-1)
	if (east-west+1)*(north-south+1) > int64(limit) {
		return nil
	}
	var cells []uint64
	for y := south; y <= north; y++ {
		for x := west; x <= east; x++ {
			cells = append(cells, interleave(x%round, y))
		}
	}
	return cells
}

// cellOf returns the code of a position's finest cell. Dropping its last two bits gives the cell
// one level up, so in the order of their codes, the positions in any cell of any level are one run.
func cellOf(lat, lon int32) uint64 {
	return interleave(column(int64(lon))%(1<<finestLevel), row(int64(lat)))
}

func column(lon int64) int64 { return (lon + fullTurn/2) << finestLevel / fullTurn }
func row(lat int64) int64    { return (lat + fullTurn/4) << finestLevel / fullTurn }

func interleave(x, y int64) uint64 { return spread(uint64(x)) | spread(uint64(y))<<1 }

// spread moves bit i to bit 2i.
func spread(v uint64) uint64 {
	v = (v | v<<16) & 0x0000ffff0000ffff
	v = (v | v<<8) & 0x00ff00ff00ff00ff
	v = (v | v<<4) & 0x0f0f0f0f0f0f0f0f
	v = (v | v<<2) & 0x3333333333333333
	return (v | v<<1) & 0x5555555555555555
}
