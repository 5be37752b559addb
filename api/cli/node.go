package cli

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"odograph/api/rest"
	"odograph/cache"
	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/audit"
	"odograph/service/notify"
	"odograph/service/store"
)

// Node is one running odograph.
type Node struct {
	URL         string // of the console; the REST API is below it
	MQTTAddress string

	name         string
	installation string
	cfg          model.Config
	clock        model.Clock
	env          Env
	log          *slog.Logger
	cache        *cache.Client
	db           *store.DB
	permissions  *model.Permissions
	auth         *auth.Service
	trail        *audit.Trail
	notify       *notify.Sender
	api          *rest.API
	metrics      *prometheus.Registry
	checks       []model.HealthCheck
	front        front
	tileURL      func(context.Context) string // of the map's tile server, or empty

	ops
	people
	devices
	telemetry
	registry

	ready    atomic.Bool
	wired    chan struct{} // closed once every part is built
	stopping chan struct{}
	failed   chan error
	stops    []func()
	stopped  sync.Once
}

// Start builds every part in order, and returns once the node serves. Stop ends them in the reverse order.
func Start(ctx context.Context, cfg model.Config, clock model.Clock, env Env) (*Node, error) {
	n := newNode(cfg, clock, env)
	ctx = model.AsSystem(ctx)
	for _, step := range []func(context.Context) error{
		n.claimDataDir, n.listenHTTP, n.openStores, n.claimRedis, n.wireCore,
		n.wireJournal, n.wireOps, n.wirePeople, n.wireLive, n.wireVehicles, n.wireTelemetry, n.wireAlarms, n.wireDevices,
		n.wireJobs, n.open,
	} {
		if err := step(ctx); err != nil {
			n.Stop()
			if errors.Is(err, driver.ErrBadConn) { // which is all that the driver says of a read-only server
				err = fmt.Errorf("mysql.dsn: the server is read-only, or hung up: %w", err)
			}
			return nil, err
		}
	}
	return n, nil
}

func newNode(cfg model.Config, clock model.Clock, env Env) *Node {
	return &Node{
		cfg: cfg, clock: clock, env: env, log: newLogger(cfg, env.Err), permissions: &model.Permissions{}, metrics: prometheus.NewRegistry(),
		wired: make(chan struct{}), stopping: make(chan struct{}), failed: make(chan error, 1),
	}
}

// Wait returns when ctx ends or a part fails, after stopping the node.
func (n *Node) Wait(ctx context.Context) error {
	defer n.Stop()
	select {
	case <-ctx.Done():
		n.log.Info("stopping")
		return nil
	case err := <-n.failed:
		return err
	}
}

// Stop fails readiness, and then stops each part after all that were built on it.
func (n *Node) Stop() {
	n.stopped.Do(func() {
		if n.ready.Swap(false) {
			time.Sleep(n.cfg.Node.StopDelay) // all else still serves, while a load balancer notices
		}
		close(n.stopping)
		for _, stop := range slices.Backward(n.stops) {
			stop()
		}
	})
}

// Statements is how many SQL statements the node has run, apart from its own polling and bulk writes.
func (n *Node) Statements() int64 { return n.db.Statements() }

// onStop adds a step to Stop.
func (n *Node) onStop(stop func()) { n.stops = append(n.stops, stop) }

// run gives the node a goroutine, which starts once all parts are built and must return when its
// context ends. Returning an error before that stops the node.
func (n *Node) run(name string, work func(context.Context) error) {
	ctx, cancel := context.WithCancel(model.AsSystem(context.Background()))
	var running sync.WaitGroup
	running.Go(func() {
		select {
		case <-n.wired:
		case <-ctx.Done():
			return
		}
		if err := work(ctx); err != nil && ctx.Err() == nil {
			n.fail(fmt.Errorf("%s: %w", name, err))
		}
	})
	n.onStop(func() {
		cancel()
		running.Wait()
	})
}

func (n *Node) fail(err error) {
	n.log.Error("a part of the node failed", "error", err)
	select {
	case n.failed <- err:
	default: // the first failure is the one that is reported
	}
}

// check adds to what /health looks at.
func (n *Node) check(check model.HealthCheck) { n.checks = append(n.checks, check) }
