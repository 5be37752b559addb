package history

import (
	"context"
	"maps"
	"math"
	"slices"

	"odograph/model"
)

// Curves is some fields over time.
type Curves struct {
	Series  []Series `json:"series"`
	Fields  []string `json:"fields" doc:"Every number or boolean that was reported in the range."`
	Reports int      `json:"reports" doc:"In the range, before thinning."`
}

// Series is one field's values, oldest first. A boolean is 0 or 1.
type Series struct {
	Field  string       `json:"field"`
	Points [][2]float64 `json:"points" doc:"Pairs of epoch milliseconds and value. Each was really reported."`
}

// Curves returns the fields' values, at most points of each, with the lowest and highest of every stretch among them.
func (s *Service) Curves(ctx context.Context, r Range, fields []string, points int) (Curves, error) {
	sp, err := s.resolve(ctx, r)
	if err != nil {
		return Curves{}, err
	}
	curves := Curves{Series: []Series{}, Fields: []string{}}
	var seen fieldSet[*peaks]
	wanted := map[string]*peaks{}
	for _, name := range fields {
		wanted[name] = &peaks{limit: points}
	}
	for row, err := range s.walk(ctx, sp) {
		if err != nil {
			return Curves{}, err
		}
		curves.Reports++
		for f, rest := row.Fields.Next(); f != nil; f, rest = rest.Next() {
			if _, isText := f.Value().Text(); isText {
				continue
			}
			if p := seen.get(f, func(name string) *peaks { return wanted[name] }); p != nil {
				p.addValue(row.TS, f.Value())
			}
		}
	}
	for _, name := range fields {
		curves.Series = append(curves.Series, Series{Field: name, Points: wanted[name].points()})
	}
	curves.Fields = append(curves.Fields, seen.names()...)
	return curves, nil
}

// maxFieldsSeen bounds a fieldSet, against a device that invents a name for each report.
const maxFieldsSeen = 2 * model.MaxVehicleFields

// fieldSet notes the fields that rows have, with a value for each, and allocates only for a new one.
type fieldSet[T any] struct {
	known    [model.KnownTags]*T
	extra    map[string]T
	overflow bool
}

// get returns the field's value, made by first when the field is new.
func (s *fieldSet[T]) get(f model.Field, first func(name string) T) T {
	if tag := f.Tag(); tag != model.TagExtra {
		if s.known[tag] == nil {
			s.known[tag] = new(first(f.Name()))
		}
		return *s.known[tag]
	}
	value, noted := s.extra[string(f.ExtraName())]
	if noted {
		return value
	}
	if s.extra == nil {
		s.extra = map[string]T{}
	}
	value = first(f.Name())
	if s.overflow = len(s.extra) == maxFieldsSeen; !s.overflow {
		s.extra[f.Name()] = value
	}
	return value
}

// names are in canonical order.
func (s *fieldSet[T]) names() (names []string) {
	for tag, value := range s.known {
		if value != nil {
			names = append(names, model.Tag(tag).String())
		}
	}
	return append(names, slices.Sorted(maps.Keys(s.extra))...)
}

type sample struct {
	ts    int64
	value float64
}

// peaks thins samples as they come, in order of time, to at most limit. Until they are too many it keeps
// all; then it keeps the first, the last, and the lowest and highest of each stretch of time, doubling
// the stretches whenever it must. So it needs neither the count nor the extent beforehand.
type peaks struct {
	limit int
	width int64 // of a stretch, in milliseconds; 0 until thinning starts
	kept  []sample
	last  sample
}

// addValue skips a number beyond float64, such as 1e999, which a chart cannot draw.
func (p *peaks) addValue(ts int64, v model.Value) {
	if value, ok := v.Float(); ok && !math.IsInf(value, 0) {
		p.add(sample{ts, value})
	}
}

func (p *peaks) add(s sample) {
	p.last = s
	p.keep(s)
	for len(p.kept) >= p.limit {
		all := slices.Clone(p.kept)
		p.kept, p.width = p.kept[:0], max(1, 2*p.width)
		for _, s := range all {
			p.keep(s)
		}
	}
}

// keep appends s, unless its stretch has two samples already: then the least extreme of the three goes.
func (p *peaks) keep(s sample) {
	n := len(p.kept)
	if p.width == 0 || n < 3 || p.kept[n-2].ts/p.width != s.ts/p.width {
		p.kept = append(p.kept, s)
		return
	}
	a, b := p.kept[n-2], p.kept[n-1]
	low, high := a, b
	if a.value > b.value {
		low, high = b, a
	}
	switch {
	case s.value < low.value:
		p.kept[n-2], p.kept[n-1] = high, s
	case s.value > high.value:
		p.kept[n-2], p.kept[n-1] = low, s
	}
}

func (p *peaks) points() [][2]float64 {
	kept := p.kept
	if len(kept) > 0 && kept[len(kept)-1] != p.last {
		kept = append(kept, p.last)
	}
	points := make([][2]float64, len(kept))
	for i, s := range kept {
		points[i] = [2]float64{float64(s.ts), s.value}
	}
	return points
}
