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
	// This makes the import's last statement take minutes, so the kill cannot come too late.
	_, err := s.SQL().ExecContext(t.Context(), `CREATE TRIGGER slow BEFORE UPDATE ON vehicle_imports BEGIN
		SELECT COUNT(*) FROM (WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e9) SELECT i FROM n); END`)
	require.NoError(t, err)
	const rows = 20_000
	path := s.Admin.Post("/vehicles/import", vehicleFile(rows, []int64{1})).Path("/vehicles/import")
	apitest.Eventually(t, "every row is written", func() bool {
		status := s.Admin.Get(path)
		return status.At("progress.phase") == "applying" && status.Int("progress.rows") == rows
	})
	s.Kill()
	s.Restart()
	require.Equal(t, "failed: 0 created, 0 updated, 0 unchanged, errors [import_interrupted]", importCounts(s.Admin.Get(path)))
	require.Zero(t, s.Admin.Get("/vehicles").Int("total"))
	require.Zero(t, s.Admin.Get("/fleets").Int("total"))
}
