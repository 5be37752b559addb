package apitest

import (
	"maps"
	"net"
	"os"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/require"
)

// Secret is the secret that NewVehicle gives a vehicle.
func Secret(vin string) string { return "secret-of-" + vin }

// NewVehicle registers a vehicle that Connect can sign in.
func (s *Server) NewVehicle(vin string, fields ...Object) Reply {
	s.t.Helper()
	body := Object{"vin": vin, "secret": Secret(vin)}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	return s.Admin.Post("/vehicles", body)
}

// Drain waits until all that was acknowledged has reached history and state.
func (s *Server) Drain() {
	s.t.Helper()
	Eventually(s.t, "the backlog is 0", func() bool { return s.Anonymous().Get("/health").Int("historyBacklog") == 0 })
}

// Device is a bare MQTT 3.1.1 client. It sends and reads only when told to, so a test decides
// what is acknowledged and how a connection ends.
type Device struct {
	net.Conn
	VIN string // whose topics it uses; a gateway sets it

	t      testing.TB
	lastID uint16
	early  []*packets.PublishPacket // commands that came while it waited for something else
}

// Dial opens a connection that has not signed in, until the test ends.
func (s *Server) Dial() *Device {
	s.t.Helper()
	conn, err := net.Dial("tcp", s.MQTT)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return &Device{Conn: conn, t: s.t}
}

// Connect signs in a vehicle that NewVehicle has registered.
func (s *Server) Connect(vin string) *Device {
	s.t.Helper()
	return s.ConnectAs(vin, Secret(vin))
}

// ConnectAs signs in with any credentials, and fails the test if they are refused.
func (s *Server) ConnectAs(username, password string) *Device {
	s.t.Helper()
	d := s.Dial()
	require.Zero(s.t, d.SignIn(username, password, 0), "%s was refused", username)
	return d
}

// SignIn returns the code of the CONNACK. keepAlive is in seconds.
func (d *Device) SignIn(username, password string, keepAlive uint16) byte {
	d.t.Helper()
	d.VIN = username
	d.Send(&packets.ConnectPacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Connect}, ProtocolName: "MQTT", ProtocolVersion: 4,
		CleanSession: true, Keepalive: keepAlive, ClientIdentifier: "test-device",
		UsernameFlag: true, Username: username, PasswordFlag: true, Password: []byte(password),
	})
	return Expect[*packets.ConnackPacket](d).ReturnCode
}

// Send writes a packet.
func (d *Device) Send(p packets.ControlPacket) {
	d.t.Helper()
	require.NoError(d.t, p.Write(d.Conn))
}

// Next reads a packet, waiting up to a minute.
func (d *Device) Next() (packets.ControlPacket, error) {
	if err := d.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		return nil, err
	}
	return packets.ReadPacket(d.Conn)
}

// Expect reads a packet that must be a P. Commands that come first are kept for Command.
func Expect[P packets.ControlPacket](d *Device) P {
	d.t.Helper()
	for {
		next, err := d.Next()
		require.NoError(d.t, err)
		if p, ok := next.(P); ok {
			return p
		}
		command, ok := next.(*packets.PublishPacket)
		require.True(d.t, ok, "unexpected packet: %s", next)
		d.early = append(d.early, command)
	}
}

// Publication returns a QoS 1 PUBLISH with the next packet id, for a topic such as "telemetry".
func (d *Device) Publication(topic, payload string) *packets.PublishPacket {
	d.lastID = d.lastID%65535 + 1
	return &packets.PublishPacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Publish, Qos: 1},
		TopicName:   "vehicles/" + d.VIN + "/" + topic, MessageID: d.lastID, Payload: []byte(payload),
	}
}

// Publish sends the payloads, several at a time, and waits for their acks, which must come in order.
func (d *Device) Publish(topic string, payloads ...string) {
	d.t.Helper()
	var waiting []uint16
	for i, payload := range payloads {
		p := d.Publication(topic, payload)
		d.Send(p)
		for waiting = append(waiting, p.MessageID); len(waiting) > 1000 || (i+1 == len(payloads) && len(waiting) > 0); waiting = waiting[1:] {
			require.Equal(d.t, waiting[0], Expect[*packets.PubackPacket](d).MessageID)
		}
	}
}

// Report publishes telemetry. Follow it with Server.Drain before reading history.
func (d *Device) Report(payloads ...string) {
	d.t.Helper()
	d.Publish("telemetry", payloads...)
}

// Subscribe asks for a topic at QoS 1, and returns the code of the SUBACK.
func (d *Device) Subscribe(topic string) byte {
	d.t.Helper()
	d.Send(&packets.SubscribePacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Subscribe, Qos: 1}, MessageID: 1, Topics: []string{topic}, Qoss: []byte{1},
	})
	return Expect[*packets.SubackPacket](d).ReturnCodes[0]
}

// Listen subscribes to the vehicle's commands.
func (d *Device) Listen() *Device {
	d.t.Helper()
	require.EqualValues(d.t, 1, d.Subscribe("vehicles/"+d.VIN+"/commands"))
	return d
}

// Command waits for the next command, and returns it with the function that acknowledges it.
func (d *Device) Command() (command Reply, ack func()) {
	d.t.Helper()
	if len(d.early) == 0 {
		d.early = append(d.early, Expect[*packets.PublishPacket](d))
	}
	p := d.early[0]
	d.early = d.early[1:]
	return Reply{Body: p.Payload, t: d.t, of: p.TopicName}, func() {
		d.Send(&packets.PubackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Puback}, MessageID: p.MessageID})
	}
}

// ExpectClosed waits for the server to close the connection, with no packet before that.
func (d *Device) ExpectClosed() {
	d.t.Helper()
	p, err := d.Next()
	require.Error(d.t, err, "unexpected packet: %v", p)
	require.NotErrorIs(d.t, err, os.ErrDeadlineExceeded, "the connection stayed open")
}
