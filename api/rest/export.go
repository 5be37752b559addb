package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"odograph/model"
	"odograph/service/sheet"
)

const exportStep = 2000

// ExportLimit is how many exports of one list a caller may start.
var ExportLimit = model.Rate{Count: 30, Per: time.Minute}

var errFormat = model.Invalid("unknown_format", "format is csv or xlsx", "format 必须是 csv 或 xlsx").At("format")

// registerExport adds path/export, with a column for each JSON field of T that is not tagged export:"-".
func registerExport[Q any, P Query[Q], T any](api *API, listed model.Operation, list func(context.Context, Q) (model.Page[T], error)) {
	op := listed
	op.ID, op.Path, op.Limit = "export"+strings.TrimPrefix(op.ID, "list"), op.Path+"/export", ExportLimit
	op.Summary, op.Description = "Export"+strings.TrimPrefix(op.Summary, "List"), "All that matches the list's filters."
	format := &huma.Param{Name: "format", In: "query", Schema: &huma.Schema{Type: huma.TypeString, Enum: []any{"csv", "xlsx"}, Default: "csv"}}
	header, fields := columnsOf(reflect.TypeFor[T]())
	download(api, op, []*huma.Param{format}, func(ctx context.Context, q *Q) (File, error) {
		format := cmp.Or(Gin(ctx).Query("format"), "csv")
		if format != "csv" && format != "xlsx" {
			return File{}, errFormat
		}
		// A list in the database follows Walk; one in memory follows Page.
		listing := P(q).Listing()
		listing.Page, listing.Size, listing.Walk = 1, exportStep, &model.Walk{}
		page, err := list(ctx, *q)
		return Sheet(path.Base(listed.Path), format, header, func(w *sheet.Writer) (err error) {
			for err == nil {
				if err = writeRows(w, page.Items, fields); err != nil || len(page.Items) < exportStep {
					return err
				}
				listing.Page++
				page, err = list(ctx, *q)
			}
			return err
		}), err
	})
}

// Sheet is a CSV or XLSX file whose rows come from fill.
func Sheet(name, format string, header []string, fill func(*sheet.Writer) error) File {
	return File{Name: name + "." + format, ContentType: sheet.ContentType(format), Write: func(out io.Writer) error {
		w, err := sheet.NewWriter(out, format, header)
		if err != nil {
			return err
		}
		return errors.Join(fill(w), w.Close())
	}}
}

func columnsOf(item reflect.Type) (header []string, fields [][]int) {
	for _, field := range reflect.VisibleFields(item) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" && field.Tag.Get("export") != "-" && !model.IsSecretField(name) {
			header, fields = append(header, name), append(fields, field.Index)
		}
	}
	return header, fields
}

func writeRows[T any](w *sheet.Writer, items []T, fields [][]int) error {
	cells := make([]any, len(fields))
	for _, item := range items {
		row := reflect.ValueOf(item)
		for i, index := range fields {
			field, _ := row.FieldByIndexErr(index) // invalid under a nil embedded pointer
			cells[i] = cellOf(reflect.Indirect(field))
		}
		if err := w.Write(cells); err != nil {
			return err
		}
	}
	return nil
}

func cellOf(value reflect.Value) any {
	if !value.IsValid() {
		return nil
	}
	switch cell := value.Interface().(type) {
	case nil, string, bool, int, int64, float64, time.Time:
		return cell
	case []string:
		return strings.Join(cell, ", ")
	}
	var plain any
	data, _ := json.Marshal(value.Interface()) // it is part of a reply, so it encodes
	if data[0] == '[' || data[0] == '{' {
		return string(data)
	}
	_ = json.Unmarshal(data, &plain)
	return plain
}
