package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// excelize streams worksheets and shared strings, an element at a time, and
// holds every other part in memory. These limits bound both.
const (
	maxParts           = 2000
	maxHeldBytes       = 16 << 20
	maxStreamedInRAM   = 1 << 20
	maxSharedTextBytes = 32 << 10
)

const endOfRows = "</sheetData>"

// checkParts refuses a small file that unpacks to a huge one. The sizes can be
// trusted, because archive/zip fails a part that is longer than it claims.
func checkParts(file io.ReaderAt, size int64, long longNumbers) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return errDamaged
	}
	var total, held uint64
	for _, part := range archive.File {
		size := min(part.UncompressedSize64, MaxUnpackedBytes+1)
		total += size
		if element, _ := streamedElement(part); element == "" || size <= maxStreamedInRAM {
			held += size
		}
	}
	if len(archive.File) > maxParts || total > MaxUnpackedBytes || held > maxHeldBytes {
		return errUnpacks
	}
	for _, part := range archive.File {
		if element, limit := streamedElement(part); element != "" {
			if err := checkElements(part, element, limit, long); err != nil {
				return err
			}
		}
	}
	return nil
}

// streamedElement names the element by which a part is streamed, if it is, and its greatest size.
func streamedElement(part *zip.File) (name string, limit int) {
	switch path := strings.ToLower(part.Name); {
	case strings.HasPrefix(path, "xl/worksheets/sheet"):
		return "row", MaxRowBytes
	case path == "xl/sharedstrings.xml":
		return "si", maxSharedTextBytes
	}
	return "", 0
}

func checkElements(part *zip.File, name string, limit int, long longNumbers) error {
	in, err := part.Open()
	if err != nil {
		return errDamaged
	}
	defer func() { _ = in.Close() }()
	elements := bufio.NewScanner(in)
	elements.Buffer(make([]byte, limit), limit)
	// Empty rows close themselves, so a start tag ends a stretch as well as an end tag.
	start, end, last := []byte("<"+name+" "), []byte(name+">"), []byte(endOfRows)
	elements.Split(func(data []byte, _ bool) (int, []byte, error) {
		if i := max(bytes.LastIndex(data, end), bytes.LastIndex(data, start)); i >= 0 {
			return i + 1, data[:i+1], nil
		}
		if i := bytes.Index(data, last); i >= 0 {
			return 0, data[:i+len(last)], bufio.ErrFinalToken
		}
		return 0, nil, nil
	})
	var seen doubts
	for elements.Scan() {
		long.collect(elements.Bytes())
		seen.note(elements.Bytes())
	}
	switch {
	case errors.Is(elements.Err(), bufio.ErrTooLong):
		return errUnpacks
	case elements.Err() != nil:
		return errDamaged
	case name == "row" && seen.any():
		return checkSyntax(part)
	}
	return nil
}

// A workbook's numbers are exact up to this many digits.
const exactDigits = 15

// longNumbers holds the values that are stored as numbers although they are too
// long for one. excelize's rows do not tell a number from text of the same digits.
type longNumbers map[string]bool

func (l longNumbers) collect(xml []byte) {
	const enough = 10000
	for found := true; found && len(l) < enough; {
		_, xml, found = bytes.Cut(xml, []byte("<v>"))
		if end := bytes.IndexByte(xml, '<'); end > exactDigits && allDigits(string(xml[:end])) {
			l[string(xml[:end])] = true
		}
	}
}
