// Package sheet reads and writes CSV and XLSX files a row at a time.
//
// What it writes stays the same through a spreadsheet: text is never run as a
// formula, and long numbers keep their digits. What it reads may be saved as
// people really save it; where a file is ambiguous or damaged, the error names
// the cause instead of a guess being made.
package sheet

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"time"

	"odograph/model"
)

// The formats of a file.
const (
	CSV  = "csv"
	XLSX = "xlsx"
)

const byteOrderMark = "\ufeff"

var errFormat = model.Invalid("unknown_format", "the format %q is not csv or xlsx", "格式 %q 不是 csv 或 xlsx")

// Date is a calendar day such as 2027-01-02, which a spreadsheet may show as a date.
type Date string

// Number is a decimal number that is text already.
type Number string

// ContentType is the media type of a format.
func ContentType(format string) string {
	if format == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

type rowWriter interface {
	write(cells []any) error
	close() error
}

// Writer writes one table. CSV goes out as it is written; XLSX waits in a
// temporary file until Close.
type Writer struct{ rows rowWriter }

// NewWriter starts a table in the given format. The caller must Close it, also after an error.
func NewWriter(w io.Writer, format string, header []string) (*Writer, error) {
	titles := make([]any, len(header))
	for i, title := range header {
		titles[i] = title
	}
	var rows rowWriter
	var err error
	switch format {
	case CSV:
		rows, err = newCSVWriter(w, titles)
	case XLSX:
		rows, err = newXLSXWriter(w, titles)
	default:
		err = errFormat.With(format).At("format")
	}
	if err != nil {
		return nil, err
	}
	return &Writer{rows}, nil
}

// Write adds a row of strings, booleans, integers, floats, Numbers, Dates, times and nils.
// Times are written as RFC 3339 text, since a spreadsheet's own times have no zone.
func (w *Writer) Write(cells []any) error { return w.rows.write(cells) }

// Close finishes the file. It does not close the underlying writer.
func (w *Writer) Close() error { return w.rows.close() }

// text is a cell as it reads.
func text(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case string:
		return v
	case Number:
		return string(v)
	case bool:
		return strconv.FormatBool(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case float32:
		return strconv.FormatFloat(float64(v), 'f', -1, 32)
	case time.Time:
		if v.IsZero() {
			return ""
		}
		return v.Format(time.RFC3339Nano)
	case *time.Time:
		if v == nil {
			return ""
		}
		return text(*v)
	}
	return fmt.Sprint(cell)
}

// isValue reports whether a spreadsheet should take the cell as something other than text.
func isValue(cell any) bool {
	switch cell.(type) {
	case nil, bool, Date, Number, int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64, float32, float64:
		return true
	}
	return false
}

type csvWriter struct {
	out    *csv.Writer
	record []string
}

func newCSVWriter(w io.Writer, header []any) (*csvWriter, error) {
	// Without the mark, Excel reads the file in the system's legacy encoding.
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return nil, err
	}
	c := &csvWriter{out: csv.NewWriter(w)}
	c.out.UseCRLF = true
	return c, c.write(header)
}

func (c *csvWriter) write(cells []any) error {
	c.record = c.record[:0]
	for _, cell := range cells {
		s := text(cell)
		if _, isTime := cell.(time.Time); !isTime && !isValue(cell) {
			s = guard(s)
		}
		c.record = append(c.record, s)
	}
	return c.out.Write(c.record)
}

func (c *csvWriter) close() error {
	c.out.Flush()
	return c.out.Error()
}
