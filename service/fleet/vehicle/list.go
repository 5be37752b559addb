package vehicle

import (
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/fleet/live"
	"odograph/service/store"
)

var errLabelFilter = model.Invalid("bad_label", "write a label filter as name:value, or as a name alone", "标签筛选应写成 名称:值，或只写名称").At("label")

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
	live *live.View
}

// NewList returns the list of the service's vehicles.
func NewList(s *Service, view *live.View) *List { return &List{s, view} }

// Page returns a page of the caller's vehicles. The directory picks them, and the database gives only those rows.
func (l *List) Page(ctx context.Context, q Query) (model.Page[Row], error) {
	order, err := l.order(q.Sort)
	if err != nil {
		return model.Page[Row]{}, err
	}
	matches, err := l.match(ctx, q)
	if err != nil {
		return model.Page[Row]{}, err
	}
	vehicles, err := l.rows(ctx, order.page(matches, q.Offset(), q.Size))
	page := model.Page[model.Vehicle]{Items: vehicles, Total: int64(len(matches))}
	return model.MapPage(page, func(v model.Vehicle) Row { return Row{l.view(ctx, v), l.live.Status(v.ID)} }), err
}

// rows reads the entries' vehicles, in their order, without any that has just left the caller's scope.
func (s *Service) rows(ctx context.Context, entries []*entry) ([]model.Vehicle, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	places := make(map[int64]int, len(entries))
	for i, e := range entries {
		places[e.id] = i
	}
	var vehicles []model.Vehicle
	err := s.db.Query(ctx).Where("id IN ?", idsOf(entries)).Find(&vehicles).Error
	scope := model.ScopeOf(ctx, PermList)
	vehicles = slices.DeleteFunc(vehicles, func(v model.Vehicle) bool { return !scope.Has(v.DeptID) })
	slices.SortFunc(vehicles, func(a, b model.Vehicle) int { return places[a.ID] - places[b.ID] })
	return vehicles, err
}

// match returns the entries that pass the scope and all filters, by ascending id.
func (l *List) match(ctx context.Context, q Query) ([]*entry, error) {
	l.live.CatchUp(ctx)
	scope := model.ScopeOf(ctx, PermList)
	sets, err := l.idSets(ctx, q)
	if err != nil {
		return nil, err
	}
	listed, err := l.directory.current(ctx)
	if err != nil {
		return nil, err
	}
	inScope, text, fleet := deptTest(scope), strings.ToUpper(tidy(q.Q)), max(q.FleetID, 0)
	anyState, enabled := q.Enabled == "", q.Enabled == "true"
	var matches []*entry
	if text == "" && q.FleetID == 0 && len(sets) == 0 {
		matches = make([]*entry, 0, listed.count)
	}
	for e := range listed.all() {
		if (q.FleetID == 0 || e.fleet == fleet) && (q.DeptID == 0 || e.dept == q.DeptID) && (anyState || e.enabled == enabled) &&
			inScope(e.dept) && sets.have(e.id) && (text == "" || strings.Contains(e.text, text)) {
			matches = append(matches, e)
		}
	}
	return matches, nil
}

// idSets are sorted lists of ids.
type idSets [][]int64

// have tells whether every set has the id. It uses the sets up, so ask in ascending order.
func (sets idSets) have(id int64) bool {
	for i, set := range sets {
		for len(set) > 0 && set[0] < id {
			set = set[1:]
		}
		if sets[i] = set; len(set) == 0 || set[0] != id {
			return false
		}
	}
	return true
}

// idSets applies the filters that the directory cannot.
func (l *List) idSets(ctx context.Context, q Query) (sets idSets, err error) {
	if q.Status != "" || q.SetAside != "" {
		sets = append(sets, l.live.Select(model.Scope{All: true}, live.Filter{Status: q.Status, SetAside: q.SetAside}))
	}
	add := func(query *gorm.DB, column string) {
		var ids []int64
		if err == nil {
			err = query.Pluck(column, &ids).Error
		}
		slices.Sort(ids)
		sets = append(sets, ids)
	}
	for _, label := range q.Labels {
		name, value := label, ""
		if at := strings.IndexAny(label, ":="); at >= 0 {
			name, value = label[:at], label[at+1:]
		}
		if name = strings.TrimSpace(name); name == "" {
			return nil, errLabelFilter
		}
		add(store.Filter(l.db.Query(ctx).Table("vehicle_labels").Where("name = ?", name), "value = ?", tidy(value)), "vehicle_id")
	}
	query := l.db.Query(ctx).Table("vehicles")
	if q.OwnerPhone != "" {
		if !model.CallerOf(ctx).Can(PermPhone) {
			return nil, model.ErrForbidden.With(PermPhone).At("ownerPhone")
		}
		query = store.Search(store.InScope(query, "dept_id", model.ScopeOf(ctx, PermPhone)), q.OwnerPhone, "owner_phone")
	}
	query = store.Search(store.Search(store.Search(query, q.Model, "model"), q.Owner, "owner_name"), q.Device, "device_sn", "iccid")
	query = store.Filter(query, "plan = ?", q.Plan)
	query = store.Filter(query, "plan_expires_at < ?", q.PlanEndsBefore.UTC())
	query = store.Filter(query, "insurance_expires_at < ?", q.InsuranceEndsBefore.UTC())
	if _, filtered := query.Statement.Clauses["WHERE"]; filtered {
		add(query, "id")
	}
	return sets, err
}
