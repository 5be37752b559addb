package model

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// Decoded is what became of one report of a payload, or of a payload that holds none.
type Decoded struct {
	Report  Report
	Kept    bool   // whether Report is to be stored
	Untimed bool   // it had no ts, and has the time of arrival
	Aside   string // why Source is set aside, or ""; with Kept, only some fields were left out
	LeftOut string // the names of those fields, comma-separated
	Source  []byte // the JSON as sent
}

// ReportDecoder turns the JSON that devices send into canonical reports. Its zero value is ready,
// and it reuses its memory: for usual reports a warm decoder does not allocate.
type ReportDecoder struct {
	scanner
	decoded []Decoded
	fields  []byte // backs every Report in decoded

	// The report in hand.
	values  []byte // backs ts, known and extras
	ts      Value
	known   [KnownTags]Value
	extras  []Field
	leftOut []string
}

// Decode reads one report or an array of them. arrival is in epoch milliseconds.
// The result is valid until the next call.
func (d *ReportDecoder) Decode(payload []byte, arrival int64) []Decoded {
	// Windows editors put a BOM before a file, and C programs a NUL after a string.
	d.scanner = scanner{in: bytes.TrimRight(bytes.TrimPrefix(payload, []byte("\xef\xbb\xbf")), "\x00")}
	d.decoded, d.fields = d.decoded[:0], d.fields[:0]
	if d.take('[') {
		return d.array(arrival)
	}
	if one := d.element(arrival); d.done() {
		d.decoded = append(d.decoded, one)
	} else {
		d.decoded = append(d.decoded, Decoded{Aside: AsideBadJSON, Source: payload})
	}
	return d.decoded
}

// array keeps every report that it can make out, even where the array around them is broken.
func (d *ReportDecoder) array(arrival int64) []Decoded {
	for more := d.peek() != ']'; more; more = d.take(',') {
		if len(d.decoded) == MaxReportsInArray {
			return append(d.decoded[:0], Decoded{Aside: AsideTooManyReports, Source: d.in})
		}
		d.decoded = append(d.decoded, d.element(arrival))
	}
	rest := d.in[d.at:]
	if closed := d.take(']'); !d.done() {
		d.decoded = append(d.decoded, Decoded{Aside: AsideBadJSON, Source: rest})
	} else if !closed && d.decoded[len(d.decoded)-1].Aside != AsideBadJSON {
		d.decoded = append(d.decoded, Decoded{Aside: AsideBadJSON, Source: d.in})
	}
	return d.decoded
}

func (d *ReportDecoder) element(arrival int64) (out Decoded) {
	d.peek()
	start := d.at
	if out.Aside = d.object(); out.Aside == "" {
		out = d.assemble(arrival)
	} else {
		d.at = start
		d.skip()
	}
	out.Source = d.in[start:d.at]
	return out
}

// object reads the members of one report, and returns the reason if it is to be set aside whole.
func (d *ReportDecoder) object() (aside string) {
	d.values, d.ts, d.known, d.extras, d.leftOut = d.values[:0], nil, [KnownTags]Value{}, d.extras[:0], d.leftOut[:0]
	if !d.take('{') {
		if _, ok := d.value(); ok {
			return AsideNotAnObject
		}
		return AsideBadJSON
	}
	count := 0
	for more := d.peek() != '}'; more; more = d.take(',') {
		name, named := d.text()
		if !named || !d.take(':') {
			return AsideBadJSON
		}
		v, ok := d.value()
		switch {
		case !ok:
			return AsideBadJSON
		case string(name) == "ts":
			d.ts = v
		case count == MaxReportFields:
			return AsideTooManyFields
		default:
			count++
			d.member(name, v)
		}
	}
	if !d.take('}') {
		return AsideBadJSON
	}
	return ""
}

// value returns nil for null, and an empty Value for valid JSON that a field cannot hold.
func (d *ReportDecoder) value() (v Value, ok bool) {
	start := len(d.values)
	switch d.peek() {
	case '"':
		text, ok := d.text()
		if !ok || len(text) > MaxFieldTextBytes || !utf8.Valid(text) {
			return Value{}, ok
		}
		d.values = appendSized(d.values, formText, text)
		return d.values[start:], true
	case 't':
		d.values, ok = append(d.values, formTrue), d.word("true")
	case 'f':
		d.values, ok = append(d.values, formFalse), d.word("false")
	case 'n':
		return nil, d.word("null")
	case '{', '[':
		d.skip()
		return Value{}, true
	default:
		if d.values, ok = d.number(d.values); len(d.values)-start > MaxFieldTextBytes {
			return Value{}, ok
		}
	}
	return d.values[start:], ok
}

func (d *ReportDecoder) member(name []byte, v Value) {
	if v == nil {
		return
	}
	tag := TagOf(string(name))
	switch {
	case len(v) == 0:
	case tag != TagExtra:
		if d.known[tag] = tag.coerce(v); d.known[tag] != nil {
			return
		}
	case usableExtraName(name):
		start := len(d.values)
		d.values = append(append(append(d.values, byte(TagExtra), byte(len(name))), name...), v...)
		d.extras = append(d.extras, d.values[start:])
		return
	}
	d.leftOut = append(d.leftOut, strings.ToValidUTF8(string(name[:min(len(name), MaxFieldNameBytes)]), "?"))
}

func (d *ReportDecoder) assemble(arrival int64) (out Decoded) {
	if out.Report.TS, out.Untimed = arrival, d.ts == nil; !out.Untimed {
		if out.Report.TS, out.Aside = reportTime(d.ts, arrival); out.Aside != "" {
			return out
		}
	}
	d.checkPosition()
	start := len(d.fields)
	for tag, v := range &d.known {
		if v != nil {
			d.fields = append(append(d.fields, byte(tag)), v...)
		}
	}
	slices.SortStableFunc(d.extras, Field.Compare)
	for i, f := range d.extras {
		if i+1 == len(d.extras) || f.Compare(d.extras[i+1]) != 0 { // of a repeated name, the last counts
			d.fields = append(d.fields, f...)
		}
	}
	if len(d.fields)-start > MaxReportBytes {
		return Decoded{Aside: AsideTooLarge}
	}
	out.Report.Fields, out.Kept = d.fields[start:len(d.fields):len(d.fields)], true
	if len(d.leftOut) > 0 {
		slices.Sort(d.leftOut)
		out.Aside, out.LeftOut = AsideBadField, strings.Join(slices.Compact(d.leftOut), ",")
		if out.LeftOut == "lat,lon" {
			out.Aside = AsideBadPosition
		}
	}
	return out
}

// checkPosition leaves out half a fix, and 0,0, which is what a receiver says before it has one.
func (d *ReportDecoder) checkPosition() {
	lat, hasLat := d.known[TagLat].Float()
	lon, hasLon := d.known[TagLon].Float()
	if hasLat != hasLon || (hasLat && lat == 0 && lon == 0) {
		d.known[TagLat], d.known[TagLon] = nil, nil
		d.leftOut = append(d.leftOut, "lat", "lon")
	}
}
