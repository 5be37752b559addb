package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"odograph/model"
)

// Permissions that open the live pages.
const (
	PermissionVehicles = "vehicle:list"
	PermissionScreen   = "screen:view" // the big screen alone, for a wall display
	ScreenAccess       = PermissionVehicles + "|" + PermissionScreen
)

// ScreenScope returns what the caller may see on the big screen.
func ScreenScope(ctx context.Context) model.Scope {
	return model.ScopeOf(ctx, PermissionVehicles).Union(model.ScopeOf(ctx, PermissionScreen))
}

const (
	socBands     = 10
	rankedFleets = 10
)

// Counts counts vehicles by what they are doing.
type Counts struct {
	Total     int32 `json:"total"`
	Online    int32 `json:"online"`
	Connected int32 `json:"connected"`
	Moving    int32 `json:"moving"`
	Charging  int32 `json:"charging"`
	Alarming  int32 `json:"alarming"`
	NeverSeen int32 `json:"neverSeen"`
}

// Summary is the big screen's figures for one scope. It is shared: never change it.
type Summary struct {
	Counts
	At               time.Time       `json:"at" doc:"When the figures were summed."`
	Stale            bool            `json:"stale" doc:"This node is behind the journal."`
	ReportsPerSecond float64         `json:"reportsPerSecond" doc:"Over the last five seconds."`
	Soc              [socBands]int32 `json:"soc" doc:"Online vehicles by charge, in bands of ten points from 0."`
	Fleets           []FleetCounts   `json:"fleets" doc:"The ten fleets with the most vehicles online."`
	SetAside         []ReasonCount   `json:"setAside" doc:"A vehicle's count stands until a day passes without another."`
}

// FleetCounts are the Counts of one fleet.
type FleetCounts struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Counts
}

// ReasonCount counts what was set aside for one reason.
type ReasonCount struct {
	Reason   string `json:"reason"`
	Reports  int64  `json:"reports"`
	Vehicles int64  `json:"vehicles"`
}

// sums is a digest of the roster by group.
type sums struct {
	at        time.Time
	groups    []groupSums
	summaries shares[summaryKey, sums, *Summary]
}

type summaryKey struct {
	scope string
	fleet int64
	stale bool
}

type groupSums struct {
	groupKey
	Counts
	reports  int64
	soc      [socBands]int32
	setAside reasonCounts
}

// Summary sums the vehicles in the caller's scope: all of them, or one fleet's.
func (v *View) Summary(ctx context.Context, fleet int64) *Summary {
	scope, stale := ScreenScope(ctx), !v.CatchUp(ctx)
	all := v.sums.get(v)
	return all.summaries.get(all, summaryKey{scope: scope.Key(), fleet: fleet, stale: stale}, func(all *sums) *Summary {
		summary := all.within(scope, fleet)
		summary.Stale = stale
		for i := range summary.Fleets {
			summary.Fleets[i].Name = v.FleetName(summary.Fleets[i].ID)
		}
		return summary
	})
}

func (v *View) sum(at time.Time, previous *sums) *sums {
	now := at.UnixMilli()
	var groups []groupSums
	v.scan(func(r *roster, s *slot) {
		for i := len(groups); i < len(r.groups); i++ {
			groups = append(groups, groupSums{groupKey: r.groups[i].groupKey, reports: r.groups[i].recentReports(now / 1000)})
		}
		g, is := &groups[s.group], r.flags(s, now)
		g.add(Counts{
			Total: 1, Online: is.one(online), Connected: is.one(connected), Moving: is.one(moving),
			Charging: is.one(charging), Alarming: is.one(alarming), NeverSeen: is.one(neverSeen),
		})
		if is.has(online) && s.motion.gaugeTS[socGauge] != 0 {
			g.soc[min(s.motion.gauges[socGauge]/(100*gaugeScale/socBands), socBands-1)]++
		}
		for _, c := range s.SetAside() {
			if c.Current(now) {
				g.setAside.add(ReasonCount{Reason: c.Reason, Reports: c.Count, Vehicles: 1})
			}
		}
	})
	all := &sums{at: at.UTC(), groups: groups}
	if previous != nil {
		all.summaries.inherit(all, &previous.summaries)
	}
	return all
}

func (s *sums) within(scope model.Scope, fleet int64) *Summary {
	summary, fleets, setAside, reports := &Summary{At: s.at}, map[int64]FleetCounts{}, reasonCounts{}, int64(0)
	for i := range s.groups {
		g := &s.groups[i]
		if g.Total == 0 || !g.in(scope, fleet) {
			continue
		}
		summary.add(g.Counts)
		reports += g.reports
		for band, count := range g.soc {
			summary.Soc[band] += count
		}
		for _, count := range g.setAside {
			setAside.add(count)
		}
		if g.fleet != 0 {
			f := fleets[g.fleet]
			f.ID = g.fleet
			f.add(g.Counts)
			fleets[g.fleet] = f
		}
	}
	ranked := slices.SortedFunc(maps.Values(fleets), func(a, b FleetCounts) int {
		return cmp.Or(cmp.Compare(b.Online, a.Online), cmp.Compare(b.Total, a.Total), cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(setAside, func(a, b ReasonCount) int {
		return cmp.Or(cmp.Compare(b.Reports, a.Reports), cmp.Compare(a.Reason, b.Reason))
	})
	summary.Fleets = append([]FleetCounts{}, ranked[:min(len(ranked), rankedFleets)]...)
	summary.SetAside, summary.ReportsPerSecond = setAside, float64(reports)/rateSeconds
	return summary
}

// in takes a fleet of 0 for any.
func (k groupKey) in(scope model.Scope, fleet int64) bool {
	return (fleet == 0 || fleet == k.fleet) && scope.Has(k.dept)
}

func (c *Counts) add(more Counts) {
	c.Total += more.Total
	c.Online += more.Online
	c.Connected += more.Connected
	c.Moving += more.Moving
	c.Charging += more.Charging
	c.Alarming += more.Alarming
	c.NeverSeen += more.NeverSeen
}

type reasonCounts []ReasonCount

func (counts *reasonCounts) add(more ReasonCount) {
	for i := range *counts {
		if c := &(*counts)[i]; c.Reason == more.Reason {
			c.Reports, c.Vehicles = c.Reports+more.Reports, c.Vehicles+more.Vehicles
			return
		}
	}
	*counts = append(*counts, more)
}
