package mqtt_test

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/api/cli"
)

func TestTwoNodesServeOneFleet(t *testing.T) {
	t.Parallel()
	a := apitest.Start(t, apitest.Shared(t))
	b := a.Peer()
	a.NewVehicle("VAN-1")
	a.Connect("VAN-1").Report(report(1))
	b.Connect("VAN-1").Report(report(2))
	assert.Equal(t, counting(1, 2), stored(a, "VAN-1"))
	b.Admin.Delete("/vehicles/VAN-1")

	b.NewVehicle("VAN-1")
	a.Drain()
	checkReplacement(t, a, b)
	checkRevocation(t, b, a)

	a.Stop()
	b.Connect("VAN-1").Report(report(3))
	assert.Equal(t, []int{3}, stored(b, "VAN-1"))
}

// startError returns why a node with the server's settings, and these changes, does not start.
func startError(t *testing.T, s *apitest.Server, changes apitest.Settings) error {
	settings := maps.Clone(s.Settings)
	maps.Copy(settings, apitest.Settings{"data.dir": t.TempDir(), "http.listen": apitest.FreeAddress(t), "mqtt.listen": apitest.FreeAddress(t)})
	maps.Copy(settings, changes)
	cfg, err := cli.LoadSettings(nil, settings.Vars())
	require.NoError(t, err)
	node, err := cli.Start(t.Context(), cfg, time.Now, cli.Env{Out: io.Discard, Err: io.Discard})
	if err == nil {
		node.Stop()
	}
	return err
}

func TestANodeWithTheSameDatabaseAndAnotherJournalIsRefused(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t), apitest.Settings{"node.name": "first"})
	s.NewVehicle("VAN-1")
	require.ErrorContains(t, startError(t, s, nil), `the node "first" uses this database with another journal`)
	require.ErrorContains(t, startError(t, s, apitest.Settings{"nats.url": apitest.StartNATS(t)}), "same nats.url")
	require.ErrorContains(t, startError(t, s, apitest.Settings{"nats.url": "nats://" + apitest.FreeAddress(t)}), "cannot reach the NATS server")
	s.Connect("VAN-1").Report(report(1))
	assert.Equal(t, []int{1}, stored(s, "VAN-1"))
}

func TestALostOrOutdatedJournalHidesNoNewReport(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	journal, backup := filepath.Join(s.Settings["data.dir"], "journal"), filepath.Join(t.TempDir(), "backup")
	sent := 0
	reportAfter := func(whileStopped func()) {
		s.Stop()
		whileStopped()
		s.Restart()
		d := s.Connect("VAN-1")
		for range 3 {
			sent++
			d.Report(report(sent))
		}
		assert.Equal(t, counting(1, sent), stored(s, "VAN-1"))
		state := s.Admin.Get("/vehicles/VAN-1/state")
		assert.EqualValues(t, sent, state.Int("telemetry.odometer"))
		assert.True(t, state.Bool("connected"))
	}
	restore := func() {
		require.NoError(t, os.RemoveAll(journal))
		require.NoError(t, os.CopyFS(journal, os.DirFS(backup)))
	}
	reportAfter(func() { require.NoError(t, os.CopyFS(backup, os.DirFS(journal))) })
	reportAfter(func() {})
	reportAfter(restore)
	reportAfter(func() { require.NoError(t, os.RemoveAll(journal)) })
	reportAfter(restore)
}

func TestAJournalGivesNoReportToAnotherDatabase(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Embedded())
	s.NewVehicle("OLD")
	s.Connect("OLD").Report(report(1))
	s.Settings["mysql.dsn"] = apitest.Database(t)
	s.Restart()
	s.Admin = s.SignIn("admin", apitest.AdminPassword)
	s.NewVehicle("NEW") // which has the same id
	assert.Empty(t, stored(s, "NEW"))
	assert.Equal(t, "none", s.Admin.Get("/vehicles/NEW/state").Text("source"))

	s.Settings["nats.url"] = apitest.StartNATS(t)
	s.Restart()
	require.ErrorContains(t, startError(t, s, apitest.Settings{"mysql.dsn": "", "nats.url": s.Settings["nats.url"]}), "belongs to another database")

	s.Settings["mysql.dsn"], s.Settings["nats.url"] = "", ""
	s.Restart()
	s.Admin = s.SignIn("admin", apitest.AdminPassword)
	assert.Equal(t, []int{1}, stored(s, "OLD"))
}
