package sim

import (
	"math"
	"sync/atomic"
	"time"
)

// bucketGrowth is the ratio of one bucket's bound to the last, and so the error of a percentile.
const bucketGrowth = 1.02

// Histogram counts delays from 1 µs to ten minutes in constant memory. It is safe for concurrent use.
type Histogram struct{ buckets [1024]atomic.Int64 }

// Add counts one delay.
func (h *Histogram) Add(delay time.Duration) {
	micros := max(1, float64(delay)/float64(time.Microsecond))
	h.buckets[min(len(h.buckets)-1, int(math.Ceil(math.Log(micros)/math.Log(bucketGrowth))))].Add(1)
}

// Count is how many delays were added.
func (h *Histogram) Count() int {
	var count int64
	for i := range h.buckets {
		count += h.buckets[i].Load()
	}
	return int(count)
}

// Percentile is a delay that p percent of those added did not exceed, or 0 when there are none.
func (h *Histogram) Percentile(p float64) time.Duration {
	left := int64(math.Ceil(float64(h.Count()) * p / 100))
	for i := 0; left > 0; i++ {
		if left -= h.buckets[i].Load(); left <= 0 {
			return time.Duration(math.Pow(bucketGrowth, float64(i)) * float64(time.Microsecond))
		}
	}
	return 0
}
