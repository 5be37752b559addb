package lastknown

import (
	"slices"
	"time"
	"unique"

	"odograph/model"
	"odograph/service/fleet/journal"
)

// ReasonNodeLost ends the connections of a process that died.
const ReasonNodeLost = "node_lost"

// SetAsideWindow is how long a count of set-aside reports outlives the last of them.
const SetAsideWindow = 24 * time.Hour

// Presence is what the journal says of a vehicle apart from its fields.
type Presence struct {
	SeenAt     int64                // when anything last arrived, in epoch milliseconds; 0 if never
	Connection journal.ConnectionID // 0 unless one is open

	setAside *[]SetAsideCount              // nil for most vehicles
	last     unique.Handle[lastConnection] // shared, since a whole fleet has only a few different ones
}

// SetAside returns a count for each reason, those that no longer stand too.
func (p *Presence) SetAside() []SetAsideCount {
	if p.setAside == nil {
		return nil
	}
	return *p.setAside
}

type lastConnection struct {
	node, ended string
	gateway     bool
}

// SetAsideCount counts a vehicle's set-aside reports of one reason.
type SetAsideCount struct {
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
	LastAt int64  `json:"lastAt"`
	// Seq and Entry are the place in the journal of the last one, so that none is counted twice.
	Seq   uint64 `json:"seq"`
	Entry int    `json:"entry"`
}

// Current tells whether the count still stands at now, in epoch milliseconds.
func (c SetAsideCount) Current(now int64) bool { return now-c.LastAt < SetAsideWindow.Milliseconds() }

// LastConnection returns the node of the newest connection and, if it is over, why it ended.
func (p *Presence) LastConnection() (node, ended string) {
	last := p.newest()
	return last.node, last.ended
}

func (p *Presence) newest() lastConnection {
	if p.last == (unique.Handle[lastConnection]{}) {
		return lastConnection{}
	}
	return p.last.Value()
}

// Apply takes in the batch's entry i, which is about this vehicle.
func (p *Presence) Apply(batch *journal.Batch, i int) {
	e := &batch.Entries[i]
	switch e.Kind {
	case journal.KindReport:
		p.see(e.At)
	case journal.KindSetAside:
		p.see(e.At)
		var aside struct{ Reason string }
		if e.Decode(&aside) == nil {
			p.count(SetAsideCount{Reason: aside.Reason, Count: 1, LastAt: e.At, Seq: batch.Seq, Entry: i})
		}
	case journal.KindConnected:
		var c journal.Connection
		ownIsOpen := p.Connection != 0 && !p.newest().gateway
		if e.Decode(&c) == nil && (!c.Gateway || !ownIsOpen) {
			p.Connection, p.last = c.ID, unique.Make(lastConnection{node: c.Node, gateway: c.Gateway})
		}
	case journal.KindDisconnected:
		var c journal.Connection
		if e.Decode(&c) == nil && c.ID == p.Connection {
			p.end(c.Reason)
		}
	default:
	}
}

// see keeps the newest arrival, unless that is so far ahead that the clock must have been wrong.
func (p *Presence) see(at int64) {
	if at > p.SeenAt || p.SeenAt-at > model.MaxReportTimeAhead.Milliseconds() {
		p.SeenAt = at
	}
}

// Concerns tells whether the entry is one for Apply.
func Concerns(e *journal.Entry) bool {
	switch e.Kind {
	case journal.KindReport, journal.KindSetAside, journal.KindConnected, journal.KindDisconnected:
		return e.Vehicle != 0
	default:
		return false
	}
}

// LoseNode ends the connection if the dead process held it.
func (p *Presence) LoseNode(gone journal.NodeGone) {
	if p.Connection != 0 && p.Connection.Run() == gone.Run {
		p.end(ReasonNodeLost)
	}
}

func (p *Presence) end(reason string) {
	node, _ := p.LastConnection()
	p.Connection, p.last = 0, unique.Make(lastConnection{node: node, ended: reason})
}

func (p *Presence) count(next SetAsideCount) {
	i := slices.IndexFunc(p.SetAside(), func(c SetAsideCount) bool { return c.Reason == next.Reason })
	if i < 0 {
		p.setAside = new(append(p.SetAside(), next))
		return
	}
	held := &p.SetAside()[i]
	if next.Seq < held.Seq || next.Seq == held.Seq && next.Entry <= held.Entry {
		return
	}
	if held.Current(next.LastAt) {
		next.Count += held.Count
	}
	*held = next
}
