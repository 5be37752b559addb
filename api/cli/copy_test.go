package cli_test

import (
	"database/sql"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// installation is a server with something of everything.
type installation struct {
	*apitest.Server
	user    apitest.User
	file    string
	goneID  int64 // of a deleted post, and the highest
	history string
}

func furnish(s *apitest.Server) installation {
	in := installation{Server: s, user: s.UserIn(1, "vehicle:list"), file: s.Admin.Post("/files?name=note", "kept").Path("/files")}
	gone := s.Admin.Post("/posts", apitest.Object{"name": "Gone"})
	s.Admin.Delete(gone.Path("/posts"))
	s.NewVehicle("VAN", apitest.Object{"plate": "沪A'🚚\\", "planExpiresAt": "2031-02-03T04:05:06Z", "labels": apitest.Object{"firmware": "2.5"}})
	now := time.Now().UnixMilli()
	s.Connect("VAN").Report(fmt.Sprintf(`[{"ts":%d,"soc":50,"note":"é"},{"ts":%d},{"ts":%d,"speed":9}]`, now-400*86_400_000, now-1000, now))
	s.Drain()
	in.goneID, in.history = gone.ID(), string(s.Admin.Get("/vehicles/VAN/history").Body)
	return in
}

// isWhole looks for all that furnish made, with the login from back then.
func (in installation) isWhole(t *testing.T) {
	t.Helper()
	van := in.user.Get("/vehicles/VAN")
	assert.Equal(t, []any{"沪A'🚚\\", "2031-02-03T04:05:06Z", "2.5"}, []any{van.At("plate"), van.At("planExpiresAt"), van.At("labels.firmware")})
	assert.JSONEq(t, in.history, string(in.user.Get("/vehicles/VAN/history").Body))
	assert.Equal(t, apitest.Object{"soc": 50.0, "note": "é", "speed": 9.0}, in.user.Get("/vehicles/VAN/state").At("telemetry"))
	assert.Equal(t, "kept", string(in.SignIn("admin", apitest.AdminPassword).Get(in.file+"/content").Body))
	post := in.Admin.Post("/posts", apitest.Object{"name": "New"})
	assert.Greater(t, post.ID(), in.goneID)
	in.Admin.Delete(post.Path("/posts"))
	in.Connect("VAN").Close()
}

func runOn(t *testing.T, settings apitest.Settings, status int, args ...string) string {
	t.Helper()
	return begin(t, settings.Vars(), args...).ends(t, status)
}

func changed(settings apitest.Settings, key, value string) apitest.Settings {
	settings = maps.Clone(settings)
	settings[key] = value
	return settings
}

func TestCopyMovesAnInstallationThroughEveryStore(t *testing.T) {
	clickHouse := apitest.StartClickHouse(t)
	in := furnish(apitest.Start(t, apitest.Embedded()))
	first, second, third := apitest.Database(t), apitest.Database(t), apitest.Database(t)
	url, otherURL := clickHouse.Database(), clickHouse.Database()
	for _, move := range []struct {
		flags    []string
		dsn, url string
	}{
		{[]string{"--to-mysql", first}, first, ""},
		{[]string{"--to-clickhouse", url}, first, url},
		{[]string{"--to-mysql", second}, second, url},
		{[]string{"--to-clickhouse", otherURL}, second, otherURL},
		{[]string{"--to-mysql", third, "--history-to-database"}, third, ""},
	} {
		in.Stop()
		printed := runOn(t, in.Settings, 0, append([]string{"copy"}, move.flags...)...)
		assert.NotContains(t, printed, apitest.ClickHousePassword)
		assert.Contains(t, printed, "the copy is complete")
		assert.Contains(t, runOn(t, in.Settings, 1, "serve"), "odograph copy", "the old settings must not serve")
		in.Settings["mysql.dsn"], in.Settings["clickhouse.url"] = move.dsn, move.url
		in.Restart()
		in.isWhole(t)
	}
}

func TestCopyCarriesEveryRowOfEveryTable(t *testing.T) {
	dsn := apitest.Database(t)
	s := furnish(apitest.Start(t, apitest.Embedded())).Server
	s.Stop()
	source := s.SQL()
	target, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	defer target.Close()
	_, err = target.Exec("CREATE TABLE history AS SELECT 1 AS foreign_row")
	require.NoError(t, err)
	runOn(t, s.Settings, 0, "copy", "--to-mysql", dsn)
	assert.Contains(t, runOn(t, s.Settings, 0, "copy", "--to-mysql", dsn), "the copy is complete")
	assert.Equal(t, 1, countRows(t, target, "history"), "another program's table is left alone")
	var tables string
	require.NoError(t, source.QueryRow("SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sqlite_sequence', 'constants')").Scan(&tables))
	for table := range strings.SplitSeq(tables, ",") {
		assert.Equal(t, countRows(t, source, table), countRows(t, target, table), table)
	}
}

func countRows(t *testing.T, db *sql.DB, table string) (rows int) {
	require.NoError(t, db.QueryRow("SELECT COUNT(*) FROM "+table).Scan(&rows))
	return rows
}

func TestCopyLosesNothingThatOnlyTheJournalHolds(t *testing.T) {
	clickHouse := apitest.StartClickHouse(t)
	s := apitest.Start(t, apitest.Embedded(), apitest.Settings{"clickhouse.url": clickHouse.Database()})
	s.NewVehicle("VAN")
	clickHouse.Kill()
	s.Connect("VAN").Report(`{"n":1}`)
	s.Stop()
	clickHouse.Start()
	dsn := apitest.Database(t)
	assert.Contains(t, runOn(t, s.Settings, 0, "copy", "--to-mysql", dsn, "--history-to-database"), "history: 0 of 0 rows")
	s.Settings["mysql.dsn"], s.Settings["clickhouse.url"] = dsn, ""
	s.Restart()
	s.Drain()
	assert.Equal(t, []any{1.0}, s.Admin.Get("/vehicles/VAN/history").List("items.*.n"))
}

func TestCopyRefusesABusySourceAndAUsedTarget(t *testing.T) {
	clickHouse := apitest.StartClickHouse(t)
	s := apitest.Start(t, apitest.Embedded())
	other := apitest.Start(t, apitest.Real(t), apitest.Settings{"clickhouse.url": clickHouse.Database()})
	empty := apitest.Database(t)
	assert.Contains(t, runOn(t, s.Settings, 2, "copy"), "give --to-mysql")
	assert.Contains(t, runOn(t, s.Settings, 1, "copy", "--to-mysql", empty), "another odograph is using")
	assert.Contains(t, runOn(t, changed(other.Settings, "data.dir", t.TempDir()), 1, "copy", "--to-mysql", empty), "stop all nodes")
	assert.Contains(t, runOn(t, changed(s.Settings, "data.dir", t.TempDir()), 1, "copy", "--to-mysql", empty), "no installation")
	s.Stop()
	assert.Contains(t, runOn(t, s.Settings, 1, "copy", "--to-mysql", other.Settings["mysql.dsn"]), "name an empty database")
	assert.Contains(t, runOn(t, s.Settings, 1, "copy", "--to-mysql", empty, "--to-clickhouse", other.Settings["clickhouse.url"]), "another installation")
	assert.Contains(t, runOn(t, s.Settings, 1, "copy", "--abandon"), "no copy was started")
	assert.Equal(t, http.StatusOK, other.Admin.Get("/auth/me").Status)
	s.Restart()
}

func TestTheTargetOfACopyThatEndedAfterMigratingItDoesNotServe(t *testing.T) {
	dsn := apitest.Database(t)
	s := apitest.Start(t, apitest.Embedded())
	s.NewVehicle("VAN")
	s.Stop()
	assert.Contains(t, runOn(t, s.Settings, 1, "copy", "--to-mysql", dsn, "--to-clickhouse", "mistyped"), "--to-clickhouse: ")
	target := changed(s.Settings, "mysql.dsn", dsn)
	assert.Contains(t, runOn(t, target, 1, "migrate"), "half copied")
	runOn(t, s.Settings, 0, "copy", "--to-mysql", dsn)
	s.Settings = target
	s.Restart()
	s.Admin.Get("/vehicles/VAN")
}

func TestResettingAPasswordInTheWrongFolderMakesNoDatabase(t *testing.T) {
	dir := t.TempDir()
	assert.Contains(t, runOn(t, apitest.Settings{"data.dir": dir}, 1, "reset-password", "admin"), "no installation")
	assert.NoFileExists(t, filepath.Join(dir, "odograph.db"))
}

func TestCopyStopsAtNamesThatMySQLTakesForOneAndCanBeAbandoned(t *testing.T) {
	dsn := apitest.Database(t)
	s := apitest.Start(t, apitest.Embedded())
	s.Admin.Post("/fleets", apitest.Object{"name": "Cafe"})
	twin := s.Admin.Post("/fleets", apitest.Object{"name": "Café"}).Path("/fleets")
	s.Stop()
	assert.Regexp(t, "table fleets: .*Duplicate entry '1-Caf", runOn(t, s.Settings, 1, "copy", "--to-mysql", dsn))
	assert.Contains(t, runOn(t, s.Settings, 1, "copy", "--to-mysql", apitest.Database(t)), "another copy was started")
	runOn(t, s.Settings, 0, "copy", "--abandon")
	s.Restart()
	s.Admin.Patch(twin, apitest.Object{"name": "Bistro"})
	s.Stop()
	assert.Contains(t, runOn(t, s.Settings, 1, "copy", "--to-mysql", dsn), "part of another copy")
	runOn(t, s.Settings, 0, "copy", "--to-mysql", apitest.Database(t))
}
