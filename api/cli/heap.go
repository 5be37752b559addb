package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"odograph/service/store"
)

const (
	heapRoom       = 64 << 20 // bytes of garbage between two collections
	minHeapPercent = 30
)

// paceHeap has garbage collected sooner as the fleet grows. By default Go lets the heap double first,
// but nearly all of a large fleet's heap is tables that live for ever. GOGC takes precedence.
func paceHeap(ctx context.Context) error {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	live, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 100
	store.Every(ctx, time.Second/4, func() {
		metrics.Read(live)
		// Each change stops the world for a moment, so it goes in steps of five.
		if next := max(minHeapPercent, 5*int(20*heapRoom/max(live[0].Value.Uint64(), heapRoom))); next != percent {
			percent = next
			debug.SetGCPercent(percent)
		}
	})
	return nil
}
