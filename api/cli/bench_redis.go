package cli

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
)

var redisBucket = regexp.MustCompile(`(?m)^odograph_redis_call_duration_seconds_bucket\{le="(.+)"\} (\S+)$`)

// redisCalls is the server's count of calls to Redis that took up to each number of seconds, shortest first.
type redisCalls []struct{ seconds, count float64 }

// readRedisCalls returns none without the permission metrics:list.
func (b *bench) readRedisCalls(ctx context.Context) redisCalls {
	var metrics []byte
	if b.server == nil || b.server.get(ctx, "/metrics", &metrics) != nil {
		return nil
	}
	lines := redisBucket.FindAllSubmatch(metrics, -1)
	calls := make(redisCalls, len(lines))
	for i, line := range lines {
		calls[i].seconds, _ = strconv.ParseFloat(string(line[1]), 64)
		calls[i].count, _ = strconv.ParseFloat(string(line[2]), 64)
	}
	return calls
}

// since describes the calls that came after an earlier reading, or is "" if there were none.
func (c redisCalls) since(earlier redisCalls) string {
	if len(c) == 0 || len(c) != len(earlier) || c[len(c)-1].count <= earlier[len(c)-1].count {
		return ""
	}
	total := c[len(c)-1].count - earlier[len(c)-1].count
	within := func(share float64) (milliseconds float64) {
		i := 0
		for c[i].count-earlier[i].count < share*total {
			i++
		}
		return c[i].seconds * 1000
	}
	return fmt.Sprintf("p50 within %gms, p99 within %gms (%.0f round trips)", within(0.5), within(0.99), total)
}
