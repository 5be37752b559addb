package cache

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/model"
)

// Limit allows so many events in a period that starts with the first of them.
type Limit struct {
	Key string // from LimitKey
	model.Rate
	// Logged, if set, returns how many such events the database has on record in the last period,
	// and the age of the oldest. The limit then holds even after Redis has lost its count.
	Logged func(ctx context.Context) (count int, age time.Duration, err error)
}

// Refusal names the limit that was reached.
type Refusal struct {
	Limit Limit
	Wait  time.Duration
}

// takeScript takes ARGV[1] events from every key or from none. Each key has four arguments:
// its limit, its period, and a count with its remaining time to raise the key to first.
// It returns the position of the limit that refuses for longest, or 0, and the wait.
var takeScript = redis.NewScript(`
local refused, longest = 0, 0
for i, key in ipairs(KEYS) do
  local used, logged = tonumber(redis.call('GET', key) or '0'), tonumber(ARGV[i*4])
  if logged > used then
    redis.call('SET', key, logged, 'PX', math.max(redis.call('PTTL', key), tonumber(ARGV[i*4+1])))
    used = logged
  end
  if used >= tonumber(ARGV[i*4-2]) then
    local wait = math.max(redis.call('PTTL', key), 1)
    if wait > longest then refused, longest = i, wait end
  end
end
if refused == 0 and ARGV[1] ~= '0' then
  for i, key in ipairs(KEYS) do
    redis.call('INCRBY', key, ARGV[1])
    if redis.call('PTTL', key) < 0 then redis.call('PEXPIRE', key, ARGV[i*4-1]) end
  end
end
return {refused, longest}`)

var refundScript = redis.NewScript(`
for _, key in ipairs(KEYS) do
  if redis.call('DECR', key) <= 0 then redis.call('DEL', key) end
end
return 1`)

// Take counts one event against all the limits at once, or against none if one is reached.
// Their keys must be of one group. It works while Redis is down.
func (c *Client) Take(ctx context.Context, limits ...Limit) (*Refusal, error) {
	args := limitArgs(1, limits)
	for i, limit := range limits {
		if limit.Logged == nil {
			continue
		}
		count, age, err := limit.Logged(ctx)
		if err != nil {
			return nil, err
		}
		args[i*4+3], args[i*4+4] = count, max((limit.Per-age).Milliseconds(), 1)
	}
	return c.runLimits(ctx, limits, args)
}

// Peek tells whether a limit is known to be reached, without counting and without the database.
func (c *Client) Peek(ctx context.Context, limits ...Limit) (*Refusal, error) {
	return c.runLimits(ctx, limits, limitArgs(0, limits))
}

// Refund gives back an event that Take counted.
func (c *Client) Refund(ctx context.Context, limits ...Limit) error {
	return c.Volatile(func(r redis.UniversalClient) error { return refundScript.Run(ctx, r, limitKeys(limits)).Err() })
}

func (c *Client) runLimits(ctx context.Context, limits []Limit, args []any) (*Refusal, error) {
	var reply []int64
	err := c.Volatile(func(r redis.UniversalClient) (err error) {
		reply, err = takeScript.Run(ctx, r, limitKeys(limits), args...).Int64Slice()
		return err
	})
	if err != nil || reply[0] == 0 {
		return nil, err
	}
	return &Refusal{Limit: limits[reply[0]-1], Wait: time.Duration(reply[1]) * time.Millisecond}, nil
}

func limitArgs(events int, limits []Limit) []any {
	args := []any{events}
	for _, limit := range limits {
		args = append(args, limit.Count, limit.Per.Milliseconds(), 0, 0)
	}
	return args
}

func limitKeys(limits []Limit) []string {
	keys := make([]string, len(limits))
	for i, limit := range limits {
		keys[i] = limit.Key
	}
	return keys
}
