package vehicle

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"strings"

	"odograph/model"
	"odograph/service/sheet"
)

var (
	errRepeated = model.Invalid("duplicate_vin", "%s is also in row %d", "%s 与第 %d 行重复")
	errHeading  = model.Invalid("bad_label", "column %q: %s", "列 %q：%s")
)

// importRow is a row whose cells are sound. What it leaves out stays as it is.
type importRow struct {
	Line        int
	VIN         string
	Fields      Fields // without Secret, and with Enabled only if true, since gob drops a pointer to false
	Disabled    bool
	SecretHash  string
	Dept, Fleet string // by name
}

func (r *importRun) open(order sheet.DateOrder) (*sheet.Reader, error) {
	if err := r.upload.rewind(); err != nil {
		return nil, err
	}
	reader, err := sheet.NewReader(r.upload, sheet.Options{
		Columns: importColumns, Encoding: r.options.Encoding, Location: r.location, DateOrder: order, MaxRows: MaxImportRows,
	})
	if err != nil {
		return nil, err
	}
	r.titles = map[string]string{}
	for _, heading := range reader.Header {
		if name, isLabel := strings.CutPrefix(heading.Name, labelPrefix); isLabel && checkLabelName(name) != nil {
			return nil, errors.Join(errHeading.With(model.Clip(heading.Title, 100), checkLabelName(name)), reader.Close())
		}
		if heading.Name != "" {
			r.titles[heading.Name] = heading.Title
		}
	}
	return reader, nil
}

// read checks every cell and copies the sound rows to out, in batches. Where a date such as
// 31/01/2027 tells how to read an ambiguous one, it goes through the file a second time.
func (r *importRun) read(ctx context.Context, reader *sheet.Reader, out scratch) error {
	ambiguous, err := r.readOnce(ctx, reader, out)
	if order := reader.EvidentDateOrder(); err == nil && ambiguous && order != "" {
		if reader, err = r.open(order); err != nil {
			return err
		}
		defer func() { _ = reader.Close() }()
		_, err = r.readOnce(ctx, reader, out)
	}
	return err
}

func (r *importRun) readOnce(ctx context.Context, reader *sheet.Reader, out scratch) (ambiguous bool, err error) {
	r.result.Total, r.result.ErrorCount, r.result.Errors = 0, 0, []RowError{}
	if err := errors.Join(out.Truncate(0), out.rewind()); err != nil {
		return false, err
	}
	batches, lineOf := gob.NewEncoder(out), map[string]int32{}
	var batch []importRow
	for ctx.Err() == nil {
		cells, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return ambiguous, batches.Encode(batch)
		} else if fault, ok := errors.AsType[*model.Error](err); ok {
			r.note(cells.Line, "", fault)
			return false, errRows
		} else if err != nil {
			return false, err
		}
		r.result.Total++
		r.progress.rows.Store(int64(r.result.Total))
		row, faults := parseRow(cells, reader.Header)
		if first, repeated := lineOf[row.VIN]; repeated {
			faults = append(faults, errRepeated.With(row.VIN, first).At("vin"))
		} else if row.VIN != "" {
			lineOf[strings.Clone(row.VIN)] = int32(row.Line) // a clone does not keep the whole line in memory
		}
		for _, fault := range faults {
			ambiguous = ambiguous || errors.Is(fault, sheet.ErrAmbiguousDate)
			r.note(row.Line, strings.Replace(fault.Field, "labels.", labelPrefix, 1), fault)
		}
		if len(faults) > 0 {
			continue
		}
		if batch = append(batch, row); len(batch) == MaxBatch {
			if err := batches.Encode(batch); err != nil {
				return false, err
			}
			batch = batch[:0]
		}
	}
	return false, ctx.Err()
}

// eachBatch reads back what read wrote.
func eachBatch(rows scratch, visit func([]importRow) error) error {
	err := rows.rewind()
	for batches := gob.NewDecoder(bufio.NewReader(rows)); err == nil; {
		var batch []importRow
		if err = batches.Decode(&batch); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil && len(batch) > 0 {
			err = visit(batch)
		}
	}
	return err
}
