package mqtt

import (
	"bytes"
	"crypto/rand"
	"io"
	"math"
	"time"

	v5 "github.com/eclipse/paho.golang/packets"
	v3 "github.com/eclipse/paho.mqtt.golang/packets"

	"odograph/model"
	"odograph/service/fleet/ingest"
)

// The rarer packets go through Paho's codecs, one for MQTT 5 and one for the versions before.
// This file hides the difference.

// hello is what matters of a CONNECT.
type hello struct {
	version                      byte
	supported                    bool
	clientID, username, password string
	keepAlive                    time.Duration
	window                       uint16 // how many unacknowledged commands the client takes
}

func (p packet) hello() (h hello, ok bool) {
	h.window = math.MaxUint16
	if p.kind != v5.CONNECT {
		return h, false
	}
	if bytes.HasPrefix(p.body, []byte("\x00\x04MQTT\x05")) {
		c := v5.Connect{Properties: &v5.Properties{}}
		if c.Unpack(bytes.NewBuffer(p.body)) != nil {
			return h, false
		}
		if most := c.Properties.ReceiveMaximum; most != nil && *most > 0 {
			h.window = *most
		}
		h.version, h.supported, h.keepAlive = version5, c.Properties.AuthMethod == "", time.Duration(c.KeepAlive)*time.Second
		h.clientID, h.username, h.password = c.ClientID, c.Username, string(c.Password)
		return h, true
	}
	var c v3.ConnectPacket
	if c.Unpack(bytes.NewReader(p.body)) != nil {
		return h, false
	}
	c.CleanSession = true    // a request for a session is ignored, so it needs no client id
	c.ProtocolVersion &= 127 // Mosquitto's bridges set the top bit
	verdict := c.Validate()
	h.supported, h.keepAlive = verdict != v3.ErrRefusedBadProtocolVersion, time.Duration(c.Keepalive)*time.Second
	h.version, h.clientID, h.username, h.password = min(c.ProtocolVersion, 4), c.ClientIdentifier, c.Username, string(c.Password)
	return h, verdict != v3.ErrProtocolViolation
}

func (h hello) connack(refusal ingest.Refusal) []byte {
	old, current := refusalCodes(refusal)
	if h.version != version5 {
		return []byte{v5.CONNACK << 4, 2, 0, old}
	}
	properties := &v5.Properties{
		MaximumPacketSize: new(uint32(model.MaxPacketBytes)), SessionExpiryInterval: new(uint32(0)),
		SubIDAvailable: new(byte(0)), SharedSubAvailable: new(byte(0)),
	}
	if h.clientID == "" {
		properties.AssignedClientID = rand.Text()
	}
	return encoded((&v5.Connack{ReasonCode: current, Properties: properties}).WriteTo)
}

// filter is one topic of a SUBSCRIBE or an UNSUBSCRIBE.
type filter struct {
	topic string
	qos   byte
}

func (p packet) filters(version byte) (filters []filter, ok bool) {
	var topics []string
	var err error
	switch body := bytes.NewBuffer(p.body); {
	case p.kind == v5.SUBSCRIBE && version == version5:
		s := v5.Subscribe{Properties: &v5.Properties{}}
		err = s.Unpack(body)
		for _, option := range s.Subscriptions {
			filters = append(filters, filter{option.Topic, option.QoS})
		}
	case p.kind == v5.SUBSCRIBE:
		s := v3.SubscribePacket{FixedHeader: v3.FixedHeader{RemainingLength: len(p.body)}}
		err = s.Unpack(body)
		for i, qos := range s.Qoss {
			filters = append(filters, filter{s.Topics[i], qos})
		}
	case version == version5:
		u := v5.Unsubscribe{Properties: &v5.Properties{}}
		err = u.Unpack(body)
		topics = u.Topics
	default:
		var u v3.UnsubscribePacket
		err = u.Unpack(body)
		topics = u.Topics
	}
	for _, topic := range topics {
		filters = append(filters, filter{topic: topic})
	}
	return filters, err == nil && len(filters) > 0
}

// answer encodes the SUBACK or UNSUBACK to p, from MQTT 5 reason codes.
func (p packet) answer(version byte, codes []byte) []byte {
	id, _ := p.id()
	switch {
	case p.kind == v5.SUBSCRIBE && version == version5:
		return encoded((&v5.Suback{PacketID: id, Reasons: codes, Properties: &v5.Properties{}}).WriteTo)
	case p.kind == v5.SUBSCRIBE:
		for i := range codes {
			codes[i] = min(codes[i], v5.SubackUnspecifiederror)
		}
		return encodedV3(&v3.SubackPacket{FixedHeader: v3.FixedHeader{MessageType: v3.Suback}, MessageID: id, ReturnCodes: codes})
	case version == version5:
		return encoded((&v5.Unsuback{PacketID: id, Reasons: codes, Properties: &v5.Properties{}}).WriteTo)
	default:
		return newAck(v5.UNSUBACK, id).appendTo(nil)
	}
}

func encodePublish(version byte, to filter, id uint16, payload []byte) []byte {
	if version == version5 {
		return encoded((&v5.Publish{Topic: to.topic, QoS: to.qos, PacketID: id, Payload: payload, Properties: &v5.Properties{}}).WriteTo)
	}
	return encodedV3(&v3.PublishPacket{FixedHeader: v3.FixedHeader{MessageType: v3.Publish, Qos: to.qos}, TopicName: to.topic, MessageID: id, Payload: payload})
}

// A codec fails only on a topic or a size that this package never gives it.
func encoded(writeTo func(io.Writer) (int64, error)) []byte {
	var b bytes.Buffer
	_, _ = writeTo(&b)
	return b.Bytes()
}

func encodedV3(p v3.ControlPacket) []byte {
	return encoded(func(w io.Writer) (int64, error) { return 0, p.Write(w) })
}
