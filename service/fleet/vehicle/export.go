package vehicle

import (
	"context"
	"maps"
	"slices"

	"odograph/model"
	"odograph/service/sheet"
)

// maxLabelColumns keeps an export within what an import reads.
const maxLabelColumns = 400

var errLabelColumns = model.Invalid("too_many_labels",
	"these vehicles have more than %d different label names; export fewer at a time", "这些车辆的标签名超过 %d 种，请分批导出")

// Table is a spreadsheet that is filled as it is written.
type Table struct {
	Header []string
	Fill   func(*sheet.Writer) error
}

// Template is an import file with only its header.
func Template() Table {
	return Table{
		Header: []string{
			"vin", "plate", "model", "fleet", "dept", "ownerName", "ownerPhone", "deviceSn", "iccid",
			"plan", "planExpiresAt", "insuranceExpiresAt", "enabled", "secret", labelPrefix + "firmware",
		},
		Fill: func(*sheet.Writer) error { return nil },
	}
}

// Export returns all that the query matches, by id, in the columns that an import reads.
func (l *List) Export(ctx context.Context, q Query) (Table, error) {
	selected, err := l.match(ctx, q)
	if err != nil {
		return Table{}, err
	}
	matches := slices.Collect(selected.byID(false))
	labels, err := l.labelNames(ctx, matches)
	if err != nil {
		return Table{}, err
	}
	header := []string{"vin", "fleet", "deptId"}
	for _, field := range textFields {
		header = append(header, field.name)
	}
	header = append(header, "planExpiresAt", "insuranceExpiresAt", "enabled")
	for _, name := range labels {
		header = append(header, labelPrefix+name)
	}
	return Table{header, func(w *sheet.Writer) error {
		for entries := range slices.Chunk(matches, MaxBatch) {
			vehicles, err := l.read(ctx, idsOf(entries))
			vehicles = visible(ctx, vehicles)
			for i := 0; err == nil && i < len(vehicles); i++ {
				err = w.Write(exportCells(l.view(ctx, vehicles[i]), labels))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

func exportCells(v View, labels []string) []any {
	cells := []any{v.VIN, v.FleetName, v.DeptID}
	for _, field := range textFields {
		cells = append(cells, *field.of(&v.Vehicle))
	}
	cells = append(cells, v.PlanExpiresAt, v.InsuranceExpiresAt, v.Enabled)
	for _, name := range labels {
		cells = append(cells, v.Labels[name])
	}
	return cells
}

// labelNames returns the names that these vehicles use, and so none from outside the caller's scope.
func (s *Service) labelNames(ctx context.Context, entries []*entry) ([]string, error) {
	used := map[string]bool{}
	for chunk := range slices.Chunk(entries, MaxBatch) {
		var names []string
		if err := s.db.Query(ctx).Table("vehicle_labels").Where("vehicle_id IN ?", idsOf(chunk)).Distinct().Pluck("name", &names).Error; err != nil {
			return nil, err
		}
		for _, name := range names {
			used[name] = true
		}
		if len(used) > maxLabelColumns {
			return nil, errLabelColumns.With(maxLabelColumns)
		}
	}
	return slices.Sorted(maps.Keys(used)), nil
}

func idsOf(entries []*entry) []int64 {
	ids := make([]int64, len(entries))
	for i, e := range entries {
		ids[i] = int64(e.id)
	}
	return ids
}
