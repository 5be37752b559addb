// Package lastknown owns what is remembered of a vehicle between reports: its folded state, its
// presence, and the table that keeps both.
//
// Applying the same journal entries again changes nothing, and a state does not depend on the order
// of its reports. That is what lets a reader start from any cursor behind the saved rows.
package lastknown

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"odograph/model"
)

// State is a vehicle's reports folded field by field. It is empty until the first report.
//
// It holds the newest report's time in 8 bytes, the size of the fields in 4, the fields, and then
// for each field how many milliseconds older it is, as a varint. lat and lon count as one field.
// The ages are left out when all are 0, as they are for a vehicle that sends everything each time.
type State []byte

const headerSize = 12

// TS returns the time of the newest report in epoch milliseconds, or 0.
func (s State) TS() int64 {
	if len(s) == 0 {
		return 0
	}
	return int64(binary.BigEndian.Uint64(s))
}

// Fields returns the newest value of every field.
func (s State) Fields() model.Fields {
	if len(s) == 0 {
		return nil
	}
	return model.Fields(s[headerSize : headerSize+binary.BigEndian.Uint32(s[8:])])
}

// Uniform tells whether every field is as new as TS.
func (s State) Uniform() bool { return len(s) <= headerSize+len(s.Fields()) }

// PositionTS returns the time of the position, or 0 if there is none.
func (s State) PositionTS() int64 {
	if c := s.cursor(); c.field != nil && c.field.Tag() == model.TagLat {
		return c.ts
	}
	return 0
}

// Timed iterates over the fields with their own times.
func (s State) Timed() iter.Seq2[model.Field, int64] {
	return func(yield func(model.Field, int64) bool) {
		for c := s.cursor(); c.field != nil; c.advance() {
			for field := range model.Fields(c.field).All() {
				if !yield(field, c.ts) {
					return
				}
			}
		}
	}
}

func (s State) cursor() cursor {
	c := cursor{rest: s.Fields(), newest: s.TS()}
	if len(s) > 0 {
		c.ages = s[headerSize+len(c.rest):]
	}
	c.advance()
	return c
}

// timed is a field and its time. For a position, field holds both lat and lon.
type timed struct {
	field model.Field
	ts    int64
}

// cursor walks a state's or a report's fields. Its field is nil past the last.
type cursor struct {
	timed
	rest   model.Fields
	ages   []byte
	newest int64
}

func (c *cursor) advance() {
	all := c.rest
	if c.field, c.rest = all.Next(); c.field != nil && c.field.Tag() == model.TagLat {
		_, c.rest = c.rest.Next()
		c.field = model.Field(all[:len(all)-len(c.rest)])
	}
	c.ts = c.newest
	if len(c.ages) > 0 {
		age, n := binary.Uvarint(c.ages)
		c.ts, c.ages = c.newest-int64(age), c.ages[n:]
	}
}

// beats tells whether t replaces another value of the same field. At one instant the greater value
// wins: any fixed rule would do, and this one the live view can follow with its plain numbers.
func (t timed) beats(other timed) bool {
	if t.ts != other.ts {
		return t.ts > other.ts
	}
	a, aRest := model.Fields(t.field).Next()
	b, bRest := model.Fields(other.field).Next()
	return cmp.Or(
		compareNumbers(a.Value(), b.Value()),
		compareNumbers(aRest.Get(model.TagLon), bRest.Get(model.TagLon)),
		bytes.Compare(t.field, other.field),
	) > 0
}

// compareNumbers takes a text for 0.
func compareNumbers(a, b model.Value) int {
	x, _ := a.Float()
	y, _ := b.Float()
	return cmp.Compare(x, y)
}

// Folder folds reports into states. Its zero value is ready, and once warm it allocates only
// when a state outgrows its memory.
type Folder struct {
	merged []timed
	out    []byte
}

// Fold returns s with the report folded in. It reuses the memory of s.
func (f *Folder) Fold(s State, r model.Report) State {
	if r.TS > s.TS() && r.Fields.Covers(s.Fields()) { // the usual case: nothing is left of the old state
		f.merged = append(f.merged[:0], timed{model.Field(r.Fields), r.TS})
	} else {
		f.merge(s.cursor(), r)
		f.limit()
	}
	f.encode(max(s.TS(), r.TS))
	if len(f.out) > cap(s) {
		s = nil // append would double it, and there is a state for every vehicle
	}
	return append(s[:0], f.out...)
}

func (f *Folder) merge(held cursor, r model.Report) {
	sent := cursor{rest: r.Fields, newest: r.TS}
	merged := f.merged[:0]
	for sent.advance(); sent.field != nil; sent.advance() {
		winner := sent.timed
		for held.field != nil {
			order := held.field.Compare(sent.field)
			if order > 0 {
				break
			}
			if order < 0 {
				merged = append(merged, held.timed)
			} else if !sent.beats(held.timed) {
				winner = held.timed
			}
			held.advance()
			if order == 0 {
				break
			}
		}
		merged = append(merged, winner)
	}
	for ; held.field != nil; held.advance() {
		merged = append(merged, held.timed)
	}
	f.merged = merged
}

// limit drops the extra fields that were sent longest ago, down to model.MaxVehicleFields.
// What is dropped could never rank among the newest again, so order still does not matter.
func (f *Folder) limit() {
	room := model.MaxVehicleFields
	if len(f.merged) > 0 && f.merged[0].field.Tag() == model.TagLat {
		room--
	}
	if len(f.merged) <= room {
		return
	}
	known := slices.IndexFunc(f.merged, func(t timed) bool { return t.field.Tag() == model.TagExtra })
	slices.SortStableFunc(f.merged[known:], func(a, b timed) int { return cmp.Compare(b.ts, a.ts) })
	f.merged = f.merged[:room]
	slices.SortFunc(f.merged[known:], func(a, b timed) int { return a.field.Compare(b.field) })
}

func (f *Folder) encode(newest int64) {
	out := binary.BigEndian.AppendUint64(f.out[:0], uint64(newest))
	out = append(out, 0, 0, 0, 0)
	uniform := true
	for _, t := range f.merged {
		out = append(out, t.field...)
		uniform = uniform && t.ts == newest
	}
	binary.BigEndian.PutUint32(out[8:], uint32(len(out)-headerSize))
	if !uniform {
		for _, t := range f.merged {
			out = binary.AppendUvarint(out, uint64(newest-t.ts))
		}
	}
	f.out = out
}
