package inspect

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"

	"github.com/redis/go-redis/v9"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

const (
	sampleSize    = 10_000 // keys of each master
	wholeKeyspace = math.MaxInt
	scanStep      = 500
	keysShown     = 15
	keyOverhead   = 72 // bytes that a real Redis spends on a key with an expiry, beside its name and value
)

var (
	errNotClearable = model.NotFound("no_such_cache", "there is no cache %q that can be cleared", "不存在可清除的缓存 %q")
	errUnreachable  = model.Unavailable("redis_unreachable", "a Redis master does not answer", "有 Redis 主节点无响应")
)

// Keys describes a sample of the keys.
type Keys struct {
	Sampled         int       `json:"sampled"`
	Complete        bool      `json:"complete" doc:"The sample is every key."`
	Kinds           []KeyKind `json:"kinds"`
	Biggest         []BigKey  `json:"biggest"`
	BytesPerVehicle int64     `json:"bytesPerVehicle" doc:"One key of each kind that a vehicle has; 0 until vehicles report."`
	Findings        []Finding `json:"findings"`

	large, lasting examples
}

// KeyKind is the part of the sample that belongs to one named cache.
type KeyKind struct {
	Name      string `json:"name"`
	Pattern   string `json:"pattern"`
	Clearable bool   `json:"clearable"`
	Keys      int64  `json:"keys"`
	Bytes     int64  `json:"bytes"`
}

// BigKey is a key and the memory that it takes.
type BigKey struct {
	Key    string `json:"key"`
	Server string `json:"server"`
	Bytes  int64  `json:"bytes"`
}

type examples struct {
	count int
	names []string
}

func (e *examples) add(name string) {
	if e.count++; len(e.names) < 5 && !slices.Contains(e.names, name) {
		e.names = append(e.names, name)
	}
}

// secretLike matches what may be a token or a phone number in another program's key.
var secretLike = regexp.MustCompile(`[\w+/=.@-]{20,}|\d{7,}`)

// shownName is what may be shown of a key's name.
func shownName(key string, withVINs bool) string {
	switch kind := cache.KindOf(key); {
	case kind.Name == "":
		return model.Clip(secretLike.ReplaceAllString(key, "*"), 100)
	case kind.Is(cache.Private), kind.Is(cache.PerVehicle) && !withVINs:
		return kind.Pattern
	}
	return key
}

func showsVINs(ctx context.Context) bool { return model.ScopeOf(ctx, "vehicle:list").All }

// Keys samples the keys of every master.
func (s *Service) Keys(ctx context.Context) (*Keys, error) {
	keys, err := s.scan(ctx, sampleSize, showsVINs(ctx))
	keys.Findings = inLanguageOf(ctx, keys.findings())
	return keys, err
}

func (s *Service) scan(ctx context.Context, limit int, withVINs bool) (*Keys, error) {
	k := &Keys{Biggest: []BigKey{}}
	for _, kind := range append(slices.Clone(cache.Kinds), cache.Kind{Name: "other", Pattern: "*"}) {
		k.Kinds = append(k.Kinds, KeyKind{Name: kind.Name, Pattern: kind.Pattern, Clearable: kind.Is(cache.Clearable)})
	}
	var err error
	k.Complete, err = s.eachKeys(ctx, "*", limit, func(master cache.Member, keys []string) error {
		pipe := master.Client.Pipeline()
		ttls, lengths, usages := make([]*redis.DurationCmd, len(keys)), make([]*redis.IntCmd, len(keys)), make([]*redis.IntCmd, len(keys))
		for i, key := range keys {
			ttls[i], lengths[i] = pipe.PTTL(ctx, key), pipe.StrLen(ctx, key)
			if usages[i] = new(redis.IntCmd); !s.cache.Embedded() {
				usages[i] = pipe.MemoryUsage(ctx, key)
			}
		}
		if _, err := pipe.Exec(ctx); !answered(err) { // a key may be no string, or have moved
			return err
		}
		for i, key := range keys {
			if ttls[i].Err() == nil && ttls[i].Val() != -2 { // -2: gone; -1: no expiry
				bytes := cmp.Or(usages[i].Val(), int64(len(key))+lengths[i].Val()+keyOverhead)
				k.add(BigKey{key, master.Address, bytes}, cmp.Or(lengths[i].Val(), bytes), ttls[i].Val() == -1, withVINs)
			}
		}
		return nil
	})
	for i, kind := range cache.Kinds {
		if sampled := k.Kinds[i]; kind.Is(cache.PerVehicle) && sampled.Keys > 0 {
			k.BytesPerVehicle += sampled.Bytes / sampled.Keys
		}
	}
	return k, err
}

func (k *Keys) add(key BigKey, valueBytes int64, lasting, withVINs bool) {
	kind := cache.KindOf(key.Key)
	sum := &k.Kinds[slices.IndexFunc(k.Kinds, func(sum KeyKind) bool { return sum.Name == cmp.Or(kind.Name, "other") })]
	k.Sampled, sum.Keys, sum.Bytes = k.Sampled+1, sum.Keys+1, sum.Bytes+key.Bytes
	key.Key = shownName(key.Key, withVINs)
	if valueBytes > cache.MaxValueSize {
		k.large.add(key.Key)
	}
	if lasting && !kind.Is(cache.Lasting) {
		k.lasting.add(key.Key)
	}
	at, _ := slices.BinarySearchFunc(k.Biggest, key, func(a, b BigKey) int { return cmp.Compare(b.Bytes, a.Bytes) })
	if at < keysShown {
		k.Biggest = slices.Insert(k.Biggest[:min(len(k.Biggest), keysShown-1)], at, key)
	}
}

// eachKeys visits about limit keys of each master, since one SCAN covers only one, and tells whether they were all.
func (s *Service) eachKeys(ctx context.Context, pattern string, limit int, visit func(cache.Member, []string) error) (complete bool, err error) {
	members, err := s.servers.Members(ctx)
	step := int64(scanStep)
	if s.cache.Embedded() {
		step = 0 // all at once: its cursor is an offset, which deletes would shift
	}
	complete = true
	for _, member := range members {
		for cursor, seen := uint64(0), 0; member.Master && err == nil; {
			var keys []string
			keys, cursor, err = member.Client.Scan(ctx, cursor, pattern, step).Result()
			for some := range slices.Chunk(keys[:min(len(keys), limit-seen)], scanStep) {
				err = cmp.Or(err, visit(member, some))
			}
			if seen += len(keys); cursor == 0 || seen >= limit {
				complete = complete && cursor == 0 && seen <= limit
				break
			}
		}
	}
	if err != nil {
		return false, errUnreachable.Because(err)
	}
	return complete, nil
}

// Cleared is the outcome of clearing a cache.
type Cleared struct {
	Deleted int64 `json:"deleted"`
}

// Clear deletes one named cache from every master. Nodes let go of their own copies within three seconds.
func (s *Service) Clear(ctx context.Context, name string) (cleared Cleared, err error) {
	at := slices.IndexFunc(cache.Kinds, func(kind cache.Kind) bool { return kind.Name == name && kind.Is(cache.Clearable) })
	if at < 0 {
		return cleared, errNotClearable.With(model.Clip(name, 64))
	}
	_, err = s.eachKeys(ctx, cache.Kinds[at].Pattern, wholeKeyspace, func(master cache.Member, keys []string) error {
		pipe := master.Client.Pipeline()
		for _, key := range keys {
			pipe.Unlink(ctx, key) // one each, since they lie in different slots
		}
		_, err := pipe.Exec(ctx)
		s.cache.ForgetLocally(keys...)
		cleared.Deleted += int64(len(keys))
		return err
	})
	if err == nil && cache.Kinds[at].Is(cache.Versioned) {
		err = s.db.Change(ctx, func(*store.Tx) error { return nil })
	}
	audit.Record(ctx, "cache "+name, nil, cleared)
	return cleared, err
}
