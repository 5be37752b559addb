package journal

import "encoding/binary"

// Connection describes a sign-in, its refusal or its end.
//
// A vehicle's connection is that of its last KindConnected entry, and a KindDisconnected entry ends
// it only if their ids match. A gateway counts as connected for a vehicle from its first use of that
// vehicle's topics, but does not replace a connection of the vehicle's own.
//
// It has a binary form: a whole fleet connects at once, and several readers decode each event.
type Connection struct {
	ID                              ConnectionID // 0 for a refusal
	Reason, Node, Address, ClientID string
	Gateway                         bool
}

// ConnectionID is unique among all nodes, and never 0.
type ConnectionID int64

// Run identifies the process that holds the connection.
func (id ConnectionID) Run() int32 { return int32(id >> 32) }

func (c *Connection) texts() [4]*string {
	return [...]*string{&c.Reason, &c.Node, &c.Address, &c.ClientID}
}

// AddConnection appends a KindConnected, KindDisconnected or KindRefused entry.
func (es Entries) AddConnection(kind Kind, vehicle int64, vin string, at int64, c Connection) Entries {
	var flags uint64
	if c.Gateway {
		flags = 1
	}
	data := binary.AppendUvarint(binary.AppendUvarint(make([]byte, 0, 256), uint64(c.ID)), flags)
	for _, text := range c.texts() {
		data = append(binary.AppendUvarint(data, uint64(len(*text))), *text...)
	}
	return append(es.head(kind, vehicle, vin, at, len(data)), data...)
}

func (c *Connection) decode(data []byte) error {
	in := decoder{rest: data}
	c.ID, c.Gateway = ConnectionID(in.number()), in.number()&1 != 0
	for _, text := range c.texts() {
		*text = string(in.take(in.number()))
	}
	if in.damaged {
		return errDamaged
	}
	return nil
}
