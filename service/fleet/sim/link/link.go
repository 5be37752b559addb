// Package link is the MQTT client behind simulate, bench and replay.
//
// A Link promises that what it was given is published at QoS 1, in order, and published again after a lost
// connection until it is acknowledged. It has one goroutine and writes many messages with one system call, so that a
// load generator can share a machine with the server that it measures.
package link

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	// subscribeID is the one packet id that no PUBLISH uses.
	subscribeID = math.MaxUint16
	// MaxWindow is the most messages that MQTT's 16-bit packet ids can keep apart.
	MaxWindow = subscribeID - 1
)

var errNoAck = errors.New("nothing was acknowledged")

// Options describe a Link. The callbacks are optional, run on the link's goroutine, and must not block.
type Options struct {
	Broker Broker
	Login  Login
	// Window is how many messages may be unacknowledged.
	Window int
	// Patience is how long Await goes on waiting and reconnecting without a single acknowledgement.
	Patience time.Duration
	// Subscribe is a topic whose messages go to Received.
	Subscribe string
	Received  func(payload []byte)
	// Acked gets the tag that was given to Publish, and the time since then.
	Acked func(tag int, delay time.Duration)
	// Declined gets the tag of a message that the broker would not take. Setting it changes the link from MQTT 3.1.1,
	// which every broker speaks, to 5.0, in which an ack can say no. Such a link cannot subscribe.
	Declined func(tag int)
}

func (o *Options) version5() bool { return o.Declined != nil }

// Link is one client. One goroutine owns it and calls its methods.
type Link struct {
	opts     Options
	session  *session // nil while disconnected
	connects int
	lastID   uint16
	acks     chan struct{}

	mu      sync.Mutex
	unacked []message
	// packets holds the unacknowledged messages, encoded. Its bytes are never overwritten, so a write needs no lock.
	packets []byte
	unsent  int // how many bytes at the end of packets this session has yet to write
}

type message struct {
	id        uint16
	size, tag int
	at        time.Time
}

// New returns a Link that is not yet connected.
func New(opts Options) *Link {
	return &Link{opts: opts, acks: make(chan struct{}, 1)}
}

// Connect signs in. The next Flush sends again all that is unacknowledged.
func (l *Link) Connect(ctx context.Context) error {
	l.Cut()
	s, err := dial(ctx, l.opts)
	if err != nil {
		return err
	}
	l.session, l.unsent = s, len(l.packets)
	l.connects++
	go func() {
		s.err = l.read(s)
		s.cut()
		close(s.done)
	}()
	return nil
}

// Reconnects counts the sign-ins after the first.
func (l *Link) Reconnects() int { return max(0, l.connects-1) }

// Lost is closed when the present connection ends. It is nil while the link is disconnected.
func (l *Link) Lost() <-chan struct{} {
	if l.session == nil {
		return nil
	}
	return l.session.done
}

// Room is how many more messages the window takes.
func (l *Link) Room() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.opts.Window - len(l.unacked)
}

// Publish copies a message for the next Flush, connected or not. It returns false when the window is full.
func (l *Link) Publish(topic string, payload []byte, tag int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.unacked) >= l.opts.Window {
		return false
	}
	l.lastID = l.lastID%MaxWindow + 1
	before := len(l.packets)
	l.packets = appendPublish(l.packets, l.opts.version5(), l.lastID, topic, payload)
	size := len(l.packets) - before
	l.unsent += size
	l.unacked = append(l.unacked, message{id: l.lastID, size: size, tag: tag, at: time.Now()})
	return true
}

// Flush writes what was published. A failed write ends the connection, which Lost and Await then see.
func (l *Link) Flush() {
	if l.session == nil {
		return
	}
	l.mu.Lock()
	unsent := l.packets[len(l.packets)-l.unsent:]
	l.unsent = 0
	l.mu.Unlock()
	if len(unsent) > 0 && l.session.write(unsent) != nil {
		l.session.cut()
	}
}

// Await flushes, and returns once the link is connected and its window has that much room. It reconnects as needed.
func (l *Link) Await(ctx context.Context, room int) error {
	var retry *backoff.ExponentialBackOff
	var giveUp time.Time
	for {
		before := l.Room()
		err := l.awaitSession(ctx, room)
		if err == nil || ctx.Err() != nil || errors.Is(err, ErrRefused) || errors.Is(err, errNoAck) {
			return err
		}
		if retry == nil || l.Room() > before {
			retry, giveUp = NewBackOff(), time.Now().Add(l.opts.Patience)
		}
		if time.Now().After(giveUp) {
			return fmt.Errorf("%w for %s: %w", errNoAck, l.opts.Patience, err)
		}
		select {
		case <-time.After(retry.NextBackOff()):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Drain returns once every message has been acknowledged.
func (l *Link) Drain(ctx context.Context) error {
	if l.Room() == l.opts.Window {
		return nil
	}
	return l.Await(ctx, l.opts.Window)
}

// NewBackOff spaces attempts to reconnect, with jitter so that a fleet does not return in step.
func NewBackOff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 5 * time.Second,
	}
}

func (l *Link) awaitSession(ctx context.Context, room int) error {
	if l.session == nil {
		if err := l.Connect(ctx); err != nil {
			return err
		}
	}
	l.Flush()
	for s := l.session; ; {
		select {
		case <-s.done:
			l.session = nil
			return fmt.Errorf("the MQTT connection was lost: %w", s.err)
		default:
		}
		if l.Room() >= room {
			return nil
		}
		select {
		case <-l.acks:
		case <-s.done:
		case <-time.After(l.opts.Patience):
			return fmt.Errorf("%w for %s", errNoAck, l.opts.Patience)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Cut ends the connection without a word, as a lost signal does. Unacknowledged messages are kept.
func (l *Link) Cut() {
	if l.session != nil {
		l.session.cut()
		<-l.session.done
		l.session = nil
	}
}

// Close says goodbye and ends the connection.
func (l *Link) Close() {
	if l.session != nil {
		_ = l.session.write([]byte{packets.Disconnect << 4, 0}) // the connection ends either way
	}
	l.Cut()
}

func (l *Link) read(s *session) error {
	for {
		kind, err := s.await()
		if err != nil {
			return err
		}
		switch kind {
		case packets.Puback:
			err = l.readAck(s)
		case packets.Disconnect:
			err = errors.New("the broker ended it")
		default:
			err = l.readOther(s)
		}
		if err != nil {
			return err
		}
		if s.in.Buffered() == 0 { // one wake-up for a burst of acks
			select {
			case l.acks <- struct{}{}:
			default:
			}
		}
	}
}

// readAck relies on MQTT's rule that PUBACKs keep the order of their messages.
func (l *Link) readAck(s *session) error {
	id, taken, err := s.readPuback()
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.packets) == l.unsent || l.unacked[0].id != id {
		return fmt.Errorf("the broker acknowledged message %d out of order", id)
	}
	acked := l.unacked[0]
	l.unacked, l.packets = l.unacked[1:], l.packets[acked.size:]
	// Under the lock, so that Drain never returns ahead of the last callback.
	if !taken && l.opts.Declined != nil {
		l.opts.Declined(acked.tag)
	} else if l.opts.Acked != nil {
		l.opts.Acked(acked.tag, time.Since(acked.at))
	}
	return nil
}

func (l *Link) readOther(s *session) error {
	packet, err := packets.ReadPacketWithLimit(s.in, maxIncoming)
	if err != nil {
		return err
	}
	received, ok := packet.(*packets.PublishPacket)
	if !ok {
		return nil
	}
	if received.Qos > 0 {
		err = s.write([]byte{packets.Puback << 4, 2, byte(received.MessageID >> 8), byte(received.MessageID)})
	}
	if l.opts.Received != nil {
		l.opts.Received(received.Payload)
	}
	return err
}
