// Package sim owns simulated vehicles: real MQTT clients that drive, park, charge and drop out around real cities,
// and answer commands.
//
// Plan describes the vehicles, ImportFile registers them, and a Fleet drives them; a Load measures a broker with
// them. The same seed gives the same vehicles on the same routes.
package sim

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"odograph/service/fleet/sim/link"
)

// Options say how a Fleet behaves. Only Broker is required.
type Options struct {
	Broker link.Broker
	// Interval is the time between a vehicle's reports; 5 s unless set.
	Interval time.Duration
	// History is how much of its past each vehicle sends, back-dated, before its first live report.
	History time.Duration
	// Dropouts makes each vehicle lose its signal about once an hour, and send what it buffered on its return.
	Dropouts bool
}

// Fleet is a set of simulated vehicles, each with its own connection.
type Fleet struct {
	opts    Options
	devices []*device

	reached                      atomic.Bool // whether any vehicle has ever connected
	connected, reports, commands atomic.Int64
}

// Stats is what a Fleet has done so far.
type Stats struct {
	Connected int // vehicles, now
	Reports   int // acknowledged
	Commands  int // answered
}

// NewFleet prepares the vehicles, which the server must know by the time Run is called.
func NewFleet(vehicles []Vehicle, opts Options) *Fleet {
	if opts.Interval <= 0 {
		opts.Interval = 5 * time.Second
	}
	f := &Fleet{opts: opts}
	for _, v := range vehicles {
		f.devices = append(f.devices, newDevice(f, v))
	}
	return f
}

// Run drives the vehicles until ctx ends, and then returns nil. They reconnect for as long as it takes.
// It fails only at a wrong start: the broker cannot be dialled, a vehicle's very first sign-in is refused, or open
// files run out.
func (f *Fleet) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, d := range f.devices {
		// A fleet that starts in one instant would also report in step.
		delay := min(f.opts.Interval, time.Duration(len(f.devices))*5*time.Millisecond) * time.Duration(i) / time.Duration(len(f.devices))
		group.Go(func() error { return d.run(ctx, delay) })
	}
	return group.Wait()
}

// Outage cuts off every vehicle whose label has that value, for that long, and returns how many there are.
// Another call replaces it, so a length of 0 ends an outage.
func (f *Fleet) Outage(label, value string, length time.Duration) int {
	until, hit := time.Now().Add(length), 0
	for _, d := range f.devices {
		if d.has(label, value) {
			d.cutOff(until)
			hit++
		}
	}
	return hit
}

// Stats may be called while the fleet runs.
func (f *Fleet) Stats() Stats {
	return Stats{Connected: int(f.connected.Load()), Reports: int(f.reports.Load()), Commands: int(f.commands.Load())}
}
