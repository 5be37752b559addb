package vehicle

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/fleet/live"
)

// shownRows is how many rows of recent pages a node keeps.
const shownRows = 2000

// Query filters the list of vehicles. Its Q finds part of a VIN or plate.
type Query struct {
	model.ListQuery
	DeptID              int64     `query:"deptId"`
	FleetID             int64     `query:"fleetId" doc:"-1: in no fleet."`
	Enabled             string    `query:"enabled" enum:"true,false"`
	Status              string    `query:"status" enum:"online,offline,connected,moving,charging,alarming,never"`
	SetAside            string    `query:"setAside" maxLength:"40" doc:"Has reports that were set aside: any, or a reason."`
	Labels              []string  `query:"label,explode" maxItems:"20" doc:"name:value, or a name alone. All must match."`
	Model               string    `query:"model" maxLength:"64" doc:"Part of the model."`
	Plan                string    `query:"plan" maxLength:"64"`
	Owner               string    `query:"owner" maxLength:"64" doc:"Part of the owner's name."`
	OwnerPhone          string    `query:"ownerPhone" maxLength:"32" doc:"Part of the number. Needs vehicle:phone."`
	Device              string    `query:"device" maxLength:"64" doc:"Part of the serial number or the ICCID."`
	PlanEndsBefore      time.Time `query:"planEndsBefore"`
	InsuranceEndsBefore time.Time `query:"insuranceEndsBefore"`
}

// Row is a vehicle in a list, with its present.
type Row struct {
	View
	Live live.Status `json:"live"`
}

// List joins the registry with the live view.
type List struct {
	*Service
	live  *live.View
	shown cache.Memory[*model.Vehicle] // by id
}

// NewList returns the list of the service's vehicles.
func NewList(s *Service, view *live.View) *List {
	return &List{s, view, cache.NewMemory[*model.Vehicle](shownRows, time.Minute)}
}

// Page returns a page of the caller's vehicles. The directory picks them, and the database gives only those rows.
func (l *List) Page(ctx context.Context, q Query) (model.Page[Row], error) {
	order, err := l.order(q.Sort)
	if err != nil {
		return model.Page[Row]{}, err
	}
	selected, err := l.match(ctx, q)
	if err != nil {
		return model.Page[Row]{}, err
	}
	entries, total := order.page(selected, q.Offset(), q.Size)
	vehicles, err := l.rows(ctx, entries)
	page := model.Page[model.Vehicle]{Items: visible(ctx, vehicles), Total: int64(total)}
	return model.MapPage(page, func(v model.Vehicle) Row { return Row{l.view(ctx, v), l.live.Status(v.ID)} }), err
}

// rows returns the entries' vehicles in their order. One that was shown before at the entry's version is not read again.
func (l *List) rows(ctx context.Context, entries []*entry) ([]model.Vehicle, error) {
	vehicles, places := make([]model.Vehicle, len(entries)), map[int64]int{}
	for i, e := range entries {
		if v, found := l.shown.Get(strconv.FormatInt(int64(e.id), 10)); found && v.Version == e.version {
			vehicles[i] = *v
		} else {
			places[int64(e.id)] = i
		}
	}
	if len(places) == 0 {
		return vehicles, nil
	}
	read, err := l.read(ctx, slices.Collect(maps.Keys(places)))
	for _, v := range read {
		vehicles[places[v.ID]] = v
		l.shown.Set(strconv.FormatInt(v.ID, 10), &v)
	}
	return vehicles, err
}

func (l *List) read(ctx context.Context, ids []int64) (vehicles []model.Vehicle, err error) {
	err = l.db.Query(ctx).Where("id IN ?", ids).Order("id").Find(&vehicles).Error
	return vehicles, err
}

// visible drops the vehicles that have just been deleted, or left the caller's scope.
func visible(ctx context.Context, vehicles []model.Vehicle) []model.Vehicle {
	scope := model.ScopeOf(ctx, PermList)
	return slices.DeleteFunc(vehicles, func(v model.Vehicle) bool { return v.ID == 0 || !scope.Has(v.DeptID) })
}
