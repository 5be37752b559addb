package admin_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
)

var managing = []string{
	"user:list", "user:add", "user:edit", "user:del", "role:list", "role:add", "role:edit", "role:del",
	"dept:list", "dept:add", "dept:edit", "dept:del", "session:list", "session:del", "token:list", "token:add", "token:del",
}

func rolePath(id int64) string { return fmt.Sprint("/roles/", id) }
func deptPath(id int64) string { return fmt.Sprint("/depts/", id) }

func roleBody(scope string, permissions ...string) apitest.Object {
	return apitest.Object{"name": fmt.Sprint(scope, permissions), "level": 6, "dataScope": scope, "permissions": permissions}
}

// atOnce sends n requests together and counts their statuses.
func atOnce(n int, send func(i int) (apitest.Reply, error)) map[int]int {
	statuses := map[int]int{}
	var mu sync.Mutex
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			reply, _ := send(i) // a failure counts as status 0
			mu.Lock()
			defer mu.Unlock()
			statuses[reply.Status]++
		})
	}
	all.Wait()
	return statuses
}

func TestWeakerUserCannotTouchAStrongerOne(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	weak := s.ScopedUser(managing...)
	team := s.NewDept("Team", weak.DeptID)
	strong := s.NewUser("strong", team, s.NewRole(2, "dept", "user:list"))
	equal := s.UserIn(team, "user:list")

	for _, body := range []apitest.Object{{"nickname": "x"}, {"password": "another-password"}, {"enabled": false}, {"roleIds": []int{}}} {
		weak.Do(http.MethodPatch, strong.Path(), body).Refused(403, "stronger_user")
	}
	weak.Do(http.MethodDelete, strong.Path(), nil).Refused(403, "stronger_user")
	weak.Do(http.MethodDelete, strong.Path()+"/sessions", nil).Refused(403, "stronger_user")
	weak.Do(http.MethodDelete, "/sessions/"+weak.Get("/sessions?q=strong").Text("items.0.id"), nil).Refused(403, "stronger_user")
	weak.Do(http.MethodPatch, deptPath(team), apitest.Object{"enabled": false}).Refused(403, "stronger_user")
	weak.Do(http.MethodPatch, rolePath(strong.RoleID), apitest.Object{"level": 9}).Refused(403, "stronger_role")
	weak.Do(http.MethodPatch, rolePath(equal.RoleID), apitest.Object{"level": 4}).Refused(403, "stronger_role")
	weak.Do(http.MethodPatch, equal.Path(), apitest.Object{"roleIds": []int64{strong.RoleID}}).Refused(403, "stronger_role")
	strong.Get("/users")

	s.Admin.Patch(rolePath(strong.RoleID), apitest.Object{"enabled": false})
	weak.Do(http.MethodPatch, strong.Path(), apitest.Object{"password": "another-password"}).Refused(403, "stronger_user")
	weak.Patch(equal.Path(), apitest.Object{"password": "another-password"})
	weak.Delete(equal.Path())
}

func TestNobodyGainsARightByAnyPath(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	refused := func(reply apitest.Reply) { t.Helper(); reply.Refused(403, "not_yours_to_grant") }
	home, elsewhere := s.NewDept("Home"), s.NewDept("Elsewhere")
	// Eve manages people everywhere, but sees vehicles only at home.
	seesVehicles := s.NewRole(5, "deptAndBelow", "vehicle:list")
	eve := s.NewUser("eve", home, s.NewRole(5, "all", managing...), seesVehicles)

	refused(eve.Do(http.MethodPost, "/roles", roleBody("dept", "vehicle:del")))
	refused(eve.Do(http.MethodPost, "/roles", roleBody("all", "vehicle:list")))
	refused(eve.Do(http.MethodPatch, rolePath(seesVehicles), apitest.Object{"dataScope": "custom", "deptIds": []int64{elsewhere}}))
	refused(eve.Do(http.MethodPatch, rolePath(eve.RoleID), apitest.Object{"permissions": append([]string{"vehicle:list"}, managing...)}))
	refused(eve.Do(http.MethodPatch, eve.Path(), apitest.Object{"deptId": model.RootDeptID}))
	refused(eve.Do(http.MethodPost, "/users", apitest.Object{"username": "twin", "password": apitest.UserPassword, "deptId": elsewhere, "roleIds": []int64{seesVehicles}}))
	refused(eve.Do(http.MethodPatch, deptPath(elsewhere), apitest.Object{"parentId": home}))

	outsider := s.UserIn(elsewhere, "user:list")
	refused(eve.Do(http.MethodPatch, rolePath(outsider.RoleID), apitest.Object{"permissions": []string{"vehicle:list"}}))
	dormant := s.NewRole(6, "all", "vehicle:del")
	s.Admin.Patch(rolePath(dormant), apitest.Object{"enabled": false})
	refused(eve.Do(http.MethodPatch, rolePath(dormant), apitest.Object{"enabled": true}))
	refused(eve.Do(http.MethodPatch, outsider.Path(), apitest.Object{"roleIds": []int64{dormant}}))

	richer := s.NewUser("richer", home, s.NewRole(9, "dept", "vehicle:del"))
	for _, body := range []apitest.Object{{"password": "another-password"}, {"phone": "13800000000"}, {"email": "eve@example.com"}, {"password": "another-password", "roleIds": []int{}}} {
		eve.Do(http.MethodPatch, richer.Path(), body).Refused(403, "user_has_more")
	}
	eve.Patch(richer.Path(), apitest.Object{"nickname": "still manageable"})

	robot := s.Admin.Post("/users", apitest.Object{"username": "robot", "service": true, "roleIds": []int64{seesVehicles}}).ID()
	token := apitest.Object{"name": "x", "userId": robot, "permissions": []string{"vehicle:list"}}
	refused(eve.Do(http.MethodPost, "/tokens", token))
	token["deptId"] = home
	eve.Post("/tokens", token)
	token["userId"] = richer.ID
	eve.Do(http.MethodPost, "/tokens", token).Refused(422, "not_a_service_user")

	// A department without children may get some, so "this department" must not turn into "and below".
	leaf := s.NewUser("leaf", s.NewDept("Leaf"), s.NewRole(5, "dept", managing...))
	refused(leaf.Do(http.MethodPatch, rolePath(leaf.RoleID), apitest.Object{"dataScope": "deptAndBelow"}))
	refused(leaf.Do(http.MethodPost, "/roles", roleBody("deptAndBelow", "user:list")))
	leaf.Post("/roles", roleBody("dept", "user:list"))
	leaf.Do(http.MethodPatch, rolePath(outsider.RoleID), apitest.Object{"enabled": false}).Refused(403, "role_held_elsewhere")

	brief := s.As(s.Admin.Post("/tokens", apitest.Object{"name": "brief", "permissions": managing, "deptId": home, "expiresAt": s.Now().Add(time.Hour)}).Text("token"))
	child := brief.Post("/tokens", apitest.Object{"name": "child", "permissions": []string{"user:list"}})
	require.Equal(t, home, child.Int("deptId"))
	require.NotNil(t, child.At("expiresAt"))
	brief.Do(http.MethodPost, "/tokens", apitest.Object{"name": "long", "permissions": managing, "expiresAt": s.Now().Add(2 * time.Hour)}).Refused(403, "outlives_token")
}

func TestTheLastAdministratorStays(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	peer := s.NewUser("peer", model.RootDeptID, s.NewRole(1, "all", managing...))
	peer.Do(http.MethodDelete, "/users/1", nil).Refused(409, "last_administrator")
	peer.Do(http.MethodPatch, "/users/1", apitest.Object{"enabled": false}).Refused(409, "last_administrator")
	s.Admin.Do(http.MethodPatch, "/users/1", apitest.Object{"roleIds": []int{}}).Refused(409, "last_administrator")
	s.Admin.Do(http.MethodDelete, "/users/1", nil).Refused(409, "own_account")
	s.Admin.Do(http.MethodPatch, "/roles/1", apitest.Object{"enabled": false}).Refused(403, "administrator_role")
	s.Admin.Do(http.MethodDelete, "/roles/1", nil).Refused(403, "administrator_role")
	s.Admin.Do(http.MethodPatch, "/depts/1", apitest.Object{"enabled": false}).Refused(409, "own_dept")

	second := s.NewUser("second", model.RootDeptID, model.AdminRoleID)
	statuses := atOnce(2, func(i int) (apitest.Reply, error) {
		return []*apitest.Client{s.Admin, second.Client}[i].Try(http.MethodDelete, []string{second.Path(), "/users/1"}[i], nil)
	})
	require.Equal(t, map[int]int{204: 1, 401: 1}, statuses, "two administrators delete each other")
}

func TestWhatIsOutOfScopeDoesNotExist(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	insider, other := s.ScopedUser(managing...), s.ScopedUser("user:list")
	session := s.Admin.Get("/sessions?userId=%d", other.ID).Text("items.0.id")
	for _, attempt := range []struct{ method, hidden, missing string }{
		{http.MethodGet, other.Path(), "/users/999"},
		{http.MethodPatch, other.Path(), "/users/999"},
		{http.MethodDelete, other.Path(), "/users/999"},
		{http.MethodPost, other.Path() + "/unlock", "/users/999/unlock"},
		{http.MethodDelete, other.Path() + "/sessions", "/users/999/sessions"},
		{http.MethodDelete, "/sessions/" + session, "/sessions/NONE"},
		{http.MethodGet, deptPath(other.DeptID), "/depts/999"},
		{http.MethodPatch, deptPath(other.DeptID), "/depts/999"},
		{http.MethodDelete, deptPath(other.DeptID), "/depts/999"},
	} {
		hidden, missing := insider.Do(attempt.method, attempt.hidden, "{}"), insider.Do(attempt.method, attempt.missing, "{}")
		require.Equal(t, missing.Text("detail"), hidden.Refused(404, missing.Text("code")).Text("detail"))
	}
	insider.Do(http.MethodPatch, insider.Path(), apitest.Object{"deptId": other.DeptID}).Refused(422, "dept_not_found")
	insider.Do(http.MethodPost, "/depts", apitest.Object{"name": "x", "parentId": other.DeptID}).Refused(422, "dept_not_found")
	custom := roleBody("custom", "user:list")
	custom["deptIds"] = []int64{insider.DeptID, other.DeptID}
	insider.Do(http.MethodPost, "/roles", custom).Refused(422, "dept_not_found")

	for _, list := range []string{"/users", "/sessions", "/depts", "/depts/tree"} {
		require.EqualValues(t, 1, insider.Get(list).Int("total"), list)
	}
	require.Zero(t, insider.Get("/users?deptId=%d", other.DeptID).Int("total"))
	for _, export := range []string{"/users/export", "/sessions/export"} {
		require.Contains(t, string(insider.Get(export).Body), insider.Name)
		require.NotContains(t, string(insider.Get(export).Body), other.Name)
	}
}

func TestDepartmentsStayATree(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	a, b := s.NewDept("A"), s.NewDept("B")
	grandchild := s.NewDept("A2", s.NewDept("A1", a))
	for _, under := range []int64{a, grandchild} {
		s.Admin.Do(http.MethodPatch, deptPath(a), apitest.Object{"parentId": under}).Refused(422, "cycle")
	}
	s.Admin.Do(http.MethodPatch, "/depts/1", apitest.Object{"parentId": a}).Refused(422, "cycle")
	for range 5 {
		require.Equal(t, map[int]int{200: 1, 422: 1}, atOnce(2, func(i int) (apitest.Reply, error) {
			return s.Admin.Try(http.MethodPatch, deptPath([]int64{a, b}[i]), apitest.Object{"parentId": []int64{b, a}[i]})
		}))
		s.Admin.Patch(deptPath(a), apitest.Object{"parentId": 1})
		s.Admin.Patch(deptPath(b), apitest.Object{"parentId": 1})
	}
	s.Admin.Do(http.MethodPost, "/depts", apitest.Object{"name": " a "}).Refused(409, "name_taken")

	s.UserIn(b)
	s.Admin.Post("/fleets", apitest.Object{"name": "Vans", "deptId": b})
	s.Admin.Post("/vehicles", apitest.Object{"vin": "VAN-1", "deptId": b})
	s.Admin.Post("/alarm-rules", apitest.Object{"name": "Low", "kind": "threshold", "field": "soc", "op": "<", "value": 10, "deptId": b})
	require.Equal(t, `"B" still has users (1), fleets (1), vehicles (1), alarm rules (1); move or delete them first`,
		s.Admin.Do(http.MethodDelete, deptPath(b), nil).Refused(409, "dept_in_use").Text("detail"))
	s.Admin.Do(http.MethodDelete, deptPath(a), nil).Refused(409, "dept_in_use")
}

func TestMenusDriveWhatAUserSees(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	user := s.ScopedUser("post:list")
	titles := func() []any { return user.Get("/auth/me").List("menus.*.title") }
	require.Equal(t, []any{"System", "API reference"}, titles())

	group := s.Admin.Post("/menus", apitest.Object{"title": "Mine", "sort": -1})
	require.NotContains(t, titles(), "Mine", "an empty group is left out")
	page := s.Admin.Post("/menus", apitest.Object{"title": "Me", "path": "/account", "parentId": group.ID()})
	require.Equal(t, "Mine", titles()[0])
	s.Admin.Patch(page.Path("/menus"), apitest.Object{"permission": "user:list"})
	require.NotContains(t, titles(), "Mine")

	s.Admin.Do(http.MethodPatch, group.Path("/menus"), apitest.Object{"parentId": group.ID()}).Refused(422, "cycle")
	s.Admin.Do(http.MethodPatch, group.Path("/menus"), apitest.Object{"parentId": page.ID()}).Refused(422, "not_a_group")
	s.Admin.Do(http.MethodDelete, group.Path("/menus"), nil).Refused(409, "menu_in_use")
	for _, path := range []string{"javascript:void(0)", "//example.com", `/\example.com`} {
		s.Admin.Do(http.MethodPatch, page.Path("/menus"), apitest.Object{"path": path}).Refused(422, "bad_path")
	}
	require.Nil(t, s.Admin.Patch(page.Path("/menus"), apitest.Object{"parentId": nil}).At("parentId"))
	s.Admin.Delete(group.Path("/menus"))
}
