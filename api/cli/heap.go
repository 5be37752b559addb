package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"odograph/service/store"
)

// A collection is due after the garbage of garbageSeconds, within these bounds in bytes.
const (
	garbageSeconds         = 3
	minGarbage, maxGarbage = 32 << 20, 128 << 20
	minHeapPercent         = 15
)

// paceHeap has garbage collected sooner as the fleet grows. By default Go lets the heap double first,
// but nearly all of a large fleet's heap is tables that live for ever. GOGC takes precedence.
func paceHeap(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	heap, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}, 100
	var allocated uint64
	store.Every(ctx, time.Second, func() {
		metrics.Read(heap)
		garbage := min(max(garbageSeconds*(heap[1].Value.Uint64()-allocated), minGarbage), maxGarbage)
		allocated = heap[1].Value.Uint64()
		// Each change stops the world for a moment, so it goes in steps of five.
		if next := max(minHeapPercent, 5*int(20*garbage/max(heap[0].Value.Uint64(), garbage))); next != percent {
			percent = next
			debug.SetGCPercent(percent)
		}
	})
}
