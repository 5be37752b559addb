package alarm

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/fleet/vehicle"
	"odograph/service/store"
)

const (
	maxRules            = 1000
	usualOfflineSeconds = 600
	usualDays           = 30
)

var (
	errNoRule   = model.NotFound("rule_not_found", "there is no such rule", "告警规则不存在")
	errName     = model.Invalid("required", "give it a name", "请填写名称").At("name")
	errKindSet  = model.Invalid("kind_is_fixed", "a rule's kind cannot change; add another rule", "规则类型不能修改，请新建规则").At("kind")
	errWider    = model.Forbidden("rule_is_wider", "this rule covers vehicles outside your scope", "该规则覆盖了您数据范围之外的车辆")
	errTooMany  = model.Conflict("too_many", "there are %d already, which is the most; delete one first", "已达到 %d 条的上限，请先删除一条")
	errUnknown  = model.Invalid("unknown_id", "one of these does not exist", "所选项中有不存在的记录")
	ruleListing = store.Listing{
		Search: []string{"name", "field"},
		Sorts:  map[string]string{"name": "name", "kind": "kind", "enabled": "enabled", "createdAt": "id", "updatedAt": "updated_at"},
	}
)

// RuleFields are those of a rule that can be set. A new one needs a name, a kind, and what that kind takes.
type RuleFields struct {
	Name     *string `json:"name,omitempty" maxLength:"64"`
	Kind     *string `json:"kind,omitempty" enum:"threshold,offline,enter,leave,plan,insurance"`
	Enabled  *bool   `json:"enabled,omitempty"`
	Severity *string `json:"severity,omitempty" enum:"info,warning,critical"`
	DeptID   *int64  `json:"deptId,omitempty" doc:"Narrows the rule to this department and those below it. Without it, the rule belongs to the caller's department and covers all that the caller can see."`
	FleetIDs []int64 `json:"fleetIds,omitempty" maxItems:"500" doc:"Narrows the rule to these fleets."`

	Field           *string                 `json:"field,omitempty" maxLength:"128"`
	Op              *string                 `json:"op,omitempty" enum:"<,<=,>,>=,==,!="`
	Value           *any                    `json:"value,omitempty" doc:"A number; with == or != also a boolean or a text."`
	Hysteresis      model.Nullable[float64] `json:"hysteresis,omitzero" nullable:"true" minimum:"0" maximum:"1e12" doc:"How far back past value an alarm clears. By default, a little more than the field's noise."`
	DurationSeconds *int                    `json:"durationSeconds,omitempty" minimum:"0" maximum:"31536000" doc:"How long the condition must last: by default 0, and for offline 600."`
	Days            *int                    `json:"days,omitempty" minimum:"0" maximum:"3650" doc:"For plan and insurance, how long before the end: by default 30."`
	FenceIDs        []int64                 `json:"fenceIds,omitempty" maxItems:"2000" doc:"For enter and leave. Together they count as one area."`

	WebhookURL    *model.WebhookURL `json:"webhookUrl,omitempty" maxLength:"2048"`
	WebhookSecret *string           `json:"webhookSecret,omitempty" maxLength:"128" doc:"Signs the webhook. If there is none, one is generated and shown once."`
	Emails        []string          `json:"emails,omitempty" maxItems:"10"`
	Phones        []string          `json:"phones,omitempty" maxItems:"10"`
}

// RuleView is a rule as it is shown.
type RuleView struct {
	Rule
	ClearValue *float64 `json:"clearValue,omitempty" doc:"What the field has to get back to for the alarm to clear."`
	NewSecret  string   `json:"webhookSecret,omitempty" doc:"Only in the reply that generated it."`
}

func viewOf(r Rule) RuleView { return RuleView{Rule: r, ClearValue: r.clearValue()} }

// RuleQuery filters the list of rules.
type RuleQuery struct {
	model.ListQuery
	Kind string `query:"kind" enum:"threshold,offline,enter,leave,plan,insurance"`
}

func inScope(ctx context.Context, query *gorm.DB, permission string) *gorm.DB {
	return store.InScope(query, "dept_id", model.ScopeOf(ctx, permission))
}

// Rules lists the rules of the caller's departments.
func (s *Service) Rules(ctx context.Context, q RuleQuery) (model.Page[RuleView], error) {
	page, err := store.List[Rule](store.Filter(inScope(ctx, s.DB.Query(ctx), PermRuleList), "kind = ?", q.Kind), q.ListQuery, ruleListing)
	return model.MapPage(page, viewOf), err
}

// Rule reads one rule.
func (s *Service) Rule(ctx context.Context, id int64) (RuleView, error) {
	var r Rule
	err := inScope(ctx, s.DB.Query(ctx), PermRuleList).Take(&r, id).Error
	return viewOf(r), store.Found(err, errNoRule)
}

// CreateRule adds a rule.
func (s *Service) CreateRule(ctx context.Context, in RuleFields) (RuleView, error) {
	if in.Kind == nil {
		return RuleView{}, needed("kind")
	}
	r := Rule{
		DeptID: model.CallerOf(ctx).DeptID, Enabled: true, Severity: "warning", Kind: *in.Kind, Days: usualDays,
		FenceIDs: []int64{}, FleetIDs: []int64{}, Emails: []string{}, Phones: []string{},
		Language: model.RequestOf(ctx).Language, Scope: model.Scope{All: true}, AfterSeq: s.Journal.Last(),
	}
	if r.Kind == kindOffline {
		r.DurationSeconds = usualOfflineSeconds
	}
	var view RuleView
	err := s.changeRules(ctx, func(tx *store.Tx) (err error) {
		if view, err = s.apply(ctx, tx, "rule:add", r, in); err != nil {
			return err
		}
		return createUpTo(tx, maxRules, &view.Rule)
	})
	if err == nil {
		audit.Record(ctx, "rule "+view.Name, nil, view.audited())
	}
	return view, err
}

func createUpTo(tx *store.Tx, limit int64, row any) error {
	var count int64
	if err := tx.Model(row).Count(&count).Error; err != nil {
		return err
	}
	if count >= limit {
		return errTooMany.With(limit)
	}
	return tx.Create(row).Error
}

// UpdateRule changes the fields that were sent, and makes the caller the rule's author.
func (s *Service) UpdateRule(ctx context.Context, id int64, in RuleFields) (RuleView, error) {
	var before Rule
	var view RuleView
	err := s.changeRules(ctx, func(tx *store.Tx) (err error) {
		if before, err = s.ownRule(ctx, tx, "rule:edit", id); err != nil {
			return err
		}
		if in.Kind != nil && *in.Kind != before.Kind {
			return errKindSet
		}
		if view, err = s.apply(ctx, tx, "rule:edit", before, in); err != nil {
			return err
		}
		if !before.Enabled {
			view.AfterSeq = s.Journal.Last()
		}
		return tx.Rewrite(&view.Rule)
	})
	if err == nil {
		audit.Record(ctx, "rule "+view.Name, before.audited(), view.audited())
	}
	return view, err
}

// DeleteRule removes a rule. Its alarms stay, and the open ones are cleared.
func (s *Service) DeleteRule(ctx context.Context, id int64) error {
	var r Rule
	err := s.changeRules(ctx, func(tx *store.Tx) (err error) {
		if r, err = s.ownRule(ctx, tx, "rule:del", id); err != nil {
			return err
		}
		return tx.Delete(&r).Error
	})
	if err == nil {
		audit.Record(ctx, "rule "+r.Name, r.audited(), nil)
	}
	return err
}

// ownRule reads a rule for a change, which takes the permission wherever the rule reaches.
func (s *Service) ownRule(ctx context.Context, tx *store.Tx, permission string, id int64) (r Rule, err error) {
	if err := inScope(ctx, tx.DB, permission).Take(&r, id).Error; err != nil {
		return r, store.Found(err, errNoRule)
	}
	reach, err := s.reachOf(ctx, &r, map[int64]*model.Caller{})
	if err == nil && !model.ScopeOf(ctx, permission).Covers(reach) {
		err = errWider
	}
	return r, err
}

// apply returns the rule with the fields that were sent, checked.
func (s *Service) apply(ctx context.Context, tx *store.Tx, permission string, was Rule, in RuleFields) (RuleView, error) {
	r := was
	model.Apply(&r, in)
	if r.Name = strings.TrimSpace(r.Name); r.Name == "" {
		return RuleView{}, errName
	}
	if fault := cmp.Or(r.checkCondition(), s.checkTargets(&r, was, in)); fault != nil {
		return RuleView{}, fault
	}
	if err := s.confine(ctx, permission, &r, in.DeptID != nil && (r.ID == 0 || r.DeptID != was.DeptID)); err != nil {
		return RuleView{}, err
	}
	if err := checkAdded(inScope(ctx, tx.Table("fences"), permission), "fenceIds", &r.FenceIDs, was.FenceIDs); err != nil {
		return RuleView{}, err
	}
	if err := checkAdded(inScope(ctx, tx.Table("fleets"), vehicle.PermList), "fleetIds", &r.FleetIDs, was.FleetIDs); err != nil {
		return RuleView{}, err
	}
	view := viewOf(r)
	if r.WebhookURL != "" && r.WebhookSecret == "" {
		view.NewSecret = rand.Text()
		view.WebhookSecret = view.NewSecret
	}
	return view, nil
}

// checkAdded sorts ids, and refuses new ones that the query does not find.
func checkAdded(query *gorm.DB, field string, ids *[]int64, before []int64) error {
	slices.Sort(*ids)
	*ids = slices.Compact(*ids)
	added := slices.DeleteFunc(slices.Clone(*ids), func(id int64) bool { return slices.Contains(before, id) })
	if len(added) == 0 {
		return nil
	}
	var found int64
	if err := query.Where("id IN ?", added).Count(&found).Error; err != nil || int(found) == len(added) {
		return err
	}
	return errUnknown.At(field)
}

// audited lets the operation log say that a hidden part of the webhook changed.
func (r Rule) audited() any {
	return struct {
		Rule
		URL    string `json:"webhookUrlSecret"`
		Secret string `json:"webhookSecret"`
	}{r, string(r.WebhookURL), r.WebhookSecret}
}
