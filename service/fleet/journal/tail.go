package journal

import (
	"cmp"
	"slices"
	"sync"
)

const tailBytes = 48 << 20

// tail holds the newest batches, decoded once, until all of this node's readers have had them.
// A reader that falls further behind than tailBytes reads from the stream instead.
type tail struct {
	mu      sync.Mutex
	batches []*Batch // in order, perhaps with gaps
	bytes   int
	last    uint64        // the newest sequence known to be stored
	changed chan struct{} // closed when last rises
	readers map[*Reader]struct{}
}

func (t *tail) init() {
	t.changed, t.readers = make(chan struct{}), map[*Reader]struct{}{}
}

func (t *tail) add(seq uint64, message []byte, entriesHint int) {
	batch, err := decodeBatch(seq, message, entriesHint)
	t.mu.Lock()
	defer t.mu.Unlock()
	// A batch that cannot be decoded is left for its readers to fetch and report.
	if at, found := t.find(seq); err == nil && !found {
		t.batches = slices.Insert(t.batches, at, batch)
		t.bytes += batch.size
		t.trim()
	}
	t.raise(seq)
}

// reach records that the stream has got as far as seq.
func (t *tail) reach(seq uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.raise(seq)
}

func (t *tail) raise(seq uint64) {
	if seq > t.last {
		close(t.changed)
		t.last, t.changed = seq, make(chan struct{})
	}
}

func (t *tail) newest() uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last
}

func (t *tail) find(seq uint64) (int, bool) {
	return slices.BinarySearchFunc(t.batches, seq, func(b *Batch, seq uint64) int { return cmp.Compare(b.Seq, seq) })
}

func (t *tail) trim() {
	slowest := ^uint64(0)
	for r := range t.readers {
		slowest = min(slowest, r.Position())
	}
	for len(t.batches) > 0 && (t.batches[0].Seq <= slowest || t.bytes > tailBytes) {
		t.bytes -= t.batches[0].size
		t.batches[0], t.batches = nil, t.batches[1:]
	}
}

// after returns the unbroken run of batches that follows seq, up to about limit bytes. When there
// is none, missing says how many stored batches come before the next one held here; if that is 0
// too, changed closes when there is more.
func (t *tail) after(seq uint64, limit int) (run []*Batch, missing uint64, changed <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.trim()
	at, _ := t.find(seq + 1)
	for _, b := range t.batches[at:] {
		if b.Seq != seq+1 || limit <= 0 {
			return run, b.Seq - seq - 1, nil
		}
		run, seq, limit = append(run, b), b.Seq, limit-b.size
	}
	return run, max(t.last, seq) - seq, t.changed
}

func (t *tail) join(r *Reader) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readers[r] = struct{}{}
}

func (t *tail) leave(r *Reader) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.readers, r)
	t.trim()
}
