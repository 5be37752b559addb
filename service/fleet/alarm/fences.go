package alarm

import (
	"context"
	"slices"
	"strings"
	"time"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/fleet/fence"
	"odograph/service/store"
)

const maxFences = 10_000

var (
	errNoFence    = model.NotFound("fence_not_found", "there is no such fence", "围栏不存在")
	errFenceInUse = model.Conflict("fence_in_use", "a rule still uses the fence %q; take it out of that rule first", "仍有告警规则使用围栏 %q，请先从规则中移除")
	fenceListing  = store.Listing{Search: []string{"name"}, Sorts: map[string]string{"name": "name", "createdAt": "id", "updatedAt": "updated_at"}}
)

// Fence is a named area, in WGS-84.
type Fence struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	DeptID int64  `json:"deptId"`
	fence.Outline
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// FenceFields are those of a fence that can be set. A new one needs a name and points.
type FenceFields struct {
	Name   *string       `json:"name,omitempty" maxLength:"64"`
	DeptID *int64        `json:"deptId,omitempty" doc:"For a new fence, the caller's by default."`
	Shape  *string       `json:"shape,omitempty" enum:"circle,polygon" doc:"For a new fence, a circle if it has a radius."`
	Points []fence.Point `json:"points,omitempty" maxItems:"500" doc:"A polygon's corners, or a circle's centre, in WGS-84."`
	Radius *float64      `json:"radius,omitempty" doc:"A circle's, in metres."`
}

// Fences lists the fences of the caller's departments.
func (s *Service) Fences(ctx context.Context, q model.ListQuery) (model.Page[Fence], error) {
	return store.List[Fence](inScope(ctx, s.DB.Query(ctx), "fence:list"), q, fenceListing)
}

// Fence reads one fence.
func (s *Service) Fence(ctx context.Context, id int64) (f Fence, err error) {
	err = inScope(ctx, s.DB.Query(ctx), "fence:list").Take(&f, id).Error
	return f, store.Found(err, errNoFence)
}

// CreateFence adds a fence.
func (s *Service) CreateFence(ctx context.Context, in FenceFields) (Fence, error) {
	f := Fence{DeptID: model.CallerOf(ctx).DeptID, Outline: fence.Outline{Shape: "polygon"}}
	if in.Radius != nil {
		f.Shape = "circle"
	}
	if err := s.applyToFence(ctx, "fence:add", &f, in); err != nil {
		return Fence{}, err
	}
	err := s.changeRules(ctx, func(tx *store.Tx) error { return createUpTo(tx, maxFences, &f) })
	if err == nil {
		audit.Record(ctx, "fence "+f.Name, nil, f)
	}
	return f, err
}

// UpdateFence changes the fields that were sent. A vehicle that the new outline takes in, or leaves out, has not crossed it.
func (s *Service) UpdateFence(ctx context.Context, id int64, in FenceFields) (Fence, error) {
	var before, f Fence
	err := s.changeRules(ctx, func(tx *store.Tx) error {
		if err := inScope(ctx, tx.DB, "fence:edit").Take(&before, id).Error; err != nil {
			return store.Found(err, errNoFence)
		}
		f = before
		if err := s.applyToFence(ctx, "fence:edit", &f, in); err != nil {
			return err
		}
		return tx.Rewrite(&f)
	})
	if err == nil {
		audit.Record(ctx, "fence "+f.Name, before, f)
	}
	return f, err
}

// DeleteFence removes a fence that no rule uses.
func (s *Service) DeleteFence(ctx context.Context, id int64) error {
	var f Fence
	err := s.changeRules(ctx, func(tx *store.Tx) error {
		if err := inScope(ctx, tx.DB, "fence:del").Take(&f, id).Error; err != nil {
			return store.Found(err, errNoFence)
		}
		var rules []Rule
		if err := tx.Select("fence_ids").Find(&rules).Error; err != nil {
			return err
		}
		if slices.ContainsFunc(rules, func(r Rule) bool { return slices.Contains(r.FenceIDs, id) }) {
			return errFenceInUse.With(f.Name)
		}
		return tx.Delete(&f).Error
	})
	if err == nil {
		audit.Record(ctx, "fence "+f.Name, f, nil)
	}
	return err
}

func (s *Service) applyToFence(ctx context.Context, permission string, f *Fence, in FenceFields) error {
	model.Apply(f, in)
	if f.Name = strings.TrimSpace(f.Name); f.Name == "" {
		return errName
	}
	if f.Shape != "circle" {
		f.Radius = 0
	}
	if _, fault := f.Area(f.ID); fault != nil {
		return fault.At("points")
	}
	return s.Organisation.CheckDept(ctx, permission, f.DeptID)
}
