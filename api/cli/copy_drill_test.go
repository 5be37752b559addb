//go:build !race

package cli_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestDrillACopyThatIsKilledGoesOn(t *testing.T) {
	const logRows, historyRows = 30_000, 200_000
	clickHouse := apitest.StartClickHouse(t)
	dsn, url := apitest.Database(t), clickHouse.Database()
	in := furnish(apitest.Start(t, apitest.Embedded()))
	in.Stop()
	for rows, insert := range map[int]string{
		logRows:     "INSERT INTO online_losses (at, vehicle_id, reason, node) SELECT 4000000000000 + i, 1, 'silent', 'a' FROM n",
		historyRows: "INSERT INTO reports SELECT 29000000 + i / 600, 1000 + i % 7, 1740000000000 + i * 100, i, i, x'' FROM n",
	} {
		_, err := in.SQL().Exec(fmt.Sprintf("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) %s", rows, insert))
		require.NoError(t, err)
	}
	args := []string{"copy", "--to-mysql", dsn, "--to-clickhouse", url}
	target := changed(changed(in.Settings, "mysql.dsn", dsn), "clickhouse.url", url)
	for _, table := range []string{"online_losses", "history"} {
		process, output := apitest.Command(t, in.Settings, args...)
		apitest.Eventually(t, table+" is under way", func() bool { return strings.Contains(output.String(), table+": ") || process.Exited() })
		process.Kill()
		require.NotContains(t, output.String(), "complete")
		assert.Contains(t, runOn(t, target, 1, "serve"), "half copied")
		assert.Contains(t, runOn(t, in.Settings, 1, "serve"), "run it again to finish")
	}
	printed := runOn(t, in.Settings, 0, args...)
	assert.NotContains(t, printed, "users:", "whole tables are not copied again")
	assert.NotContains(t, printed, "history: 50000 of")

	in.Settings = target
	in.Restart()
	in.isWhole(t)
	assert.Equal(t, logRows, countRows(t, in.SQL(), "online_losses WHERE node = 'a'"))
	assert.Equal(t, fmt.Sprint(historyRows+3), clickHouse.Query("SELECT count() FROM %s.reports FINAL", path.Base(url)))
}
