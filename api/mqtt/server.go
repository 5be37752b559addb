// Package mqtt is the endpoint for devices: MQTT 3.1, 3.1.1 and 5.0 on three fixed topics.
// It is not a general broker.
//
// It promises that an ack means the report is on disk, that acks keep their order, that a vehicle
// has one connection of its own among all nodes, and that no client can hold up another.
// An idle connection costs one shallow goroutine and no buffer.
package mqtt

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"odograph/model"
	"odograph/service/fleet/command"
	"odograph/service/fleet/ingest"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

const (
	sweepGap = time.Second
	// At shutdown, connections are let go a few at a time, so that other nodes can take them in:
	// evenly over mqtt.drain, but no fewer than minDrainStep at once.
	drainGap     = 50 * time.Millisecond
	minDrainStep = 10
)

// Services are what the endpoint stands on.
type Services struct {
	Journal  *journal.Journal
	Ingest   *ingest.Service
	Commands *command.Courier
	// Authenticate resolves a gateway's API token.
	Authenticate func(ctx context.Context, token string) (*model.Caller, error)
	Clock        model.Clock
	Log          *slog.Logger
}

// Server is one node's endpoint.
type Server struct {
	Services
	listeners    []listener
	proxies      []netip.Prefix
	proxyWarning rate.Sometimes
	crowdWarning rate.Sometimes
	drainFor     time.Duration
	started      time.Time
	follower     *journal.Reader
	signIns      chan struct{} // bounds the look-ups in progress, and so their stacks
	changes      atomic.Uint64 // counts registry changes, so that a look-up can tell it was overtaken
	running      sync.WaitGroup

	smallBuffers, largeBuffers sync.Pool

	// ctx ends when the server stops. Look-ups made for a connection have no other.
	ctx context.Context

	mu       sync.RWMutex // taken before a connection's
	conns    map[*conn]struct{}
	vehicles map[string]*conn // by VIN, those that signed in themselves
	gateways map[*conn]struct{}
}

type listener struct {
	*net.TCPListener
	tls *tls.Config
}

// Listen opens the ports. Unless secure is nil, mqtt.listen speaks TLS, or the second port that mqtt.tls_listen names.
func Listen(ctx context.Context, cfg model.MQTTConfig, secure *tls.Config, services Services) (*Server, error) {
	if cfg.TLSListen != "" && secure == nil {
		return nil, errors.New("mqtt.tls_listen needs mqtt.tls_cert and mqtt.tls_key")
	}
	s := &Server{
		Services: services, drainFor: cfg.Drain, proxies: cfg.TrustedProxies,
		proxyWarning: rate.Sometimes{Interval: time.Minute}, crowdWarning: rate.Sometimes{Interval: time.Minute},
		started: time.Now(), signIns: make(chan struct{}, 256),
		conns: map[*conn]struct{}{}, vehicles: map[string]*conn{}, gateways: map[*conn]struct{}{},
		smallBuffers: sync.Pool{New: func() any { return new(make([]byte, smallBuffer)) }},
		largeBuffers: sync.Pool{New: func() any { return new(make([]byte, largeBuffer)) }},
	}
	var err error
	if cfg.TLSListen == "" {
		err = s.listen(ctx, "mqtt.listen", cfg.Listen, secure)
	} else {
		err = errors.Join(s.listen(ctx, "mqtt.listen", cfg.Listen, nil), s.listen(ctx, "mqtt.tls_listen", cfg.TLSListen, secure))
	}
	if err != nil {
		s.ClosePorts()
		return nil, err
	}
	s.follower = s.Journal.Follow(s.Journal.Last())
	return s, nil
}

func (s *Server) listen(ctx context.Context, setting, address string, secure *tls.Config) error {
	// Go's own TCP probes, every 15 s, would cost a mobile device more data than its reports.
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false)
	l, err := config.Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	s.listeners = append(s.listeners, listener{l.(*net.TCPListener), secure})
	return nil
}

// ClosePorts stops listening. Run does so itself.
func (s *Server) ClosePorts() {
	for _, l := range s.listeners {
		_ = l.Close()
	}
}

// Addr returns the address of mqtt.listen.
func (s *Server) Addr() net.Addr { return s.listeners[0].Addr() }

// Connections counts those that are open, signed in or not, and the gateways among them.
func (s *Server) Connections() (open, gateways int) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.conns), len(s.gateways)
}

// Run serves until ctx ends. It then takes no new connection, lets the open ones go gradually, each
// after its pending acks, and returns when all are closed.
func (s *Server) Run(ctx context.Context) error {
	var cancel context.CancelFunc
	s.ctx, cancel = context.WithCancel(context.WithoutCancel(ctx))
	var accepting sync.WaitGroup
	for _, l := range s.listeners {
		accepting.Go(func() { s.accept(l) })
	}
	s.running.Go(func() { s.follow(s.ctx) })
	s.running.Go(func() { store.Every(s.ctx, sweepGap, s.sweep) })
	s.running.Go(func() { store.Every(s.ctx, sweepGap, s.checkGateways) })
	<-ctx.Done()
	s.ClosePorts()
	accepting.Wait()
	s.drain()
	cancel()
	s.running.Wait()
	return nil
}

func (s *Server) accept(l listener) {
	for {
		tcp, err := l.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			s.Log.Warn("an MQTT connection could not be accepted; is the limit of open files too low?", "error", err)
			time.Sleep(time.Second)
			continue
		}
		c, err := newConn(s, tcp, l.tls)
		if err != nil || !s.add(c) {
			_ = tcp.Close()
			continue
		}
		s.running.Go(c.signIn)
	}
}

func (s *Server) drain() {
	conns := s.all()
	step := max(minDrainStep, 1+len(conns)/max(1, int(s.drainFor/drainGap)))
	for i, c := range conns {
		if c.stop(endShutdown); (i+1)%step == 0 && i+1 < len(conns) {
			time.Sleep(drainGap)
		}
	}
}

func (s *Server) all() []*conn {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Keys(s.conns))
}

// uptime is the clock for silence: it is cheap to read and never jumps.
func (s *Server) uptime() time.Duration { return time.Since(s.started) }

// sweep ends the connections that were silent for too long. One pass a second costs far less than
// moving a timer for each report.
func (s *Server) sweep() {
	now := s.uptime()
	s.mu.RLock()
	defer s.mu.RUnlock()
	for c := range s.conns {
		if deadline := time.Duration(c.deadline.Load()); deadline != 0 && now > deadline {
			c.stop(c.overdue.Load())
		}
	}
}
