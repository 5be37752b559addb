package mqtt

import (
	v5 "github.com/eclipse/paho.golang/packets"

	"odograph/service/fleet/ingest"
)

// subscribed answers a SUBSCRIBE or an UNSUBSCRIBE. Commands are all that there is to subscribe to.
func (c *conn) subscribed(p packet) (bad *ending) {
	filters, ok := p.filters(c.version)
	if !ok {
		return endMalformed
	}
	codes := make([]byte, len(filters))
	var apply []func()
	for i, f := range filters {
		vin, leaf := splitTopic([]byte(f.topic))
		wanted := filter{topic: "vehicles/" + string(vin) + "/" + commandsTopic, qos: min(f.qos, 1)}
		if codes[i] = wanted.qos; p.kind == v5.UNSUBSCRIBE {
			wanted = filter{}
		}
		switch level := string(leaf); {
		case level != commandsTopic && level != "#" && level != "+", string(vin) == "+" && c.gateway == nil:
			codes[i] = v5.SubackNotauthorized
		case string(vin) == "+":
			apply = append(apply, func() { c.subscribeAll(wanted) })
		default:
			r, refusal := c.routeFor(vin)
			if refusal == "" {
				apply = append(apply, func() { c.subscribe(r, wanted) })
			} else if codes[i] = v5.SubackNotauthorized; refusal == ingest.Unavailable {
				return endUnavailable
			} else if c.gateway == nil {
				bad = endForbidden
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.out = append(c.out, p.answer(c.version, codes)...) // before any command
	for _, change := range apply {
		change()
	}
	return bad
}

func (c *conn) subscribe(r *route, to filter) {
	if r.commands = to; to.topic != "" {
		c.server.Commands.Wake(r.VIN)
	}
}

func (c *conn) subscribeAll(to filter) {
	if c.gateway.all = nil; to.topic == "" {
		return
	}
	c.gateway.all = &to
	for vin := range c.gateway.routes {
		c.server.Commands.Wake(vin)
	}
}

// subscription returns the route to a vehicle and the topic for its commands, or nil. The caller holds c.mu.
func (c *conn) subscription(vin string) (*route, filter) {
	r := &c.own
	if c.gateway != nil {
		r = c.gateway.routes[vin]
	}
	switch {
	case r == nil || c.stopped():
	case r.commands.topic != "":
		return r, r.commands
	case c.gateway != nil && c.gateway.all != nil:
		return r, filter{topic: "vehicles/" + vin + "/" + commandsTopic, qos: c.gateway.all.qos}
	}
	return nil, filter{}
}
