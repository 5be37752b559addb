package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"odograph/service/fleet/sim"
)

func (s *stage) addDepts(ctx context.Context) {
	s.depts = map[string]int64{}
	for i, city := range sim.Cities() {
		if _, added := s.depts[city.Region]; !added {
			s.depts[city.Region] = s.create(ctx, "/depts", object{"name": city.Region, "sort": i})
		}
		s.depts[city.Name] = s.create(ctx, "/depts", object{"name": city.Name, "sort": i, "parentId": s.depts[city.Region]})
	}
}

// addUsers adds one for each kind of data scope that the administrator does not have.
func (s *stage) addUsers(ctx context.Context) {
	var admin struct{ Permissions []string }
	if s.err == nil {
		s.err = s.api.get(ctx, "/auth/me", &admin)
	}
	for _, u := range []struct {
		name, role, dept, about string
		level                   int
		scope                   string
		custom                  []int64
		permissions             string // a pattern
	}{
		{
			name: "manager.china", role: "Regional manager", dept: "China", about: "runs the fleets and users of four cities",
			level: 10, scope: "deptAndBelow", permissions: `(vehicle|fleet|command|alarm|rule|fence|user):.*|(dept|role|post):list`,
		},
		{
			name: "dispatcher.shanghai", role: "Dispatcher", dept: "Shanghai", about: "watches and commands the vehicles of one city",
			level: 20, scope: "dept", permissions: `(vehicle|fleet|command|rule|fence):list|alarm:.*|command:add`,
		},
		{
			name: "analyst.overseas", role: "Overseas analyst", dept: "Berlin", about: "can only look, at Europe and the Americas",
			level: 30, scope: "custom", custom: []int64{s.depts["Europe"], s.depts["Americas"]},
			permissions: `(vehicle|fleet|command|alarm|rule|fence):list`,
		},
	} {
		granted := regexp.MustCompile("^(" + u.permissions + ")$")
		role := object{
			"name": u.role, "level": u.level, "dataScope": u.scope,
			"permissions": slices.DeleteFunc(slices.Clone(admin.Permissions), func(p string) bool { return !granted.MatchString(p) }),
		}
		if u.custom != nil {
			role["deptIds"] = u.custom
		}
		s.create(ctx, "/users", object{
			"username": u.name, "nickname": u.role, "password": s.password, "deptId": s.depts[u.dept],
			"roleIds": []int64{s.create(ctx, "/roles", role)},
		})
		s.users = append(s.users, fmt.Sprintf("%-21s%s", u.name, u.about))
	}
}
