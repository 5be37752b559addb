package history

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"odograph/model"
	"odograph/service/sheet"
)

// GPX is the export format beside sheet.CSV.
const GPX = "gpx"

// segmentGap is the silence after which a GPX track starts a new segment.
const segmentGap = 10 * time.Minute

var errTooManyColumns = model.Invalid("too_many_columns",
	"these reports have over %d different fields; export a shorter range", "这些报文的字段超过 %d 种，请缩短导出的时间范围")

// Export is a file that is ready to be written.
type Export struct {
	Name, ContentType string
	Write             func(io.Writer) error // holds no more than a page of rows at a time
}

// Export prepares every report of the range as CSV, or its fixes as GPX.
func (s *Service) Export(ctx context.Context, r Range, format string) (Export, error) {
	sp, err := s.resolve(ctx, r)
	if err != nil {
		return Export{}, err
	}
	if format == GPX {
		return Export{Name: sp.vin + ".gpx", ContentType: "application/gpx+xml", Write: func(w io.Writer) error { return s.writeGPX(ctx, w, sp) }}, nil
	}
	fields, newest, err := s.survey(ctx, sp)
	sp.to = newest // what arrives from now on may have other fields
	return Export{Name: sp.vin + ".csv", ContentType: sheet.ContentType(sheet.CSV), Write: func(w io.Writer) error { return s.writeCSV(ctx, w, sp, fields) }}, err
}

// survey reads the range once for its fields, since the header must name them all.
func (s *Service) survey(ctx context.Context, sp span) (fields []string, newest int64, err error) {
	var seen fieldSet[struct{}]
	for row, err := range s.walk(ctx, sp) {
		if err != nil {
			return nil, 0, err
		}
		for field := range row.Fields.All() {
			seen.get(field, func(string) struct{} { return struct{}{} })
		}
		if newest = row.TS; seen.overflow {
			return nil, 0, errTooManyColumns.With(maxFieldsSeen)
		}
	}
	return seen.names(), newest, nil
}

func (s *Service) writeCSV(ctx context.Context, w io.Writer, sp span, fields []string) (err error) {
	header := append([]string{"vin", "ts", "receivedAt"}, fields...)
	if at := slices.Index(fields, "vin"); at >= 0 { // many devices send one, and a heading must not come twice
		header[len(header)-len(fields)+at] = "telemetry.vin"
	}
	out, err := sheet.NewWriter(w, sheet.CSV, header)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	var columns fieldSet[int]
	cells, leading := make([]any, len(header)), len(header)-len(fields)
	for row, err := range s.walk(ctx, sp) {
		if err != nil {
			return err
		}
		clear(cells)
		cells[0], cells[1], cells[2] = sp.vin, time.UnixMilli(row.TS).UTC(), time.UnixMilli(row.ReceivedAt).UTC()
		for field := range row.Fields.All() {
			if at := columns.get(field, func(name string) int { return slices.Index(fields, name) }); at >= 0 {
				cells[leading+at] = cell(field.Value())
			}
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	return nil
}

// cell gives a number as text where a spreadsheet, which holds 15 digits, would change it.
func cell(v model.Value) any {
	if flag, ok := v.Bool(); ok {
		return flag
	}
	text := v.String()
	if v.IsNumber() && len(text) <= 15 && !strings.ContainsAny(text, "eE") {
		return sheet.Number(text)
	}
	if number, ok := v.Float(); ok && number > -1e15 && number < 1e15 && strconv.FormatFloat(number, 'f', -1, 64) == text {
		return number
	}
	return text
}

// writeGPX escapes nothing, since it writes only a VIN, numbers and times.
func (s *Service) writeGPX(ctx context.Context, w io.Writer, sp span) error {
	out := bufio.NewWriter(w)
	text := fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="odograph" xmlns="http://www.topografix.com/GPX/1/1">
<trk><name>%s</name><trkseg>
`, sp.vin)
	var previous int64
	for fix, err := range Fixes(s.walk(ctx, sp)) {
		if err != nil {
			return err
		}
		if previous != 0 && fix.TS-previous > segmentGap.Milliseconds() {
			text = append(text, "</trkseg><trkseg>\n"...)
		}
		if _, err := out.Write(fix.appendGPX(text)); err != nil {
			return err
		}
		text, previous = text[:0], fix.TS
	}
	_, err := out.Write(append(text, "</trkseg></trk>\n</gpx>\n"...))
	return errors.Join(err, out.Flush())
}

func (f *Fix) appendGPX(dst []byte) []byte {
	decimal := func(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }
	lon := f.Point.Lon()
	if lon == 180 { // GPX allows only the other spelling
		lon = -180
	}
	dst = fmt.Appendf(dst, `<trkpt lat="%s" lon="%s">`, decimal(f.Point.Lat()), decimal(lon))
	if altitude := f.number(model.TagAltitude); altitude != nil {
		dst = fmt.Appendf(dst, "<ele>%s</ele>", decimal(*altitude))
	}
	return fmt.Appendf(dst, "<time>%s</time></trkpt>\n", time.UnixMilli(f.TS).UTC().Format(time.RFC3339Nano))
}
