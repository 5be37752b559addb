package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"odograph/model"
	"odograph/service/sheet"
)

var columns = []sheet.Column{
	{Name: "vin", Aliases: []string{"车架号"}, Required: true},
	{Name: "ownerName", Aliases: []string{"车主"}},
	{Name: "label", Family: true},
}

func readAll(file []byte, opts sheet.Options) ([]sheet.Row, error) {
	opts.Columns = columns
	r, err := sheet.NewReader(bytes.NewReader(file), opts)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	var rows []sheet.Row
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
}

func workbook(t testing.TB, rows ...[]any) []byte {
	f := excelize.NewFile()
	for i, row := range rows {
		cell, _ := excelize.CoordinatesToCellName(1, i+1)
		require.NoError(t, f.SetSheetRow("Sheet1", cell, &row))
	}
	saved, err := f.WriteToBuffer()
	require.NoError(t, err)
	return saved.Bytes()
}

func cell(t *testing.T, value string, opts sheet.Options) sheet.Row {
	rows, err := readAll([]byte("vin\townerName\nA\t"+value), opts)
	require.NoError(t, err)
	return rows[0]
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	const clean = "vin,ownerName\nA1,张三\nB2,\"Li, Si\"\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, c := range map[string]struct {
		file     string
		lastLine int
	}{
		"clean":               {clean, 3},
		"mark and CRLF":       {"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), 3},
		"CR":                  {strings.ReplaceAll(clean, "\n", "\r"), 3},
		"UTF-16":              {utf16, 3},
		"semicolons":          {"sep=;\nvin;ownerName\nA1;张三\nB2;Li, Si", 4},
		"tabs":                {"vin\townerName\t\nA1\t张三\t\nB2\tLi, Si\t\n", 3},
		"title, empty rows":   {"The \"new\" vans, by VIN\nVIN\n,\n\nvin,ownerName\n\nA1,张三\n,\nB2,\"Li, Si\"\n,,\n", 9},
		"order, case, spaces": {" Owner Name , VIN* \n 张三\u3000, A1\u200b\n \"Li, Si\",B2\n", 3},
		"Chinese headings":    {"车架号（必填）,车主\nA1,张三\nB2,\"Li, Si\"\n", 3},
		"two files joined":    {"vin,ownerName\nA1,张三\n\ufeffvin,ownerName\nB2,\"Li, Si\"\n", 4},
		"workbook":            {string(workbook(t, []any{"Vans"}, nil, []any{nil, "VIN", "车主"}, []any{nil, "A1", "张三"}, nil, []any{nil, " B2", "Li, Si"})), 6},
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := readAll([]byte(c.file), sheet.Options{})
			require.NoError(t, err)
			var got []string
			for _, row := range rows {
				require.NoError(t, row.Err)
				got = append(got, row.Text("vin"), row.Text("ownerName"))
			}
			require.Equal(t, []string{"A1", "张三", "B2", "Li, Si"}, got)
			require.Equal(t, c.lastLine, rows[1].Line)
		})
	}
}

func TestGBKIsReadOnlyWhenNamed(t *testing.T) {
	for _, text := range []string{"vin,ownerName\nA1,张三\n", "车架号,车主\nA1,张三\n"} {
		file, _ := simplifiedchinese.GBK.NewEncoder().Bytes([]byte(text))
		_, err := readAll(file, sheet.Options{})
		require.ErrorContains(t, err, "encoding=gbk")
		rows, err := readAll(file, sheet.Options{Encoding: "GBK"})
		require.NoError(t, err)
		require.Equal(t, "张三", rows[0].Text("ownerName"))
	}
}

func zipOf(t *testing.T, name, content string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.Create(name)
	require.NoError(t, err)
	_, err = io.WriteString(part, content)
	require.NoError(t, errors.Join(err, archive.Close()))
	return file.String()
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct{ code, file string }{
		{"file_empty", ""},
		{"missing_column", "ownerName\nBo\n"},
		{"duplicate_column", "vin,车架号\nA,B\n"},
		{"bad_quotes", "vin,ownerName\nA,\"Bo\nB,Al\n"},
		{"row_too_long", "vin\n" + strings.Repeat("x", 2*sheet.MaxRowBytes)},
		{"too_many_columns", "vin" + strings.Repeat(",x", sheet.MaxColumns) + "\n"},
		{"no_line_break", "vin,ownerNameA,BoB,Al"},
		{"too_many_rows", "vin\nA\nB\nC\n"},
		{"file_unsupported", "\xd0\xcf\x11\xe0...."},
		{"file_damaged", string(workbook(t, []any{"vin"})[:900])},
		{"workbook_too_large", zipOf(t, "xl/styles.xml", strings.Repeat(" ", 17<<20))},
		{"workbook_too_large", zipOf(t, "xl/worksheets/sheet1.xml", "<row>"+strings.Repeat("<c/>", 1<<20))},
	} {
		_, err := readAll([]byte(c.file), sheet.Options{MaxRows: 2})
		require.Equal(t, c.code, model.ErrorOf(err).Code, err)
	}
}

// withWorksheet returns a workbook whose rows are that XML.
func withWorksheet(t *testing.T, rows string) []byte {
	blank := workbook(t)
	parts, err := zip.NewReader(bytes.NewReader(blank), int64(len(blank)))
	require.NoError(t, err)
	var file bytes.Buffer
	out := zip.NewWriter(&file)
	for _, part := range parts.File {
		if part.Name != "xl/worksheets/sheet1.xml" {
			require.NoError(t, out.Copy(part))
			continue
		}
		worksheet, err := out.Create(part.Name)
		require.NoError(t, err)
		_, err = io.WriteString(worksheet, "<worksheet><sheetData>"+rows)
		require.NoError(t, err)
	}
	require.NoError(t, out.Close())
	return file.Bytes()
}

func TestAWorksheetWithBrokenXMLIsNotReadInPart(t *testing.T) {
	row := func(text string) string { return `<row><c t="inlineStr"><is><t>` + text + `</t></is></c></row>` }
	const end = "</sheetData></worksheet>"
	for _, rest := range []string{row("A & B") + end, row("A\vB") + row("C") + end, row("A<B") + row("C") + end, row("<b>A") + row("C") + end,
		row("\xd5\xc5") + end, row("cut short")} {
		_, err := readAll(withWorksheet(t, row("vin")+rest), sheet.Options{})
		require.ErrorContains(t, err, "damaged", rest)
	}
	rows, err := readAll(withWorksheet(t, row("vin")+row("A &amp; B > C")+end), sheet.Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"A & B > C"}, rows[0].Cells)
}

func TestAnUnquotedSeparatorMarksItsRow(t *testing.T) {
	rows, err := readAll([]byte("vin,ownerName\nA,Li, Si\nB,Bo\n"), sheet.Options{})
	require.NoError(t, err)
	require.ErrorContains(t, rows[0].Err, "more cells")
	require.NoError(t, rows[1].Err)
}

func TestTimes(t *testing.T) {
	east := time.FixedZone("", 8*60*60)
	for want, spellings := range map[string][]string{
		"2027-01-22T00:00:00+08:00": {"2027-01-22", "2027/1/22", "2027.1.22", "2027年1月22日", "20270122", "22/01/2027", "1/22/2027", "22.01.2027", "22-Jan-2027", "January 22, 2027", "２０２７／１／２２"},
		"2027-01-22T15:04:00+08:00": {"2027/1/22 15:04", "1/22/2027 3:04 PM", "2027-01-22T07:04:00Z", "2027-01-22 07:04:00.000 UTC", "2027-01-22 02:04:00-05", "1800601440", "1800601440000"},
	} {
		for _, s := range spellings {
			got, err := cell(t, s, sheet.Options{Location: east}).Time("ownerName")
			require.NoError(t, err, s)
			require.Equal(t, want, got.In(east).Format(time.RFC3339), s)
		}
	}
	for _, s := range []string{"2027-02-30", "1/22/27", "soon", "46409", "1.8006E+12"} {
		_, err := cell(t, s, sheet.Options{}).Time("ownerName")
		require.ErrorContains(t, err, "is not a date", s)
	}
}

func TestDayAndMonthAreNeverGuessed(t *testing.T) {
	_, err := cell(t, "01/02/2027", sheet.Options{}).Time("ownerName")
	require.ErrorIs(t, err, sheet.ErrAmbiguousDate)
	got, err := cell(t, "01/02/2027", sheet.Options{DateOrder: sheet.DayFirst}).Time("ownerName")
	require.NoError(t, err)
	require.Equal(t, time.February, got.Month())
}

func TestAWorkbooksOwnDatesAndNumbers(t *testing.T) {
	day := time.Date(2027, 1, 2, 15, 4, 5, 0, time.UTC)
	rows, err := readAll(workbook(t, []any{"vin", "ownerName"}, []any{13800000000, day}, []any{8.96529e19}, []any{"1.3800000001E10", "1.1000000000000001"}), sheet.Options{})
	require.NoError(t, err)
	got, err := rows[0].Time("ownerName")
	require.NoError(t, err)
	require.Equal(t, day, got)
	require.Equal(t, "13800000000", rows[0].Text("vin"))
	require.Equal(t, []string{"13800000001", "1.1"}, rows[2].Cells)
	_, err = rows[1].Identifier("vin")
	require.ErrorContains(t, err, "dropped digits")
}

func TestNumbers(t *testing.T) {
	for s, want := range map[string]float64{"-1.5": -1.5, "1,5": 1.5, "0,125": 0.125, "1,234.5": 1234.5, "1e3": 1000} {
		got, err := cell(t, s, sheet.Options{}).Number("ownerName")
		require.NoError(t, err, s)
		require.InDelta(t, want, got, 0, s)
	}
	for _, s := range []string{"1,234", "NaN", "fast"} {
		_, err := cell(t, s, sheet.Options{}).Number("ownerName")
		require.Error(t, err, s)
	}
}

func write(t *testing.T, format string, header []string, row ...any) []byte {
	var file bytes.Buffer
	w, err := sheet.NewWriter(&file, format, header)
	require.NoError(t, err)
	require.NoError(t, errors.Join(w.Write(row), w.Close()))
	return file.Bytes()
}

func TestCSVKeepsTextAsTextAndNumbersAsNumbers(t *testing.T) {
	file := write(t, sheet.CSV, []string{"=a"}, "=1+1", "<b>", -5, -1.5, "89860012345678901234", "007", "1.10", "13800000000", "10.0.0.1", true, nil, sheet.Date("2027-01-02"))
	require.Equal(t, "\ufeff'=a\r\n'=1+1,<b>,-5,-1.5,'89860012345678901234,'007,'1.10,13800000000,10.0.0.1,true,,2027-01-02\r\n", string(file))
}

func TestXLSXKeepsTextAsTextAndNumbersAsNumbers(t *testing.T) {
	f, err := excelize.OpenReader(bytes.NewReader(write(t, sheet.XLSX, []string{"a", "b"}, "=1+1", -5)))
	require.NoError(t, err)
	formula, _ := f.GetCellFormula("Sheet1", "A2")
	require.Empty(t, formula)
	textType, _ := f.GetCellType("Sheet1", "A2")
	numberType, _ := f.GetCellType("Sheet1", "B2")
	require.Equal(t, []excelize.CellType{excelize.CellTypeInlineString, excelize.CellTypeUnset}, []excelize.CellType{textType, numberType})
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	for _, format := range []string{sheet.CSV, sheet.XLSX} {
		for _, text := range []string{"京A·12345", "=1+1", "'=1", "'quoted'", `="1"`, "+86 138", "89860012345678900000", "a,\"b\"\nc", "MAR-1"} {
			rows, err := readAll(write(t, format, []string{"vin", "label.Firmware"}, "A", text), sheet.Options{})
			require.NoError(t, err)
			require.Equal(t, text, rows[0].Text("label.Firmware"), format)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte("title\nvin;车主\nA;\"1/2/2027 3:04 PM\"\n"))
	f.Add(workbook(f, []any{"vin", "ownerName"}, []any{"A", 46389}))
	f.Fuzz(func(t *testing.T, file []byte) {
		rows, err := readAll(file, sheet.Options{})
		if err != nil {
			require.NotEqual(t, model.KindInternal, model.ErrorOf(err).Kind, err)
		}
		for _, row := range rows {
			_, _ = row.Time("ownerName")
		}
	})
}
