package mqtt

import (
	"bytes"
	"encoding/binary"

	v5 "github.com/eclipse/paho.golang/packets"
)

// Packets are framed here, and those that come with every report are read and written here too:
// Paho's codecs allocate for each, and as much as a packet claims.

const version5 = 5

// packet points into the bytes that were read.
type packet struct {
	kind, flags byte
	body        []byte
}

// split takes the first packet off data. A size of 0 without an ending means that it is not all there yet.
func split(data []byte, limit int) (p packet, size int, bad *ending) {
	if len(data) < 2 {
		return p, 0, nil
	}
	length, n := binary.Uvarint(data[1:min(len(data), 5)])
	switch size = 1 + n + int(length); {
	case n == 0 && len(data) >= 5:
		return p, 0, endMalformed
	case size > limit:
		return p, 0, endTooLarge
	case n == 0 || size > len(data):
		return p, 0, nil
	}
	return packet{kind: data[0] >> 4, flags: data[0] & 15, body: data[1+n : size]}, size, nil
}

// id returns the packet identifier that an ack starts with.
func (p packet) id() (uint16, bool) {
	if len(p.body) < 2 {
		return 0, false
	}
	return binary.BigEndian.Uint16(p.body), true
}

type publish struct {
	qos            byte
	id             uint16
	topic, payload []byte
}

func (p packet) publish(version byte) (m publish, ok bool) {
	m.qos = p.flags >> 1 & 3
	if m.qos == 3 || len(p.body) < 2 {
		return m, false
	}
	end := 2 + int(binary.BigEndian.Uint16(p.body))
	if end > len(p.body) {
		return m, false
	}
	m.topic, m.payload = p.body[2:end], p.body[end:]
	if m.qos > 0 {
		if m.id, _ = (packet{body: m.payload}).id(); m.id == 0 {
			return m, false
		}
		m.payload = m.payload[2:]
	}
	if version == version5 { // no property of a PUBLISH matters here
		length, n := binary.Uvarint(m.payload)
		if n <= 0 || length > uint64(len(m.payload)-n) {
			return m, false
		}
		m.payload = m.payload[n+int(length):]
	}
	return m, true
}

// The last level of each topic.
const (
	telemetryTopic = "telemetry"
	resultsTopic   = "results"
	commandsTopic  = "commands"
)

// splitTopic reads vehicles/{vin}/{leaf}. For any other topic, leaf is empty.
func splitTopic(topic []byte) (vin, leaf []byte) {
	rest, ok := bytes.CutPrefix(topic, []byte("vehicles/"))
	at := bytes.IndexByte(rest, '/')
	if !ok || at < 0 {
		return nil, nil
	}
	return rest[:at], rest[at+1:]
}

// ack is a PUBACK, PUBREC or PUBCOMP in the form of a journal token: reason, kind and packet id.
// The zero ack is the silence that answers QoS 0.
type ack uint32

func newAck(kind byte, id uint16) ack { return ack(kind)<<16 | ack(id) }

func (m publish) ack() ack {
	switch m.qos {
	case 1:
		return newAck(v5.PUBACK, m.id)
	case 2:
		return newAck(v5.PUBREC, m.id)
	}
	return 0
}

// because adds an MQTT 5 reason code.
func (a ack) because(code byte) ack { return a | ack(code)<<24 }

func (a ack) appendTo(dst []byte) []byte {
	switch code, kind := byte(a>>24), byte(a>>16); {
	case kind == 0:
		return dst
	case code == 0:
		return append(dst, kind<<4, 2, byte(a>>8), byte(a))
	default:
		return append(dst, kind<<4, 3, byte(a>>8), byte(a), code)
	}
}
