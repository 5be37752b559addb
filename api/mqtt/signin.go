package mqtt

import (
	"net"
	"slices"
	"time"

	v5 "github.com/eclipse/paho.golang/packets"

	"odograph/model"
	"odograph/service/fleet/ingest"
	"odograph/service/fleet/journal"
)

const (
	connectTimeout = 10 * time.Second
	maxConnect     = 16 << 10 // bytes; nobody is signed in yet
	maxClientID    = 128      // bytes that are recorded
	gatewayName    = "gateway"
)

// signIn takes a connection through its CONNECT, and hands it to a fresh goroutine.
func (c *conn) signIn() {
	h, rest, ok := c.readHello()
	if !ok {
		c.close()
		return
	}
	c.expect(0, nil)
	c.version, c.clientID, c.keepAlive = h.version, model.Clip(h.clientID, maxClientID), h.keepAlive*3/2
	c.outbound.window = h.window
	c.server.signIns <- struct{}{}
	who, refusal := c.admit(h)
	<-c.server.signIns
	c.reply(h.connack(refusal))
	if refusal != "" {
		c.record(journal.KindRefused, &who, string(refusal))
		c.close()
		return
	}
	c.Flush()
	if tcp, ok := c.socket.Conn.(*net.TCPConn); ok && h.keepAlive == 0 {
		// Nothing else would ever tell that this client is gone.
		_ = tcp.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: 5 * time.Minute})
	}
	c.feed(rest)
	c.server.running.Add(1)
	go c.serve()
}

// readHello also returns what the client sent behind its CONNECT without waiting.
func (c *conn) readHello() (h hello, rest []byte, ok bool) {
	if !c.passProxy() {
		return h, nil, false
	}
	// The first read takes all that came early, which the socket's own reading would pass by.
	for data := make([]byte, 0, max(256, len(c.socket.early))); ; {
		n, err := c.stream.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		p, size, bad := split(data, maxConnect)
		if size > 0 {
			h, ok = p.hello()
			return h, data[size:], ok
		}
		if err != nil || bad != nil || (len(data) > 0 && data[0] != v5.CONNECT<<4) {
			return h, nil, false
		}
		data = slices.Grow(data, 1)
	}
}

func (c *conn) admit(h hello) (ingest.Sender, ingest.Refusal) {
	s := c.server
	switch {
	case !h.supported:
		return ingest.Sender{}, refusedVersion
	case s.Journal.Failure() != nil:
		return ingest.Sender{}, refusedJournal
	case h.username == gatewayName:
		return ingest.Sender{}, c.admitGateway(h.password)
	}
	for !c.stopped() {
		changes := s.changes.Load()
		who, refusal := s.Ingest.SignIn(s.ctx, h.username, h.password)
		if refusal != "" || s.enter(c, who, changes) {
			return who, refusal
		}
	}
	return ingest.Sender{}, ingest.Unavailable
}

// enter makes c the vehicle's connection, unless the registry has changed since it was looked up:
// that change may have been meant to close it.
func (s *Server) enter(c *conn, who ingest.Sender, changes uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changes.Load() != changes {
		return false
	}
	if old := s.vehicles[who.VIN]; old != nil {
		old.stop(endReplaced)
	}
	c.id, c.own.Sender, s.vehicles[who.VIN] = s.Journal.NewConnectionID(), who, c
	c.record(journal.KindConnected, &who, "") // under the lock, so that the journal agrees on which came last
	return true
}

func (s *Server) leave(c *conn) {
	s.mu.Lock()
	delete(s.conns, c)
	delete(s.gateways, c)
	if s.vehicles[c.own.VIN] == c {
		delete(s.vehicles, c.own.VIN)
	}
	s.mu.Unlock()
	switch reason := c.ending.Load().reason; {
	case c.id == 0:
	case c.gateway == nil:
		c.record(journal.KindDisconnected, &c.own.Sender, reason)
	default:
		c.mu.Lock()
		carried := c.gateway.routes
		c.gateway.routes = nil
		c.mu.Unlock()
		for _, r := range carried {
			if busy := s.Journal.Busy(); busy != nil {
				<-busy // a whole fleet's events would overflow the queue
			}
			c.record(journal.KindDisconnected, &r.Sender, reason)
		}
	}
}
