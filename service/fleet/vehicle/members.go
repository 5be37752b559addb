package vehicle

import (
	"context"
	"slices"

	"odograph/cache"
	"odograph/model"
)

const shardSize = 100

// Member is a vehicle in a fleet's list.
type Member struct {
	ID     int64  `json:"id"`
	VIN    string `json:"vin" gorm:"column:vin"`
	DeptID int64  `json:"deptId"`
	Plate  string `json:"plate,omitempty"`
}

// memberShard is 100 members of a fleet, by id. The first shard also describes the whole.
// Any change to the registry outdates all shards, since one vehicle that leaves shifts the rest.
type memberShard struct {
	Members []Member `json:"members"`
	Total   int64    `json:"total,omitempty"`
	Depts   []int64  `json:"depts,omitempty"`
}

// Members returns part of a fleet's vehicles, by id, and how many it has, both within the scope of the caller's permission.
func (s *Service) Members(ctx context.Context, permission string, fleetID int64, offset, limit int) ([]Member, int64, error) {
	if _, err := s.Fleet(ctx, permission, fleetID); err != nil {
		return nil, 0, err
	}
	first, err := s.shard(ctx, fleetID, 0)
	if err != nil {
		return nil, 0, err
	}
	scope := model.ScopeOf(ctx, permission)
	if slices.ContainsFunc(first.Depts, func(dept int64) bool { return !scope.Has(dept) }) {
		return s.someMembers(ctx, scope, fleetID, offset, limit)
	}
	members := []Member{}
	end := min(offset+limit, int(first.Total))
	for n := offset / shardSize; offset < end && n*shardSize < end; n++ {
		shard, err := s.shard(ctx, fleetID, n)
		if err != nil {
			return nil, 0, err
		}
		for i, member := range shard.Members {
			// The scope is tested again because this shard may be newer than the first.
			if at := n*shardSize + i; at >= offset && at < end && scope.Has(member.DeptID) {
				members = append(members, member)
			}
		}
	}
	return members, first.Total, nil
}

func (s *Service) shard(ctx context.Context, fleetID int64, n int) (memberShard, error) {
	return read(ctx, s, s.members, cache.FleetMembersKey(fleetID, n), func(ctx context.Context) (shard memberShard, err error) {
		err = s.db.Query(ctx).Model(&model.Vehicle{}).Where("fleet_id = ?", fleetID).Order("id").Offset(n * shardSize).Limit(shardSize).Find(&shard.Members).Error
		if err != nil || n > 0 {
			return shard, err
		}
		listed, err := s.directory.current(ctx)
		for g, size := range listed.groups() {
			if g.fleet == fleetID {
				shard.Total, shard.Depts = shard.Total+int64(size), append(shard.Depts, g.dept)
			}
		}
		shard.Depts = slices.Clone(model.ScopeOfDepts(shard.Depts...).Depts)
		return shard, err
	})
}

// someMembers serves a caller who sees only part of the fleet, whose pages do not fall on its shards.
func (s *Service) someMembers(ctx context.Context, scope model.Scope, fleetID int64, offset, limit int) (members []Member, total int64, err error) {
	listed, _ := s.directory.current(ctx) // while the database is down, as it last stood
	var vins []string
	for e := range listed.all() {
		if g := e.group.Value(); g.fleet != fleetID || !scope.Has(g.dept) {
			continue
		}
		if total++; total > int64(offset) && len(vins) < limit {
			vins = append(vins, e.vin())
		}
	}
	profiles, err := s.Profiles(ctx, vins)
	members = []Member{}
	for _, vin := range vins {
		if p, found := profiles[vin]; found && scope.Has(p.DeptID) {
			members = append(members, Member{p.ID, p.VIN, p.DeptID, p.Plate})
		}
	}
	return members, total, err
}
