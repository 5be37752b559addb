package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"odograph/service/fleet/sim"
	"odograph/service/fleet/sim/link"
)

type benchCommand struct {
	serverFlags
	Vehicles   int           `short:"n" default:"1000" help:"How many."`
	Every      time.Duration `default:"1s" help:"The time between a vehicle's reports; 0 sends as fast as acks come."`
	Duration   time.Duration `default:"30s" help:"How long to send."`
	Gateways   int           `help:"Carry all vehicles on this many gateway connections (default: a connection for each vehicle)."`
	InFlight   int           `help:"Reports that a connection may have unacknowledged (default: 8 for a vehicle, 4096 for a gateway)."`
	Fences     int           `help:"Switch on ten alarm rules for the run, four of them over this many fences in the vehicles' cities."`
	Check      int           `default:"50" help:"How many vehicles' history to compare with their acks."`
	PID        []int32       `name:"pid" help:"Processes on this machine whose CPU and memory to report, such as the server, Redis and MySQL."`
	Progress   time.Duration `default:"5s" help:"The time between lines of progress."`
	Prefix     string        `default:"BENCH" help:"What the VINs start with: up to 8 letters or digits."`
	BrokerOnly bool          `help:"Drive any MQTT 3.1.1 broker: register nothing, and measure only connects and acks."`
	Username   string        `help:"With --broker-only, the user of every connection (default: each vehicle's VIN)."`
	Password   string        `help:"That user's password."`
}

func (benchCommand) Help() string {
	return `Sends reports of 20 fields at QoS 1. It prints the backlog as it goes, and then the rate of connects, the rate of reports, the delay of acks, the time until a report can be read over REST, and the loss: acknowledged reports that history lacks. Any loss makes the exit status 1.

The vehicles are registered if they are new, and stay afterwards with their history, so use an installation that is for testing. Their secrets derive from the token.

The token needs vehicle:add and vehicle:list, for --gateways telemetry:publish, and for --fences rule:add, rule:del, fence:add, fence:list and fence:del. With metrics:list it also prints the time of calls to Redis. For example:

	odograph bench --token "$TOKEN" -n 5000 --every 0
	odograph bench --token "$TOKEN" -n 300000 --gateways 16 --every 10s --duration 10m
	odograph bench --broker-only --mqtt 127.0.0.1:1884 -n 5000 --every 0`
}

func (c benchCommand) Validate() error {
	switch {
	case c.Every < 0 || c.Gateways < 0 || c.Check < 0:
		return errors.New("--every, --gateways and --check must not be negative")
	case c.Fences != 0 && (c.Fences < fenceRules || c.Fences > maxBenchFences || c.BrokerOnly):
		return fmt.Errorf("--fences must be from %d to %d, and cannot go with --broker-only", fenceRules, maxBenchFences)
	case c.Duration <= 0 || c.Progress <= 0:
		return errors.New("--duration and --progress must be more than 0")
	case c.InFlight < 0 || c.InFlight > link.MaxWindow:
		return fmt.Errorf("--in-flight must be from 1 to %d", link.MaxWindow)
	case c.Username+c.Password != "" && (!c.BrokerOnly || c.Username == ""):
		return errors.New("--password needs --username, and that needs --broker-only")
	}
	return checkPlan(c.Vehicles, c.Prefix)
}

// bench is one measured run.
type bench struct {
	benchCommand
	env    Env
	server *remote // nil with --broker-only
	load   *sim.Load
	probe  *probe
	vins   []string // in the load's order
	made   []string // the paths of its fences and rules

	own, measured  processes
	began, stopped time.Time
	ackedInTime    int
	redisBefore    redisCalls
}

func (c benchCommand) Run(ctx context.Context, env Env) error {
	b := &bench{benchCommand: c, env: env}
	if err := b.prepare(ctx); err != nil {
		return err
	}
	if b.server != nil {
		defer b.server.close()
	}
	err := b.addRules(ctx)
	if err == nil {
		err = b.connect(ctx)
	}
	if err == nil {
		err = b.send(ctx)
	}
	b.load.Close()
	if err == nil {
		err = b.report(ctx)
	}
	return errors.Join(b.explain(err), b.removeRules(context.WithoutCancel(ctx)))
}

func (b *bench) prepare(ctx context.Context) (err error) {
	opts := sim.LoadOptions{
		Gateways: b.Gateways, Every: b.Every, InFlight: b.InFlight, Patience: patience, Username: b.Username, Password: b.Password,
	}
	switch {
	case opts.InFlight > 0:
	case b.Gateways > 0:
		opts.InFlight = 4096
	default:
		opts.InFlight = 8
	}
	if b.BrokerOnly {
		opts.Broker, err = b.broker()
	} else if b.server, opts.Broker, err = b.serverFlags.server(); b.Gateways > 0 {
		opts.Username, opts.Password = gatewayUser, b.Token
	}
	if err != nil {
		return err
	}
	if b.own, b.measured, err = findProcesses(ctx, b.PID); err != nil {
		return err
	}
	vehicles := sim.Plan(sim.Spec{Count: b.Vehicles, Prefix: strings.ToUpper(b.Prefix), Key: b.Token})
	b.load = sim.NewLoad(vehicles, opts)
	if b.BrokerOnly {
		return nil
	}
	for _, v := range vehicles {
		b.vins = append(b.vins, v.VIN)
	}
	b.probe = newProbe(b.server, opts, strings.ToUpper(b.Prefix))
	return b.register(ctx, vehicles)
}

func (b *bench) register(ctx context.Context, vehicles []sim.Vehicle) error {
	began := time.Now()
	created, err := b.server.register(ctx, sim.ImportFile(vehicles))
	if err != nil {
		return err
	}
	b.line("registered", "%d vehicles, of which %d are new, in %s", len(vehicles), created, brief(time.Since(began)))
	_, err = b.server.register(ctx, sim.ImportFile([]sim.Vehicle{b.probe.vehicle}))
	return err
}

func (b *bench) connect(ctx context.Context) error {
	began := time.Now()
	if err := b.load.Connect(ctx); err != nil {
		return err
	}
	took := time.Since(began)
	b.line("connects", "%.0f a second (%d in %s)", float64(b.load.Connections())/took.Seconds(), b.load.Connections(), brief(took))
	return nil
}

func (b *bench) send(ctx context.Context) error {
	b.redisBefore = b.readRedisCalls(ctx)
	b.own.start(ctx)
	b.measured.start(ctx)
	b.began = time.Now()
	group, ctx := errgroup.WithContext(ctx)
	sending, stop := context.WithTimeout(ctx, b.Duration)
	defer stop()
	group.Go(func() error { return b.load.Run(ctx, sending) })
	group.Go(func() error { b.showProgress(sending); return nil })
	group.Go(func() error {
		<-sending.Done()
		b.stopped, b.ackedInTime = time.Now(), b.load.Delays.Count()
		return nil
	})
	if b.probe != nil {
		group.Go(func() error { return b.probe.run(sending) })
	}
	return group.Wait()
}

func (b *bench) explain(err error) error {
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.EADDRNOTAVAIL):
		return fmt.Errorf("%w; this machine allows no more connections, so use --gateways", err)
	case b.BrokerOnly:
		return err
	case b.Gateways > 0:
		return explainGateway(err)
	}
	return explainVehicle(err)
}
