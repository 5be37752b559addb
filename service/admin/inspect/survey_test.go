package inspect

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A test machine cannot promise a server 60% of a core, so this reads two INFO replies.
func TestShardAboveSixtyPercentIsNoticed(t *testing.T) {
	before := Server{Address: "a", at: time.Unix(0, 0)}
	before.read("used_cpu_sys_main_thread:1.0\r\nused_cpu_user_main_thread:1.0\r\n")
	for userSeconds, want := range map[string][]string{"3.9": {"broken_replica"}, "4.1": {"broken_replica", "shard_busy"}} {
		now := Server{Address: "a", Up: true, Role: "master", at: time.Unix(5, 0)}
		now.read("used_cpu_sys_main_thread:1.0\r\nused_cpu_user_main_thread:" + userSeconds + "\r\nslave0:ip=10.0.0.2,port=6379,state=online,offset=9,lag=40\r\n")
		now.measureCPU([]Server{before})
		var s Service
		s.latest.Store(&survey{servers: []Server{now}})
		var codes []string
		for _, finding := range s.latest.Load().findings() {
			codes = append(codes, finding.Code)
		}
		require.Equal(t, want, codes)
		require.Equal(t, len(want) == 2, s.Check(t.Context(), nil) != nil)
	}
}
