package mqtt

import (
	"bytes"
	"testing"

	v5 "github.com/eclipse/paho.golang/packets"
	v3 "github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/require"

	"odograph/model"
)

// FuzzReader runs a client's bytes through every decoder, and holds the one for PUBLISH to Paho's results.
func FuzzReader(f *testing.F) {
	telemetry := filter{topic: "vehicles/VAN-1/telemetry", qos: 1}
	for _, seed := range [][]byte{
		encodePublish(4, telemetry, 7, []byte(`{"soc":5}`)),
		encodePublish(version5, telemetry, 7, []byte(`{"soc":5}`)),
		encoded((&v5.Publish{Topic: "t", Properties: &v5.Properties{ContentType: "json"}}).WriteTo),
		encoded((&v5.Connect{ProtocolName: "MQTT", ProtocolVersion: 5, WillFlag: true, WillProperties: &v5.Properties{}, Properties: &v5.Properties{ReceiveMaximum: new(uint16(2))}}).WriteTo),
		encoded((&v5.Subscribe{PacketID: 1, Subscriptions: []v5.SubOptions{{Topic: "#"}}, Properties: &v5.Properties{}}).WriteTo),
		[]byte("\x10\x0e\x00\x06MQIsdp\x03\x02\x00\x00\x00\x00\xc0\x00"),
		[]byte("\x82\x06\x00\x01\x00\x01#\x01\xa2\x05\x00\x01\x00\x01#"),
		[]byte("\x82\x05\x00\x01\x00\x09a"),
		[]byte("\x30\xff\xff\xff\x7f"),
		[]byte("\x30\xff\xff\xff\xff\x01"),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for {
			p, size, bad := split(data, model.MaxPacketBytes)
			if size == 0 {
				return
			}
			require.Nil(t, bad)
			_, incomplete, bad := split(data[:size-1], model.MaxPacketBytes)
			require.True(t, incomplete == 0 && bad == nil, "a packet that lacks a byte must be waited for")
			if h, ok := p.hello(); ok {
				h.connack("")
			}
			for _, version := range []byte{4, version5} {
				if filters, ok := p.filters(version); ok {
					p.answer(version, make([]byte, len(filters)))
				}
				if m, ok := p.publish(version); ok && p.kind == v5.PUBLISH {
					splitTopic(m.topic)
					requireSameAsPaho(t, version, data[:size], m)
				}
			}
			data = data[size:]
		}
	})
}

func requireSameAsPaho(t *testing.T, version byte, wire []byte, m publish) {
	var topic string
	var payload []byte
	if version == version5 {
		theirs, err := v5.ReadPacket(bytes.NewReader(wire))
		if err != nil {
			return // it also judges the properties
		}
		topic, payload = theirs.Content.(*v5.Publish).Topic, theirs.Content.(*v5.Publish).Payload
	} else {
		theirs, err := v3.ReadPacket(bytes.NewReader(wire))
		if err != nil {
			return // it also judges the topic's text
		}
		topic, payload = theirs.(*v3.PublishPacket).TopicName, theirs.(*v3.PublishPacket).Payload
	}
	require.Equal(t, topic, string(m.topic))
	require.Equal(t, string(payload), string(m.payload))
}
