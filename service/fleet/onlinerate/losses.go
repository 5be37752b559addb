package onlinerate

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	"odograph/model"
	"odograph/service/fleet/live"
)

const (
	groupsOfAKind = 8
	listedLosses  = 200
)

var errBadStretch = model.Invalid("bad_range", "to is before from", "结束时间早于开始时间")

// LossQuery is a stretch of the online rate's curve.
type LossQuery struct {
	From  time.Time `query:"from" required:"true"`
	To    time.Time `query:"to" required:"true"`
	Group string    `query:"group" maxLength:"400" doc:"A group's key, to list only its vehicles."`
}

// Losses are the vehicles that went offline in a stretch.
type Losses struct {
	Lost         int           `json:"lost" doc:"A vehicle that was lost twice counts once, with its last reason."`
	StillOffline int           `json:"stillOffline"`
	Total        int           `json:"total" doc:"The vehicles in scope that have ever reported."`
	Groups       []LossGroup   `json:"groups" doc:"Up to eight of each kind, the highest excess first."`
	Vehicles     []LostVehicle `json:"vehicles" doc:"The first 200 to be lost."`
}

// LossGroup is the lost vehicles that have one thing in common.
type LossGroup struct {
	Key     string  `json:"key"`
	By      string  `json:"by" enum:"reason,node,fleet,model,label"`
	Label   string  `json:"label,omitempty" doc:"For a label, its name."`
	Value   string  `json:"value" doc:"For a fleet, its name."`
	Lost    int     `json:"lost"`
	Members int     `json:"members" doc:"The vehicles among total that have it. 0 for a reason, which only the lost have."`
	Excess  float64 `json:"excess" doc:"The group's share of the lost minus its share of total: near 0 is chance, near 1 explains the fall. 0 for a reason."`
}

// LostVehicle is a vehicle that went offline.
type LostVehicle struct {
	VIN    string    `json:"vin"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason" doc:"Why its connection ended, or silent if it had not."`
	Node   string    `json:"node"`
	Online bool      `json:"online" doc:"It has come back."`
}

// trait is one thing that vehicles can have in common.
type trait struct{ by, label, value string }

func (t trait) key() string { return t.by + ":" + t.label + "=" + t.value }

// Losses explains a fall of the online rate in the caller's scope. Fleet, model and labels are today's.
func (r *Recorder) Losses(ctx context.Context, q LossQuery) (Losses, error) {
	if q.To.Before(q.From) {
		return Losses{}, errBadStretch.At("to")
	}
	lost, err := r.lostIn(ctx, q.From, q.To)
	if err != nil {
		return Losses{}, err
	}
	out, groups := Losses{Vehicles: []LostVehicle{}}, map[trait]*LossGroup{}
	err = r.eachVehicle(ctx, func(v live.Vehicle, traits []trait) {
		l, isLost := lost[v.ID]
		if traits = append(traits, trait{by: "node", value: v.Node}); isLost {
			traits[len(traits)-1].value = l.node
			traits = append(traits, trait{by: "reason", value: l.reason})
		}
		out.Total++
		countTraits(groups, traits, isLost)
		if isLost {
			out.note(v, l, q.Group == "" || slices.ContainsFunc(traits, func(t trait) bool { return t.key() == q.Group }))
		}
	})
	out.keepFirstVehicles()
	out.Groups = r.rank(groups, out.Lost, out.Total)
	return out, err
}

func (r *Recorder) lostIn(ctx context.Context, from, to time.Time) (map[int64]loss, error) {
	lost := map[int64]loss{}
	var l loss
	return lost, r.db.EachRow(ctx, "SELECT at, vehicle_id, reason, node FROM online_losses WHERE at BETWEEN ? AND ? ORDER BY at",
		[]any{from.UnixMilli(), to.UnixMilli()}, []any{&l.at, &l.vehicle, &l.reason, &l.node}, func() error {
			lost[l.vehicle] = l
			return nil
		})
}

// eachVehicle visits the caller's vehicles that could be lost, with their fleet, model and labels.
func (r *Recorder) eachVehicle(ctx context.Context, visit func(live.Vehicle, []trait)) error {
	query, args := "SELECT id, fleet_id, model, labels FROM vehicles", []any(nil)
	if scope := model.ScopeOf(ctx, live.PermissionVehicles); !scope.All {
		query, args = query+" WHERE dept_id IN ?", []any{scope.Depts}
	}
	var (
		id     int64
		fleet  sql.NullInt64
		design string
		labels sql.RawBytes
		traits []trait
	)
	decoded := map[string]map[string]string{} // most vehicles share their labels with many others
	return r.db.EachRow(ctx, query, args, []any{&id, &fleet, &design, &labels}, func() error {
		v := r.view.Vehicle(id)
		if v.SeenAt == 0 {
			return nil
		}
		pairs, known := decoded[string(labels)]
		if !known && len(labels) > 0 {
			if err := json.Unmarshal(labels, &pairs); err != nil {
				return err
			}
			if len(decoded) < 10_000 {
				decoded[string(labels)] = pairs
			}
		}
		traits = append(traits[:0], trait{by: "model", value: design})
		if fleet.Int64 != 0 {
			traits = append(traits, trait{by: "fleet", value: strconv.FormatInt(fleet.Int64, 10)})
		}
		for name, value := range pairs {
			traits = append(traits, trait{by: "label", label: name, value: value})
		}
		visit(v, traits)
		return nil
	})
}

func countTraits(groups map[trait]*LossGroup, traits []trait, isLost bool) {
	for _, t := range traits {
		if t.value == "" {
			continue
		}
		g := groups[t]
		if g == nil {
			g = &LossGroup{Key: t.key(), By: t.by, Label: t.label, Value: t.value}
			groups[t] = g
		}
		if t.by != "reason" {
			g.Members++
		}
		if isLost {
			g.Lost++
		}
	}
}

func (out *Losses) note(v live.Vehicle, l loss, listed bool) {
	if out.Lost++; !v.Online {
		out.StillOffline++
	}
	if listed {
		out.Vehicles = append(out.Vehicles, LostVehicle{VIN: v.VIN, At: time.UnixMilli(l.at).UTC(), Reason: l.reason, Node: l.node, Online: v.Online})
	}
	if len(out.Vehicles) == 10*listedLosses {
		out.keepFirstVehicles()
	}
}

func (out *Losses) keepFirstVehicles() {
	slices.SortFunc(out.Vehicles, func(a, b LostVehicle) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.VIN, b.VIN)) })
	out.Vehicles = out.Vehicles[:min(len(out.Vehicles), listedLosses)]
}

func (r *Recorder) rank(groups map[trait]*LossGroup, lost, total int) []LossGroup {
	maps.DeleteFunc(groups, func(_ trait, g *LossGroup) bool { return g.Lost == 0 })
	for _, g := range groups {
		if g.Members > 0 {
			g.Excess = float64(g.Lost)/float64(lost) - float64(g.Members)/float64(total)
		}
	}
	ranked, taken := []LossGroup{}, map[string]int{}
	for _, g := range slices.SortedFunc(maps.Values(groups), func(a, b *LossGroup) int {
		return cmp.Or(cmp.Compare(b.Excess, a.Excess), cmp.Compare(b.Lost, a.Lost), cmp.Compare(a.Key, b.Key))
	}) {
		if taken[g.By]++; taken[g.By] > groupsOfAKind {
			continue
		}
		if id, err := strconv.ParseInt(g.Value, 10, 64); g.By == "fleet" && err == nil {
			g.Value = r.view.FleetName(id)
		}
		ranked = append(ranked, *g)
	}
	return ranked
}
