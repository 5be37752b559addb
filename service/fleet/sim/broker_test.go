package sim

import (
	"net"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/require"

	"odograph/service/fleet/sim/link"
)

// scriptedBroker lets a test play the server packet by packet, which the real one cannot be made to do.
type scriptedBroker struct {
	link.Broker
	t        *testing.T
	listener *net.TCPListener
}

type scriptedClient struct {
	net.Conn
	t    *testing.T
	name string
}

func newScriptedBroker(t *testing.T) *scriptedBroker {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	require.NoError(t, listener.SetDeadline(time.Now().Add(30*time.Second)))
	t.Cleanup(func() { _ = listener.Close() })
	return &scriptedBroker{Broker: link.Broker{Addr: listener.Addr().String()}, t: t, listener: listener}
}

func (b *scriptedBroker) accept(returnCode byte) *scriptedClient {
	conn, err := b.listener.Accept()
	require.NoError(b.t, err)
	require.NoError(b.t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	b.t.Cleanup(func() { _ = conn.Close() })
	c := &scriptedClient{Conn: conn, t: b.t}
	c.name = next[*packets.ConnectPacket](c).Username
	c.send(&packets.ConnackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Connack}, ReturnCode: returnCode})
	return c
}

// next skips packets of other kinds.
func next[P packets.ControlPacket](c *scriptedClient) P {
	for {
		packet, err := packets.ReadPacket(c)
		require.NoError(c.t, err)
		if wanted, ok := packet.(P); ok {
			return wanted
		}
	}
}

func (c *scriptedClient) send(packet packets.ControlPacket) { require.NoError(c.t, packet.Write(c)) }

func (c *scriptedClient) peek() *packets.PublishPacket { return next[*packets.PublishPacket](c) }

// take returns the next message, and acknowledges it.
func (c *scriptedClient) take() *packets.PublishPacket {
	message := c.peek()
	c.send(&packets.PubackPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Puback}, MessageID: message.MessageID})
	return message
}

func (c *scriptedClient) command(payload string) {
	c.send(&packets.PublishPacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Publish, Qos: 1},
		TopicName:   Topic(c.name, "commands"), MessageID: 1, Payload: []byte(payload),
	})
}
