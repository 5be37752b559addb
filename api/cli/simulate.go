package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"odograph/service/fleet/sim"
	"odograph/service/fleet/sim/link"
	"odograph/service/fleet/vehicle"
)

const statusEvery = 10 * time.Second

type simulateCommand struct {
	serverFlags
	Vehicles int           `short:"n" default:"100" help:"How many. Each has a connection of its own."`
	Every    time.Duration `default:"5s" help:"The time between a vehicle's reports."`
	Duration time.Duration `help:"Stop after this long (default: at Ctrl-C)."`
	History  time.Duration `help:"First send this much of each vehicle's past, such as 6h; at most 168h."`
	Fleets   bool          `help:"Put new vehicles in a fleet for each city. Needs fleet:add."`
	Outage   string        `placeholder:"LABEL=VALUE" help:"Cut off the vehicles with this label for a while, such as firmware=2.5.0."`
	OutageAt time.Duration `default:"1m" help:"When the outage begins."`
	OutageOf time.Duration `name:"outage-for" default:"5m" help:"How long it lasts."`
	Prefix   string        `default:"TEST" help:"What the VINs start with: up to 8 letters or digits."`
	Seed     uint64        `default:"1" help:"The same seed gives the same vehicles on the same routes."`
}

func (simulateCommand) Help() string {
	return `The vehicles drive, park, charge and now and then lose their signal in eight real cities. They answer the commands lock, unlock, flash, climate and setInterval, and carry the labels firmware and carrier.

They are registered if they are new, and stay afterwards. Their secrets derive from the token, so a later run needs the same token or another --prefix.

The token needs vehicle:add. For example:

	odograph simulate --token "$TOKEN" --vehicles 500 --history 3h`
}

func (c simulateCommand) Validate() error {
	switch {
	case c.Every < 10*time.Millisecond:
		return errors.New("--every must be at least 10ms; bench sends faster")
	case c.History < 0 || c.History > sim.MaxHistory:
		return errors.New("--history must be from 0 to 168h")
	case c.Duration < 0:
		return errors.New("--duration must not be negative")
	}
	return checkPlan(c.Vehicles, c.Prefix)
}

var vinPrefix = regexp.MustCompile(fmt.Sprintf(`^[A-Za-z0-9]{1,%d}$`, sim.MaxPrefix))

func checkPlan(count int, prefix string) error {
	if count < 1 || count > vehicle.MaxImportRows {
		return fmt.Errorf("--vehicles must be from 1 to %d", vehicle.MaxImportRows)
	}
	if !vinPrefix.MatchString(prefix) {
		return fmt.Errorf("--prefix must be 1 to %d letters or digits", sim.MaxPrefix)
	}
	return nil
}

// explainVehicle adds what to do about a simulated vehicle that could not connect.
func explainVehicle(err error) error {
	if errors.Is(err, link.ErrRefused) {
		return fmt.Errorf("%w; it is disabled or was registered with another token, and its secret is left alone: choose another --prefix", err)
	}
	return err
}

func (c simulateCommand) Run(ctx context.Context, env Env) error {
	server, broker, err := c.server()
	if err != nil {
		return err
	}
	defer server.close()
	vehicles := sim.Plan(sim.Spec{Count: c.Vehicles, Prefix: strings.ToUpper(c.Prefix), Seed: c.Seed, Key: c.Token})
	for i := range vehicles {
		if c.Fleets {
			vehicles[i].Fleet = vehicles[i].City.Name + " simulated"
		}
	}
	fleet := sim.NewFleet(vehicles, sim.Options{Broker: broker, Interval: c.Every, History: c.History, Dropouts: true})
	if label, value, _ := strings.Cut(c.Outage, "="); c.Outage != "" && fleet.Outage(label, value, 0) == 0 {
		return fmt.Errorf("--outage: no vehicle has the label %s; one is %s=%s", c.Outage, sim.LabelFirmware, vehicles[0].Firmware)
	}
	created, err := server.register(ctx, sim.ImportFile(vehicles))
	if err != nil {
		return err
	}
	fmt.Fprintf(env.Out, "%d vehicles from %s on, of which %d are new\n", len(vehicles), vehicles[0].VIN, created)
	return c.drive(ctx, fleet, env)
}

func (c simulateCommand) drive(ctx context.Context, fleet *sim.Fleet, env Env) error {
	if c.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Duration)
		defer cancel()
	}
	done := make(chan error)
	go func() { done <- fleet.Run(ctx) }()
	var outage <-chan time.Time
	if c.Outage != "" {
		outage = time.After(c.OutageAt)
	}
	for status := time.Tick(statusEvery); ; {
		select {
		case <-outage:
			label, value, _ := strings.Cut(c.Outage, "=")
			fmt.Fprintf(env.Out, "%d vehicles with %s are cut off for %s\n", fleet.Outage(label, value, c.OutageOf), c.Outage, c.OutageOf)
		case <-status:
			stats := fleet.Stats()
			fmt.Fprintf(env.Out, "%d connected, %d reports acknowledged, %d commands answered\n", stats.Connected, stats.Reports, stats.Commands)
		case err := <-done:
			stats := fleet.Stats()
			fmt.Fprintf(env.Out, "stopped after %d reports and %d commands\n", stats.Reports, stats.Commands)
			return explainVehicle(err)
		}
	}
}
