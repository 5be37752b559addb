package mqtt

import (
	"maps"
	"time"

	"odograph/service/fleet/command"
)

// maxUnacked bounds the commands that one connection has yet to acknowledge, whatever it says it can take.
const maxUnacked = 1024

// outbound is a connection's commands on their way. The connection's lock guards it.
type outbound struct {
	window  uint16
	lastID  uint16
	unacked map[uint16]command.Delivery // by packet id
	waiting []command.Delivery          // for room in the window
	// held has the deadline of each command that this connection has been given. The database learns
	// of an ack only later, and at QoS 0 never, so the courier may bring the same one again.
	held    map[int64]time.Time
	pruneAt int // the size of held at which the overdue are dropped
}

// each calls visit, with the lock held, for the vehicle's own connection or else for each gateway.
func (s *Server) each(vin string, visit func(*conn)) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	locked := func(c *conn) {
		c.mu.Lock()
		defer c.mu.Unlock()
		visit(c)
	}
	if c := s.vehicles[vin]; c != nil {
		locked(c)
		return
	}
	for c := range s.gateways {
		locked(c)
	}
}

// Connected tells whether the vehicle has a connection to this node, its own or a gateway's.
func (s *Server) Connected(vin string) (connected bool) {
	s.each(vin, func(c *conn) {
		connected = connected || !c.stopped() && (c.gateway == nil || c.gateway.routes[vin] != nil)
	})
	return connected
}

// Listening returns the vehicle's id if a connection to this node has subscribed to its commands, and else 0.
func (s *Server) Listening(vin string) (id int64) {
	s.each(vin, func(c *conn) {
		if r, _ := c.subscription(vin); r != nil {
			id = r.ID
		}
	})
	return id
}

// Deliver sends a command to the connections that listen for it, without blocking.
func (s *Server) Deliver(d command.Delivery) {
	s.each(d.VIN, func(c *conn) {
		o := &c.outbound
		if _, held := o.held[d.ID]; held {
			return
		}
		if r, _ := c.subscription(d.VIN); r == nil {
			return
		}
		if o.held == nil {
			o.held, o.unacked = map[int64]time.Time{}, map[uint16]command.Delivery{}
		}
		if len(o.held) >= o.pruneAt {
			now := s.Clock()
			maps.DeleteFunc(o.held, func(_ int64, deadline time.Time) bool { return deadline.Before(now) })
			o.pruneAt = 2*len(o.held) + 8
		}
		o.held[d.ID], o.waiting = d.Deadline, append(o.waiting, d)
		c.sendCommands()
		c.flush()
	})
}

// sendCommands fills the window. Those that can no longer be sent leave the queue wherever they stand first in it.
func (c *conn) sendCommands() {
	for o := &c.outbound; len(o.waiting) > 0; o.waiting = o.waiting[1:] {
		d := o.waiting[0]
		r, to := c.subscription(d.VIN)
		switch {
		case r == nil || r.ID != d.Vehicle || !c.server.Clock().Before(d.Deadline):
			delete(o.held, d.ID)
		case to.qos == 0:
			c.out = append(c.out, encodePublish(c.version, to, 0, d.Payload)...)
		case len(o.unacked) >= int(min(o.window, maxUnacked)):
			return
		default:
			for o.lastID++; o.lastID == 0 || o.unacked[o.lastID].ID != 0; {
				o.lastID++
			}
			o.unacked[o.lastID] = d
			c.out = append(c.out, encodePublish(c.version, to, o.lastID, d.Payload)...)
		}
	}
}

// commandAcked handles a PUBACK. An MQTT 5 client may use one to say that it did not take the command.
func (c *conn) commandAcked(packetID uint16, taken bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := &c.outbound
	d, known := o.unacked[packetID]
	if !known {
		return
	}
	delete(o.unacked, packetID)
	if taken {
		c.server.Commands.Delivered(d)
	}
	c.sendCommands()
}
