package cache

import (
	"iter"
	"sync/atomic"
)

// Counters tell which tier answered a cache's reads.
type Counters struct{ Local, Redis, Database atomic.Int64 }

// Counters returns the counters of the cache with that name.
func (c *Client) Counters(name string) *Counters {
	counters, _ := c.counters.LoadOrStore(name, &Counters{})
	return counters.(*Counters)
}

// AllCounters yields each cache's name and counters, in no order.
func (c *Client) AllCounters() iter.Seq2[string, *Counters] {
	return func(yield func(string, *Counters) bool) {
		c.counters.Range(func(name, counters any) bool { return yield(name.(string), counters.(*Counters)) })
	}
}
