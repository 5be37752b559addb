//go:build !race

package web_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/web/webtest"
)

func TestDrillServerDatabaseAndBrowserInThreeZonesAgree(t *testing.T) {
	database := apitest.StartMySQL(t, "--default-time-zone=-07:00").Database(t)
	t.Setenv("TZ", "Asia/Tokyo")
	s := apitest.Spawn(t, apitest.Settings{"mysql.dsn": database})

	// The database wrote the first of these times, and the server the second.
	for _, path := range []string{"/depts/1", "/users/1"} {
		created, err := time.Parse(time.RFC3339, s.Admin.Get(path).Text("createdAt"))
		require.NoError(t, err)
		require.WithinDuration(t, time.Now(), created, 15*time.Minute, path)
	}
	token := s.Admin.Post("/tokens", apitest.Object{"name": "x", "permissions": []string{"user:list"}, "expiresAt": "2090-01-01T08:00:00+08:00"})
	require.Equal(t, "2090-01-01T00:00:00Z", s.Admin.Get(token.Path("/tokens")).Text("expiresAt"))
	require.EqualValues(t, 1, s.Admin.Get("/sessions").Int("total"))

	t.Setenv("TZ", "Asia/Kathmandu")
	b := webtest.SignedIn(t, s)
	b.Go("/system/tokens")
	b.WaitText("2090-01-01 05:45:00")
}
