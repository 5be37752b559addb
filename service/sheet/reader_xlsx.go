package sheet

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"odograph/model"
)

var (
	errDamaged = model.Invalid("file_damaged", "the file is damaged, or is not an XLSX workbook; save it again as .xlsx or CSV", "文件已损坏或不是 XLSX 工作簿；请重新另存为 .xlsx 或 CSV")
	errUnpacks = model.TooLarge("workbook_too_large", "the workbook is too large: at most 128 MiB as saved, 512 MiB unpacked, 16 MiB of pictures and styles, 512 KiB a row and 32 KiB a cell; save the table alone, or as CSV", "工作簿过大：文件最多 128 MiB，解压后 512 MiB，图片和样式 16 MiB，每行 512 KiB，每个单元格 32 KiB；请只保存表格本身，或另存为 CSV")
)

type xlsxSource struct {
	file *excelize.File
	rows *excelize.Rows
	line int
	long longNumbers
}

func (r *Reader) openXLSX(in io.Reader) error {
	long := longNumbers{}
	file, err := openWorkbook(in, long)
	if err != nil {
		return err
	}
	s := &xlsxSource{file: file, long: long}
	if r.Header, err = s.findHeader(r.opts.Columns); err != nil {
		return errors.Join(err, s.close())
	}
	r.source, r.serialEpoch = s, time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if props, err := file.GetWorkbookProps(); err == nil && props.Date1904 != nil && *props.Date1904 {
		r.serialEpoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return nil
}

func openWorkbook(in io.Reader, long longNumbers) (*excelize.File, error) {
	saved, err := os.CreateTemp("", "odograph-*.xlsx")
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = saved.Close(), os.Remove(saved.Name()) }()
	size, err := io.Copy(saved, io.LimitReader(in, MaxXLSXBytes+1))
	if err != nil {
		return nil, err
	}
	if size > MaxXLSXBytes {
		return nil, errUnpacks
	}
	if err := checkParts(saved, size, long); err != nil {
		return nil, err
	}
	file, err := excelize.OpenFile(saved.Name(), excelize.Options{RawCellValue: true, UnzipSizeLimit: MaxUnpackedBytes, UnzipXMLSizeLimit: maxStreamedInRAM})
	if err != nil {
		if file != nil {
			_ = file.Close()
		}
		return nil, errDamaged
	}
	return file, nil
}

// findHeader leaves s just under the header of the first visible worksheet that has one.
func (s *xlsxSource) findHeader(columns []Column) ([]Heading, error) {
	search := headerSearch{columns: columns}
	for _, name := range s.file.GetSheetList() {
		if visible, err := s.file.GetSheetVisible(name); err != nil || !visible {
			continue
		}
		if err := s.seek(name, 0); err != nil {
			return nil, err
		}
		headerLine := 0
		for s.line < maxTitleRows && !search.settled() {
			line, cells, err := s.next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
			if search.offer(cells) {
				headerLine = line
			}
		}
		if search.best != nil {
			return search.best, s.seek(name, headerLine)
		}
	}
	return nil, search.notFound()
}

func (s *xlsxSource) seek(worksheet string, line int) (err error) {
	if s.rows != nil {
		_ = s.rows.Close() // read only
	}
	if s.rows, err = s.file.Rows(worksheet); err != nil {
		return errDamaged
	}
	for s.line = 0; s.line < line && err == nil; {
		_, _, err = s.next()
	}
	return err
}

// storedNumber matches exact numbers that are stored otherwise than they were typed: 1.1 as
// 1.1000000000000001 by Excel, and 13800000001 as 1.3800000001E10 by Java programs.
var storedNumber = regexp.MustCompile(`^-?(\d+\.\d{4,}(0{6}|9{6})\d{1,3}|\d\.\d+E([7-9]|1[0-4]))$`)

func (s *xlsxSource) next() (int, []string, error) {
	if !s.rows.Next() {
		if s.rows.Error() != nil {
			return s.line, nil, errDamaged
		}
		return s.line, nil, io.EOF
	}
	s.line++
	cells, err := s.rows.Columns()
	if err != nil {
		return s.line, nil, errDamaged
	}
	for i, cell := range cells {
		cells[i] = trim(cell)
		if s.long[cell] {
			number, _ := strconv.ParseFloat(cell, 64)
			cells[i] = strconv.FormatFloat(number, 'E', -1, 64)
		} else if strings.Contains(cell, ".") && storedNumber.MatchString(cell) {
			number, _ := strconv.ParseFloat(cell, 64)
			cells[i] = text(number)
		}
	}
	return s.line, cells, nil
}

func (s *xlsxSource) close() error {
	if s.rows != nil {
		_ = s.rows.Close() // read only
	}
	return s.file.Close()
}
