// Package recording reads a CSV or XLSX file of recorded positions as reports.
//
// Each row is put through the server's own decoder, so a row that is not refused here is one that the server stores.
// The file is read twice and never held in memory: once to learn its vehicles and habits, once for its reports.
package recording

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"odograph/model"
	"odograph/service/sheet"
)

// Options say what a file does not.
type Options struct {
	VIN       string // of every row, for a file without that column
	SpeedUnit string // km/h, m/s, mph or kn; empty: as the heading says, else km/h
	Encoding  string
	Location  *time.Location // of times without a zone
	DateOrder sheet.DateOrder
}

// Recording is a file that has been read through once.
type Recording struct {
	Rows int
	// VINs are those of the rows that will not be refused, sorted.
	VINs []string

	file io.ReadSeeker
	opts Options
	now  time.Time
	layout
	decimalComma, decimalPoint bool // what its positions have

	decoder model.ReportDecoder
	payload []byte
}

// Entry is what became of one row.
type Entry struct {
	Line int
	// Refusal says why the row is not to be sent. The fields below are set when it is empty.
	Refusal string
	VIN     string
	At      time.Time
	Payload []byte // valid until the next entry
	// LeftOut describes the values that the server will drop from the report, if there are any.
	LeftOut string
}

// Open reads the file through. A fault of the whole file shows here, before anything has been sent.
func Open(file io.ReadSeeker, opts Options, now time.Time) (*Recording, error) {
	r := &Recording{file: file, opts: opts, now: now}
	order, ambiguous, err := r.survey()
	if err == nil && ambiguous && order != "" {
		r.opts.DateOrder = order
		_, _, err = r.survey()
	}
	return r, err
}

// UnnamedColumns lists, counting from 1, the columns that are not sent because they have no heading.
func (r *Recording) UnnamedColumns() []int { return r.unnamed }

func (r *Recording) rewind() (*sheet.Reader, error) {
	if _, err := r.file.Seek(0, io.SeekStart); err != nil {
		return nil, errors.New("the file is read twice, so it cannot be a pipe; save it first")
	}
	return sheet.NewReader(r.file, sheet.Options{
		Columns: sheetColumns(), Encoding: r.opts.Encoding, Location: r.opts.Location, DateOrder: r.opts.DateOrder,
	})
}

// survey also tells whether some date needs an order of day and month, and the order that other dates showed.
func (r *Recording) survey() (order sheet.DateOrder, ambiguous bool, err error) {
	reader, err := r.rewind()
	if err != nil {
		return "", false, err
	}
	defer func() { err = cmp.Or(err, reader.Close()) }()
	if r.layout, err = newLayout(reader.Header, r.opts); err != nil {
		return "", false, err
	}
	vins := map[string]bool{}
	for r.Rows = 0; ; r.Rows++ {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			r.VINs = slices.Sorted(maps.Keys(vins))
			return reader.EvidentDateOrder(), ambiguous, nil
		} else if err != nil {
			return "", false, err
		}
		r.learnHabits(row)
		entry, err := r.read(row)
		ambiguous = ambiguous || errors.Is(err, sheet.ErrAmbiguousDate)
		if err == nil && !vins[entry.VIN] {
			vins[strings.Clone(entry.VIN)] = true
		}
	}
}

// Entries yields every row in file order. An error ends it.
func (r *Recording) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		reader, err := r.rewind()
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer func() { _ = reader.Close() }() // only removes temporary files
		for {
			row, err := reader.Next()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Entry{}, err)
				}
				return
			}
			entry, err := r.read(row)
			if err != nil {
				entry = Entry{Line: row.Line, Refusal: err.Error()}
			}
			if !yield(entry, nil) {
				return
			}
		}
	}
}
