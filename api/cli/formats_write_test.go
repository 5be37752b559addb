package cli_test

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/service/fleet/journal"
)

var newFixtures = flag.String("fixtures", "", "first have this version write fixtures of this name")

func writeFixture(t *testing.T, dsn, name string) {
	s := apitest.StartAt(t, fixtureStart, apitest.Embedded(), apitest.Settings{"mysql.dsn": dsn, "node.name": "fixture", "archive.enabled": "true"})
	dir, db := s.Settings["data.dir"], s.SQL()
	fillRegistry(s)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "token"), []byte(s.Admin.NewToken("vehicle:list")), 0o600))
	driveFirstHour(t, s, db)
	stalled := stalls{t: t, db: db, mysql: dsn != ""}
	driveIntoTheJournal(t, s, &stalled)
	stalled.end()
	requireEveryKindAheadOfHistory(t, dir)

	_, err := db.Exec("DELETE FROM nodes") // they name the host
	require.NoError(t, err)
	if dsn == "" {
		_, err = db.Exec("VACUUM")
	} else {
		err = os.WriteFile(filepath.Join(dir, "mysql.sql"), dumpMySQL(t, dsn), 0o600)
	}
	require.NoError(t, err)
	require.NoError(t, db.Close())
	require.NoError(t, os.WriteFile(name, packFixture(t, dir), 0o644))
}

func fillRegistry(s *apitest.Server) {
	type object = apitest.Object
	north := s.NewDept("North")
	role := s.Admin.Post("/roles", object{"name": "Dispatcher", "level": 4, "dataScope": "deptAndBelow", "permissions": []string{"vehicle:list"}})
	s.Admin.Patch(s.NewUser("nora", north, role.ID()).Path(), object{"phone": "13800000000"})
	s.Admin.Patch("/settings", object{"title": "车队"})
	s.Admin.Post("/dicts", object{"name": "colours", "items": []object{{"label": "Red", "labelZh": "红", "value": "red"}}})
	s.Admin.Post("/jobs", object{"name": "Morning", "task": "cache.inspect", "cron": "0 7 * * *", "timeZone": "Europe/Berlin"})
	s.Admin.Post("/files?name=note.txt", "kept")
	fleet := s.Admin.Post("/fleets", object{"name": "Vans", "deptId": north})
	s.NewVehicle("VAN", object{
		"plate": "沪A·12345", "deptId": north, "fleetId": fleet.ID(), "planExpiresAt": "2031-02-03T04:05:06Z", "labels": object{"firmware": "2.5"},
	})
	s.NewVehicle("BUS")
	s.Admin.Post("/vehicles/BUS/commands", object{"type": "lock", "queue": true, "ttlSeconds": 86400})
	fence := s.Admin.Post("/fences", object{"name": "Port", "points": []object{{"lat": 31.23, "lon": 121.5}}, "radius": 1000})
	s.Admin.Post("/alarm-rules", object{"name": "In port", "kind": "enter", "fenceIds": []int64{fence.ID()}})
	s.Admin.Post("/alarm-rules", object{"name": "Low charge", "kind": "threshold", "field": "soc", "op": "<", "value": 20})
}

// driveFirstHour makes what the database and a finished hour of the archive hold.
func driveFirstHour(t *testing.T, s *apitest.Server, db *sql.DB) {
	van := s.Connect("VAN")
	van.Report(fixtureReport(-3, 31.2, `,"iccid":"000123","gear":"D","locked":true,"load":1.5`), fixtureReport(-2, 31.21, ""), fixtureReport(-1, 31.22, `,"soc":9`), "{first")
	s.Drain()
	for _, rows := range []string{"alarms", "set_aside_reports", "distance_days", "last_known WHERE report_seq > 0"} {
		apitest.Eventually(t, "there are "+rows, func() bool { return countRows(t, db, rows) > 0 })
	}
	s.Advance(65 * time.Minute)
	apitest.Eventually(t, "the hour is joined", func() bool { return len(archivedHours(t, s.Settings["data.dir"])) == 4 })
}

// driveIntoTheJournal stops history, makes an entry of every kind, and stops the server.
func driveIntoTheJournal(t *testing.T, s *apitest.Server, stalled *stalls) {
	stalled.begin("reports")
	s.Connect("VAN").Report(fixtureReport(62, 31.22, ""))
	s.Restart()
	admin := s.SignIn("admin", apitest.AdminPassword)
	admin.Patch("/vehicles/VAN", apitest.Object{"labels": apitest.Object{"firmware": "2.6"}})
	van := s.Connect("VAN").Listen()
	admin.Post("/vehicles/VAN/commands", apitest.Object{"type": "unlock", "queue": true, "ttlSeconds": 86400})
	command, ack := van.Command()

	stalled.begin("last_known", "connection_events", "set_aside_reports", "alarms", "distance_days", "commands")
	ack()
	van.Publish("results", fmt.Sprintf(`{"id":%d,"ok":true,"message":"doors open"}`, command.ID()))
	require.NotZero(t, s.Dial().SignIn("VAN", "wrong", 0))
	van.Report(fixtureReport(63, 31.23, `,"note":"é"`), fixtureReport(64, 31.24, `,"soc":80`), "{second")
	s.Stop()
}

// stalls make writes to some tables fail, so that their consumers leave their work in the journal.
type stalls struct {
	t        *testing.T
	db       *sql.DB
	mysql    bool
	triggers []string
}

func (s *stalls) begin(tables ...string) {
	refuse := "BEGIN SELECT RAISE(ABORT, 'stalled'); END"
	if s.mysql {
		refuse = "SIGNAL SQLSTATE '45000'"
	}
	for _, table := range tables {
		for _, write := range []string{"INSERT", "UPDATE"} {
			name := "stall_" + table + "_" + write
			_, err := s.db.Exec(fmt.Sprintf("CREATE TRIGGER %s BEFORE %s ON %s FOR EACH ROW %s", name, write, table, refuse))
			require.NoError(s.t, err)
			s.triggers = append(s.triggers, name)
		}
	}
}

func (s *stalls) end() {
	for _, name := range s.triggers {
		_, err := s.db.Exec("DROP TRIGGER " + name)
		require.NoError(s.t, err)
	}
}

func requireEveryKindAheadOfHistory(t *testing.T, dataDir string) {
	scratch := t.TempDir() // opening a journal writes to it
	folders, _ := filepath.Glob(filepath.Join(dataDir, "journal", "*"))
	require.Len(t, folders, 1)
	require.NoError(t, os.CopyFS(scratch, os.DirFS(folders[0])))
	j, err := journal.Open(t.Context(), journal.Options{Dir: scratch, Node: "reader"})
	require.NoError(t, err)
	defer j.Close()
	reader, seen := j.Follow(j.Cursor(journal.History)), map[journal.Kind]bool{}
	defer reader.Close()
	for reader.Position() < j.Last() {
		batches, err := reader.Next(t.Context())
		require.NoError(t, err)
		for _, batch := range batches {
			for _, entry := range batch.Entries {
				seen[entry.Kind] = true
			}
		}
	}
	for kind := journal.KindReport; kind <= journal.KindPayload; kind++ {
		require.True(t, seen[kind], "no entry of kind %d", kind)
	}
}

// dumpMySQL leaves out a line that only MariaDB's own client understands.
func dumpMySQL(t *testing.T, dsn string) []byte {
	source, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	host, port, _ := net.SplitHostPort(source.Addr)
	dump, err := exec.Command(apitest.Need(t, "mysqldump"), "--no-defaults", "--host="+host, "--port="+port, "--user="+source.User, "--compact", "--hex-blob", source.DBName).Output()
	require.NoError(t, err)
	return regexp.MustCompile(`(?m)^.*enable the sandbox mode.*\n`).ReplaceAll(dump, nil)
}

func packFixture(t *testing.T, dir string) []byte {
	var packed bytes.Buffer
	out, files := zip.NewWriter(&packed), os.DirFS(dir)
	require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		require.False(t, bytes.Contains(content, []byte(filepath.Dir(dir))), "%s holds a path of this machine", name)
		return err
	}))
	require.NoError(t, out.AddFS(files))
	require.NoError(t, out.Close())
	return packed.Bytes()
}
