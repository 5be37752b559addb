package ingest

import (
	"maps"
	"sync"
	"sync/atomic"
)

// Stats are this node's counts since it started. The maps are by reason.
type Stats struct {
	Reports, Connected              int64
	SetAside, Refused, Disconnected map[string]int64
}

type counters struct {
	reports, connected              atomic.Int64
	setAside, refused, disconnected tally
}

// Stats returns the counts.
func (s *Service) Stats() Stats {
	c := &s.counts
	return Stats{
		Reports: c.reports.Load(), Connected: c.connected.Load(),
		SetAside: c.setAside.read(), Refused: c.refused.read(), Disconnected: c.disconnected.read(),
	}
}

type tally struct {
	mu     sync.Mutex
	counts map[string]int64
}

func (t *tally) add(reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int64{}
	}
	t.counts[reason]++
}

func (t *tally) read() map[string]int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts)
}
