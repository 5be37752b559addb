package cli_test

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// followManual runs the commands under those headings of docs/backup.md.
func followManual(t *testing.T, vars []string, headings ...string) {
	t.Helper()
	page, err := os.ReadFile("../../docs/backup.md")
	require.NoError(t, err)
	script := "set -euo pipefail\n"
	for _, heading := range headings {
		_, section, found := strings.Cut(string(page), "### "+heading+"\n")
		require.True(t, found, heading)
		section, _, _ = strings.Cut(section, "\n#")
		for line := range strings.Lines(section) {
			if strings.HasPrefix(line, "    ") {
				script += line
			}
		}
	}
	command := exec.Command(apitest.Need(t, "bash"), "-c", script)
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), vars...)
	printed, err := command.CombinedOutput()
	require.NoError(t, err, "%s", printed)
}

// manualVars gives the manual's variables for the stores that the settings name.
func manualVars(t *testing.T, settings apitest.Settings, clickHouse *apitest.ClickHouse, backup string) []string {
	vars := []string{"BACKUP=" + backup, "DATA=" + settings["data.dir"]}
	options := func(name, format, address string) string {
		host, port, _ := net.SplitHostPort(address)
		file := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, format, host, port), 0o600))
		return file
	}
	if settings["mysql.dsn"] != "" {
		dsn, err := mysql.ParseDSN(settings["mysql.dsn"])
		require.NoError(t, err)
		vars = append(vars, "DATABASE="+dsn.DBName, "MYSQL_OPTIONS="+options("my.cnf", "[client]\nhost=%s\nport=%s\nuser=root\n", dsn.Addr))
	}
	if clickHouse != nil {
		const config = "<config><host>%s</host><port>%s</port><password>" + apitest.ClickHousePassword + "</password></config>"
		vars = append(vars, "HISTORY="+path.Base(settings["clickhouse.url"]), "CLICKHOUSE_OPTIONS="+options("client.xml", config, clickHouse.NativeAddress))
	}
	return vars
}

func (in installation) awaitSavedState(t *testing.T) {
	db := in.SQL()
	apitest.Eventually(t, "the state is saved", func() bool {
		return countRows(t, db, "last_known WHERE report_seq > 0") > 0
	})
}

// carriesOn restarts on restored stores, and sees new reports count.
func (in installation) carriesOn(t *testing.T) {
	in.Restart()
	apitest.Eventually(t, "the connection of back then has ended", func() bool { return !in.Admin.Get("/vehicles/VAN/state").Bool("connected") })
	in.isWhole(t)
	in.Admin.Do(http.MethodGet, "/vehicles/LATER", nil).Refused(http.StatusNotFound, "vehicle_not_found")
	in.NewVehicle("NEW")
	assert.Empty(t, in.Admin.Get("/vehicles/NEW/history").List("items"))
	in.Connect("VAN").Report(`{"soc":49}`)
	in.Drain()
	assert.EqualValues(t, 49, in.Admin.Get("/vehicles/VAN/state").Int("telemetry.soc"))
	assert.Len(t, in.Admin.Get("/vehicles/VAN/history").List("items"), 4)
}

func (in installation) addLaterVehicle() {
	in.NewVehicle("LATER")
	in.Connect("LATER").Report(`{"soc":1}`)
	in.Drain()
}

func TestTheManualBacksUpAndRestoresEmbeddedStores(t *testing.T) {
	apitest.Need(t, "sqlite3")
	in, backup := furnish(apitest.Start(t, apitest.Embedded())), filepath.Join(t.TempDir(), "backup")
	in.awaitSavedState(t)
	followManual(t, manualVars(t, in.Settings, nil, backup), "Back up SQLite")
	in.addLaterVehicle()
	in.Stop()
	dir, outlived := in.Settings["data.dir"], filepath.Join(t.TempDir(), "journal")
	require.NoError(t, os.Rename(filepath.Join(dir, "journal"), outlived))
	require.NoError(t, os.RemoveAll(dir))
	followManual(t, manualVars(t, in.Settings, nil, backup), "Restore SQLite")

	require.NoError(t, os.Rename(outlived, filepath.Join(dir, "journal")))
	_, folder, refused := strings.Cut(runOn(t, in.Settings, 1, "serve"), "to go on without what the journal holds, remove ")
	require.True(t, refused, "a journal that knows a vehicle which the backup lacks")
	require.NoError(t, os.RemoveAll(strings.TrimSpace(folder)))
	in.carriesOn(t)
}

func TestTheManualBacksUpAndRestoresOutsideStores(t *testing.T) {
	apitest.Need(t, "mysqldump")
	for _, withClickHouse := range []bool{false, true} {
		t.Run(fmt.Sprint("ClickHouse ", withClickHouse), func(t *testing.T) {
			backUp, restore := []string{"Back up MySQL"}, []string{"Restore MySQL"}
			newStores := func() (settings apitest.Settings, clickHouse *apitest.ClickHouse) {
				if settings = apitest.Shared(t); withClickHouse {
					clickHouse = apitest.StartClickHouse(t)
					settings["clickhouse.url"] = clickHouse.Database()
				}
				return settings, clickHouse
			}
			if withClickHouse {
				apitest.Need(t, "clickhouse-client")
				backUp, restore = append(backUp, "Back up ClickHouse"), append(restore, "Restore ClickHouse")
			}
			settings, clickHouse := newStores()
			in, backup := furnish(apitest.Start(t, settings)), filepath.Join(t.TempDir(), "backup")
			in.awaitSavedState(t)
			followManual(t, manualVars(t, in.Settings, clickHouse, backup), backUp[0])
			in.addLaterVehicle() // which ClickHouse's backup has, and the database's has not
			followManual(t, manualVars(t, in.Settings, clickHouse, backup), backUp[1:]...)
			in.Stop()

			settings, clickHouse = newStores()
			maps.Copy(in.Settings, settings)
			require.NoError(t, os.RemoveAll(in.Settings["data.dir"]))
			followManual(t, manualVars(t, in.Settings, clickHouse, backup), restore...)
			in.carriesOn(t)
		})
	}
}
