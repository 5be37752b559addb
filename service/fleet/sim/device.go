package sim

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"

	"odograph/service/fleet/sim/link"
)

const (
	// bufferSize is how many messages a vehicle keeps while it has no signal. Later reports are not taken.
	bufferSize = 512
	// reportsPerArray keeps a packet of back-dated reports under the server's 256 KiB.
	reportsPerArray = 500
	pastStepDriving = 30 * time.Second
	pastStepResting = 2 * time.Minute
	dropoutsPerHour = 1.0
)

// MaxHistory is the longest past that a vehicle's buffer is sure to hold.
const MaxHistory = 7 * 24 * time.Hour

// device is the telematics unit of one car. Only its own goroutine touches it, apart from cutOff.
type device struct {
	Vehicle
	fleet *Fleet
	car   car
	link  *link.Link
	dice  *rand.Rand // apart from the car's, so that timing does not change the route
	retry *backoff.ExponentialBackOff

	interval   time.Duration
	reportedAt time.Time
	connectAt  time.Time
	seq        int
	signedIn   bool // ever
	payload    []byte

	commands chan []byte
	obeyed   []string // the latest command ids

	outageUntil atomic.Pointer[time.Time]
	outage      chan struct{}
}

func newDevice(f *Fleet, v Vehicle) *device {
	d := &device{
		Vehicle: v, fleet: f, car: newCar(v.City, v.seed), interval: f.opts.Interval,
		dice: rand.New(rand.NewPCG(v.seed, 1)), retry: link.NewBackOff(),
		commands: make(chan []byte, 16), outage: make(chan struct{}, 1),
	}
	d.outageUntil.Store(&time.Time{})
	d.link = link.New(link.Options{
		Broker: f.opts.Broker, Login: v.login(), Window: bufferSize, Subscribe: Topic(v.VIN, "commands"),
		Acked: func(reports int, _ time.Duration) { f.reports.Add(int64(reports)) },
		Received: func(payload []byte) {
			select {
			case d.commands <- payload:
			default: // a swamped unit misses commands, and the server times them out
			}
		},
	})
	return d
}

func (d *device) cutOff(until time.Time) {
	d.outageUntil.Store(&until)
	select {
	case d.outage <- struct{}{}:
	default:
	}
}

func (d *device) run(ctx context.Context, delay time.Duration) error {
	timer := time.NewTimer(delay)
	defer timer.Stop()
	defer d.disconnect(d.link.Close)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-timer.C:
		case <-d.outage:
			if time.Now().Before(*d.outageUntil.Load()) {
				d.disconnect(d.link.Cut)
			}
		case <-d.link.Lost():
			d.disconnect(d.link.Cut)
			d.connectAt = time.Now().Add(d.retry.NextBackOff())
		case payload := <-d.commands:
			d.answer(payload)
		}
		next, err := d.work(ctx)
		if err != nil {
			return err
		}
		timer.Reset(time.Until(next))
	}
}

// work does whatever is due, and says when there will be more.
func (d *device) work(ctx context.Context) (next time.Time, err error) {
	now := time.Now()
	if d.reportedAt.IsZero() {
		d.recall(now)
		d.report(now)
	} else if now.Sub(d.reportedAt) >= d.interval {
		d.report(now)
		if d.link.Lost() != nil {
			d.retry.Reset() // not at sign-in, or two simulators of one vehicle would oust each other without pause
		}
		d.maybeDropOut(now)
	}
	if d.link.Lost() == nil && !now.Before(d.returnsAt()) {
		err = d.connect(ctx)
	}
	d.link.Flush()
	next = d.reportedAt.Add(d.interval)
	if d.link.Lost() == nil && d.returnsAt().Before(next) {
		next = d.returnsAt()
	}
	return next, err
}

func (d *device) returnsAt() time.Time {
	if until := *d.outageUntil.Load(); until.After(d.connectAt) {
		return until
	}
	return d.connectAt
}

func (d *device) connect(ctx context.Context) error {
	err := d.link.Connect(ctx)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case err == nil:
		d.signedIn = true
		d.fleet.reached.Store(true)
		d.fleet.connected.Add(1)
	case ctx.Err() != nil:
	case errors.Is(err, syscall.EMFILE):
		return fmt.Errorf("this machine allows too few open files for %d vehicles: %w", len(d.fleet.devices), err)
	case errors.Is(err, link.ErrRefused) && !d.signedIn, network != nil && network.Op == "dial" && !d.fleet.reached.Load():
		return fmt.Errorf("vehicle %s: %w", d.VIN, err)
	default:
		d.connectAt = time.Now().Add(d.retry.NextBackOff())
	}
	return nil
}

func (d *device) disconnect(end func()) {
	if d.link.Lost() != nil {
		end()
		d.fleet.connected.Add(-1)
	}
}

func (d *device) maybeDropOut(now time.Time) {
	if d.fleet.opts.Dropouts && d.dice.Float64() < d.interval.Hours()*dropoutsPerHour {
		d.disconnect(d.link.Cut)
		d.connectAt = now.Add(time.Duration(20+d.dice.IntN(160)) * time.Second)
	}
}

func (d *device) report(now time.Time) {
	d.payload = d.appendReport(d.payload[:0], now)
	d.link.Publish(Topic(d.VIN, "telemetry"), d.payload, 1)
}

func (d *device) appendReport(out []byte, at time.Time) []byte {
	d.car.advance(at.Sub(d.reportedAt))
	d.reportedAt = at
	d.seq++
	return d.car.appendReport(out, at, d.seq)
}

// recall drives through the vehicle's past and publishes it in arrays, oldest first.
func (d *device) recall(now time.Time) {
	d.reportedAt = now.Add(-min(d.fleet.opts.History, MaxHistory))
	var array []byte
	for at := d.reportedAt; at.Before(now); {
		count := 0
		for array = array[:0]; count < reportsPerArray && at.Before(now); count++ {
			array = d.appendReport(append(array, ','), at)
			if at = at.Add(pastStepDriving); d.car.activity != driving {
				at = d.reportedAt.Add(pastStepResting)
			}
		}
		array[0] = '['
		d.link.Publish(Topic(d.VIN, "telemetry"), append(array, ']'), count)
	}
}
