package mqtt_test

import (
	"testing"

	"github.com/eclipse/paho.golang/paho"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func asGateway(s *apitest.Server, token, vin string) *apitest.Device {
	d := s.ConnectAs("gateway", token)
	d.VIN = vin
	return d
}

// branch registers IN-1 and IN-2 in a department of their own, and OUT outside it.
// It returns a token for that department.
func branch(s *apitest.Server) (token apitest.Reply) {
	dept := s.Admin.Post("/depts", apitest.Object{"name": "North"}).ID()
	s.NewVehicle("IN-1", apitest.Object{"deptId": dept})
	s.NewVehicle("IN-2", apitest.Object{"deptId": dept})
	s.NewVehicle("OUT")
	return s.Admin.Post("/tokens", apitest.Object{"name": "north", "permissions": []string{"telemetry:publish"}, "deptId": dept})
}

func TestAGatewayReportsOnlyForVehiclesInItsScope(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	token := branch(s).Text("token")
	first, second := asGateway(s, token, "IN-1"), asGateway(s, token, "in-2")
	first.Report(report(1))
	second.Report(report(1))
	awaitConnected(t, s, "IN-2", true)
	assert.EqualValues(t, 0x80, first.Subscribe("vehicles/OUT/commands"))
	first.VIN = "OUT"
	first.Send(first.Publication("telemetry", report(1)))
	first.ExpectClosed()
	awaitEvent(t, s, "OUT", "out_of_scope")
	assert.Equal(t, 404, s.As(token).Do("POST", "/vehicles/OUT/telemetry", report(1)).Status)

	// MQTT 5 can refuse one report and go on.
	current, err := connect5(t, s, paho.Connect{Username: "gateway", Password: []byte(token)})
	require.NoError(t, err)
	publish := func(vin string, n int) byte {
		response, _ := current.Publish(t.Context(), &paho.Publish{Topic: "vehicles/" + vin + "/telemetry", QoS: 1, Payload: []byte(report(n))})
		require.NotNil(t, response)
		return response.ReasonCode
	}
	assert.EqualValues(t, 0x87, publish("OUT", 2))
	assert.EqualValues(t, 0x87, publish("UNKNOWN", 2))
	assert.Zero(t, publish("IN-1", 2))
	assert.Zero(t, publish("IN-2", 2))

	s.Admin.Post("/vehicles/IN-2/secret", apitest.Object{})
	s.Admin.Patch("/vehicles/IN-1", apitest.Object{"deptId": s.Admin.Get("/vehicles/OUT").Int("deptId")})
	awaitEvent(t, s, "IN-1", "out_of_scope")
	assert.EqualValues(t, 0x87, publish("IN-1", 3))
	assert.Zero(t, publish("IN-2", 3))
	s.Admin.Patch("/vehicles/IN-2", apitest.Object{"enabled": false})
	awaitEvent(t, s, "IN-2", "disabled")
	assert.EqualValues(t, 0x87, publish("IN-2", 4))

	assert.Empty(t, stored(s, "OUT"))
	assert.Equal(t, counting(1, 2), stored(s, "IN-1"))
	assert.Equal(t, counting(1, 3), stored(s, "IN-2"))
}

func TestAGatewayIsClosedWhenItsTokenIsRevokedOrLosesAVehicle(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	token := branch(s)
	north := s.Admin.Get("/vehicles/IN-1").Int("deptId")
	depot := s.Admin.Post("/depts", apitest.Object{"name": "Depot", "parentId": north})
	s.NewVehicle("BELOW", apitest.Object{"deptId": depot.ID()})
	staying, losing := asGateway(s, token.Text("token"), "IN-1"), asGateway(s, token.Text("token"), "BELOW")
	losing.Report(report(1))

	s.Admin.Patch(depot.Path("/depts"), apitest.Object{"parentId": s.Admin.Get("/vehicles/OUT").Int("deptId")})
	losing.ExpectClosed()
	staying.Report(report(1))

	s.Admin.Delete(token.Path("/tokens"))
	staying.ExpectClosed()
	awaitEvent(t, s, "IN-1", "token_revoked")
	awaitConnected(t, s, "IN-1", false)
}

func TestAGatewayTakesCommandsForTheVehiclesThatItCarries(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	vins := importFleet(s, 3)
	g := asGateway(s, s.Admin.NewToken("telemetry:publish"), vins[0]).Listen()
	require.EqualValues(t, 1, g.Subscribe("vehicles/+/commands"))
	var waiting []apitest.Reply
	for _, vin := range vins[1:] {
		waiting = append(waiting, s.Admin.Post("/vehicles/"+vin+"/commands", apitest.Object{"type": "lock", "queue": true}))
	}
	direct := s.Admin.Post("/vehicles/"+vins[0]+"/commands", apitest.Object{"type": "flash"})
	command, _ := g.Command()
	assert.Equal(t, direct.ID(), command.ID())

	g.VIN = vins[1]
	g.Report(report(1))
	command, _ = g.Command()
	assert.Equal(t, waiting[0].ID(), command.ID())
	assert.Equal(t, "queued", s.Admin.Get(waiting[1].Path("/commands")).Text("status"))
}

func TestAGatewayDoesNotDisplaceAVehiclesOwnConnection(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	own, g := s.Connect("VAN-1"), asGateway(s, s.Admin.NewToken("telemetry:publish"), "VAN-1")
	g.Report(report(1))
	require.NoError(t, g.Close())
	awaitEvent(t, s, "VAN-1", "connection_lost")
	own.Report(report(2))
	assert.Equal(t, counting(1, 2), stored(s, "VAN-1"))
	assert.True(t, s.Admin.Get("/vehicles/VAN-1/state").Bool("connected"))
}

func TestAVehicleStaysConnectedWhileAnyGatewayCarriesIt(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	token := s.Admin.NewToken("telemetry:publish")
	staying, leaving := asGateway(s, token, "VAN-1"), asGateway(s, token, "VAN-1")
	staying.Report(report(1))
	leaving.Report(report(2))
	require.NoError(t, leaving.Close())
	awaitEvent(t, s, "VAN-1", "connection_lost")
	s.Drain()
	awaitConnected(t, s, "VAN-1", true)
	require.NoError(t, staying.Close())
	awaitConnected(t, s, "VAN-1", false)
}
