package cli

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"odograph/service/fleet/sim"
	"odograph/service/fleet/sim/link"
)

// The first outage comes early enough to be seen within the demo's first minute.
const (
	demoFirstOutage = 30 * time.Second
	demoOutage      = 75 * time.Second
	demoOutageEvery = 6 * time.Minute
)

// play runs the fleet until ctx ends.
func (s *stage) play(ctx context.Context, broker string, history time.Duration) error {
	fleet := sim.NewFleet(s.vehicles, sim.Options{Broker: link.Broker{Addr: broker}, Interval: demoInterval, History: history, Dropouts: true})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return fleet.Run(ctx) })
	group.Go(func() error {
		for wait := demoFirstOutage; sleep(ctx, wait) == nil; wait = demoOutageEvery {
			fleet.Outage(sim.LabelFirmware, sim.RareFirmware, demoOutage)
		}
		return nil
	})
	group.Go(func() error {
		// A first entry for the trail of commands. It waits for its vehicle to connect.
		s.create(ctx, "/vehicles/"+s.vehicles[0].VIN+"/commands", object{"type": "flash", "queue": true})
		return s.err
	})
	return group.Wait()
}
