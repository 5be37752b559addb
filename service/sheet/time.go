package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"odograph/model"
)

// DateOrder says whether 01/02/2027 begins with its day or its month.
type DateOrder string

// The two orders of a date that ends with its year.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

var (
	// ErrAmbiguousDate is Row.Time's error for a date that needs Options.DateOrder.
	ErrAmbiguousDate = model.Invalid("ambiguous_date", "in %q nothing tells the day from the month; write it as year-month-day, or say which comes first (dateOrder=dmy or mdy)", "%q 无法区分日和月；请写成 年-月-日，或指定日期顺序（dateOrder=dmy 或 mdy）")

	errNotDate = model.Invalid("bad_date", "%q is not a date; write it as 2027-01-02, or as 2027-01-02 15:04:05", "%q 不是日期；请写成 2027-01-02 或 2027-01-02 15:04:05")
)

var (
	yearFirst = regexp.MustCompile(`^(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})日?(.*)$`)
	compact   = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(T.*| .*)?$`)
	yearLast  = regexp.MustCompile(`^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4})(.*)$`)
	inWords   = regexp.MustCompile(`^(\d{1,2}[- ][A-Z]{3,9}[- ]|[A-Z]{3,9} \d{1,2},? )(\d{4})(.*)$`)
)

// Time reads a date with an optional time and zone, a workbook's own date, or
// epoch seconds or milliseconds. A date alone is the start of that day.
func (r Row) Time(name string) (time.Time, error) {
	written := r.Text(name)
	if written == "" {
		return time.Time{}, nil
	}
	if t, err := time.Parse(time.RFC3339, written); err == nil {
		return t, nil
	}
	s := strings.ToUpper(strings.Join(strings.Fields(width.Fold.String(written)), " "))
	if t, ok := r.reader.numericTime(s); ok {
		return t, nil
	}
	day, clock, ambiguous := r.reader.splitDate(s)
	if ambiguous {
		return time.Time{}, ErrAmbiguousDate.With(written)
	}
	clock = strings.NewReplacer(" ", "", "UTC+", "+", "UTC-", "-", "GMT+", "+", "GMT-", "-", "UTC", "Z", "GMT", "Z").Replace(strings.TrimLeft(clock, "T, "))
	for _, clockLayout := range []string{"", "15:04:05", "15:04", "3:04:05PM", "3:04PM", "150405"} {
		for _, zoneLayout := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err := time.ParseInLocation("2006-1-2|"+clockLayout+zoneLayout, day+"|"+clock, r.reader.opts.Location); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, errNotDate.With(written)
}

// Wall is Text, except that it spells out a workbook's own date or time of day, as 2027-01-02 or 15:04:05.
func (r Row) Wall(name string) string {
	switch n, err := strconv.ParseFloat(r.Text(name), 64); {
	case err != nil || r.reader.serialEpoch.IsZero():
	case n >= 0 && n < 1:
		return r.reader.wallClock(n).Format("15:04:05.999")
	case r.reader.isSerial(n):
		return r.reader.wallClock(n).Format(time.DateOnly)
	}
	return r.Text(name)
}

// isSerial tells whether a number is a workbook's count of days, from 1927 to 9999.
func (r *Reader) isSerial(n float64) bool { return n >= 1e4 && n < 3e6 && !r.serialEpoch.IsZero() }

func (r *Reader) wallClock(days float64) time.Time {
	return time.UnixMilli(r.serialEpoch.UnixMilli() + int64(days*24*60*60*1000+0.5)).UTC()
}

func (r *Reader) numericTime(s string) (time.Time, bool) {
	n, err := strconv.ParseFloat(s, 64)
	switch {
	case err != nil:
	case r.isSerial(n):
		wall := r.wallClock(n)
		return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), r.opts.Location), true
	case strings.Contains(s, "E") && r.serialEpoch.IsZero(): // a spreadsheet has dropped digits
	case n >= 1e9 && n < 1e10:
		return time.UnixMilli(int64(n*1000 + 0.5)).UTC(), true
	case n >= 1e12 && n < 1e13:
		return time.UnixMilli(int64(n)).UTC(), true
	}
	return time.Time{}, false
}

// splitDate returns the date at the start of s as year-month-day, and what follows it.
func (r *Reader) splitDate(s string) (day, rest string, ambiguous bool) {
	for _, form := range []*regexp.Regexp{yearFirst, compact} {
		if m := form.FindStringSubmatch(s); m != nil {
			return strings.Join(m[1:4], "-"), m[4], false
		}
	}
	if m := inWords.FindStringSubmatch(s); m != nil {
		words := strings.NewReplacer("-", " ", ",", "").Replace(m[1]) + m[2]
		for _, layout := range []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"} {
			if t, err := time.Parse(layout, words); err == nil {
				return t.Format(time.DateOnly), m[3], false
			}
		}
	}
	m := yearLast.FindStringSubmatch(s)
	if m == nil {
		return "", "", false
	}
	first, _ := strconv.Atoi(m[1])
	second, _ := strconv.Atoi(m[3])
	switch r.orderOf(first, second, m[2]) {
	case DayFirst:
		return fmt.Sprintf("%s-%d-%d", m[4], second, first), m[5], false
	case MonthFirst:
		return fmt.Sprintf("%s-%d-%d", m[4], first, second), m[5], false
	}
	return "", "", true
}

func (r *Reader) orderOf(first, second int, separator string) DateOrder {
	var evident DateOrder
	switch {
	case first == second:
		return DayFirst
	case first > 12:
		evident = DayFirst
	case second > 12:
		evident = MonthFirst
	case separator == ".": // nobody who writes points puts the month first
		return cmp.Or(r.opts.DateOrder, DayFirst)
	default:
		return r.opts.DateOrder
	}
	r.ordersSeen[evident] = true
	return cmp.Or(r.opts.DateOrder, evident)
}

// EvidentDateOrder is the order that dates such as 31/01/2027 have shown so far,
// if they agree. A caller that met ErrAmbiguousDate can read the file again with it.
func (r *Reader) EvidentDateOrder() DateOrder {
	switch day, month := r.ordersSeen[DayFirst], r.ordersSeen[MonthFirst]; {
	case day && !month:
		return DayFirst
	case month && !day:
		return MonthFirst
	}
	return ""
}
