package cli_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestARedisServesOneInstallationAtATime(t *testing.T) {
	t.Parallel()
	onRedis := apitest.Settings{"mysql.dsn": "", "redis.addrs": apitest.StartRedis(t).Address}
	first := apitest.Start(t, onRedis)
	for _, vin := range []string{"OLD-1", "OLD-2", "OLD-3"} {
		first.NewVehicle(vin)
		first.Connect(vin).Report(`{"speed":1}`)
	}
	first.Drain()

	status, _, printed := runWith(t, ownPorts(t, onRedis))
	require.Equal(t, 1, status)
	assert.Contains(t, printed, "an odograph with another database is using this Redis")

	first.Stop()
	second := apitest.Start(t, onRedis)
	second.Admin.Do(http.MethodGet, "/vehicles/OLD-2/state", nil).Refused(http.StatusNotFound, "vehicle_not_found")
	for _, vin := range []string{"OLD-1", "NEW-1"} {
		second.NewVehicle(vin)
		second.Connect(vin)
		assert.Equal(t, "none", second.Admin.Get("/vehicles/%s/state", vin).Text("source"))
	}
}
