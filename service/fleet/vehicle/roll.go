package vehicle

import (
	"context"
	"sync"

	"github.com/cespare/xxhash/v2"

	"odograph/model"
)

// roll finds the directory's entries by VIN. It takes no memory until a gateway needs it.
type roll struct {
	mu     sync.RWMutex
	listed listing
	// ids is by a VIN's hash, which takes a third of the room. It may name a vehicle that has been deleted,
	// or another with the same hash: find checks, and those few are answered by Profile.
	ids map[uint32]uint32
}

func vinHash(vin string) uint32 { return uint32(xxhash.Sum64String(vin)) }

// Identify is Profile for one who needs only the id, VIN, revision, department and whether it is
// enabled. It answers from the directory, so a gateway that brings a whole fleet causes no query.
func (s *Service) Identify(ctx context.Context, vin string) (model.Profile, error) {
	need := s.bloom.Version()
	e, version := s.roll.find(vin)
	if version < need {
		if listed, err := s.directory.current(ctx); err == nil {
			s.roll.update(listed)
			e, version = s.roll.find(vin)
		}
	}
	if e == nil || version < need { // it may have been made a moment ago, on another node
		return s.Profile(ctx, vin)
	}
	g := e.group.Value()
	return model.Profile{ID: int64(e.id), VIN: e.vin(), Revision: int64(e.revision), DeptID: g.dept, Enabled: g.enabled}, nil
}

// find returns the entry or nil, and the version that this is true of.
func (r *roll) find(vin string) (*entry, int64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if id, known := r.ids[vinHash(vin)]; known {
		page := r.listed.pages[id/pageSize]
		if at, found := searchPage(page, id); found && page[at].vin() == vin {
			return &page[at], r.listed.version
		}
	}
	return nil, r.listed.version
}

func (r *roll) update(to listing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if to.version <= r.listed.version {
		return
	}
	since := r.listed.version
	if r.ids == nil || len(r.ids) > 2*to.count {
		r.ids, since = make(map[uint32]uint32, to.count), 0
	}
	for e := range to.all() {
		if e.version > since {
			r.ids[vinHash(e.vin())] = e.id
		}
	}
	r.listed = to
}
