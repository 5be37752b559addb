package vehicle

import (
	"context"
	"iter"
	"strings"
	"unique"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/fleet/live"
	"odograph/service/store"
)

var errLabelFilter = model.Invalid("bad_label", "write a label filter as name:value, or as a name alone", "标签筛选应写成 名称:值，或只写名称").At("label")

// selection is the entries that pass a caller's scope and a query's filters.
type selection struct {
	listed   listing
	takes    func(group) bool
	inGroups int // how many vehicles the groups that it takes have

	text, plate string  // of the search: as typed, and as a bare plate
	model       string  // part of one, in upper case
	sets        uint8   // how many lists of ids an entry must be in
	setsWith    []uint8 // by id
}

// wholeGroups tells whether no filter looks at single vehicles.
func (s selection) wholeGroups() bool { return s.text == "" && s.model == "" && s.sets == 0 }

func (s selection) byID(descending bool) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		var last unique.Handle[group] // neighbours mostly share theirs
		var taken bool
		hasModel := memo(func(name unique.Handle[string]) bool { return strings.Contains(strings.ToUpper(name.Value()), s.model) })
		for e := range s.listed.byID(descending) {
			if e.group != last {
				last, taken = e.group, s.takes(e.group.Value())
			}
			if taken && (s.sets == 0 || s.setsWith[e.id] == s.sets) && (s.model == "" || hasModel(e.model)) && (s.text == "" || s.finds(e)) && !yield(e) {
				return
			}
		}
	}
}

func memo[K comparable](test func(K) bool) func(K) bool {
	answers := map[K]bool{}
	return func(key K) bool {
		answer, known := answers[key]
		if !known {
			answer = test(key)
			answers[key] = answer
		}
		return answer
	}
}

func (s *selection) finds(e *entry) bool {
	return strings.Contains(e.text, s.text) || s.plate != s.text && s.plate != "" && strings.Contains(e.plate(), s.plate)
}

// narrow keeps only the vehicles with these ids, of which none comes twice.
func (s *selection) narrow(ids []int64) {
	if s.sets++; s.setsWith == nil {
		s.setsWith = make([]uint8, len(s.listed.pages)*pageSize)
	}
	for _, id := range ids {
		if id < int64(len(s.setsWith)) {
			s.setsWith[id]++
		}
	}
}

func (l *List) match(ctx context.Context, q Query) (s selection, err error) {
	l.live.CatchUp(ctx)
	queries, err := l.idQueries(ctx, q)
	if err != nil {
		return s, err
	}
	if s.listed, err = l.directory.current(ctx); err != nil {
		return s, err
	}
	scope, fleet := model.ScopeOf(ctx, PermList), max(q.FleetID, 0)
	s.text, s.plate, s.model = strings.ToUpper(tidy(q.Q)), barePlate(tidy(q.Q)), strings.ToUpper(tidy(q.Model))
	s.takes = func(g group) bool {
		return (q.FleetID == 0 || g.fleet == fleet) && (q.DeptID == 0 || g.dept == q.DeptID) &&
			(q.Enabled == "" || g.enabled == (q.Enabled == "true")) && scope.Has(g.dept)
	}
	s.inGroups = s.listed.size(s.takes)
	if q.Status != "" || q.SetAside != "" {
		s.narrow(l.live.Select(model.Scope{All: true}, live.Filter{Status: q.Status, SetAside: q.SetAside}))
	}
	for _, query := range queries {
		var ids []int64
		if err := query.Scan(&ids).Error; err != nil {
			return s, err
		}
		s.narrow(ids)
	}
	return s, nil
}

// idQueries select the ids that pass the filters which only the database can apply.
func (l *List) idQueries(ctx context.Context, q Query) (queries []*gorm.DB, err error) {
	for _, label := range q.Labels {
		name, value := label, ""
		if at := strings.IndexAny(label, ":="); at >= 0 {
			name, value = label[:at], label[at+1:]
		}
		if name = strings.TrimSpace(name); name == "" {
			return nil, errLabelFilter
		}
		queries = append(queries, store.Filter(l.db.Query(ctx).Table("vehicle_labels").Select("vehicle_id").Where("name = ?", name), "value = ?", tidy(value)))
	}
	query := l.db.Query(ctx).Table("vehicles")
	if q.OwnerPhone != "" {
		if !model.CallerOf(ctx).Can(PermPhone) {
			return nil, model.ErrForbidden.With(PermPhone).At("ownerPhone")
		}
		query = store.Search(store.InScope(query, "dept_id", model.ScopeOf(ctx, PermPhone)), q.OwnerPhone, "owner_phone")
	}
	query = store.Search(store.Search(query, q.Owner, "owner_name"), q.Device, "device_sn", "iccid")
	query = store.Filter(query, "plan = ?", q.Plan)
	query = store.Filter(query, "plan_expires_at < ?", q.PlanEndsBefore.UTC())
	query = store.Filter(query, "insurance_expires_at < ?", q.InsuranceEndsBefore.UTC())
	if _, filtered := query.Statement.Clauses["WHERE"]; filtered {
		queries = append(queries, query.Select("id"))
	}
	return queries, nil
}
