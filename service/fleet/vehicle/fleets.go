package vehicle

import (
	"context"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

const maxFleetName = 64

var (
	errFleetTaken = model.Conflict("fleet_name_taken", "this department already has a fleet named %q", "该部门已有名为 %q 的车队")
	errFleetName  = model.Invalid("required", "give the fleet a name", "请填写车队名称")
	errFleetInUse = model.Conflict("fleet_not_empty", "the fleet %q still has vehicles; move or delete them first", "车队 %q 中还有车辆，请先移出或删除")
)

// FleetFields are those of a fleet that can be set. A new fleet needs a name.
type FleetFields struct {
	Name                 *string `json:"name,omitempty" maxLength:"64"`
	DeptID               *int64  `json:"deptId,omitempty" doc:"For a new fleet, the caller's by default. Its vehicles keep their own."`
	Description          *string `json:"description,omitempty" maxLength:"255"`
	OnlineTimeoutSeconds *int    `json:"onlineTimeoutSeconds,omitempty" minimum:"0" maximum:"604800" doc:"0: telemetry.online_timeout."`
}

// FleetView is a fleet with the number of its vehicles that the caller may see.
type FleetView struct {
	model.Fleet
	Vehicles int64 `json:"vehicles"`
}

// FleetQuery filters the list of fleets.
type FleetQuery struct {
	model.ListQuery
	DeptID int64 `query:"deptId"`
}

var fleetListing = store.Listing{
	Search: []string{"name", "description"}, Default: "name",
	Sorts: map[string]string{"name": "name", "createdAt": "created_at", "updatedAt": "updated_at", "onlineTimeoutSeconds": "online_timeout_seconds"},
}

// Fleet returns a fleet from the caches, if it is in the scope of the caller's permission.
func (s *Service) Fleet(ctx context.Context, permission string, id int64) (model.Fleet, error) {
	fleet, err := read(ctx, s, s.fleets, cache.FleetKey(id), func(ctx context.Context) (fleet model.Fleet, err error) {
		err = s.db.Query(ctx).Where("id = ?", id).Take(&fleet).Error
		return fleet, store.Found(err, ErrFleetNotFound)
	})
	if err == nil && !model.ScopeOf(ctx, permission).Has(fleet.DeptID) {
		return model.Fleet{}, ErrFleetNotFound
	}
	return fleet, err
}

// GetFleet returns one fleet.
func (s *Service) GetFleet(ctx context.Context, id int64) (FleetView, error) {
	fleet, err := s.Fleet(ctx, PermFleetList, id)
	if err != nil {
		return FleetView{}, err
	}
	return s.fleetView(ctx, fleet), nil
}

func (s *Service) fleetView(ctx context.Context, fleet model.Fleet) FleetView {
	return FleetView{fleet, s.fleetSizes(ctx)[fleet.ID]}
}

// fleetSizes counts the caller's vehicles by fleet; while the database is down, as they last stood.
func (s *Service) fleetSizes(ctx context.Context) map[int64]int64 {
	listed, _ := s.directory.current(ctx)
	sizes, scope := map[int64]int64{}, model.ScopeOf(ctx, PermList)
	for g, size := range listed.groups() {
		if scope.Has(g.dept) {
			sizes[g.fleet] += int64(size)
		}
	}
	return sizes
}

// ListFleets returns a page of the caller's fleets.
func (s *Service) ListFleets(ctx context.Context, q FleetQuery) (model.Page[FleetView], error) {
	query := store.InScope(s.db.Query(ctx), "dept_id", model.ScopeOf(ctx, PermFleetList))
	page, err := store.List[model.Fleet](store.Filter(query, "dept_id = ?", q.DeptID), q.ListQuery, fleetListing)
	if err != nil {
		return model.Page[FleetView]{}, err
	}
	sizes := s.fleetSizes(ctx)
	return model.MapPage(page, func(fleet model.Fleet) FleetView { return FleetView{fleet, sizes[fleet.ID]} }), nil
}

// CreateFleet adds a fleet.
func (s *Service) CreateFleet(ctx context.Context, in FleetFields) (FleetView, error) {
	fleet := model.Fleet{DeptID: model.CallerOf(ctx).DeptID}
	err := s.write(ctx, func(e *edit) error { return e.applyToFleet(model.ScopeOf(ctx, PermFleetAdd), &fleet, in) })
	if err != nil {
		return FleetView{}, err
	}
	audit.Record(ctx, "fleet "+fleet.Name, nil, fleet)
	return FleetView{Fleet: fleet}, nil
}

// UpdateFleet changes the fields that were sent.
func (s *Service) UpdateFleet(ctx context.Context, id int64, in FleetFields) (FleetView, error) {
	var before, fleet model.Fleet
	scope := model.ScopeOf(ctx, PermFleetEdit)
	err := s.write(ctx, func(e *edit) (err error) {
		if before, err = e.loadFleet(scope, id, ErrFleetNotFound); err != nil {
			return err
		}
		fleet = before
		return e.applyToFleet(scope, &fleet, in)
	})
	if err != nil {
		return FleetView{}, err
	}
	audit.Record(ctx, "fleet "+fleet.Name, before, fleet)
	return s.fleetView(ctx, fleet), nil
}

// DeleteFleet removes an empty fleet.
func (s *Service) DeleteFleet(ctx context.Context, id int64) error {
	var fleet model.Fleet
	err := s.write(ctx, func(e *edit) (err error) {
		if fleet, err = e.loadFleet(model.ScopeOf(ctx, PermFleetDelete), id, ErrFleetNotFound); err != nil {
			return err
		}
		var members []int64
		if err := e.tx.Table("vehicles").Where("fleet_id = ?", id).Limit(1).Pluck("id", &members).Error; err != nil {
			return err
		}
		if len(members) > 0 {
			return errFleetInUse.With(fleet.Name)
		}
		if err := e.tx.Delete(&fleet).Error; err != nil {
			return err
		}
		change := fleet.Change()
		change.Revision, change.Deleted = change.Revision+1, true
		return e.noteFleet(change)
	})
	if err == nil {
		audit.Record(ctx, "fleet "+fleet.Name, fleet, nil)
	}
	return err
}

func (e *edit) loadFleet(scope model.Scope, id int64, missing *model.Error) (fleet model.Fleet, err error) {
	err = store.InScope(e.tx.DB, "dept_id", scope).Where("id = ?", id).Take(&fleet).Error
	return fleet, store.Found(err, missing)
}

func (e *edit) applyToFleet(scope model.Scope, fleet *model.Fleet, in FleetFields) error {
	model.Apply(fleet, in)
	if fleet.Name = tidy(fleet.Name); fleet.Name == "" {
		return errFleetName.At("name")
	}
	if fault := checkText(fleet.Name, maxFleetName); fault != nil {
		return fault.At("name")
	}
	if err := e.checkDept(scope, fleet.DeptID); err != nil {
		return err
	}
	return e.saveFleet(fleet)
}
