package fence

import (
	"math"
	"slices"

	"github.com/paulmach/orb"
)

const (
	// A grid of level n has 2^n columns. Only every levelStep-th level is used, so a look-up tries few.
	finestLevel = 16 // cells of 600 m
	levelStep   = 2
	maxCells    = 36 // that one fence is entered in
)

// Index finds the fences at a position. Each is entered in the finest grid in which it touches few cells.
type Index struct{ grids []grid }

type grid struct {
	level int
	cells map[int64][]*Area
}

func place(degrees float64, level int) int64 {
	return int64(math.Floor(degrees * (1.0 / 360) * float64(int64(1)<<level)))
}

// cell wraps the column round the earth.
func cell(column, row int64, level int) int64 { return row<<finestLevel | column&(1<<level-1) }

// Add enters a fence.
func (x *Index) Add(a *Area) {
	for level := finestLevel; ; level -= levelStep {
		west, south, north := place(a.bound.Left(), level), place(a.bound.Bottom(), level), place(a.bound.Top(), level)
		east := min(place(a.bound.Right(), level), west+1<<level-1)
		if (east-west+1)*(north-south+1) > maxCells {
			continue
		}
		cells := x.cellsAt(level)
		for row := south; row <= north; row++ {
			for column := west; column <= east; column++ {
				key := cell(column, row, level)
				cells[key] = append(cells[key], a)
			}
		}
		return
	}
}

func (x *Index) cellsAt(level int) map[int64][]*Area {
	at := slices.IndexFunc(x.grids, func(g grid) bool { return g.level == level })
	if at < 0 {
		at, x.grids = len(x.grids), append(x.grids, grid{level, map[int64][]*Area{}})
	}
	return x.grids[at].cells
}

// AppendHits appends the fences that a position is in, or within Margin of.
func (x *Index) AppendHits(hits []Hit, p orb.Point) []Hit {
	for _, g := range x.grids {
		for _, a := range g.cells[cell(place(p[0], g.level), place(p[1], g.level), g.level)] {
			if inside, near := a.test(p); near {
				hits = append(hits, Hit{a, inside})
			}
		}
	}
	return hits
}
