package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"unicode/utf8"
)

// excelize takes a syntax error for the end of a worksheet, and so would drop the rows after it
// without a word. A program that writes a cell's text without escaping it makes such a file.
// Parsing a large worksheet twice is slow, so only one that raises doubts is.

// doubts is what a look at a worksheet's bytes says against it.
type doubts struct {
	unescaped bool // it has a character that may need escaping
	unclosed  int  // how many more < than >
	depth     int  // how many elements are open
	ended     bool // the end of its rows was seen
}

func (d *doubts) note(stretch []byte) {
	count := func(mark string) int { return bytes.Count(stretch, []byte(mark)) }
	d.unclosed += count("<") - count(">")
	d.depth += count("<") - 2*count("</") - count("/>") - count("<?")
	d.ended = bytes.HasSuffix(stretch, []byte(endOfRows))
	d.unescaped = d.unescaped || bytes.ContainsFunc(stretch, func(r rune) bool {
		return r == '&' || r == utf8.RuneError || r < ' ' && r != '\t' && r != '\r' && r != '\n'
	})
}

func (d *doubts) any() bool { return d.unescaped || d.unclosed != 0 || d.depth != 1 || !d.ended }

func checkSyntax(part *zip.File) error {
	in, err := part.Open()
	if err != nil {
		return errDamaged
	}
	defer func() { _ = in.Close() }()
	tokens := xml.NewDecoder(in)
	for {
		token, err := tokens.Token()
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "sheetData" || errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errDamaged
		}
	}
}
