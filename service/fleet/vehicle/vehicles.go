package vehicle

import (
	"context"
	"errors"
	"slices"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

var (
	errNoDept  = model.NotFound("dept_not_found", "there is no such department", "部门不存在")
	errOneOf   = model.NotFound("vehicle_not_found", "there is no vehicle %s; nothing was changed", "车辆 %s 不存在，未作任何更改")
	errNonISO  = model.Invalid("non_standard_vin", "this is not a valid 17-character VIN; check it for a typing mistake", "这不是有效的 17 位 VIN，请检查是否输入有误")
	errNoFleet = ErrFleetNotFound.At("fleetId")
)

// NewVehicle is what a vehicle is created from.
type NewVehicle struct {
	VIN string `json:"vin" doc:"3 to 32 letters, digits or hyphens; stored in upper case."`
	Fields
}

// View is a vehicle as a caller may see it.
type View struct {
	model.Vehicle
	FleetName string   `json:"fleetName,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Credentials is a vehicle with the secret that was just made. It cannot be read again.
type Credentials struct {
	View
	Secret string `json:"secret"`
}

// view masks the owner's phone unless the caller may see it there.
func (s *Service) view(ctx context.Context, v model.Vehicle) View {
	if !model.ScopeOf(ctx, PermPhone).Has(v.DeptID) {
		v.OwnerPhone = maskPhone(v.OwnerPhone)
	}
	view := View{Vehicle: v}
	if v.FleetID != 0 {
		fleet, _ := s.Fleet(ctx, PermList, v.FleetID) // one that the caller cannot see stays nameless
		view.FleetName = fleet.Name
	}
	if !model.StandardVIN(v.VIN) {
		view.Warnings = []string{errNonISO.Message(model.RequestOf(ctx).Language)}
	}
	return view
}

// Get returns a vehicle from the caches.
func (s *Service) Get(ctx context.Context, vin string) (View, error) {
	profile, err := s.Lookup(ctx, PermList, vin)
	if err != nil {
		return View{}, err
	}
	v, err := read(ctx, s, s.details, cache.DetailsKey(profile.VIN), func(ctx context.Context) (v model.Vehicle, err error) {
		err = s.db.Query(ctx).Where("vin = ?", profile.VIN).Take(&v).Error
		return v, store.Found(err, ErrNotFound)
	})
	if err != nil {
		return View{}, err
	}
	if !model.ScopeOf(ctx, PermList).Has(v.DeptID) {
		return View{}, ErrNotFound
	}
	return s.view(ctx, v), nil
}

func blankVehicle(vin string) model.Vehicle {
	return model.Vehicle{VIN: vin, Enabled: true, Labels: map[string]string{}}
}

// Create registers a vehicle.
func (s *Service) Create(ctx context.Context, in NewVehicle) (Credentials, error) {
	vin, valid := model.NormalizeVIN(in.VIN)
	if !valid {
		return Credentials{}, errVIN.With(model.Clip(in.VIN, 64)).At("vin")
	}
	if in.Secret == nil || *in.Secret == "" {
		in.Secret = new(model.NewVehicleSecret())
	}
	if in.DeptID == nil {
		in.DeptID = &model.CallerOf(ctx).DeptID
	}
	if faults := in.check(); len(faults) > 0 {
		return Credentials{}, faults[0]
	}
	updates := []update{{after: blankVehicle(vin)}}
	in.apply(&updates[0].after)
	err := s.write(ctx, func(e *edit) error {
		if err := e.checkMoves(model.ScopeOf(ctx, PermAdd), updates); err != nil {
			return err
		}
		if _, err := e.load(model.Scope{All: true}, []string{vin}); err == nil {
			return errVINTaken.With(vin).At("vin")
		} else if !errors.Is(err, ErrNotFound) {
			return err
		}
		return e.save(updates)
	})
	if err != nil {
		return Credentials{}, err
	}
	record(ctx, nil, &updates[0].after)
	return Credentials{s.view(ctx, updates[0].after), *in.Secret}, nil
}

// Update changes the fields that were sent.
func (s *Service) Update(ctx context.Context, vin string, in Fields) (View, error) {
	updates, err := s.change(ctx, []string{vin}, in, nil)
	if err != nil {
		return View{}, err
	}
	return s.view(ctx, updates[0].after), nil
}

// RotateSecret gives a vehicle a new random secret, which closes its connection.
func (s *Service) RotateSecret(ctx context.Context, vin string) (Credentials, error) {
	secret := model.NewVehicleSecret()
	view, err := s.Update(ctx, vin, Fields{Secret: &secret})
	return Credentials{view, secret}, err
}

// BatchUpdate is one change to several vehicles.
type BatchUpdate struct {
	VINs    []string              `json:"vins" minItems:"1" maxItems:"1000"`
	DeptID  *int64                `json:"deptId,omitempty"`
	FleetID model.Nullable[int64] `json:"fleetId,omitzero" nullable:"true" doc:"null or 0 takes them out of their fleets."`
	Enabled *bool                 `json:"enabled,omitempty"`
	Labels  map[string]string     `json:"labels,omitempty" doc:"Added to each vehicle's own; an empty value removes that label."`
}

// UpdateMany changes all the vehicles or none, and returns how many there were.
func (s *Service) UpdateMany(ctx context.Context, in BatchUpdate) (int, error) {
	if faults := (&Fields{Labels: in.Labels}).check(); len(faults) > 0 {
		return 0, faults[0]
	}
	updates, err := s.change(ctx, in.VINs, Fields{DeptID: in.DeptID, FleetID: in.FleetID, Enabled: in.Enabled}, in.Labels)
	return len(updates), err
}

func (s *Service) change(ctx context.Context, vins []string, in Fields, addLabels map[string]string) (updates []update, err error) {
	if faults := in.check(); len(faults) > 0 {
		return nil, faults[0]
	}
	scope := model.ScopeOf(ctx, PermEdit)
	err = s.write(ctx, func(e *edit) error {
		vehicles, err := e.load(scope, vins)
		if err != nil {
			return err
		}
		for i, v := range vehicles {
			in.apply(&v)
			if v.Labels = withLabels(v.Labels, addLabels); len(v.Labels) > maxLabels {
				return errManyLabels.With(maxLabels).At("labels")
			}
			updates = append(updates, update{&vehicles[i], v})
		}
		if err := e.checkMoves(scope, updates); err != nil {
			return err
		}
		return e.save(updates)
	})
	if err != nil {
		return nil, err
	}
	for _, u := range updates {
		record(ctx, u.before, &u.after)
	}
	return updates, nil
}

// Delete removes all the vehicles or none, and returns how many there were. It closes their connections.
func (s *Service) Delete(ctx context.Context, vins ...string) (int, error) {
	var vehicles []model.Vehicle
	err := s.write(ctx, func(e *edit) (err error) {
		if vehicles, err = e.load(model.ScopeOf(ctx, PermDelete), vins); err != nil {
			return err
		}
		return e.remove(vehicles)
	})
	if err != nil {
		return 0, err
	}
	for _, v := range vehicles {
		record(ctx, &v, nil)
	}
	return len(vehicles), nil
}

// load reads vehicles, each once, and fails unless all of them are in the scope.
func (e *edit) load(scope model.Scope, vins []string) (vehicles []model.Vehicle, err error) {
	normal := make([]string, len(vins))
	for i, vin := range vins {
		normal[i], _ = model.NormalizeVIN(vin)
	}
	if err := e.tx.Where("vin IN ?", normal).Order("id").Find(&vehicles).Error; err != nil {
		return nil, err
	}
	for i, vin := range normal {
		if slices.ContainsFunc(vehicles, func(v model.Vehicle) bool { return v.VIN == vin && scope.Has(v.DeptID) }) {
			continue
		}
		if len(vins) == 1 {
			return nil, ErrNotFound
		}
		return nil, errOneOf.With(model.Clip(vins[i], 64)).At("vins")
	}
	return vehicles, nil
}

// checkMoves fails unless each department and fleet that a vehicle enters exists and is in the scope.
func (e *edit) checkMoves(scope model.Scope, updates []update) error {
	depts, fleets := map[int64]bool{}, map[int64]bool{0: true}
	for _, u := range updates {
		if dept := u.after.DeptID; !depts[dept] && (u.before == nil || u.before.DeptID != dept) {
			if err := e.checkDept(scope, dept); err != nil {
				return err
			}
			depts[dept] = true
		}
		if fleet := u.after.FleetID; !fleets[fleet] && (u.before == nil || u.before.FleetID != fleet) {
			if _, err := e.loadFleet(scope, fleet, errNoFleet); err != nil {
				return err
			}
			fleets[fleet] = true
		}
	}
	return nil
}

func (e *edit) checkDept(scope model.Scope, id int64) error {
	if !scope.Has(id) {
		return errNoDept.At("deptId")
	}
	return store.Found(e.tx.Where("id = ?", id).Take(&model.Dept{}).Error, errNoDept.At("deptId"))
}

// record notes a change for the operation log, whose readers may not be allowed to see phone numbers.
func record(ctx context.Context, before, after *model.Vehicle) {
	type logged struct {
		model.Vehicle
		Secret string `json:"secret"` // the log shows only that it changed
	}
	var vin string
	var sides [2]*logged
	for i, v := range []*model.Vehicle{before, after} {
		if v != nil {
			vin, sides[i] = v.VIN, &logged{*v, v.SecretHash}
			sides[i].OwnerPhone = maskPhone(v.OwnerPhone)
		}
	}
	if before != nil && after != nil && before.OwnerPhone != after.OwnerPhone && sides[0].OwnerPhone == sides[1].OwnerPhone {
		sides[1].OwnerPhone += "*" // only hidden digits changed
	}
	audit.Record(ctx, "vehicle "+vin, sides[0], sides[1])
}
