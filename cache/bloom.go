package cache

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"github.com/redis/go-redis/v9"

	"odograph/model"
)

const (
	bloomShards = 64
	// With these, about 1 in 1,000 unknown VINs is a "maybe", up to 3,000,000 vehicles.
	bloomBitsPerVIN = 16
	bloomProbes     = 6
	// A shard in Redis is its version as 19 digits, a colon, and its bits.
	bloomHeaderLength = 20
	minShardBytes     = 64
	maxShardBytes     = MaxValueSize - bloomHeaderLength
)

// Bloom is the filter of registered VINs. Each shard is written whole and names the registry
// version that it covers, so any node may write it in any order: an old shard is merely behind.
// Look-ups use this node's copies, and never say "no" from a shard that is missing or behind.
type Bloom struct {
	client  *Client
	shards  [bloomShards]atomic.Pointer[bloomShard]
	version atomic.Int64
}

type bloomShard struct {
	version int64
	bits    []byte
}

// NewBloom returns a filter that says "maybe" until it is loaded or rebuilt.
func NewBloom(client *Client) *Bloom { return &Bloom{client: client} }

// Version is the highest registry version that this node has seen.
func (b *Bloom) Version() int64 { return b.version.Load() }

// See takes note of a registry version that has been committed.
func (b *Bloom) See(version int64) { model.Raise(&b.version, version) }

// Announce is See for every node: it also copies the version to Redis.
func (b *Bloom) Announce(ctx context.Context, version int64) error {
	b.See(version)
	if copied, err := b.Announced(); err == nil && copied >= version {
		return nil
	}
	return b.client.mustLand(ctx, b.client.Redis.Eval(ctx, raiseScript, []string{RegistryVersionKey}, version).Err())
}

// Announced is the registry version in Redis, which Version then includes.
func (b *Bloom) Announced() (int64, error) {
	data, err := b.client.Get(RegistryVersionKey)
	if err != nil {
		return 0, err
	}
	version, err := strconv.ParseInt(string(data), 10, 64)
	b.See(version)
	return version, err
}

// Lacks is true only if no vehicle has the VIN, even one made a moment ago on another node.
// Only a "no" costs a round trip, to learn that the shard is not behind.
func (b *Bloom) Lacks(vin string) bool {
	hash := xxhash.Sum64String(vin)
	shard := b.shards[hash%bloomShards].Load()
	if shard == nil || shard.version < b.Version() || shard.has(hash) {
		return false
	}
	_, err := b.Announced()
	return err == nil && shard.version >= b.Version()
}

func (s *bloomShard) has(hash uint64) bool {
	for probe := range uint64(bloomProbes) {
		if at, mask := s.bit(hash, probe); s.bits[at]&mask == 0 {
			return false
		}
	}
	return true
}

// bit derives each probe from the parts of the hash that did not choose the shard.
func (s *bloomShard) bit(hash, probe uint64) (at uint64, mask byte) {
	n := (hash>>32 + probe*(hash>>6&(1<<26-1)|1)) % uint64(len(s.bits)*8)
	return n / 8, 1 << (n % 8)
}

// Rebuild replaces every shard. vins, about count of them, must include all that exist at the version.
func (b *Bloom) Rebuild(ctx context.Context, version int64, count int, vins iter.Seq[string]) error {
	var shards [bloomShards]bloomShard
	size := min(max(count*bloomBitsPerVIN/8/bloomShards, minShardBytes), maxShardBytes)
	for n := range shards {
		shards[n] = bloomShard{version, make([]byte, size)}
	}
	for vin := range vins {
		hash := xxhash.Sum64String(vin)
		shard := &shards[hash%bloomShards]
		for probe := range uint64(bloomProbes) {
			at, mask := shard.bit(hash, probe)
			shard.bits[at] |= mask
		}
	}
	pipe := b.client.Redis.Pipeline()
	for n := range shards {
		b.shards[n].Store(&shards[n])
		pipe.Set(ctx, BloomKey(n), append(fmt.Appendf(nil, "%019d:", version), shards[n].bits...), 0)
	}
	_, err := pipe.Exec(ctx)
	return err
}

// Load copies the shards that Redis has newer than this node, and tells whether Redis has them
// all at the present version. If not, the filter needs a Rebuild.
func (b *Bloom) Load(ctx context.Context) (whole bool, err error) {
	var headers [bloomShards]*redis.StringCmd
	pipe := b.client.Redis.Pipeline()
	for n := range headers {
		headers[n] = pipe.GetRange(ctx, BloomKey(n), 0, bloomHeaderLength)
	}
	if _, err := pipe.Exec(ctx); failed(err) {
		return false, err
	}
	for n, header := range headers {
		stored := parseShard([]byte(header.Val()))
		if stored == nil || stored.version < b.Version() {
			return false, nil
		}
		if own := b.shards[n].Load(); own != nil && own.version >= stored.version {
			continue
		}
		data, err := b.client.Redis.Get(ctx, BloomKey(n)).Bytes()
		if failed(err) {
			return false, err
		}
		b.shards[n].Store(parseShard(data))
	}
	return true, nil
}

// parseShard returns nil for what is not a shard.
func parseShard(data []byte) *bloomShard {
	if len(data) <= bloomHeaderLength {
		return nil
	}
	version, err := strconv.ParseInt(string(data[:bloomHeaderLength-1]), 10, 64)
	if err != nil {
		return nil
	}
	return &bloomShard{version, data[bloomHeaderLength:]}
}
