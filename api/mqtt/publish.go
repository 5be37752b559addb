package mqtt

import (
	"bytes"

	v5 "github.com/eclipse/paho.golang/packets"

	"odograph/service/fleet/ingest"
)

// published takes a report or a command's result. Every ack waits its turn in the journal, also
// one with nothing to write, so that none overtakes another.
func (c *conn) published(p packet) *ending {
	m, ok := p.publish(c.version)
	if !ok {
		return endMalformed
	}
	vin, leaf := splitTopic(m.topic)
	isReport := string(leaf) == telemetryTopic
	if !isReport && string(leaf) != resultsTopic {
		return endBadTopic
	}
	r, refusal := c.routeFor(vin)
	switch {
	case refusal == ingest.Unavailable:
		return endUnavailable
	case refusal != "" && (c.gateway == nil || c.version != version5):
		return endForbidden // before MQTT 5, an ack could only say that it was stored
	}
	var err error
	c.unwritten.Add(1)
	switch {
	case refusal != "":
		err = c.server.Journal.Append(nil, c, uint32(m.ack().because(v5.PubackNotAuthorized)))
	case m.qos == 2 && c.repeated(m.id):
		err = c.server.Journal.Append(nil, c, uint32(m.ack()))
	case isReport:
		err = c.server.Ingest.Report(&r.Sender, m.payload, c, uint32(m.ack()))
	default:
		err = c.server.Commands.Answered(r.ID, r.VIN, m.payload, c, uint32(m.ack()))
	}
	if err != nil {
		c.unwritten.Done()
		return endJournal
	}
	return nil
}

// routeFor returns the vehicle that a topic names, if this connection may speak for it.
func (c *conn) routeFor(vin []byte) (*route, ingest.Refusal) {
	switch {
	case c.gateway != nil:
		return c.carry(vin)
	case string(vin) == c.own.VIN, len(vin) == len(c.own.VIN) && bytes.EqualFold(vin, []byte(c.own.VIN)):
		return &c.own, ""
	}
	return nil, ingest.OutOfScope
}

// repeated notes a QoS 2 publish, and tells whether it has been taken before.
func (c *conn) repeated(id uint16) bool {
	if c.unreleased == nil {
		c.unreleased = map[uint16]struct{}{}
	}
	_, known := c.unreleased[id]
	c.unreleased[id] = struct{}{}
	return known
}
