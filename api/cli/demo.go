package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/fleet/sim"
)

const (
	demoInterval = 3 * time.Second
	// demoOnlineTimeout is short so that an outage shows while someone is still watching.
	demoOnlineTimeout = 12 * time.Second
)

type demoCommand struct {
	settingsFlag
	Vehicles int           `short:"n" default:"1000" help:"How many to simulate."`
	History  time.Duration `default:"3h" help:"How much of their past they bring; at most 168h."`
}

func (demoCommand) Help() string {
	return `Prints an address and a sign-in. The demo has departments, users with different scopes, fleets, history, fences and alarms, and every few minutes an outage of one firmware.

Its data is in a temporary folder, which Ctrl-C removes. Of the settings it takes only http.listen, mqtt.listen and log.*, so it never touches the stores, or sends the messages, of a real installation. When a port is taken it picks another.`
}

func (c demoCommand) Validate() error {
	return simulateCommand{Vehicles: c.Vehicles, History: c.History, Every: demoInterval, Prefix: demoPrefix}.Validate()
}

func (c demoCommand) Run(ctx context.Context, env Env) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // a closed terminal leaves no data behind either
	defer stop()
	cfg, err := c.settings(env)
	if err != nil {
		return err
	}
	if cfg.Data.Dir, err = os.MkdirTemp("", "odograph-demo-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(cfg.Data.Dir) }()
	n, err := Start(ctx, cfg, time.Now, env)
	if err != nil {
		return err
	}

	// The vehicles leave before the server does, so that its log stays free of their failures.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	group, showing := errgroup.WithContext(ctx)
	group.Go(func() error { return n.Wait(serving) })
	group.Go(func() error {
		defer stopServing()
		if err := c.show(showing, n, env); showing.Err() == nil {
			return fmt.Errorf("the demo: %w", err)
		}
		return nil
	})
	return group.Wait()
}

// settings starts from the defaults and copies only what is named here, so no store can slip in.
func (c demoCommand) settings(env Env) (model.Config, error) {
	given, err := c.load(env)
	if err != nil {
		return given, err
	}
	cfg, err := LoadSettings(nil, nil)
	if cfg.Log = given.Log; cfg.Log.Level == "info" {
		cfg.Log.Level = "warn" // the sign-in must not scroll away
	}
	cfg.HTTP.Listen, cfg.MQTT.Listen = freePort(given.HTTP.Listen, env), freePort(given.MQTT.Listen, env)
	cfg.MQTT.Drain = 0
	cfg.Auth.AdminPassword, cfg.Auth.Captcha = generatedPassword(), false
	cfg.Telemetry.OnlineTimeout = demoOnlineTimeout
	return cfg, err
}

func generatedPassword() string {
	text := strings.ToLower(rand.Text())
	return text[:5] + "-" + text[5:10] + "-" + text[10:15]
}

// freePort returns the address, or its host with any port if that one cannot be had.
func freePort(address string, env Env) string {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return address // Start names the setting
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		fmt.Fprintf(env.Err, "%s is not free, so the demo takes another port\n", address)
		return net.JoinHostPort(host, "0")
	}
	_ = listener.Close()
	return address
}

// show sets the stage, and runs the fleet until ctx ends.
func (c demoCommand) show(ctx context.Context, n *Node, env Env) error {
	s := &stage{
		api: newRemote(n.URL, ""), password: n.cfg.Auth.AdminPassword,
		vehicles: sim.Plan(sim.Spec{Count: c.Vehicles, Prefix: demoPrefix, Seed: 1, Key: rand.Text()}),
	}
	defer s.api.close()
	if err := s.build(ctx); err != nil {
		return err
	}
	fmt.Fprintf(env.Out, "The odograph demo is ready, with %d vehicles.\n\n  Address   %s\n  User      %s\n  Password  %s\n  MQTT      %s\n\n",
		c.Vehicles, n.URL, auth.FirstUser, s.password, n.MQTTAddress)
	fmt.Fprintf(env.Out, "These users have the same password:\n\n  %s\n\nCtrl-C stops the demo and removes its data.\n", strings.Join(s.users, "\n  "))
	return s.play(ctx, n.MQTTAddress, c.History)
}
