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
