package admin_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestTokenHasOnlyItsPermissionsUntilRevoked(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	created := s.Admin.Post("/tokens", apitest.Object{"name": "reader", "permissions": []string{"token:list", "token:add"}})
	script := s.As(created.Text("token"))

	require.Equal(t, []any{"token:add", "token:list"}, script.Get("/auth/me").List("permissions"))
	listed := script.Get("/tokens?sort=-name&q=READ")
	require.Equal(t, []any{"admin"}, listed.List("items.*.username"))
	require.NotContains(t, string(listed.Body), created.Text("token"))
	script.Do(http.MethodDelete, created.Path("/tokens"), nil).Refused(403, "forbidden")
	script.Do(http.MethodPost, "/tokens", apitest.Object{"name": "wider", "permissions": []string{"token:del"}}).Refused(403, "not_yours_to_grant")
	script.Do(http.MethodPost, "/auth/logout", nil).Refused(403, "login_required")

	s.Admin.Delete(created.Path("/tokens"))
	script.Do(http.MethodGet, "/tokens", nil).Refused(401, "invalid_token")
}

func TestTokenExpires(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	body := apitest.Object{"name": "brief", "permissions": []string{"token:list"}, "expiresAt": s.Now().Add(time.Minute).In(time.FixedZone("", 8*3600))}
	script := s.As(s.Admin.Post("/tokens", body).Text("token"))
	script.Get("/tokens")
	s.Advance(2 * time.Minute)
	script.Do(http.MethodGet, "/tokens", nil).Refused(401, "invalid_token")
	s.Admin.Do(http.MethodPost, "/tokens", body).Refused(422, "expiry_in_past")
}

func TestTokenEndsWithTheTokenThatIssuedIt(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	owner := s.ScopedUser("token:add")
	robot := s.Admin.Post("/users", apitest.Object{"username": "robot", "service": true, "deptId": owner.DeptID, "roleIds": []int64{owner.RoleID}}).ID()
	chain := func() (first apitest.Reply, last *apitest.Client) {
		first = owner.Post("/tokens", apitest.Object{"name": "first", "permissions": []string{"token:add"}})
		last = s.As(first.Text("token"))
		for range 4 {
			last = s.As(last.Post("/tokens", apitest.Object{"name": "next", "permissions": []string{"token:add"}, "userId": robot}).Text("token"))
		}
		last.Do(http.MethodPost, "/tokens", apitest.Object{"name": "sixth", "permissions": []string{"token:add"}}).Refused(403, "token_chain_too_long")
		return first, last
	}
	first, revoked := chain()
	_, other := chain()
	s.Admin.Delete(first.Path("/tokens"))
	revoked.Do(http.MethodGet, "/auth/me", nil).Refused(401, "invalid_token")
	other.Get("/auth/me")

	s.Admin.Patch(owner.Path(), apitest.Object{"enabled": false})
	other.Do(http.MethodGet, "/auth/me", nil).Refused(401, "account_disabled")
	s.Admin.Delete(owner.Path())
	require.Zero(t, s.Admin.Get("/tokens").Int("total"))
}
