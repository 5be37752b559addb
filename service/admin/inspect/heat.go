package inspect

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/cache"
)

const (
	keysCounted = 2000
	heatWindow  = time.Minute
)

// HotKey is a key that this node sends many commands for.
type HotKey struct {
	Key       string  `json:"key"`
	PerSecond float64 `json:"perSecond" doc:"Estimated from one command in sixteen, over the last one to two minutes."`
}

// heat counts the keys of sampled commands. Redis itself counts a key's use only under an LFU policy.
type heat struct {
	mu             sync.Mutex
	counts, older  map[string]int
	began, rotated time.Time // of older, and of counts
}

func newHeat() *heat { return &heat{counts: map[string]int{}, began: time.Now(), rotated: time.Now()} }

// keyPositions names the commands that are counted. In any other, that place may hold a password.
var keyPositions = map[string]int{"get": 1, "getex": 1, "getdel": 1, "getbit": 1, "getrange": 1, "set": 1, "setnx": 1, "unlink": 1, "eval": 3, "evalsha": 3}

func (h *heat) count(cmd redis.Cmder) {
	at, args := keyPositions[cmd.Name()], cmd.Args()
	if at == 0 || at >= len(args) {
		return
	}
	key, _ := args[at].(string)
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.rotated) > heatWindow {
		h.older, h.counts, h.began, h.rotated = h.counts, map[string]int{}, h.rotated, time.Now()
	}
	if h.counts[key]++; len(h.counts) <= keysCounted {
		return
	}
	// The Misra-Gries step: a key with over one in keysCounted of all commands outlasts it.
	for key := range h.counts {
		if h.counts[key]--; h.counts[key] == 0 {
			delete(h.counts, key)
		}
	}
}

func (h *heat) hottest(withVINs bool) []HotKey {
	h.mu.Lock()
	counts, seconds := maps.Clone(h.counts), time.Since(h.began).Seconds()
	for key, count := range h.older {
		counts[key] += count
	}
	h.mu.Unlock()
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count < 3 }) // fewer samples are chance
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	hot := []HotKey{}
	for _, key := range keys[:min(len(keys), keysShown)] {
		hot = append(hot, HotKey{shownName(key, withVINs), float64(counts[key]*cache.SampleOneIn) / seconds})
	}
	return hot
}
