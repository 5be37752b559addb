package link

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	v5 "github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	keepAlive = 60 * time.Second
	// ioTimeout is long because a broker under a reconnect storm, or with a slow disk, is slow but alive.
	ioTimeout   = 30 * time.Second
	maxIncoming = 256 << 10
	pubackSize  = 4
)

// ErrRefused marks a sign-in that the broker turned down. Trying again with the same login will not help.
var ErrRefused = errors.New("the MQTT sign-in was refused")

// Broker says where an MQTT broker listens.
type Broker struct {
	Addr string      // host:port
	TLS  *tls.Config // nil for plain TCP
}

// Login is what a client presents in its CONNECT.
type Login struct{ ClientID, Username, Password string }

// session is one signed-in network connection.
type session struct {
	conn net.Conn
	in   *bufio.Reader
	done chan struct{} // closed when the reader has ended
	err  error         // why it ended; read only after done
}

func dial(ctx context.Context, o Options) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	dialContext := (&net.Dialer{}).DialContext
	if o.Broker.TLS != nil {
		dialContext = (&tls.Dialer{Config: o.Broker.TLS}).DialContext
	}
	conn, err := dialContext(ctx, "tcp", o.Broker.Addr)
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn, in: bufio.NewReaderSize(conn, max(64, o.Window*pubackSize)), done: make(chan struct{})}
	stop := context.AfterFunc(ctx, s.cut)
	if o.version5() {
		err = s.signIn5(o.Login)
	} else {
		err = s.signIn(o.Login)
	}
	if err == nil && o.Subscribe != "" {
		err = s.subscribe(o.Subscribe)
	}
	if !stop() {
		err = fmt.Errorf("no answer from the MQTT broker at %s: %w", o.Broker.Addr, ctx.Err())
	}
	if err != nil {
		s.cut()
		return nil, err
	}
	return s, nil
}

func (s *session) signIn(login Login) error {
	connect := packets.ConnectPacket{
		FixedHeader:  packets.FixedHeader{MessageType: packets.Connect},
		ProtocolName: "MQTT", ProtocolVersion: 4, CleanSession: true, Keepalive: uint16(keepAlive / time.Second),
		ClientIdentifier: login.ClientID,
		UsernameFlag:     login.Username != "", Username: login.Username,
		PasswordFlag: login.Password != "", Password: []byte(login.Password),
	}
	if err := connect.Write(s.conn); err != nil {
		return err
	}
	reply, err := packets.ReadPacketWithLimit(s.in, maxIncoming)
	ack, ok := reply.(*packets.ConnackPacket)
	switch {
	case err != nil:
		return fmt.Errorf("no MQTT reply from %s: %w", s.conn.RemoteAddr(), err)
	case !ok:
		return fmt.Errorf("%s does not speak MQTT", s.conn.RemoteAddr())
	case ack.ReturnCode == packets.Accepted:
		return nil
	case ack.ReturnCode == packets.ErrRefusedServerUnavailable:
		return errors.New("the MQTT broker is unavailable")
	}
	return fmt.Errorf("%w for %q: %s", ErrRefused, login.Username, packets.ConnackReturnCodes[ack.ReturnCode])
}

func (s *session) signIn5(login Login) error {
	connect := v5.Connect{
		ProtocolName: "MQTT", ProtocolVersion: 5, CleanStart: true, KeepAlive: uint16(keepAlive / time.Second),
		ClientID: login.ClientID, UsernameFlag: true, Username: login.Username, PasswordFlag: true, Password: []byte(login.Password),
	}
	if _, err := connect.WriteTo(s.conn); err != nil {
		return err
	}
	if first, err := s.in.Peek(1); err != nil || first[0]>>4 != v5.CONNACK {
		return fmt.Errorf("%s does not answer in MQTT 5", s.conn.RemoteAddr())
	}
	reply, err := v5.ReadPacket(s.in)
	if err != nil {
		return err
	}
	switch ack := reply.Content.(*v5.Connack); ack.ReasonCode {
	case v5.ConnackSuccess:
		return nil
	case v5.ConnackBadUsernameOrPassword, v5.ConnackNotAuthorized:
		return fmt.Errorf("%w for %q", ErrRefused, login.Username)
	default:
		return fmt.Errorf("the MQTT broker is unavailable: %s", ack.Reason())
	}
}

// subscribe does not wait for the SUBACK: a broker may deliver waiting messages first, and the reader takes both.
func (s *session) subscribe(topic string) error {
	p := packets.SubscribePacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Subscribe, Qos: 1},
		MessageID:   subscribeID, Topics: []string{topic}, Qoss: []byte{1},
	}
	return p.Write(s.conn)
}

// await returns the type of the next packet without consuming it, and pings while the line is quiet.
func (s *session) await() (byte, error) {
	for pinged := false; ; pinged = true {
		if s.in.Buffered() == 0 {
			_ = s.conn.SetReadDeadline(time.Now().Add(keepAlive / 2)) // fails only when closed, as Peek then does
		}
		first, err := s.in.Peek(1)
		if err == nil {
			return first[0] >> 4, nil
		}
		if pinged || !errors.Is(err, os.ErrDeadlineExceeded) {
			return 0, err
		}
		if err := s.write([]byte{packets.Pingreq << 4, 0}); err != nil {
			return 0, err
		}
	}
}

// readPuback bypasses the codecs, which allocate five times for what is usually four bytes.
func (s *session) readPuback() (id uint16, taken bool, err error) {
	_, _ = s.in.Discard(1) // await has seen it
	size, err := binary.ReadUvarint(s.in)
	if err != nil {
		return 0, false, err
	}
	if size < 2 || size > maxIncoming {
		return 0, false, errors.New("the broker sent a malformed PUBACK")
	}
	body, err := s.in.Peek(min(int(size), 3))
	if err != nil {
		return 0, false, err
	}
	id, taken = binary.BigEndian.Uint16(body), size == 2 || body[2] < v5.PubackUnspecifiedError
	_, err = s.in.Discard(int(size))
	return id, taken, err
}

func (s *session) write(packet []byte) error {
	_ = s.conn.SetWriteDeadline(time.Now().Add(ioTimeout)) // fails only when closed, as Write then does
	_, err := s.conn.Write(packet)
	return err
}

func (s *session) cut() { _ = s.conn.Close() }

// appendPublish encodes a QoS 1 PUBLISH in place. MQTT's remaining length is an unsigned varint.
func appendPublish(out []byte, version5 bool, id uint16, topic string, payload []byte) []byte {
	var properties []byte
	if version5 {
		properties = []byte{0} // their length
	}
	out = append(out, packets.Publish<<4|1<<1)
	out = binary.AppendUvarint(out, uint64(2+len(topic)+2+len(properties)+len(payload)))
	out = binary.BigEndian.AppendUint16(out, uint16(len(topic)))
	out = append(out, topic...)
	out = binary.BigEndian.AppendUint16(out, id)
	return append(append(out, properties...), payload...)
}
