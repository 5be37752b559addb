package trip

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"odograph/model"
	"odograph/service/fleet/vehicle"
	"odograph/service/store"
)

const (
	usualDays      = 30
	maxDays        = 366
	maxVehicleDays = 2_000_000
	readVehicles   = 900 // from 1,000 on, MariaDB turns a list into a join
)

var (
	errDate    = model.Invalid("bad_date", "give a date from 1971 on, like 2027-01-31", "请填写 1971 年以后的日期，如 2027-01-31")
	errDays    = model.Invalid("bad_range", "from and to must span 1 to %d days", "起止日期须相隔 1 至 %d 天").At("to")
	errTooMuch = model.Invalid("too_many_vehicle_days", "that is over %d vehicle-days; choose a fleet, or fewer days", "超过 %d 车·天，请选择车队或缩短日期范围")
)

// DistanceQuery picks vehicles and days.
type DistanceQuery struct {
	FleetID int64  `query:"fleetId" minimum:"0" doc:"Only this fleet's present vehicles."`
	VIN     string `query:"vin" maxLength:"32" doc:"Only this vehicle."`
	From    string `query:"from" maxLength:"40" doc:"The first day, like 2027-01-01; by default 29 days before to."`
	To      string `query:"to" maxLength:"40" doc:"The last day; by default today."`
	Zone    string `query:"tz" maxLength:"64" doc:"Whose days they are, like Asia/Shanghai; by default the system's setting."`
}

// Distances is how far some vehicles drove on each of some days.
type Distances struct {
	Zone       string            `json:"tz"`
	DistanceKm float64           `json:"distanceKm"`
	Days       []DayDistance     `json:"days"`
	Items      []VehicleDistance `json:"items" doc:"The vehicles, farthest first."`
	Total      int               `json:"total" doc:"The number of vehicles."`
	Pending    int64             `json:"pending" doc:"How many of their days got late reports that are not counted yet."`
}

// DayDistance is one day of all the vehicles.
type DayDistance struct {
	Date       string  `json:"date"`
	DistanceKm float64 `json:"distanceKm"`
	Vehicles   int     `json:"vehicles" doc:"How many drove."`
}

// VehicleDistance is all the days of one vehicle.
type VehicleDistance struct {
	ID         int64     `json:"id"`
	VIN        string    `json:"vin"`
	Plate      string    `json:"plate"`
	DistanceKm float64   `json:"distanceKm"`
	Days       []float64 `json:"days" doc:"Kilometres, in the order of the reply's days."`
}

// Distances sums the vehicles in the caller's scope by day. It reads no history.
func (s *Service) Distances(ctx context.Context, q DistanceQuery) (Distances, error) {
	c, err := s.calendarOf(ctx, q)
	if err != nil {
		return Distances{}, err
	}
	vehicles, err := s.chosen(ctx, q, maxVehicleDays/len(c.dates))
	if err != nil {
		return Distances{}, err
	}
	s.pace.Await(ctx)
	d := Distances{Zone: c.zone, Days: make([]DayDistance, len(c.dates)), Items: vehicles, Total: len(vehicles)}
	// Marks are read first: one that goes in between has been counted.
	if d.Pending, err = s.pending(ctx, vehicles, c); err != nil {
		return Distances{}, err
	}
	for some := range slices.Chunk(vehicles, readVehicles) {
		if err := s.addMetres(ctx, some, c); err != nil {
			return Distances{}, err
		}
	}
	d.sum(c)
	return d, nil
}

// sum turns the vehicles' metres into kilometres, and adds them up both ways.
func (d *Distances) sum(c calendar) {
	for i := range d.Items {
		v := &d.Items[i]
		for day, metres := range v.Days {
			if metres > 0 {
				v.Days[day] = kilometres(metres)
				v.DistanceKm += metres
				d.Days[day].DistanceKm += metres
				d.Days[day].Vehicles++
			}
		}
		d.DistanceKm, v.DistanceKm = d.DistanceKm+v.DistanceKm, kilometres(v.DistanceKm)
	}
	for day := range d.Days {
		d.Days[day].Date, d.Days[day].DistanceKm = c.dates[day], kilometres(d.Days[day].DistanceKm)
	}
	d.DistanceKm = kilometres(d.DistanceKm)
	slices.SortFunc(d.Items, func(a, b VehicleDistance) int {
		return cmp.Or(cmp.Compare(b.DistanceKm, a.DistanceKm), strings.Compare(a.VIN, b.VIN))
	})
}

// chosen returns the vehicles in the order of their ids.
func (s *Service) chosen(ctx context.Context, q DistanceQuery, limit int) ([]VehicleDistance, error) {
	query := store.InScope(s.DB.Query(ctx).Table("vehicles"), "dept_id", model.ScopeOf(ctx, vehicle.PermList))
	if q.FleetID != 0 {
		if _, err := s.Vehicles.Fleet(ctx, vehicle.PermList, q.FleetID); err != nil {
			return nil, err
		}
		query = query.Where("fleet_id = ?", q.FleetID)
	}
	if q.VIN != "" {
		profile, err := s.Vehicles.Lookup(ctx, vehicle.PermList, q.VIN)
		if err != nil {
			return nil, err
		}
		query = query.Where("id = ?", profile.ID)
	}
	vehicles := []VehicleDistance{}
	var v VehicleDistance
	err := store.Each(query.Select("id, vin, plate").Limit(limit+1), []any{&v.ID, &v.VIN, &v.Plate}, func() error {
		vehicles = append(vehicles, v)
		return nil
	})
	slices.SortFunc(vehicles, func(a, b VehicleDistance) int { return cmp.Compare(a.ID, b.ID) })
	if len(vehicles) > limit {
		return nil, errTooMuch.With(maxVehicleDays)
	}
	return vehicles, err
}

func (s *Service) pending(ctx context.Context, vehicles []VehicleDistance, c calendar) (pending int64, err error) {
	if len(vehicles) == 0 {
		return 0, nil
	}
	var id int64
	err = s.DB.EachRow(ctx, "SELECT vehicle_id FROM distance_repairs WHERE vehicle_id BETWEEN ? AND ? AND day IN ?",
		[]any{vehicles[0].ID, vehicles[len(vehicles)-1].ID, c.utcDays()}, []any{&id}, func() error {
			if _, found := slices.BinarySearchFunc(vehicles, id, func(v VehicleDistance, id int64) int { return cmp.Compare(v.ID, id) }); found {
				pending++
			}
			return nil
		})
	return pending, err
}

func (s *Service) addMetres(ctx context.Context, vehicles []VehicleDistance, c calendar) error {
	ids := make([]int64, len(vehicles))
	for i := range vehicles {
		ids[i], vehicles[i].Days = vehicles[i].ID, make([]float64, len(c.dates))
	}
	days := c.utcDays()
	query := s.DB.Query(ctx).Table("distance_days").Select("vehicle_id, day, quarters")
	// Reading along a day costs a third of looking each vehicle up.
	if first, last := ids[0], ids[len(ids)-1]; last-first < 3*int64(len(ids)) {
		query = query.Where("day IN ? AND vehicle_id BETWEEN ? AND ?", days, first, last)
	} else {
		query = query.Where("vehicle_id IN ? AND day BETWEEN ? AND ?", ids, days[0], days[len(days)-1])
	}
	var row vehicleDay
	var sums sql.RawBytes
	return store.Each(query, []any{&row.VehicleID, &row.Day, &sums}, func() error {
		at, chosen := slices.BinarySearch(ids, row.VehicleID)
		for quarter, metres := range quarters(sums).all() {
			if i := row.Day*dayQuarters + quarter - c.first; chosen && 0 <= i && i < int64(len(c.dayOf)) {
				vehicles[at].Days[c.dayOf[i]] += metres
			}
		}
		return nil
	})
}

// calendar says which local day each quarter of an hour belongs to.
type calendar struct {
	zone  string
	dates []string
	first int64 // quarters since 1970
	dayOf []int // from first on
}

// utcDays are the days of the table that the calendar touches.
func (c calendar) utcDays() (days []int64) {
	for day := c.first / dayQuarters; day <= (c.first+int64(len(c.dayOf))-1)/dayQuarters; day++ {
		days = append(days, day)
	}
	return days
}

func (s *Service) calendarOf(ctx context.Context, q DistanceQuery) (c calendar, err error) {
	zone, err := s.Settings.Zone(ctx, q.Zone)
	if err != nil {
		return c, err
	}
	to, err := time.Parse(time.DateOnly, cmp.Or(q.To, s.Now().In(zone).Format(time.DateOnly)))
	if err != nil {
		return c, errDate.At("to")
	}
	from, err := time.Parse(time.DateOnly, cmp.Or(q.From, to.AddDate(0, 0, 1-usualDays).Format(time.DateOnly)))
	if err != nil || from.Year() < 1971 {
		return c, errDate.At("from")
	}
	if to.Before(from) || !to.Before(from.AddDate(0, 0, maxDays)) {
		return c, errDays.With(maxDays)
	}
	return newCalendar(from, to, zone), nil
}

// newCalendar asks the zone about each quarter, since some days have no midnight and some have 25 hours.
// from and to are dates, as midnight in UTC.
func newCalendar(from, to time.Time, zone *time.Location) calendar {
	c := calendar{zone: zone.String()}
	for day := from; !day.After(to); day = day.AddDate(0, 0, 1) {
		c.dates = append(c.dates, day.Format(time.DateOnly))
	}
	for at := from.UnixMilli() - dayMillis; at < to.UnixMilli()+2*dayMillis; at += quarterMillis {
		_, offset := time.UnixMilli(at).In(zone).Zone()
		if day := (at+int64(offset)*1000)/dayMillis - from.UnixMilli()/dayMillis; 0 <= day && day < int64(len(c.dates)) {
			c.first, c.dayOf = cmp.Or(c.first, at/quarterMillis), append(c.dayOf, int(day))
		}
	}
	return c
}
