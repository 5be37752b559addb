package fleet_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func sendCommand(s *apitest.Server, vin, body string) apitest.Reply {
	return s.Admin.Post("/vehicles/"+vin+"/commands", body)
}

func awaitCommand(t *testing.T, s *apitest.Server, sent apitest.Reply, status string) (command apitest.Reply) {
	t.Helper()
	apitest.Eventually(t, "the command is "+status, func() bool {
		command = s.Admin.Get(sent.Path("/commands"))
		return command.Text("status") == status
	})
	return command
}

func success(command apitest.Reply) string {
	return fmt.Sprintf(`{"id":%d,"ok":true,"message":"said true"}`, command.ID())
}

// settleCommands takes one command to its end. All that the device was to get or had said before has then been dealt with.
func settleCommands(t *testing.T, s *apitest.Server, d *apitest.Device) {
	t.Helper()
	sent := sendCommand(s, d.VIN, `{"type":"flash"}`)
	got, ack := d.Command()
	require.Equal(t, sent.ID(), got.ID(), "the device was sent %s", got.Body)
	ack()
	d.Publish("results", success(sent))
	awaitCommand(t, s, sent, "succeeded")
}

func TestACommandGoesThroughItsStatusesAndNeverBack(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	d := s.Connect("VAN-1")
	sent := sendCommand(s, "van-1", `{"type":"horn","params":{"key":9007199254740993}}`)
	assert.Equal(t, "queued", sent.Text("status"))
	var times struct{ CreatedAt, ExpiresAt time.Time }
	sent.Decode(&times)
	assert.Equal(t, time.Minute, times.ExpiresAt.Sub(times.CreatedAt))

	got, ack := d.Listen().Command()
	assert.Equal(t, fmt.Sprintf(`{"expiresAt":%q,"id":%d,"params":{"key":9007199254740993},"type":"horn"}`, sent.Text("expiresAt"), sent.ID()), string(got.Body))
	awaitCommand(t, s, sent, "sent")
	s.Admin.Do(http.MethodPost, sent.Path("/commands")+"/cancel", nil).Refused(http.StatusConflict, "command_not_queued")
	ack()
	awaitCommand(t, s, sent, "delivered")
	d.Publish("results", "garbage", fmt.Sprintf(`{"id":"%d","ok":false,"message":"jammed"}`, sent.ID()), success(sent))
	settleCommands(t, s, d)

	final := s.Admin.Get("/commands?vin=van-1&status=failed")
	assert.Equal(t, "jammed", final.Text("items.0.message"))
	assert.Equal(t, "admin", final.Text("items.0.sender"))
	for _, step := range []string{"sentAt", "deliveredAt", "resultAt", "endedAt"} {
		assert.NotEmpty(t, final.Text("items.0."+step))
	}
	apitest.Eventually(t, "the garbage is set aside", func() bool {
		return s.Admin.Get("/vehicles/VAN-1/set-aside?reason=bad_result").Int("total") == 1
	})
	apitest.Eventually(t, "the audit log has the sender", func() bool {
		var logged int
		require.NoError(t, s.SQL().QueryRow("SELECT COUNT(*) FROM operation_logs WHERE username = 'admin' AND object = 'command horn to VAN-1'").Scan(&logged))
		return logged == 1
	})
}

func TestARefusedCommandNamesItsCauseAndStaysInTheTrail(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("AWAY")
	s.NewVehicle("OFF", apitest.Object{"enabled": false})
	s.NewVehicle("UNPAID", apitest.Object{"planExpiresAt": time.Now().AddDate(0, 0, -2)})
	for _, c := range []struct{ vin, body, cause string }{
		{"AWAY", `{"type":"unlock"}`, "not_connected"},
		{"OFF", `{"type":"unlock","queue":true}`, "vehicle_disabled"},
		{"UNPAID", `{"type":"unlock","queue":true}`, "plan_ended"},
	} {
		s.Admin.Do(http.MethodPost, "/vehicles/"+c.vin+"/commands", c.body).Refused(http.StatusConflict, c.cause)
		trail := s.Admin.Get("/commands?vin=%s", c.vin)
		assert.Equal(t, []any{"refused"}, trail.List("items.*.status"))
		assert.Equal(t, c.cause, trail.Text("items.0.reason"))
	}
	for body, code := range map[string]string{
		`{"type":"eject"}`:       "unknown_command_type",
		`{"type":"setInterval"}`: "bad_interval",
		`{"type":"climate","params":{"on":true,"temperature":90}}`: "bad_climate",
		fmt.Sprintf(`{"type":"lock","params":{"a":"%03000d"}}`, 0): "params_too_large",
	} {
		s.Admin.Do(http.MethodPost, "/vehicles/AWAY/commands", body).Refused(http.StatusUnprocessableEntity, code)
	}
	for range 50 {
		sendCommand(s, "AWAY", `{"type":"flash","queue":true}`)
	}
	s.Admin.Do(http.MethodPost, "/vehicles/AWAY/commands", `{"type":"flash","queue":true}`).Refused(http.StatusConflict, "too_many_commands")
}

func TestAQueuedCommandIsNeverSentAfterItsDeadlineOrOnceCancelled(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	running := sendCommand(s, "VAN-1", `{"type":"unlock","queue":true,"ttlSeconds":1}`)
	awaitCommand(t, s, running, "expired")
	stopped := sendCommand(s, "VAN-1", `{"type":"unlock","queue":true,"ttlSeconds":100}`)
	cancelled := sendCommand(s, "VAN-1", `{"type":"unlock","queue":true,"ttlSeconds":3600}`)
	kept := sendCommand(s, "VAN-1", `{"type":"lock","queue":true,"ttlSeconds":3600}`)
	assert.Equal(t, "cancelled", s.Admin.Post(cancelled.Path("/commands")+"/cancel", nil).Text("status"))

	s.Stop()
	s.Advance(101 * time.Second)
	s.Restart()
	d := s.Connect("VAN-1").Listen()
	got, _ := d.Command()
	assert.Equal(t, kept.ID(), got.ID())
	settleCommands(t, s, d)
	assert.Nil(t, awaitCommand(t, s, stopped, "expired").At("sentAt"))
}

func TestACommandToADeadConnectionIsNotDeliveredAndGoesAgain(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	s.Connect("VAN-1").Listen() // it never reads again
	short, long := sendCommand(s, "VAN-1", `{"type":"unlock"}`), sendCommand(s, "VAN-1", `{"type":"lock","ttlSeconds":600}`)
	awaitCommand(t, s, short, "sent")
	awaitCommand(t, s, long, "sent")
	s.Advance(61 * time.Second)
	assert.Nil(t, awaitCommand(t, s, short, "timeout").At("deliveredAt"))

	d := s.Connect("VAN-1").Listen()
	got, ack := d.Command()
	assert.Equal(t, long.ID(), got.ID())
	ack()
	settleCommands(t, s, d) // at once, before the database can know of that ack
	d.Publish("results", success(short))
	settleCommands(t, s, d)
	late := awaitCommand(t, s, short, "timeout")
	assert.True(t, late.Bool("late"))
	assert.True(t, late.Bool("ok"))

	awaitCommand(t, s, long, "delivered")
	settleCommands(t, s, s.Connect("VAN-1").Listen()) // what was delivered does not go again
}

func TestAResultFromAnotherVehicleOrForAnUnsentCommandIsIgnored(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	s.NewVehicle("VAN-2")
	own, other := s.Connect("VAN-1"), s.Connect("VAN-2").Listen()
	sent := sendCommand(s, "VAN-1", `{"type":"unlock"}`)
	own.Publish("results", success(sent))
	settleCommands(t, s, other)
	assert.Nil(t, awaitCommand(t, s, sent, "queued").At("ok"))

	own.Listen().Command()
	other.Publish("results", success(sent))
	settleCommands(t, s, other)
	assert.Nil(t, awaitCommand(t, s, sent, "sent").At("ok"))
}

func TestARetriedPostMakesOneCommand(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	retrying := s.Admin.WithHeader("Idempotency-Key", "open-the-van")
	first := retrying.Post("/vehicles/VAN-1/commands", `{"type":"unlock","queue":true}`)
	assert.Equal(t, first.ID(), retrying.Post("/vehicles/VAN-1/commands", `{"type":"unlock","queue":true}`).ID())
	assert.EqualValues(t, 1, s.Admin.Get("/commands").Int("total"))
}

func TestACommandToAFleetNeedsItsOwnPermissionAndTheRightCount(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	const size = 1100
	file := "vin,fleet,secret,enabled\n"
	for i := range size {
		file += fmt.Sprintf("VAN-%d,Vans,%s,%t\n", i, apitest.Secret(fmt.Sprint("VAN-", i)), i != 1)
	}
	s.Admin.Post("/vehicles/import?wait=true", file)
	s.NewVehicle("ALONE")
	path := fmt.Sprintf("/fleets/%d/commands", s.Admin.Get("/fleets").Int("items.0.id"))
	d := s.Connect("VAN-1099").Listen()

	s.As(s.Admin.NewToken("command:add")).Do(http.MethodPost, path, `{"type":"lock","expected":1100}`).Refused(http.StatusForbidden, "forbidden")
	s.Admin.Do(http.MethodPost, path, `{"type":"unlock","expected":1099}`).Refused(http.StatusConflict, "fleet_size_differs")
	assert.Zero(t, s.Admin.Get("/commands").Int("total"))

	outcome := s.Admin.Post(path, `{"type":"lock","expected":1100}`)
	assert.EqualValues(t, 1, outcome.Int("accepted"))
	assert.Equal(t, map[string]any{"not_connected": size - 2.0, "vehicle_disabled": 1.0}, outcome.At("refused"))
	got, _ := d.Command()
	assert.Equal(t, "lock", got.Text("type"))

	queued := s.Admin.Post(path, `{"type":"flash","expected":1100,"queue":true}`)
	assert.EqualValues(t, size-1, queued.Int("accepted"))
	d.Command()
	s.Advance(61 * time.Second)
	apitest.Eventually(t, "the rest expire", func() bool {
		return s.Admin.Get("/commands?batch=%s&status=expired", queued.Text("batch")).Int("total") == size-2
	})
}

func TestCommandsStayWithinTheCallersScope(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	north := s.Admin.Post("/depts", apitest.Object{"name": "North"}).ID()
	fleet := s.Admin.Post("/fleets", apitest.Object{"name": "South"})
	s.NewVehicle("INSIDE", apitest.Object{"deptId": north})
	s.NewVehicle("OUTSIDE", apitest.Object{"fleetId": fleet.ID()})
	scoped := func(permissions ...string) *apitest.Client {
		return s.As(s.Admin.Post("/tokens", apitest.Object{"name": "north", "deptId": north, "permissions": permissions}).Text("token"))
	}
	sender, dispatcher := scoped("command:add"), scoped("command:add", "command:list", "command:broadcast")
	const order = `{"type":"lock","queue":true}`
	inside, outside := sender.Post("/vehicles/INSIDE/commands", order), sendCommand(s, "OUTSIDE", order)
	assert.Equal(t, "queued", sender.Get(inside.Path("/commands")).Text("status"))
	assert.Equal(t, []any{"INSIDE"}, dispatcher.Get("/commands").List("items.*.vin"))
	assert.NotContains(t, string(dispatcher.Get("/commands/export?format=csv").Body), "OUTSIDE")
	for _, refused := range []apitest.Reply{
		dispatcher.Do(http.MethodGet, outside.Path("/commands"), nil),
		dispatcher.Do(http.MethodPost, outside.Path("/commands")+"/cancel", nil),
		dispatcher.Do(http.MethodPost, "/vehicles/OUTSIDE/commands", order),
		dispatcher.Do(http.MethodPost, fleet.Path("/fleets")+"/commands", `{"type":"lock","expected":1}`),
	} {
		assert.Equal(t, http.StatusNotFound, refused.Status)
	}

	// The trail goes with the vehicle.
	s.Admin.Patch("/vehicles/INSIDE", apitest.Object{"deptId": s.Admin.Get("/vehicles/OUTSIDE").Int("deptId")})
	assert.Zero(t, dispatcher.Get("/commands").Int("total"))
	assert.Equal(t, http.StatusNotFound, dispatcher.Do(http.MethodGet, inside.Path("/commands"), nil).Status)
}

func TestANewDatabaseDoesNotRepeatCommandIDs(t *testing.T) {
	t.Parallel()
	first := map[int64]bool{}
	for range 3 {
		s := apitest.Start(t)
		s.NewVehicle("VAN")
		first[sendCommand(s, "VAN", `{"type":"lock","queue":true}`).ID()] = true
		require.EqualValues(t, 1, s.Admin.Get("/commands").Int("total"))
	}
	require.Greater(t, len(first), 1)
}
