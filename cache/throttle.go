package cache

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/model"
)

// leaseScript takes up to ARGV[3] events of a limit. It returns how many, and the period's remaining time.
var leaseScript = redis.NewScript(`
local granted = math.min(tonumber(ARGV[3]), tonumber(ARGV[1]) - tonumber(redis.call('GET', KEYS[1]) or '0'))
if granted > 0 then redis.call('INCRBY', KEYS[1], granted) end
if redis.call('PTTL', KEYS[1]) < 0 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
return {math.max(granted, 0), redis.call('PTTL', KEYS[1])}`)

// Throttle limits requests across nodes without a Redis call for each: a node leases a hundredth
// of a caller's limit at a time. It never lets more through than the limit; with several nodes,
// what they have leased and not used is lost for that period.
type Throttle struct {
	client *Client
	name   string
	rate   model.Rate
	leases Memory[*lease]
}

type lease struct {
	mu    sync.Mutex
	left  int64
	spent bool // the whole limit is used up
	until time.Time
}

// NewThrottle makes a throttle that gives each caller the rate.
func NewThrottle(client *Client, name string, rate model.Rate) *Throttle {
	return &Throttle{client: client, name: name, rate: rate, leases: NewMemory[*lease](50_000, 0)}
}

// Take counts one request, or returns how long the caller must wait.
func (t *Throttle) Take(ctx context.Context, caller string) (wait time.Duration, err error) {
	l, found := t.leases.Get(caller)
	if !found {
		l = t.leases.SetIfAbsent(caller, &lease{})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.left == 0 && !l.spent || !time.Now().Before(l.until) {
		if err := t.renew(ctx, caller, l); err != nil {
			return 0, err
		}
	}
	if l.spent {
		return max(time.Until(l.until), time.Millisecond), nil
	}
	l.left--
	return 0, nil
}

func (t *Throttle) renew(ctx context.Context, caller string, l *lease) error {
	return t.client.Volatile(func(r redis.UniversalClient) error {
		reply, err := leaseScript.Run(ctx, r, []string{LimitKey(caller, t.name)},
			t.rate.Count, t.rate.Per.Milliseconds(), min(max(t.rate.Count/100, 1), 100_000)).Int64Slice()
		if err == nil {
			l.left, l.spent, l.until = reply[0], reply[0] == 0, time.Now().Add(time.Duration(reply[1])*time.Millisecond)
		}
		return err
	})
}
