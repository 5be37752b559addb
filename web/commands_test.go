package web_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"odograph/api/apitest"
	"odograph/service/fleet/sim"
	"odograph/service/fleet/sim/link"
	"odograph/web/webtest"
)

func TestUnlockingASimulatedVehicle(t *testing.T) {
	s := apitest.Start(t)
	plan := sim.Plan(sim.Spec{Count: 1, Prefix: "SIM", Key: "test"})
	s.Admin.Post("/vehicles/import?wait=true", sim.ImportFile(plan))
	ctx, stop := context.WithCancel(t.Context())
	var driving sync.WaitGroup
	driving.Go(func() {
		assert.NoError(t, sim.NewFleet(plan, sim.Options{Broker: link.Broker{Addr: s.MQTT}, Interval: time.Second}).Run(ctx))
	})
	defer driving.Wait()
	defer stop()
	vin := plan[0].VIN
	state := func(path string) any { return s.Admin.Get("/vehicles/%s/state", vin).At(path) }
	apitest.Eventually(t, "it is connected", func() bool { return state("connected") == true })

	b := webtest.SignedIn(t, s)
	b.Go("/fleet/vehicles/" + vin + "?tab=commands")
	b.Click("Lock")
	b.WaitText("Lock Succeeded")
	apitest.Eventually(t, "it reports that it is locked", func() bool { return state("telemetry.locked") == true })
	b.Click("Unlock")
	b.WaitText("Unlock " + vin + "?")
	b.Click("Unlock")
	webtest.Await[bool](b, `/Unlock\s+Succeeded/.test(document.querySelector('.command-followed').innerText) || undefined`)
	apitest.Eventually(t, "it reports that it is unlocked", func() bool { return state("telemetry.locked") == false })
	b.Shots("command-panel")
}

func TestSendingToAFleetAndCancellingFromTheTrail(t *testing.T) {
	s := apitest.Start(t)
	s.Admin.Post("/vehicles/import?wait=true", "vin,fleet,enabled\nVAN-1,Vans,true\nVAN-2,Vans,false\n")
	b := webtest.SignedIn(t, s)
	b.Go("/fleet/commands")
	b.Click("Send to a fleet")
	b.WaitFor(".el-dialog input:focus")
	b.Choose("Fleet", "Vans")
	b.WaitText("This fleet has 2 vehicles.")
	b.Choose("Command", "Climate")
	b.Toggle("Wait for the vehicle")
	b.Fill("Valid for", "3600") // it must not expire before it is cancelled
	b.Fill("Number of vehicles", "2")
	b.Shot("commands-fleet")
	b.Click("Send")
	b.WaitText("The vehicle is disabled")
	b.ClickOn(".el-table__row:last-child .el-table__expand-icon")
	b.WaitText("on: true, temperature: 22")
	b.Shots("commands")

	b.ClickInRow("VAN-1", "Cancel command")
	b.WaitText("Cancel the command to VAN-1?")
	b.Click("Cancel command")
	b.WaitText("Cancelled")
	assert.Equal(t, "VAN-1", s.Admin.Get("/commands?status=cancelled").Text("items.0.vin"))

	b.Go("/fleet/vehicles/VAN-1?tab=commands")
	b.Click("Unlock")
	b.WaitText("VAN-1 is not connected. The command can wait for it.")
	b.Click("Send")
	b.WaitText("Unlock Queued")
}
