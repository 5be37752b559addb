package recording

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"odograph/model"
	"odograph/service/sheet"
)

// usualNames gives the other headings of a field, best first. Of two that a file has, the worse is an extra field.
var usualNames = map[string][]string{
	"vin": {
		"vehicle id", "vehicle", "vehicle no", "vehicle number", "veh id", "car id", "bus id", "taxi id", "truck id", "unit id",
		"device id", "device", "imei", "tracker id", "asset id", "车架号", "车辆识别码", "车辆编号", "车辆id", "设备编号", "设备id", "终端号",
	},
	"ts": {
		"timestamp", "date time", "fix time", "gps time", "device time", "recorded at", "time utc", "utc", "epoch", "time", "date",
		"定位时间", "采集时间", "时间戳", "时间", "日期",
	},
	"lat":         {"latitude", "gps lat", "gps latitude", "纬度"},
	"lon":         {"longitude", "lng", "long", "gps lon", "gps lng", "gps longitude", "经度"},
	"altitude":    {"alt", "elevation", "ele", "海拔"},
	"heading":     {"bearing", "course", "方向角", "航向"},
	"speed":       {"speed kmh", "speed kph", "speed mph", "speed mps", "speed ms", "speed knots", "gps speed", "velocity", "车速", "速度"},
	"odometer":    {"odo", "mileage", "累计里程", "总里程"},
	"range":       {"续航里程"},
	"soc":         {"state of charge", "电量"},
	"voltage":     {"总电压", "电压"},
	"current":     {"总电流", "电流"},
	"batteryTemp": {"battery temperature", "电池温度"},
	"motorTemp":   {"motor temperature", "电机温度"},
	"gear":        {"挡位", "档位"},
}

// unit converts to the field's own: own = (value + offset) * factor.
type unit struct{ offset, factor float64 }

var (
	speedUnits = map[string]unit{
		"kmh": {0, 1}, "kph": {0, 1}, "ms": {0, 3.6}, "mps": {0, 3.6}, "mph": {0, 1.609344},
		"kn": {0, 1.852}, "kt": {0, 1.852}, "kts": {0, 1.852}, "knots": {0, 1.852},
	}
	distanceUnits    = map[string]unit{"m": {0, 0.001}, "mi": {0, 1.609344}, "miles": {0, 1.609344}}
	temperatureUnits = map[string]unit{"f": {-32, 5.0 / 9}}
	// unitsOf has the units that a heading such as "speed (mph)" may name.
	unitsOf = map[string]map[string]unit{
		"speed": speedUnits, "odometer": distanceUnits, "range": distanceUnits,
		"altitude": {"ft": {0, 0.3048}, "feet": {0, 0.3048}}, "batteryTemp": temperatureUnits, "motorTemp": temperatureUnits,
	}
)

func (u unit) convert(value float64) float64 {
	if u.factor == 0 || u.factor == 1 {
		return value
	}
	return math.Round((value+u.offset)*u.factor*1e6) / 1e6
}

// column is one that goes into reports.
type column struct {
	at    int
	title string
	name  string // what the sheet reader calls it
	field string // of a report; empty for an extra one, which goes by its title
	unit  unit
	// identifiers is set when some cell is digits that a number would not keep. Then all are text.
	identifiers bool
}

// layout says what each column of a file means.
type layout struct {
	vin, ts *column
	date    *column // beside a ts that is only the time of day
	fields  []*column
	unnamed []int // counted from 1
}

func fieldNames() []string {
	names := []string{"vin", "ts"}
	for tag := range model.KnownTags {
		names = append(names, tag.String())
	}
	return names
}

func namesOf(field string) []string { return append([]string{field}, usualNames[field]...) }

func sheetColumns() (columns []sheet.Column) {
	for _, field := range fieldNames() {
		for _, name := range namesOf(field) {
			columns = append(columns, sheet.Column{Name: name})
		}
	}
	return columns
}

func newLayout(header []sheet.Heading, opts Options) (layout, error) {
	var l layout
	var all []*column
	for at, h := range header {
		switch {
		case h.Title == "":
			l.unnamed = append(l.unnamed, at+1)
		case slices.ContainsFunc(all, func(c *column) bool { return c.title == h.Title }):
			return l, fmt.Errorf("two columns are called %q; rename one", h.Title)
		case h.Title != "receivedAt": // the server's own, in an export of history
			all = append(all, &column{at: at, title: h.Title, name: h.Name})
		}
	}
	for _, field := range fieldNames() {
		if c := best(all, namesOf(field)...); c != nil {
			c.field = field
			if err := c.findUnit(opts.SpeedUnit); err != nil {
				return l, err
			}
		}
	}
	l.vin, l.ts = best(all, namesOf("vin")...), best(all, namesOf("ts")...)
	switch {
	case l.ts == nil:
		return l, errors.New("the file has no column of times; call it ts, timestamp or time")
	case l.vin == nil && opts.VIN == "":
		return l, errors.New("the file has no column that names the vehicle; call it vin or vehicle_id, or give --vin")
	case l.vin != nil && opts.VIN != "":
		return l, fmt.Errorf("--vin is for a file without vehicles, but this one has the column %q", l.vin.title)
	}
	if date := best(all, "date", "日期"); date != l.ts {
		l.date = date
	}
	l.fields = slices.DeleteFunc(all, func(c *column) bool { return c == l.vin || c == l.ts })
	return l, nil
}

func best(columns []*column, names ...string) *column {
	for _, name := range names {
		if i := slices.IndexFunc(columns, func(c *column) bool { return c.name == name }); i >= 0 {
			return columns[i]
		}
	}
	return nil
}

// findUnit reads the last word of the heading, as in "speed (m/s)" and "speed_mph".
func (c *column) findUnit(speedUnit string) error {
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(s, "/", "")), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	title := words(c.title)
	last := title[len(title)-1] // the title matched a name, so it has a word
	c.unit = unitsOf[c.field][strings.TrimPrefix(last, "speed")]
	if c.field != "speed" || speedUnit == "" {
		return nil
	}
	asked, known := speedUnits[strings.Join(words(speedUnit), "")]
	switch {
	case !known:
		return fmt.Errorf("--speed-unit is %q; it must be km/h, m/s, mph or kn", speedUnit)
	case c.unit != unit{} && c.unit != asked:
		return fmt.Errorf("--speed-unit is %s, but the column is called %q; leave the option out, or rename the column", speedUnit, c.title)
	}
	c.unit = asked
	return nil
}
