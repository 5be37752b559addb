//go:build !race

package admin_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestDrillCachePageCoversEveryServer(t *testing.T) {
	for mode, start := range map[string]func(testing.TB) *apitest.RedisGroup{"sentinel": apitest.StartSentinel, "cluster": apitest.StartCluster} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			group := start(t)
			s := apitest.Start(t, group.Settings)
			overview, masters := s.Admin.Get("/cache"), group.Masters()
			require.Equal(t, slices.Repeat([]any{true}, len(group.Servers)), overview.List("servers.*.up"))
			require.Equal(t, []any{"master", "replica"}, overview.List("servers.*.role")[:2])
			require.Equal(t, overview.Text("servers.0.address"), overview.Text("servers.1.follows"))

			for i := range 30 {
				s.Admin.Post("/dicts", apitest.Object{"name": fmt.Sprint("d", i)})
			}
			s.Restart() // which warms them
			for _, master := range masters {
				require.NotEmpty(t, master.Client.Keys(t.Context(), "sys:dict:*").Val())
			}
			s.Admin.Delete("/cache/kinds/dict")
			for _, master := range masters {
				require.Empty(t, master.Client.Keys(t.Context(), "sys:dict:*").Val())
			}

			replica := group.Servers[slices.IndexFunc(group.Servers, func(r *apitest.Redis) bool { return !slices.Contains(masters, r) })]
			replica.Kill()
			apitest.Eventually(t, "the dead replica is a finding", func() bool {
				return slices.Contains(s.Admin.Get("/cache").List("findings.*.detail"), any("the replica "+replica.Address+" does not answer"))
			})
		})
	}
}
