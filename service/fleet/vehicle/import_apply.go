package vehicle

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"

	"odograph/model"
)

var (
	errOtherSecret = model.Invalid("secret_differs",
		"the vehicle has another secret; to replace it, ask for that (replaceSecrets=true), or else leave the cell blank",
		"车辆已有不同的密钥；如需替换请明确指定（replaceSecrets=true），否则请留空")
	errTotalRow  = model.Invalid("total_row", "this looks like a row of totals, not a vehicle; remove it", "这像是合计行而不是车辆，请删除")
	errManyNamed = model.Invalid("ambiguous_name", "several are named %q; give the id in a column %s instead", "名为 %q 的不止一个，请改用 %s 列填写编号")
	errNewFleet  = model.Forbidden("forbidden", "there is no fleet %q, and creating it needs the permission fleet:add", "车队 %q 不存在，创建车队需要 fleet:add 权限")
)

// planner turns an import's rows into updates, within the caller's rights.
type planner struct {
	*importRun
	edit   *edit // nil when nothing is to be written
	caller *model.Caller

	deptExists  map[int64]bool
	deptsNamed  map[string][]int64 // names are in lower case
	fleetDept   map[int64]int64
	fleetsNamed map[string][]int64
}

// apply checks each row against the registry and, given an edit, writes it. After the first
// fault it only checks, and then returns errRows.
func (r *importRun) apply(ctx context.Context, rows scratch, e *edit) error {
	query := func() *gorm.DB { return r.db.Query(ctx) }
	if e != nil {
		query = func() *gorm.DB { return e.tx.DB }
	}
	p := &planner{importRun: r, edit: e, caller: r.request.Caller}
	if err := p.loadNames(query); err != nil {
		return err
	}
	r.progress.rows.Store(0)
	r.progress.of.Store(int64(r.result.Total))
	err := eachBatch(rows, func(batch []importRow) error {
		defer r.progress.rows.Add(int64(len(batch)))
		return p.applyBatch(query(), batch)
	})
	if err == nil && r.result.ErrorCount > 0 {
		return errRows
	}
	return err
}

func (p *planner) loadNames(query func() *gorm.DB) error {
	var depts, fleets []struct {
		ID, DeptID int64
		Name       string
	}
	if err := query().Table("depts").Select("id, name").Find(&depts).Error; err != nil {
		return err
	}
	p.deptExists, p.deptsNamed, p.fleetDept, p.fleetsNamed = map[int64]bool{}, map[string][]int64{}, map[int64]int64{}, map[string][]int64{}
	for _, dept := range depts {
		name := strings.ToLower(tidy(dept.Name))
		p.deptExists[dept.ID], p.deptsNamed[name] = true, append(p.deptsNamed[name], dept.ID)
	}
	err := query().Table("fleets").Select("id, dept_id, name").Find(&fleets).Error
	for _, fleet := range fleets {
		p.addFleet(model.Fleet{ID: fleet.ID, DeptID: fleet.DeptID, Name: fleet.Name})
	}
	return err
}

func (p *planner) addFleet(fleet model.Fleet) {
	name := strings.ToLower(fleet.Name)
	p.fleetDept[fleet.ID], p.fleetsNamed[name] = fleet.DeptID, append(p.fleetsNamed[name], fleet.ID)
}

func (p *planner) applyBatch(query *gorm.DB, batch []importRow) error {
	vins := make([]string, len(batch))
	for i, row := range batch {
		vins[i] = row.VIN
	}
	var stored []*model.Vehicle
	if err := query.Where("vin IN ?", vins).Find(&stored).Error; err != nil {
		return err
	}
	byVIN := make(map[string]*model.Vehicle, len(stored))
	for _, v := range stored {
		byVIN[v.VIN] = v
	}
	updates := make([]update, 0, len(batch))
	for _, row := range batch {
		u, err := p.plan(row, byVIN[row.VIN])
		switch {
		case err != nil && model.ErrorOf(err).Field == "":
			return err
		case err != nil:
			p.note(row.Line, model.ErrorOf(err).Field, model.ErrorOf(err))
			p.edit = nil
		case p.count(row, u):
			updates = append(updates, u)
		}
	}
	if p.edit == nil {
		return nil
	}
	return p.edit.save(updates)
}

// count tells whether the update is to be written.
func (p *planner) count(row importRow, u update) bool {
	// "Unchanged" would let a caller test guesses at a number that is masked for them.
	guessed := row.Fields.OwnerPhone != nil && !isMasked(*row.Fields.OwnerPhone) && !p.caller.Scope(PermPhone).Has(u.after.DeptID)
	switch {
	case u.before == nil:
		if p.result.Created++; !model.StandardVIN(row.VIN) {
			p.result.NonStandard++
		}
	case p.options.OnlyNew, u.same() && !guessed:
		p.result.Unchanged++
		return false
	default:
		p.result.Updated++
	}
	return true
}

// plan returns what a row does to a vehicle, or to none yet. A fault of the row names its column.
func (p *planner) plan(row importRow, stored *model.Vehicle) (u update, err error) {
	u, scope := update{stored, blankVehicle(row.VIN)}, p.caller.Scope(PermAdd)
	u.after.DeptID = p.caller.DeptID
	if stored != nil {
		u.after, scope = *stored, p.caller.Scope(PermEdit)
		switch {
		case p.options.OnlyNew:
			return u, nil
		case scope.Has(stored.DeptID):
		case p.caller.Scope(PermList).Has(stored.DeptID):
			return u, model.ErrForbidden.With(PermEdit).At("vin")
		default:
			return u, errVINTaken.With(row.VIN).At("vin")
		}
	}
	if stored == nil && slices.Contains([]string{"TOTAL", "TOTALS", "SUBTOTAL", "SUM"}, row.VIN) {
		return u, errTotalRow.At("vin")
	}
	v, labels := &u.after, row.Fields.Labels
	row.Fields.Labels = nil
	row.Fields.apply(v)
	v.Enabled = v.Enabled && !row.Disabled
	if v.Labels = withLabels(v.Labels, spelledAsIn(v.Labels, labels)); len(v.Labels) > maxLabels {
		return u, errManyLabels.With(maxLabels).At("labels")
	}
	if err := p.placeInDept(row, v, scope); err != nil {
		return u, err
	}
	if err := p.placeInFleet(row, &u, scope); err != nil {
		return u, err
	}
	err = p.setSecret(row, &u)
	return u, err
}

// spelledAsIn renames the changes whose names differ only in case from a label that the vehicle has.
func spelledAsIn(labels, changes map[string]string) map[string]string {
	for name := range labels {
		for written, value := range changes {
			_, own := labels[written]
			if _, set := changes[name]; !own && !set && strings.EqualFold(name, written) {
				delete(changes, written)
				changes[name] = value
			}
		}
	}
	return changes
}

// placeInDept takes an id before a name.
func (p *planner) placeInDept(row importRow, v *model.Vehicle, scope model.Scope) error {
	if row.Dept != "" && row.Fields.DeptID == nil {
		named := slices.DeleteFunc(slices.Clone(p.deptsNamed[strings.ToLower(row.Dept)]), func(id int64) bool { return !scope.Has(id) })
		switch {
		case len(named) == 0:
			return errNoDept.At("dept")
		case len(named) == 1:
			v.DeptID = named[0]
		case v.ID == 0 || !slices.Contains(named, v.DeptID):
			return errManyNamed.With(row.Dept, "deptId").At("dept")
		}
	}
	if !p.deptExists[v.DeptID] || !scope.Has(v.DeptID) {
		return errNoDept.At("deptId")
	}
	return nil
}

// placeInFleet takes an id before a name. A name means the vehicle's present fleet, else the one
// in its department, else the only one in the scope, else a new one.
func (p *planner) placeInFleet(row importRow, u *update, scope model.Scope) error {
	v := &u.after
	hidden := func(id int64) bool { return p.fleetDept[id] == 0 || !scope.Has(p.fleetDept[id]) }
	if row.Fields.FleetID.Sent && hidden(v.FleetID) && (u.before == nil || u.before.FleetID != v.FleetID) {
		return errNoFleet
	}
	named := p.fleetsNamed[strings.ToLower(row.Fleet)]
	if row.Fleet == "" || row.Fields.FleetID.Sent || slices.Contains(named, v.FleetID) {
		return nil
	}
	named = slices.DeleteFunc(slices.Clone(named), hidden)
	own := slices.IndexFunc(named, func(id int64) bool { return p.fleetDept[id] == v.DeptID })
	switch {
	case own >= 0 || len(named) == 1:
		v.FleetID = named[max(own, 0)]
		return nil
	case len(named) > 1:
		return errManyNamed.With(row.Fleet, "fleetId").At("fleet")
	case !p.caller.Scope(PermFleetAdd).Has(v.DeptID):
		return errNewFleet.With(row.Fleet).At("fleet")
	}
	fleet := model.Fleet{Name: row.Fleet, DeptID: v.DeptID}
	if p.result.FleetsCreated++; p.edit == nil {
		fleet.ID = -int64(p.result.FleetsCreated)
	} else if err := p.edit.saveFleet(&fleet); errors.Is(err, errFleetTaken) { // the database also ignores accents
		return model.ErrorOf(err).At("fleet")
	} else if err != nil {
		return err
	}
	p.addFleet(fleet)
	v.FleetID = fleet.ID
	return nil
}

func (p *planner) setSecret(row importRow, u *update) error {
	switch {
	case row.SecretHash == "" && (u.before == nil || p.options.RegenerateSecrets):
		u.after.SecretHash = model.HashVehicleSecret(row.VIN, deriveSecret(p.token, row.VIN))
		p.result.Secrets++
	case row.SecretHash == "":
	case u.before == nil || p.options.ReplaceSecrets:
		u.after.SecretHash = row.SecretHash
	case row.SecretHash != u.before.SecretHash:
		return errOtherSecret.At("secret")
	}
	return nil
}
