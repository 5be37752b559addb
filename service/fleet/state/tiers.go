package state

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/cache"
	"odograph/model"
	"odograph/service/fleet/lastknown"
	"odograph/service/fleet/live"
	"odograph/service/store"
)

// The tiers that can answer a read.
const (
	sourceNone     = "none" // the vehicle has never reported
	sourceRedis    = "redis"
	sourceConsumer = "consumer"
	sourceDatabase = "database"
)

const (
	// patience is how long a read waits for a consumer that is behind or being taken over.
	patience = 500 * time.Millisecond
	// maxRowReads bounds the reads of last known rows at one time, which leaves the pool to others.
	maxRowReads = 4
)

var errNoTier = model.Unavailable("state_unavailable",
	"neither Redis, the state consumer nor the database has this state at present; try again shortly",
	"Redis、状态消费者和数据库目前都无法提供该状态，请稍后重试")

// reading is one vehicle's state on its way through the tiers.
type reading struct {
	live.Vehicle
	viewed uint64 // the view had read the journal at least this far
	best   snapshot
	source string
}

// behind tells whether the live view has seen a report that the best answer so far lacks.
func (r *reading) behind() bool { return r.best.seq < r.Seq }

// offer passes over a snapshot of a report that the view would have seen and has not: Redis has kept
// that from another installation, or from before a backup was restored.
func (r *reading) offer(s snapshot, source string) {
	if foreign := r.Seq < s.seq && s.seq <= r.viewed; s.id == r.ID && s.seq > r.best.seq && !foreign {
		r.best, r.source = s, source
	}
}

// fetch finds the newest snapshot of each vehicle. It goes on to the next tier only for those still behind.
func (r *Reader) fetch(ctx context.Context, readings []reading) error {
	r.fromRedis(readings)
	if len(stillBehind(readings)) > 0 {
		r.fromSlowerTiers(ctx, readings)
	}
	for i := range readings {
		switch reading := &readings[i]; {
		case reading.source == sourceRedis:
			r.tiers.Redis.Add(1)
		case reading.source == sourceConsumer:
			r.tiers.Local.Add(1)
		case reading.source == sourceDatabase:
			r.tiers.Database.Add(1)
		case reading.behind():
			return errNoTier
		default:
			reading.best, reading.source = snapshotOf(reading.ID, 0, nil), sourceNone
		}
	}
	return nil
}

func (r *Reader) fromRedis(readings []reading) {
	gets := make([]*redis.StringCmd, len(readings))
	r.redis.Share(func(b *cache.Batch) {
		for i := range readings {
			gets[i] = b.Get(cache.LatestKey(readings[i].VIN))
		}
	})
	for i, get := range gets {
		if text, err := get.Bytes(); err == nil {
			readings[i].offer(parseSnapshot(text), sourceRedis)
		}
	}
}

func (r *Reader) fromSlowerTiers(ctx context.Context, readings []reading) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	triedRows := false
	for pause := time.Millisecond; ; pause *= 2 {
		if !r.fromConsumer(waiting, stillBehind(readings)) && !triedRows {
			triedRows = true
			r.fromRows(ctx, stillBehind(readings))
		}
		if len(stillBehind(readings)) == 0 || !store.Pause(waiting, pause) {
			return
		}
	}
}

// fromConsumer tells whether the consumer answered. If it did, the rows have nothing newer.
func (r *Reader) fromConsumer(ctx context.Context, behind []*reading) bool {
	for len(behind) > 0 {
		answers, err := ask(ctx, r.journal, idsOf(behind))
		if err != nil || len(answers) == 0 {
			return false
		}
		for i, h := range answers {
			behind[i].offer(snapshotOf(behind[i].ID, h.Seq, h.State), sourceConsumer)
		}
		behind = behind[len(answers):]
	}
	return true
}

func (r *Reader) fromRows(ctx context.Context, behind []*reading) {
	ctx, cancel := context.WithTimeout(ctx, 4*patience)
	defer cancel()
	if r.rowReads.Acquire(ctx, 1) != nil {
		return
	}
	defer r.rowReads.Release(1)
	// A failure leaves the readings behind, which the reply then says.
	_ = r.table.LoadSome(ctx, idsOf(behind), func(v model.VehicleChange, record lastknown.Record) {
		s := snapshotOf(v.ID, record.Seq, record.State)
		for _, reading := range behind {
			reading.offer(s, sourceDatabase)
		}
	})
}

func stillBehind(readings []reading) (behind []*reading) {
	for i := range readings {
		if readings[i].behind() {
			behind = append(behind, &readings[i])
		}
	}
	return behind
}

func idsOf(readings []*reading) []int64 {
	ids := make([]int64, len(readings))
	for i, r := range readings {
		ids[i] = r.ID
	}
	return ids
}
