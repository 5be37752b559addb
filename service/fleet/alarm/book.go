package alarm

import (
	"context"
	"slices"

	"odograph/model"
	"odograph/service/fleet/fence"
	"odograph/service/fleet/live"
)

// book is the rules that are switched on, ready to be applied.
type book struct {
	byID       map[int64]*activeRule
	byField    []fieldRules
	ofFences   []*activeRule
	fences     fence.Index
	fenceNames map[int64]string
}

type fieldRules struct {
	name  string
	tag   model.Tag
	rules []*activeRule
}

type activeRule struct {
	Rule
	reach    model.Scope
	duration int64 // milliseconds

	// A threshold holds for a value that is below, at or above its limit, as these say.
	below, at, above bool
	limit, clearsAt  float64
	text             string
	isText           bool
}

func newBook(rules []Rule, fences []Fence) *book {
	b, used := &book{byID: map[int64]*activeRule{}, fenceNames: map[int64]string{}}, map[int64]bool{}
	for _, rule := range rules {
		r := &activeRule{Rule: rule, reach: rule.Scope, duration: int64(rule.DurationSeconds) * 1000}
		b.byID[r.ID] = r
		switch r.Kind {
		case kindThreshold:
			b.addThreshold(r)
		case kindEnter, kindLeave:
			b.ofFences = append(b.ofFences, r)
			for _, id := range r.FenceIDs {
				used[id] = true
			}
		}
	}
	for _, f := range fences {
		if area, fault := f.Area(f.ID); fault == nil && used[f.ID] {
			b.fences.Add(area)
			b.fenceNames[f.ID] = f.Name
		}
	}
	return b
}

func (b *book) addThreshold(r *activeRule) {
	r.below, r.above = r.Op[0] == '<' || r.Op == "!=", r.Op[0] == '>' || r.Op == "!="
	r.at = r.Op == "<=" || r.Op == ">=" || r.Op == "=="
	switch value := r.Value.(type) {
	case float64:
		r.limit = value
	case string:
		r.text, r.isText = value, true
	case bool:
		if value {
			r.limit = 1
		}
	}
	if clearsAt := r.clearValue(); clearsAt != nil {
		r.clearsAt = *clearsAt
	}
	at := slices.IndexFunc(b.byField, func(f fieldRules) bool { return f.name == r.Field })
	if at < 0 {
		at, b.byField = len(b.byField), append(b.byField, fieldRules{name: r.Field, tag: model.TagOf(r.Field)})
	}
	b.byField[at].rules = append(b.byField[at].rules, r)
}

func (s *Service) readBook(ctx context.Context) (*book, error) {
	var rules []Rule
	if err := s.DB.Query(ctx).Where("enabled").Order("id").Find(&rules).Error; err != nil {
		return nil, err
	}
	var fences []Fence
	if slices.ContainsFunc(rules, func(r Rule) bool { return len(r.FenceIDs) > 0 }) {
		if err := s.DB.Query(ctx).Find(&fences).Error; err != nil {
			return nil, err
		}
	}
	return newBook(rules, fences), nil
}

// updateReach tells whether any rule now covers other departments.
func (s *Service) updateReach(ctx context.Context, b *book) (changed bool, err error) {
	authors := map[int64]*model.Caller{}
	for _, r := range b.byID {
		reach, err := s.reachOf(ctx, &r.Rule, authors)
		if err != nil {
			return false, err
		}
		changed = changed || !reach.Covers(r.reach) || !r.reach.Covers(reach)
		r.reach = reach
	}
	return changed, nil
}

func has(sorted []int64, id int64) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

// covers takes a vehicle without a department for a deleted one.
func (r *activeRule) covers(v live.Vehicle) bool {
	return v.DeptID != 0 && v.Enabled && r.reach.Has(v.DeptID) && (len(r.FleetIDs) == 0 || has(r.FleetIDs, v.FleetID))
}

// verdict is what one look at a vehicle says of a rule.
type verdict uint8

const (
	over     verdict = iota
	hovering         // not enough to raise an alarm, nor to clear one
	holding
)

func (r *activeRule) judge(number float64) verdict {
	switch {
	case number < r.limit && r.below, number == r.limit && r.at, number > r.limit && r.above:
		return holding
	case r.below && !r.above && number < r.clearsAt, r.above && !r.below && number > r.clearsAt:
		return hovering
	}
	return over
}

func (r *activeRule) judgeText(text []byte) verdict {
	if (string(text) == r.text) == r.at {
		return holding
	}
	return over
}

// find returns one of the rule's fences that a position is in, and whether it is at least near one.
func (r *activeRule) find(hits []fence.Hit) (in *fence.Area, near bool) {
	for _, hit := range hits {
		if has(r.FenceIDs, hit.ID) {
			if near = true; hit.Inside {
				return hit.Area, true
			}
		}
	}
	return nil, near
}
