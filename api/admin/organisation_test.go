package admin_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestUserIsCreatedChangedAndDeleted(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	dept, role := s.NewDept("North"), s.NewRole(3, "dept", "user:list")
	post := s.Admin.Post("/posts", apitest.Object{"name": "Driver"})
	created := s.Admin.Post("/users", apitest.Object{
		"username": " Bob ", "password": apitest.UserPassword, "deptId": dept, "roleIds": []int64{role, role}, "postIds": []int64{post.ID()}, "phone": "138 0000 0000",
	})
	require.Equal(t, "bob", created.Text("username"))
	require.Equal(t, "+8613800000000", created.Text("phone"))
	require.Equal(t, "North", created.Text("dept"))
	require.Equal(t, []any{"Driver"}, created.List("posts"))
	require.Equal(t, []any{"bob"}, s.SignIn("bob", apitest.UserPassword).Get("/users").List("items.*.username"))
	for _, filter := range []string{fmt.Sprint("deptId=", dept), fmt.Sprint("roleId=", role), fmt.Sprint("postId=", post.ID()), "q=BO", "q=1380000"} {
		require.Equal(t, []any{"bob"}, s.Admin.Get("/users?"+filter).List("items.*.username"), filter)
	}
	require.Equal(t, []any{"North"}, s.Admin.Get("/sessions?q=bob").List("items.*.deptName"))
	s.Admin.Do(http.MethodDelete, post.Path("/posts"), nil).Refused(409, "post_in_use")
	s.Admin.Do(http.MethodDelete, fmt.Sprint("/roles/", role), nil).Refused(409, "role_in_use")

	changed := s.Admin.Patch(created.Path("/users"), apitest.Object{"enabled": false, "phone": nil, "postIds": []int64{}})
	require.Nil(t, changed.At("phone"))
	require.Empty(t, changed.List("posts"))
	require.Len(t, changed.List("roleIds"), 1, "a field that was not sent stays")
	require.Equal(t, []any{"bob"}, s.Admin.Get("/users?enabled=false").List("items.*.username"))

	s.Admin.Delete(created.Path("/users"))
	s.Admin.Do(http.MethodGet, created.Path("/users"), nil).Refused(404, "user_not_found")
	s.Admin.Delete(post.Path("/posts"))
	s.Admin.Delete(fmt.Sprint("/roles/", role))
	s.Admin.Delete(fmt.Sprint("/depts/", dept))
}
