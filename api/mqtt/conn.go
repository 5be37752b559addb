package mqtt

import (
	"crypto/tls"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	v5 "github.com/eclipse/paho.golang/packets"

	"odograph/model"
	"odograph/service/fleet/ingest"
	"odograph/service/fleet/journal"
)

const (
	// Under load thousands of goroutines may hold a read buffer at once, so a large one goes only
	// to a connection whose last read needed it.
	smallBuffer = 1 << 10
	largeBuffer = 32 << 10
	// packetTimeout is how long a packet that has begun may make no progress, whatever the keep-alive.
	packetTimeout = 20 * time.Second

	vehicleBacklog = 256 << 10
	gatewayBacklog = 16 << 20
)

// conn is one client. Only its reading goroutine closes it; others ask for that with stop.
type conn struct {
	server *Server
	socket socket
	stream net.Conn // the socket, or TLS on top of it

	ending   atomic.Pointer[ending]
	deadline atomic.Int64           // the uptime at which silence ends it, or 0
	overdue  atomic.Pointer[ending] // how it then ends

	// Set at sign-in.
	peer      netip.Addr
	version   byte
	keepAlive time.Duration // with MQTT's half again
	id        journal.ConnectionID
	clientID  string
	gateway   *gateway // nil for a vehicle

	// For the reading goroutine alone.
	partial    []byte              // a packet that is not all there yet
	bulky      bool                // its last read was a large one
	unreleased map[uint16]struct{} // QoS 2 ids that await their PUBREL
	unwritten  sync.WaitGroup      // publishes on their way to disk

	recorded bool // the follower has met this connection's event; for that goroutine alone

	mu       sync.Mutex
	own      route
	out      []byte // replies that await Flush
	mute     bool   // nothing more may be sent: a report was lost, or the socket is closing
	outbound outbound
}

// route is a vehicle as one connection knows it.
type route struct {
	ingest.Sender
	commands filter // its subscription, if the topic is set
}

func newConn(s *Server, tcp *net.TCPConn, secure *tls.Config) (*conn, error) {
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil, err
	}
	c := &conn{server: s, socket: socket{Conn: tcp, raw: raw, maxBacklog: vehicleBacklog}}
	if err := raw.Control(func(fd uintptr) { c.socket.fd = fd }); err != nil {
		return nil, err
	}
	if peer, ok := tcp.RemoteAddr().(*net.TCPAddr); ok {
		c.peer = addressOf(peer)
	}
	if c.stream = &c.socket; secure != nil {
		c.stream = tls.Server(&c.socket, secure)
	}
	c.expect(connectTimeout, endNoConnect)
	return c, tcp.SetWriteBuffer(sendBuffer)
}

// stop makes the reading goroutine end the connection. The first reason given counts.
func (c *conn) stop(why *ending) {
	if c.ending.CompareAndSwap(nil, why) {
		c.socket.interrupt()
	}
}

func (c *conn) stopped() bool { return c.ending.Load() != nil }

// expect ends the connection if nothing arrives within the time. 0 waits for ever.
func (c *conn) expect(within time.Duration, otherwise *ending) {
	if within == 0 {
		c.deadline.Store(0)
		return
	}
	if c.overdue.Load() != otherwise {
		c.overdue.Store(otherwise)
	}
	c.deadline.Store(int64(c.server.uptime() + within))
}

func (c *conn) expectMore() {
	if len(c.partial) > 0 && (c.keepAlive == 0 || c.keepAlive > packetTimeout) {
		c.expect(packetTimeout, endCutOff)
	} else {
		c.expect(c.keepAlive, endKeepAlive)
	}
}

// serve runs on a goroutine of its own, whose stack has not been through the sign-in.
func (c *conn) serve() {
	if c.stream == net.Conn(&c.socket) {
		c.readPlain()
	} else {
		c.readStream()
	}
	c.close()
	c.server.running.Done()
}

// readStream reads through TLS, which holds its own buffer for each record.
func (c *conn) readStream() {
	buffer := make([]byte, smallBuffer)
	for c.awaitRoom() {
		n, err := c.stream.Read(buffer)
		if c.feed(buffer[:n]); err != nil {
			return
		}
	}
}

// awaitRoom holds the client back, by not reading, while the journal is behind. It reports whether to go on.
func (c *conn) awaitRoom() bool {
	for busy := c.server.Journal.Busy(); busy != nil && !c.stopped(); busy = c.server.Journal.Busy() {
		c.expect(0, nil) // the silence is not the client's
		<-busy
		c.expectMore()
	}
	return !c.stopped()
}

// feed handles every packet that data completes, and reports whether an ack is to follow.
func (c *conn) feed(data []byte) (acking bool) {
	if len(c.partial) > 0 {
		c.partial = append(c.partial, data...)
		data = c.partial
	}
	whole, replied := len(data), false
	for !c.stopped() {
		p, size, bad := split(data, model.MaxPacketBytes)
		if size > 0 && p.kind == v5.PUBLISH {
			acking, bad = acking || p.flags&6 != 0, c.published(p)
		} else if size > 0 {
			replied, bad = true, c.control(p)
		}
		if bad != nil {
			c.stop(bad)
		} else if data = data[size:]; size == 0 {
			break
		}
	}
	if len(data) < whole || len(c.partial) == 0 {
		c.partial = append([]byte(nil), data...)
	}
	if replied {
		c.Flush()
	}
	c.expectMore()
	return acking
}

// control handles every packet but a PUBLISH.
func (c *conn) control(p packet) *ending {
	id, hasID := p.id()
	switch {
	case p.kind == v5.PINGREQ:
		c.reply([]byte{v5.PINGRESP << 4, 0})
	case p.kind == v5.DISCONNECT:
		return endByClient
	case !hasID:
		return endMalformed
	case p.kind == v5.PUBREL:
		delete(c.unreleased, id)
		c.reply(newAck(v5.PUBCOMP, id).appendTo(make([]byte, 0, 4)))
	case p.kind == v5.PUBACK:
		c.commandAcked(id, len(p.body) == 2 || p.body[2] < v5.PubackUnspecifiedError)
	case p.kind == v5.SUBSCRIBE, p.kind == v5.UNSUBSCRIBE:
		return c.subscribed(p)
	default:
		return endMalformed
	}
	return nil
}

func (c *conn) reply(encoded []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.out = append(c.out, encoded...)
}

// Written queues the ack for a publish that is on disk. After one that is not, the client gets no
// ack at all, since a device sends again only what was unacknowledged when its connection ended.
func (c *conn) Written(token uint32, err error) {
	c.mu.Lock()
	if err == nil {
		c.out = ack(token).appendTo(c.out)
	} else {
		c.stop(endJournal)
		c.farewell()
	}
	c.mu.Unlock()
	c.unwritten.Done()
}

// Flush sends what is queued, without blocking.
func (c *conn) Flush() {
	c.mu.Lock()
	c.flush()
	c.mu.Unlock()
}

func (c *conn) flush() {
	if len(c.out) > 0 && !c.mute {
		_, _ = c.stream.Write(c.out) // the socket interrupts the reader when it fails
	}
	if c.out = c.out[:0]; cap(c.out) > 64 && (c.gateway == nil || cap(c.out) > sendBuffer) {
		c.out = nil
	}
}

// farewell sends what is queued, tells an MQTT 5 client why it ends, and then keeps silent.
func (c *conn) farewell() {
	if code := c.ending.Load().code; code != 0 && c.version == version5 && c.id != 0 {
		c.out = append(c.out, v5.DISCONNECT<<4, 2, code, 0)
	}
	c.flush()
	c.mute = true
}

// close lets the pending acks out, closes the socket and records the end.
func (c *conn) close() {
	if c.socket.stalled() {
		c.stop(endNotReading)
	}
	c.stop(endLost)
	c.unwritten.Wait()
	c.mu.Lock()
	c.farewell()
	c.mu.Unlock()
	c.server.leave(c)
	_ = c.stream.Close()
}

func (c *conn) record(kind journal.Kind, who *ingest.Sender, reason string) {
	event := journal.Connection{ID: c.id, Reason: reason, Address: c.peer.String(), ClientID: c.clientID, Gateway: c.gateway != nil}
	c.server.Ingest.Record(kind, who, event)
}
