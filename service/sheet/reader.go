package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"odograph/model"
)

// The limits of a file that is read.
const (
	MaxColumns       = 500
	MaxRowBytes      = 512 << 10
	MaxXLSXBytes     = 128 << 20 // as saved
	MaxUnpackedBytes = 512 << 20 // an XLSX file's parts together
	maxTitleRows     = 50        // above the header
)

var (
	errEmpty     = model.Invalid("file_empty", "the file is empty", "文件为空")
	errOldExcel  = model.Invalid("file_unsupported", "this is an old Excel file (.xls) or one with a password; save it as .xlsx without a password, or as CSV", "这是旧版 Excel 文件（.xls）或带密码的文件；请另存为不带密码的 .xlsx 或 CSV")
	errManyRows  = model.TooLarge("too_many_rows", "the file has more than %d rows; split it", "文件超过 %d 行，请拆分")
	errLongRow   = model.Invalid("row_too_long", "a row after row %d is longer than 512 KiB; check for a quotation mark that is never closed", "第 %d 行之后有一行超过 512 KiB；请检查是否有未闭合的引号")
	errExtraCell = model.Invalid("too_many_cells", "the row has more cells than the header; put quotation marks around a value that contains the separator", "该行的单元格多于表头；含分隔符的值请用引号括起")
)

// Options say how to read a file.
type Options struct {
	// Columns are the ones to recognise; at least one must be in the header.
	Columns []Column
	// Encoding is a CSV file's, such as "gbk". Empty means UTF-8. A byte order mark overrides it.
	Encoding string
	// Location is the zone of times that name none. Nil means UTC.
	Location *time.Location
	// DateOrder tells day from month in 01/02/2027. Without it such a date is an error.
	DateOrder DateOrder
	// MaxRows refuses a longer file. 0 means no limit.
	MaxRows int
}

// source yields the rows under a header, and io.EOF after the last.
type source interface {
	next() (line int, cells []string, err error)
	close() error
}

// Reader reads the rows of a CSV file or of an XLSX file's first worksheet that has the header.
type Reader struct {
	// Header has one heading for each cell of a row.
	Header []Heading

	opts   Options
	source source
	index  map[string]int
	rows   int
	// serialEpoch is day 0 of a workbook's dates, and zero for CSV.
	serialEpoch time.Time
	ordersSeen  map[DateOrder]bool
}

// NewReader finds the header, past any title and empty rows. The format is told
// from the content. An error about the file is a *model.Error. The caller must Close the reader.
func NewReader(file io.Reader, opts Options) (*Reader, error) {
	opts.Location = cmp.Or(opts.Location, time.UTC)
	r := &Reader{opts: opts, index: map[string]int{}, ordersSeen: map[DateOrder]bool{}}
	in := bufio.NewReader(file)
	magic, err := in.Peek(4)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case len(magic) == 0:
		err = errEmpty
	case bytes.Equal(magic, []byte("\xd0\xcf\x11\xe0")):
		err = errOldExcel
	case bytes.Equal(magic, []byte("PK\x03\x04")):
		err = r.openXLSX(in)
	default:
		err = r.openCSV(in)
	}
	if err != nil {
		return nil, err
	}
	if err := r.indexHeader(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close removes the temporary files of an XLSX file.
func (r *Reader) Close() error { return r.source.close() }

// Has reports whether the file has the named column.
func (r *Reader) Has(name string) bool {
	_, ok := r.index[name]
	return ok
}

// Title is the named column's heading as the file spells it, for messages.
func (r *Reader) Title(name string) string {
	if i, ok := r.index[name]; ok {
		return r.Header[i].Title
	}
	return name
}

// Next returns the next row that is not empty, and io.EOF after the last. Any
// other error ends the reading; a fault of one row alone is that row's Err.
func (r *Reader) Next() (Row, error) {
	for {
		line, cells, err := r.source.next()
		if err != nil {
			return Row{Line: line}, err
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) == 0 || r.repeatsHeader(cells) {
			continue
		}
		if r.rows++; r.opts.MaxRows > 0 && r.rows > r.opts.MaxRows {
			return Row{Line: line}, errManyRows.With(r.opts.MaxRows)
		}
		row := Row{Line: line, reader: r, Cells: make([]string, len(r.Header))}
		copy(row.Cells, cells)
		if len(cells) > len(r.Header) {
			row.Err = errExtraCell
		}
		return row, nil
	}
}

// repeatsHeader is true where two files were joined end to end.
func (r *Reader) repeatsHeader(cells []string) bool {
	return slices.EqualFunc(cells, r.Header, func(cell string, h Heading) bool { return cell == h.Title })
}

// trim removes white space and the invisible marks that come with pasted text.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) })
}
