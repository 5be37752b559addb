//go:build !race

package fleet_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestDrillAKilledImportChangesNothing(t *testing.T) {
	t.Parallel()
	s := apitest.Spawn(t, apitest.Embedded())
	path := s.Admin.Post("/vehicles/import", vehicleFile(60_000, []int64{1})).Path("/vehicles/import")
	apitest.Eventually(t, "rows are being written", func() bool {
		status := s.Admin.Get(path)
		return status.At("progress.phase") == "applying" && status.Int("progress.rows") > 0
	})
	s.Kill()
	s.Restart()
	require.Equal(t, "failed: 0 created, 0 updated, 0 unchanged, errors [import_interrupted]", importCounts(s.Admin.Get(path)))
	require.Zero(t, s.Admin.Get("/vehicles").Int("total"))
	require.Zero(t, s.Admin.Get("/fleets").Int("total"))
}
