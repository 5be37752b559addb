package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"odograph/service/fleet/sim"
	"odograph/service/fleet/sim/link"
)

// probeRequestGap is the mean time between the probe's reads: half of what the default http.rate_limit allows.
const probeRequestGap = 100 * time.Millisecond

// probe is a vehicle beside the load that reads its own reports back, to time the way from publishing to a state read.
type probe struct {
	server  *remote
	vehicle sim.Vehicle
	link    *link.Link
	delays  sim.Histogram
	// unread is how long the last report had been waited for when the run ended.
	unread time.Duration
}

func newProbe(server *remote, load sim.LoadOptions, prefix string) *probe {
	v := sim.Plan(sim.Spec{Count: 1, Prefix: prefix, Key: server.token})[0]
	v.VIN, v.Plate = prefix+"-PROBE", ""
	login := link.Login{ClientID: v.VIN, Username: v.VIN, Password: v.Secret}
	if load.Username != "" {
		login.Username, login.Password = load.Username, load.Password
	}
	return &probe{server: server, vehicle: v, link: link.New(link.Options{Broker: load.Broker, Login: login, Window: 1, Patience: patience})}
}

func (p *probe) run(ctx context.Context) error {
	defer p.link.Close()
	began := time.Now()
	err := p.link.Await(ctx, 1)
	if err != nil {
		p.unread = time.Since(began)
	}
	for err == nil {
		began = time.Now()
		var reads int
		if reads, err = p.measure(ctx, began); err != nil {
			p.unread = time.Since(began)
			break
		}
		p.delays.Add(time.Since(began))
		err = sleep(ctx, time.Duration(reads)*probeRequestGap)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// measure returns once a report that is published now can be read. It asks at ever longer gaps, so the time is
// overstated by a quarter at most.
func (p *probe) measure(ctx context.Context, began time.Time) (reads int, err error) {
	p.link.Publish(sim.Topic(p.vehicle.VIN, "telemetry"), fmt.Appendf(nil, `{"probe":%d}`, began.UnixMicro()), 0)
	for err = p.link.Drain(ctx); err == nil; err = sleep(ctx, min(time.Since(began)/4, 5*time.Second)) {
		var state struct{ Telemetry struct{ Probe int64 } }
		reads++
		failure := p.server.get(ctx, "/vehicles/"+p.vehicle.VIN+"/state", &state)
		if refused, ok := errors.AsType[*refusal](failure); ok && refused.Status < http.StatusInternalServerError {
			return reads, failure // any other is an outage, which is part of what is measured
		}
		if state.Telemetry.Probe == began.UnixMicro() {
			break
		}
	}
	return reads, err
}

func (p *probe) String() string {
	if p.delays.Count() == 0 {
		return fmt.Sprintf("no probe could be read within %s", brief(p.unread))
	}
	text := fmt.Sprintf("%s (%d probes)", percentiles(&p.delays), p.delays.Count())
	if p.unread > p.delays.Percentile(100) {
		text += fmt.Sprintf("; the last was still unread after %s", brief(p.unread))
	}
	return text
}
