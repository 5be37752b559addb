package recording

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"odograph/model"
	"odograph/service/sheet"
)

var (
	// identifier matches digits that a number would not keep: a leading zero, or more than a float holds.
	identifier  = regexp.MustCompile(`^(0\d+|\d{16,})$`)
	plainNumber = regexp.MustCompile(`^-?((0|[1-9]\d*)(\.\d+)?|\d(\.\d+)?[eE][+-]\d\d?)$`)
	// continental matches a number as it is written beside decimal commas: 1234,5 or 1.234,5 or 1 234.
	continental = regexp.MustCompile(`^-?(\d+|\d{1,3}([.\p{Zs}]\d{3})+)(,\d+)?$`)
	notDigits   = regexp.MustCompile(`[.\p{Zs}]`)
	timeOfDay   = regexp.MustCompile(`^\d\d?:\d\d`)
)

// learnHabits notes what one cell cannot tell: that 123 stands among ids such as 000123, or that 1,5 is a number.
func (r *Recording) learnHabits(row sheet.Row) {
	for _, c := range r.fields {
		switch cell := row.Cells[c.at]; c.field {
		case "":
			c.identifiers = c.identifiers || identifier.MatchString(cell)
		case "lat", "lon":
			r.decimalComma = r.decimalComma || strings.Contains(cell, ",")
			r.decimalPoint = r.decimalPoint || strings.Contains(cell, ".")
		}
	}
}

// withPoint rewrites a number of a file whose positions all have decimal commas.
func (r *Recording) withPoint(cell string) string {
	if !r.decimalComma || r.decimalPoint || !continental.MatchString(cell) {
		return cell
	}
	return strings.Replace(notDigits.ReplaceAllString(cell, ""), ",", ".", 1)
}

// read returns the reason for refusing a row as its error.
func (r *Recording) read(row sheet.Row) (entry Entry, err error) {
	if row.Err != nil {
		return entry, row.Err
	}
	entry.Line = row.Line
	if entry.VIN, err = r.vinOf(row); err != nil {
		return entry, err
	}
	written := row.Cells[r.ts.at]
	if entry.At, err = r.timeOf(row); err != nil {
		return entry, fmt.Errorf("%s: %w", r.ts.title, err)
	}
	// As text, since the server would take the milliseconds of a date near 1970 for seconds.
	r.payload = append(entry.At.UTC().AppendFormat(append(r.payload[:0], `{"ts":"`...), time.RFC3339Nano), '"')
	for _, c := range r.fields {
		if row.Cells[c.at] != "" {
			r.payload = r.appendField(r.payload, row, c)
		}
	}
	r.payload = append(r.payload, '}')
	entry.Payload = r.payload

	switch decoded := r.decoder.Decode(r.payload, r.now.UnixMilli())[0]; {
	case len(r.payload) > model.MaxPacketBytes/2, decoded.Aside == model.AsideTooLarge:
		err = fmt.Errorf("its values are more than the %d KiB that a report holds", model.MaxReportBytes>>10)
	case decoded.Kept:
		entry.LeftOut = r.describe(row, decoded.LeftOut)
	case decoded.Aside == model.AsideTimeAhead:
		err = fmt.Errorf("%s: %q is in the future", r.ts.title, written)
	case decoded.Aside == model.AsideTimeTooOld:
		err = fmt.Errorf("%s: %q is more than 15 years ago", r.ts.title, written)
	case decoded.Aside == model.AsideTooManyFields:
		err = fmt.Errorf("it has more than the %d values that a report holds", model.MaxReportFields)
	default:
		err = fmt.Errorf("the server would set it aside as %s", decoded.Aside)
	}
	return entry, err
}

func (r *Recording) vinOf(row sheet.Row) (string, error) {
	written, title := r.opts.VIN, "--vin"
	if r.vin != nil {
		var err error
		if written, err = row.Identifier(r.vin.name); err != nil {
			return "", fmt.Errorf("%s: %w", r.vin.title, err)
		}
		title = r.vin.title
	}
	vin, ok := model.VINOfCell(written)
	if !ok {
		return "", fmt.Errorf("%s: %q is not %d to %d letters, digits or hyphens", title, written, model.MinVINLength, model.MaxVINLength)
	}
	return vin, nil
}

func (r *Recording) timeOf(row sheet.Row) (time.Time, error) {
	if row.Cells[r.ts.at] == "" {
		return time.Time{}, errors.New("the time is blank")
	}
	if r.date != nil {
		if clock := row.Wall(r.ts.name); timeOfDay.MatchString(clock) {
			row.Cells[r.ts.at], row.Cells[r.date.at] = row.Wall(r.date.name)+" "+clock, ""
		}
	}
	at, err := row.Time(r.ts.name)
	if errors.Is(err, sheet.ErrAmbiguousDate) {
		err = fmt.Errorf("%w; the option is --date-order", err)
	}
	return at, err
}

// appendField sends a value that it cannot read as text, so that the server keeps it among those set aside.
func (r *Recording) appendField(out []byte, row sheet.Row, c *column) []byte {
	cell := row.Cells[c.at]
	if c.field == "" {
		return r.appendExtra(append(appendText(append(out, ','), c.title), ':'), cell, c)
	}
	out = append(append(append(out, `,"`...), c.field...), `":`...)
	switch {
	case c.field == "gear":
	case c.isBoolean():
		if value, err := row.Bool(c.name); err == nil {
			return strconv.AppendBool(out, value)
		}
	default:
		row.Cells[c.at] = r.withPoint(cell)
		if value, err := row.Number(c.name); err == nil {
			return strconv.AppendFloat(out, c.unit.convert(value), 'f', -1, 64)
		}
	}
	return appendText(out, cell)
}

func (r *Recording) appendExtra(out []byte, cell string, c *column) []byte {
	switch number := r.withPoint(cell); {
	case c.identifiers:
	case plainNumber.MatchString(number):
		return append(out, number...)
	case strings.EqualFold(cell, "true"), strings.EqualFold(cell, "false"):
		return append(out, strings.ToLower(cell)...)
	}
	return appendText(out, cell)
}

func appendText(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // cannot fail for a string
	return append(out, quoted...)
}

// describe gives the cause for each name in the decoder's list of fields that it left out.
func (r *Recording) describe(row sheet.Row, leftOut string) string {
	if leftOut == "" {
		return ""
	}
	var causes []string
	for _, c := range r.fields {
		if row.Cells[c.at] != "" && strings.Contains(","+leftOut+",", ","+cmp.Or(c.field, c.title)+",") {
			causes = append(causes, c.title+": "+c.fault(row))
		}
	}
	return cmp.Or(strings.Join(causes, "; "), leftOut)
}

func (c *column) fault(row sheet.Row) string {
	cell := row.Cells[c.at]
	if len(cell) > model.MaxFieldTextBytes {
		return fmt.Sprintf("it is longer than %d bytes", model.MaxFieldTextBytes)
	}
	value, err := row.Number(c.name)
	if c.isBoolean() {
		_, err = row.Bool(c.name)
	}
	switch {
	case err != nil:
		return err.Error()
	case c.field == "lat" || c.field == "lon":
		return cell + " is not part of a valid position"
	case c.unit.convert(value) != value:
		return fmt.Sprintf("%s makes %v, which is out of range", cell, c.unit.convert(value))
	}
	return cell + " is out of range"
}

func (c *column) isBoolean() bool {
	return c.field == "ignition" || c.field == "charging" || c.field == "locked"
}
