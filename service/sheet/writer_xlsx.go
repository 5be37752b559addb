package sheet

import (
	"errors"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

const (
	textFormat  = 49 // the built-in number format "@"
	columnWidth = 22
)

// xlsxWriter goes on in a new worksheet when one is full.
type xlsxWriter struct {
	out    io.Writer
	file   *excelize.File
	stream *excelize.StreamWriter
	header []any
	cells  []any
	sheets int
	row    int
	// textStyle is every column's, and keeps a cell text when someone edits it.
	textStyle, valueStyle, headerStyle int
}

func newXLSXWriter(w io.Writer, header []any) (*xlsxWriter, error) {
	x := &xlsxWriter{out: w, file: excelize.NewFile(), header: header}
	var textErr, valueErr, headerErr error
	x.textStyle, textErr = x.file.NewStyle(&excelize.Style{NumFmt: textFormat})
	x.valueStyle, valueErr = x.file.NewStyle(&excelize.Style{Alignment: &excelize.Alignment{Horizontal: "right"}})
	x.headerStyle, headerErr = x.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err := errors.Join(textErr, valueErr, headerErr, x.startSheet()); err != nil {
		return nil, errors.Join(err, x.file.Close())
	}
	return x, nil
}

func (x *xlsxWriter) startSheet() (err error) {
	x.sheets++
	name := "Sheet" + strconv.Itoa(x.sheets)
	if _, err = x.file.NewSheet(name); err != nil {
		return err
	}
	if x.stream, err = x.file.NewStreamWriter(name); err != nil {
		return err
	}
	titles := make([]any, len(x.header))
	for i, title := range x.header {
		titles[i] = excelize.Cell{StyleID: x.headerStyle, Value: title}
	}
	x.row = 1
	columns := max(len(titles), 1)
	return errors.Join(
		// Long numbers typed into a template must stay text too.
		x.stream.SetColStyle(1, columns, x.textStyle),
		x.stream.SetColWidth(1, columns, columnWidth),
		x.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		x.stream.SetRow("A1", titles),
	)
}

func (x *xlsxWriter) write(cells []any) error {
	if x.row == excelize.TotalRows {
		if err := errors.Join(x.stream.Flush(), x.startSheet()); err != nil {
			return err
		}
	}
	x.cells = x.cells[:0]
	for _, cell := range cells {
		x.cells = append(x.cells, x.cell(cell))
	}
	x.row++
	return x.stream.SetRow("A"+strconv.Itoa(x.row), x.cells)
}

func (x *xlsxWriter) cell(value any) any {
	if number, isText := value.(Number); isText {
		value, _ = strconv.ParseFloat(string(number), 64)
	}
	if value != nil && isValue(value) {
		return excelize.Cell{StyleID: x.valueStyle, Value: value}
	}
	if s := text(value); s != "" {
		return s
	}
	return nil
}

func (x *xlsxWriter) close() error {
	err := x.stream.Flush()
	if err == nil {
		err = x.file.Write(x.out)
	}
	return errors.Join(err, x.file.Close())
}
