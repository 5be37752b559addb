package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"odograph/model"
)

// headBytes is how much of a CSV file is searched for the header.
const headBytes = 64 << 10

var (
	errEncodingName = model.Invalid("unknown_encoding", "the encoding %q is unknown; use a name such as utf-8, gbk, big5 or windows-1252", "未知编码 %q；请使用 utf-8、gbk、big5 或 windows-1252 等名称")
	errEncoding     = model.Invalid("wrong_encoding", "row %d is not %s text; name the file's encoding (encoding=gbk for a CSV from Chinese Excel), or save it as CSV UTF-8 or XLSX", "第 %d 行不是 %s 文本；请指定文件编码（中文版 Excel 保存的 CSV 为 encoding=gbk），或另存为 CSV UTF-8 或 XLSX")
	errOneLine      = model.Invalid("no_line_break", "the file is one line, with no row under a header; if curl sent it, use --data-binary @FILE, since -d drops line breaks", "文件只有一行，表头下没有数据；如用 curl 发送，请改用 --data-binary @文件，-d 会去掉换行")
	errQuote        = model.Invalid("bad_quotes", "row %d has a quotation mark that is out of place or never closed; enclose the whole value in quotation marks and double those inside it", "第 %d 行的引号位置不对或未闭合；请用引号括起整个值，并把值内的引号写两遍")
)

type csvSource struct {
	records  *csv.Reader
	budget   *io.LimitedReader // what the present row may still take
	encoding string
	skipped  int // lines down to and including the header
	line     int
}

func (r *Reader) openCSV(file io.Reader) error {
	name := r.opts.Encoding
	if name == "" {
		name = "UTF-8"
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return errEncodingName.With(name).At("encoding")
	}
	in := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(encoding.NewDecoder())), headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var body io.Reader = in
	if !bytes.ContainsRune(head, '\n') { // "CSV (Macintosh)" ends lines with CR alone
		head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
		body = transform.NewReader(in, runes.Map(returnToNewline))
	}
	if !bytes.ContainsRune(head, '\n') {
		return errOneLine
	}
	s := &csvSource{encoding: name, budget: &io.LimitedReader{R: body}}
	separator, offset, err := s.findHeader(r, string(head))
	if err != nil {
		return err
	}
	if _, err := in.Discard(offset); err != nil {
		return err
	}
	s.records = newCSVReader(s.budget, separator)
	r.source, s.line = s, s.skipped
	return nil
}

func returnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

func newCSVReader(in io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(in)
	records.Comma, records.FieldsPerRecord, records.ReuseRecord = separator, -1, true
	records.TrimLeadingSpace = separator != '\t'
	return records
}

// findHeader tries each separator on each of the first lines, and returns where the rows begin.
func (s *csvSource) findHeader(r *Reader, head string) (separator rune, offset int, err error) {
	search := headerSearch{columns: r.opts.Columns}
	start, number := 0, 0
	var undecoded error
	for line := range strings.Lines(head) {
		if number++; number > maxTitleRows || search.settled() {
			break
		}
		if undecoded == nil && !decoded(line) {
			undecoded = errEncoding.With(number, s.encoding)
		}
		for _, candidate := range ",;\t|" {
			records := newCSVReader(strings.NewReader(head[start:]), candidate)
			cells, err := records.Read()
			if err != nil || trim(line) == "" || !search.offer(cells) {
				continue
			}
			separator, offset = candidate, start+int(records.InputOffset())
			s.skipped = number + strings.Count(strings.TrimSuffix(head[start:offset], "\n"), "\n")
		}
		start += len(line)
	}
	if undecoded != nil && (search.best == nil || !decoded(head[:offset])) {
		return 0, 0, undecoded
	}
	if search.best == nil {
		return 0, 0, search.notFound()
	}
	r.Header = search.best
	return separator, offset, nil
}

// decoded is false for text in which the decoder met bytes that its encoding does not have.
func decoded(s string) bool {
	return !strings.ContainsRune(s, utf8.RuneError) && !strings.ContainsRune(s, 0)
}

func (s *csvSource) next() (int, []string, error) {
	s.budget.N = MaxRowBytes
	cells, err := s.records.Read()
	if s.budget.N == 0 {
		return s.line + 1, nil, errLongRow.With(s.line)
	}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return s.skipped + bad.StartLine, nil, errQuote.With(s.skipped + bad.StartLine)
	}
	if err != nil {
		return s.line, nil, err
	}
	line, _ := s.records.FieldPos(0)
	s.line = s.skipped + line
	for i, cell := range cells {
		if !decoded(cell) {
			return s.line, nil, errEncoding.With(s.line, s.encoding)
		}
		cells[i] = unguard(trim(cell))
	}
	return s.line, cells, nil
}

func (s *csvSource) close() error { return nil }
