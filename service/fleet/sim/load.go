package sim

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"odograph/service/fleet/sim/link"
)

const (
	// connectingAtOnce stays under the listen backlog of common systems, past which a connect takes a second.
	connectingAtOnce = 128
	// gatewayPause lets a gateway's reports gather, so that they share a system call.
	gatewayPause = 5 * time.Millisecond
)

// LoadOptions say what a Load sends.
type LoadOptions struct {
	Broker link.Broker
	// Gateways is how many connections carry all vehicles. 0 gives each vehicle its own.
	Gateways int
	// Username and Password sign in every connection. Without a Username, each vehicle signs in as itself.
	Username, Password string
	// Every is the time between a vehicle's reports. 0 sends as fast as the broker acknowledges.
	Every time.Duration
	// InFlight is how many reports a connection may have unacknowledged.
	InFlight int
	// Patience is how long a connection goes on reconnecting without progress.
	Patience time.Duration
}

// Load sends vehicles' reports at a set rate and measures the acknowledgements. It knows only MQTT,
// so it can drive any broker. A vehicle's reports carry `seq` 1, 2, 3 and so on.
type Load struct {
	// Delays has the time from publishing to PUBACK, for every acknowledged report.
	Delays Histogram

	opts     LoadOptions
	vehicles []loadVehicle
	links    []*link.Link // link i carries vehicles i, i+len(links), and so on
	sent     atomic.Int64
}

type loadVehicle struct {
	car         car
	topic       string
	reportedAt  time.Duration // since the start
	sent, acked int
}

// NewLoad prepares a load that is not yet connected.
func NewLoad(vehicles []Vehicle, opts LoadOptions) *Load {
	l := &Load{opts: opts, vehicles: make([]loadVehicle, len(vehicles))}
	for i, v := range vehicles {
		l.vehicles[i] = loadVehicle{car: newCar(v.City, v.seed), topic: Topic(v.VIN, "telemetry")}
		if opts.Gateways > 0 && i >= opts.Gateways {
			continue
		}
		login := v.login()
		if opts.Username != "" {
			login.Username, login.Password = opts.Username, opts.Password
		}
		l.links = append(l.links, link.New(link.Options{
			Broker: opts.Broker, Login: login, Window: opts.InFlight, Patience: opts.Patience, Acked: l.acked,
		}))
	}
	return l
}

func (l *Load) acked(vehicle int, delay time.Duration) {
	l.vehicles[vehicle].acked++
	l.Delays.Add(delay)
}

// Connections is how many the load uses.
func (l *Load) Connections() int { return len(l.links) }

// Connect signs all connections in, as fast as the broker lets them.
func (l *Load) Connect(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(connectingAtOnce)
	for i, each := range l.links {
		group.Go(func() error {
			if err := each.Connect(ctx); err != nil {
				return fmt.Errorf("connection %d of %d: %w", i+1, len(l.links), err)
			}
			return nil
		})
	}
	return group.Wait()
}

// Run sends until sending ends, and then waits for the last acknowledgements until ctx ends.
func (l *Load) Run(ctx, sending context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	sending, stop := context.WithCancel(sending)
	defer stop()
	context.AfterFunc(ctx, stop)
	start := time.Now()
	for i, each := range l.links {
		group.Go(func() error {
			if err := l.send(sending, i, start); sending.Err() == nil {
				return err
			}
			return each.Drain(ctx)
		})
	}
	return group.Wait()
}

// send takes the vehicles of one connection in turn. The whole fleet's reports are spread evenly over Every.
func (l *Load) send(ctx context.Context, connection int, start time.Time) error {
	out, vehicle, round := l.links[connection], connection, time.Duration(0)
	due := func() time.Duration {
		return round + time.Duration(float64(l.opts.Every)*float64(vehicle)/float64(len(l.vehicles)))
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	var payload []byte
	for ctx.Err() == nil {
		if wait := due() - time.Since(start); wait > 0 {
			out.Flush()
			if l.opts.Gateways > 0 {
				wait = max(wait, gatewayPause)
			}
			timer.Reset(wait)
			select {
			case <-timer.C:
			case <-out.Lost():
			case <-ctx.Done():
			}
		}
		if err := out.Await(ctx, 1); err != nil {
			return err
		}
		now, count := time.Now(), 0
		for room := out.Room(); count < room && due() <= now.Sub(start) && ctx.Err() == nil; count++ {
			v := &l.vehicles[vehicle]
			v.car.advance(now.Sub(start) - v.reportedAt)
			v.reportedAt = now.Sub(start)
			v.sent++
			payload = v.car.appendReport(payload[:0], now, v.sent)
			out.Publish(v.topic, payload, vehicle)
			if vehicle += len(l.links); vehicle >= len(l.vehicles) {
				vehicle, round = connection, round+l.opts.Every
			}
		}
		l.sent.Add(int64(count))
	}
	return nil
}

// Sent counts the reports published so far, each once.
func (l *Load) Sent() int { return int(l.sent.Load()) }

// Close ends all connections.
func (l *Load) Close() {
	var closing sync.WaitGroup
	for _, each := range l.links {
		closing.Go(each.Close)
	}
	closing.Wait()
}

// Acked is the highest `seq` of a vehicle that was acknowledged; so were all below it. Call it after Close.
func (l *Load) Acked(vehicle int) int { return l.vehicles[vehicle].acked }

// Reconnects counts the connections that were lost and made again. Call it after Run.
func (l *Load) Reconnects() (count int) {
	for _, each := range l.links {
		count += each.Reconnects()
	}
	return count
}
