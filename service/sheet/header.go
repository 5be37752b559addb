package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"odograph/model"
)

var (
	errNoHeader    = model.Invalid("missing_column", "no header row with the column %s was found in the first 50 rows", "前 50 行中找不到包含 %s 列的表头")
	errTwice       = model.Invalid("duplicate_column", "the columns %q and %q mean the same; remove one", "列 %q 与 %q 含义相同，请删除其中一列")
	errManyColumns = model.Invalid("too_many_columns", "the file has more than %d columns", "文件超过 %d 列")
)

// Column is one that a caller knows. Headings match its name or an alias in any
// case, whatever their spaces and punctuation, with or without a note in brackets.
type Column struct {
	Name     string
	Aliases  []string
	Required bool
	// Family makes this the many columns "name.x". Their headings are named so, with x as it is
	// written, or in lower case after "NAME." or "Name.".
	Family bool
}

// Heading is one cell of the header row.
type Heading struct {
	Title string // as in the file
	Name  string // the Column's; empty if the column is unknown
}

var bracketed = regexp.MustCompile(`\(.*\)|\[.*\]`)

func headingKey(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

func (c Column) isCalled(title string) bool {
	key := headingKey(title)
	return key == headingKey(c.Name) || slices.ContainsFunc(c.Aliases, func(alias string) bool { return key == headingKey(alias) })
}

func columnName(columns []Column, title string) string {
	folded := width.Fold.String(title)
	family, member, _ := strings.Cut(title, ".")
	for _, c := range columns {
		if c.Family && trim(member) != "" && c.isCalled(family) {
			if family != strings.ToLower(family) { // the whole heading was put in another case
				member = strings.ToLower(member)
			}
			return c.Name + "." + trim(member)
		}
	}
	for _, candidate := range []string{folded, bracketed.ReplaceAllString(folded, "")} {
		for _, c := range columns {
			if !c.Family && c.isCalled(candidate) {
				return c.Name
			}
		}
	}
	return ""
}

// headerSearch keeps the best header among the rows offered: the first with the
// most known columns, all required ones among them.
type headerSearch struct {
	columns []Column
	best    []Heading
	known   int
	// nearest is the row with the most known columns, whatever it lacks.
	nearest      []Heading
	nearestKnown int
}

// offer reports whether cells are the best header so far.
func (s *headerSearch) offer(cells []string) bool {
	var header []Heading
	names := map[string]bool{}
	for _, cell := range cells[:min(len(cells), MaxColumns+1)] {
		h := Heading{Title: trim(cell)}
		if h.Name = columnName(s.columns, h.Title); h.Name != "" {
			names[h.Name] = true
		}
		header = append(header, h)
	}
	for len(header) > 0 && header[len(header)-1].Title == "" {
		header = header[:len(header)-1]
	}
	if len(names) > s.nearestKnown {
		s.nearest, s.nearestKnown = header, len(names)
	}
	if len(names) <= s.known || len(s.missing(header)) > 0 {
		return false
	}
	s.best, s.known = header, len(names)
	return true
}

// settled is true once the best row cannot be a title that happens to name a column.
func (s *headerSearch) settled() bool { return s.known > 1 }

func (s *headerSearch) missing(header []Heading) (names []string) {
	for _, c := range s.columns {
		if c.Required && !slices.ContainsFunc(header, func(h Heading) bool { return h.Name == c.Name }) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (s *headerSearch) notFound() error {
	names := s.missing(s.nearest)
	if len(names) == 0 && len(s.columns) > 0 {
		names = []string{s.columns[0].Name}
	}
	return errNoHeader.With(strings.Join(names, ", "))
}

func (r *Reader) indexHeader() error {
	if len(r.Header) > MaxColumns {
		return errManyColumns.With(MaxColumns)
	}
	for i, h := range r.Header {
		if h.Name == "" {
			continue
		}
		if r.Has(h.Name) {
			return errTwice.With(r.Title(h.Name), h.Title)
		}
		r.index[h.Name] = i
	}
	return nil
}

// Unknown lists the headings that match no Column, so that a caller can say what it left out.
func (r *Reader) Unknown() (titles []string) {
	for _, h := range r.Header {
		if h.Name == "" && h.Title != "" {
			titles = append(titles, h.Title)
		}
	}
	return titles
}
