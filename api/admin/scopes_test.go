package admin_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/cache"
	"odograph/model"
)

func TestCustomScopeHoldsOnlyWhatWasChosenAndBelow(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	parent := s.NewDept("Parent")
	one, two := s.NewDept("One", parent), s.NewDept("Two", parent)
	s.NewDept("Below", one)
	user := s.NewUser("bob", parent, s.NewRole(5, "custom", "dept:list", "user:list"))
	require.Empty(t, user.Get("/depts").List("items"))
	require.Empty(t, user.Get("/users").List("items"))

	s.Admin.Patch(rolePath(user.RoleID), apitest.Object{"deptIds": []int64{one, two}})
	require.Equal(t, []any{"One", "Two", "Below"}, user.Get("/depts").List("items.*.name"))
	s.Admin.Delete(deptPath(two))
	require.Equal(t, []any{float64(one)}, s.Admin.Get(rolePath(user.RoleID)).List("deptIds"))
}

func TestEachPermissionHasTheScopeOfTheRolesThatGrantIt(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	random := rand.New(rand.NewPCG(3, 2027))
	depts, parents := []int64{model.RootDeptID}, map[int64]int64{}
	anyDept := func() int64 { return depts[random.IntN(len(depts))] }
	for i := range 12 {
		parent := anyDept()
		depts = append(depts, s.NewDept(fmt.Sprint("d", i), parent))
		parents[depts[i+1]] = parent
	}
	under := func(dept int64, tops ...int64) bool {
		for ; dept != 0 && !slices.Contains(tops, dept); dept = parents[dept] {
		}
		return dept != 0
	}
	permissions := []string{"dept:list", "user:list", "vehicle:list"}
	roles := make([]model.Role, 10)
	for i := range roles {
		s.Admin.Post("/roles", apitest.Object{
			"name": fmt.Sprint("r", i), "level": 5, "deptIds": []int64{anyDept(), anyDept()}[:random.IntN(3)],
			"dataScope":   []string{"all", "dept", "deptAndBelow", "custom", "custom"}[i%5],
			"permissions": slices.DeleteFunc(slices.Clone(permissions), func(string) bool { return random.IntN(2) == 0 }),
		}).Decode(&roles[i])
	}
	user := s.NewUser("bob", model.RootDeptID)

	for range 25 {
		home, ids := anyDept(), []int64{}
		random.Shuffle(len(roles), func(i, j int) { roles[i], roles[j] = roles[j], roles[i] })
		held := roles[:random.IntN(4)]
		for _, role := range held {
			ids = append(ids, role.ID)
		}
		s.Admin.Patch(user.Path(), apitest.Object{"deptId": home, "roleIds": ids})
		for _, permission := range permissions {
			want := slices.DeleteFunc(slices.Clone(depts), func(dept int64) bool {
				return !slices.ContainsFunc(held, func(role model.Role) bool {
					reaches := map[string]bool{"all": true, "dept": dept == home, "deptAndBelow": under(dept, home), "custom": under(dept, role.DeptIDs...)}
					return reaches[role.DataScope] && slices.Contains(role.Permissions, permission)
				})
			})
			var tree deptNode
			user.Get("/depts/tree?permission=" + permission).Decode(&tree)
			require.ElementsMatch(t, want, tree.ids(), "%s at %d with %v", permission, home, held)
		}
	}
}

type deptNode struct {
	ID              int64
	Items, Children []deptNode
}

func (n deptNode) ids() (all []int64) {
	for _, child := range append(n.Items, n.Children...) {
		all = append(append(all, child.ID), child.ids()...)
	}
	return all
}

func TestRepeatedReadsOfRightsRunNoSQL(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	user := s.ScopedUser("dept:list")
	// The node's own upkeep runs statements too, so one round without any is the proof.
	apitest.Eventually(t, "a round of reads runs no SQL", func() bool {
		before := s.Node.Statements()
		for range 3 {
			user.Get("/auth/me")
			user.Get("/depts/tree")
		}
		return s.Node.Statements() == before
	})
}

func TestAChangeHoldsOnTheNextRequestOnAnotherNode(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Shared(t))
	peer := s.Peer()
	user := s.ScopedUser("dept:list", "token:add")
	login, token := peer.As(user.Token), peer.As(user.NewToken("dept:list"))
	watch := login.Stream("/auth/watch")
	both := func(check func(*apitest.Client)) { check(login); check(token) }
	sees := func(want ...any) {
		t.Helper()
		both(func(c *apitest.Client) { require.Equal(t, want, c.Get("/depts/tree").List("items.*.name")) })
	}
	refused := func(status int, code string) {
		t.Helper()
		both(func(c *apitest.Client) { c.Do(http.MethodGet, "/depts", nil).Refused(status, code) })
	}

	for i := range 10 {
		s.Admin.Patch(deptPath(user.DeptID), apitest.Object{"name": fmt.Sprint("name ", i)})
		sees(fmt.Sprint("name ", i))
		s.Admin.Patch(rolePath(user.RoleID), apitest.Object{"enabled": false})
		refused(403, "forbidden")
		s.Admin.Patch(rolePath(user.RoleID), apitest.Object{"enabled": true})
	}
	moved := s.NewDept("Moved")
	s.Admin.Patch(user.Path(), apitest.Object{"deptId": moved, "username": "renamed"})
	sees("Moved")
	require.Equal(t, "renamed", token.Get("/auth/me").Text("user.username"))
	watch.Next("changed")
	s.Admin.Patch("/menus/4", apitest.Object{"title": "Office"})
	require.Contains(t, login.Get("/auth/me").List("menus.*.title"), "Office")

	tokenWatch := token.Stream("/auth/watch")
	s.Admin.Patch(deptPath(moved), apitest.Object{"enabled": false})
	refused(401, "account_disabled")
	require.Equal(t, "account_disabled", watch.Next("ended").Text("code"))
	require.Equal(t, "account_disabled", tokenWatch.Next("ended").Text("code"))

	s.Admin.Patch(deptPath(moved), apitest.Object{"enabled": true})
	token.Get("/depts")
	login.Do(http.MethodGet, "/depts", nil).Refused(401, "account_disabled")
	s.Admin.Delete(user.Path())
	token.Do(http.MethodGet, "/depts", nil).Refused(401, "invalid_token")
}

func TestCachedRightsAreWarmedAndDeletedTwiceAfterAnUpdate(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t))
	redis, keys := s.Redis(), []string{cache.DeptTreeKey, cache.MenusKey, cache.RoleKey(3)}
	require.EqualValues(t, len(keys), redis.Exists(t.Context(), keys...).Val())
	for i, path := range []string{"/depts/1", "/menus/1", "/roles/3"} {
		s.Admin.Patch(path, apitest.Object{"enabled": true})
		require.Zero(t, redis.Exists(t.Context(), keys[i]).Val(), path)
	}
	for _, key := range keys {
		require.NoError(t, redis.Set(t.Context(), key, "what a slow reader put back", 0).Err())
	}
	apitest.Eventually(t, "they are deleted again", func() bool {
		return !slices.Contains(redis.MGet(t.Context(), keys...).Val(), any("what a slow reader put back"))
	})
}
