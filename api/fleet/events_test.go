package fleet_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func awaitEvents(t *testing.T, s *apitest.Server, filter string, total int64) (list apitest.Reply) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint(total, " events match ", filter), func() bool {
		list = s.Admin.Get("/connection-events?%s", filter)
		return list.Int("total") == total
	})
	return list
}

func TestConnectionEventsExplainEachSignInAndGoAfterThirtyDays(t *testing.T) {
	s := apitest.Start(t, apitest.Settings{"node.name": "east"})
	s.NewVehicle("VAN")
	require.NotZero(t, s.Dial().SignIn("VAN", "not-its-secret", 0))
	require.NoError(t, s.Connect("VAN").Close())
	events := awaitEvents(t, s, "vin=van", 3)
	assert.Equal(t, []any{"disconnected", "connected", "refused"}, events.List("items.*.kind"))
	assert.NotEmpty(t, events.Text("items.0.reason"))
	assert.Equal(t, "east", events.Text("items.1.node"))
	assert.Equal(t, "test-device", events.Text("items.1.clientId"))
	assert.Contains(t, events.Text("items.2.address"), "127.0.0.1")
	assert.NotContains(t, string(events.Body), "not-its-secret")
	assert.EqualValues(t, 3, s.Admin.Get("/connection-events?from=%s", reportInstant(0)).Int("total"))
	assert.Zero(t, s.Admin.Get("/connection-events?to=%s", reportInstant(0)).Int("total"))

	s.Advance(31 * 24 * time.Hour)
	s.Admin = s.SignIn("admin", apitest.AdminPassword)
	s.Connect("VAN")
	awaitEvents(t, s, "vin=VAN&kind=connected&from="+reportInstant(secondsInADay), 1)
	runTask(t, s, "telemetry.prune")
	assert.EqualValues(t, 1, s.Admin.Get("/connection-events").Int("total"))
}

func TestAVehicleStaysConnectedWhenAnOlderConnectionOrAGatewayLeaves(t *testing.T) {
	s := apitest.Start(t)
	s.NewVehicle("VAN")
	old := s.Connect("VAN")
	current := s.Connect("VAN")
	_ = old.Close()
	awaitEvents(t, s, "vin=VAN&kind=disconnected", 1)
	assert.True(t, stateOf(s, "VAN").Bool("connected"))

	gateway := s.ConnectAs("gateway", s.Admin.NewToken("telemetry:publish"))
	gateway.VIN = "VAN"
	gateway.Report(`{"speed":1}`)
	require.NoError(t, gateway.Close())
	awaitSummary(t, s.Admin, map[string]int64{"online": 1, "connected": 1})
	current.Report(`{"speed":2}`)
	assert.True(t, stateOf(s, "VAN").Bool("connected"))

	require.NoError(t, current.Close())
	awaitSummary(t, s.Admin, map[string]int64{"online": 1, "connected": 0})
}

func TestAFaultyDeviceFillsOnlyItsOwnBoundedShareAndIsCountedExactly(t *testing.T) {
	s := apitest.Start(t)
	reportAs(s, "QUIET", `oops`)
	noisy := reportAs(s, "NOISY")
	for round := range 5 {
		var payloads []string
		for n := range 200 {
			payloads = append(payloads, fmt.Sprintf(`{broken %d`, round*200+n))
		}
		noisy.Report(payloads...)
		apitest.Eventually(t, "the newest is stored", func() bool {
			return s.Admin.Get("/vehicles/NOISY/set-aside").At("items.0.payload") == payloads[199]
		})
		assert.LessOrEqual(t, s.Admin.Get("/vehicles/NOISY/set-aside").Int("total"), int64(25))
	}
	setAsideOf(t, s, "QUIET", 1)

	for range 100 {
		require.NoError(t, s.Connect("NOISY").Close())
	}
	require.NotZero(t, s.Dial().SignIn("NOISY", "wrong", 0))
	awaitEvents(t, s, "vin=NOISY&kind=refused", 1)
	assert.InDelta(t, 112, s.Admin.Get("/connection-events?vin=NOISY").Int("total"), 13)
	awaitEvents(t, s, "vin=QUIET", 1)

	s.Restart()
	awaitSummary(t, s.Admin, map[string]int64{"setAside.0.reports": 1001, "setAside.0.vehicles": 2})
	assert.Zero(t, s.Admin.Get("/connection-events?reason=node_lost").Int("total"), "an orderly stop loses no node")
	s.Advance(25 * time.Hour)
	assert.Empty(t, s.SignIn("admin", apitest.AdminPassword).Get("/live/summary").List("setAside"))
}
