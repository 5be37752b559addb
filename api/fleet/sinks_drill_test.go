//go:build !race

package fleet_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// flood sends reports of 30 KB, as fast as history and the other consumers let the journal be purged.
// Every one must be acknowledged.
func flood(t *testing.T, s *apitest.Server, count int) {
	var padding strings.Builder
	for field := range 30 {
		fmt.Fprintf(&padding, `,"p%d":"%s"`, field, strings.Repeat("x", 1000))
	}
	device := s.Connect("VAN-1")
	for n := range count {
		apitest.Eventually(t, "the journal has room", func() bool {
			size := s.Admin.Get("/monitor/journal")
			return size.Int("bytes")+(1<<20) < size.Int("limit")*85/100
		})
		device.Report(fmt.Sprintf(`{"ts":%d,"n":%d%s}`, 1767225600+n, n, padding.String()))
		time.Sleep(8 * time.Millisecond) // a pace, so that the journal's measure of each second keeps up
	}
}

func TestDrillSinksThatWouldFillTheJournalAreSkippedAndLeaveAGap(t *testing.T) {
	t.Parallel()
	k := apitest.StartKafka(t)
	k.Stop()
	dir := t.TempDir()
	mend := breakArchive(t, dir)
	s := apitest.Start(t, k.Settings(), archiveOn, apitest.Settings{"journal.max_size": "64MiB", "files.dir": dir})
	s.NewVehicle("VAN-1")
	const sent = 1200
	flood(t, s, sent) // 72 MB, as reports and as payloads
	s.Drain()
	awaitHealth(t, s, "sink_skipped", true)
	assert.Contains(t, string(s.Admin.Get("/metrics").Body), `odograph_sink_open_gaps{sink="archive"} 1`)

	s.Stop()
	k.Start()
	mend()
	s.Restart()
	var gaps struct {
		Items []struct {
			ID       int64
			Sink     string
			From, To time.Time
		}
	}
	var forwarded []int64
	apitest.Eventually(t, "Kafka has caught up", func() bool {
		forwarded = firstSeen(t, k.Reports())["VAN-1"]
		return slices.Contains(forwarded, int64(sent-1))
	})
	awaitHealth(t, s, "sink_skipped", true)
	s.Admin.Get("/monitor/gaps?q=kafka").Decode(&gaps)
	require.Len(t, gaps.Items, 1)
	assert.Less(t, len(forwarded), sent)

	var history struct {
		Items []struct {
			N          int64
			ReceivedAt time.Time
		}
	}
	s.Admin.Get("/vehicles/VAN-1/history?from=2026-01-01T00:00:00Z&to=2026-01-02T00:00:00Z&limit=5000").Decode(&history)
	require.Len(t, history.Items, sent)
	for _, report := range history.Items {
		inGap := !report.ReceivedAt.Before(gaps.Items[0].From) && !report.ReceivedAt.After(gaps.Items[0].To)
		require.True(t, inGap || slices.Contains(forwarded, report.N), "report %d is missing outside the gap", report.N)
	}

	s.Admin.Get("/monitor/gaps").Decode(&gaps)
	require.Len(t, gaps.Items, 2)
	s.Admin.Do(http.MethodPost, "/monitor/gaps/999/acknowledge", nil).Refused(404, "gap_not_found")
	for _, gap := range gaps.Items {
		s.Admin.Post(fmt.Sprintf("/monitor/gaps/%d/acknowledge", gap.ID), nil)
	}
	assert.NotContains(t, string(s.Anonymous().Get("/health").Body), "sink_skipped")
	assert.Equal(t, "admin", s.Admin.Get("/monitor/gaps").Text("items.0.acknowledgedBy"))
}

func TestDrillASinkThatIsSwitchedOffLetsGoOfTheJournal(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"journal.max_size": "32MiB", "kafka.brokers": apitest.FreeAddress(t)})
	s.NewVehicle("VAN-1")
	flood(t, s, 320)
	assert.Positive(t, consumerNamed(s, "kafka").Batches)
	delete(s.Settings, "kafka.brokers")
	s.Restart()
	apitest.Eventually(t, "the journal is purged", func() bool { return s.Admin.Get("/monitor/journal").Int("bytes") < 8<<20 })
	assert.Empty(t, consumerNamed(s, "kafka").Name)
	assert.Equal(t, "ok", s.Anonymous().Get("/health").Text("status"))
}

func TestDrillSinksLoseNothingToAKill(t *testing.T) {
	t.Parallel()
	k := apitest.StartKafka(t)
	s := apitest.Spawn(t, k.Settings(), archiveOn)
	_, folder := folderOf(t, s)
	s.NewVehicle("VAN-1")
	const rounds, each = 4, 300
	for round := range rounds {
		device, stored := s.Connect("VAN-1"), k.Count(apitest.ReportsTopic)
		device.Report(numberedReports(round*each, each/2)...)
		if round%2 == 1 { // between a delivery and the saving of its cursor
			awaitMessages(t, k, apitest.ReportsTopic, stored+1)
		}
		device.Report(numberedReports(round*each+each/2, each/2)...)
		s.Kill()
		readArchive(t, folder)
		s.Restart()
	}
	var payloads []string
	apitest.Eventually(t, "both sinks have the last report", func() bool {
		payloads, _ = readArchive(t, folder)
		return len(payloads) >= rounds*each && len(firstSeen(t, k.Reports())["VAN-1"]) == rounds*each
	})
	assert.Equal(t, numberedReports(0, rounds*each), payloads)
	assert.Equal(t, countTo(rounds*each), firstSeen(t, k.Reports())["VAN-1"])
}

func TestDrillAnotherNodeShowsASinksFailureAndTakesItOver(t *testing.T) {
	t.Parallel()
	k := apitest.StartKafka(t)
	a := apitest.Spawn(t, apitest.Shared(t), k.Settings(), archiveOn, apitest.Settings{"files.dir": t.TempDir()})
	_, folder := folderOf(t, a)
	a.NewVehicle("VAN-1")
	a.Connect("VAN-1").Report(numberedReports(0, 100)...)
	awaitMessages(t, k, apitest.ReportsTopic, 100)
	b := a.Peer()

	k.Stop()
	b.Connect("VAN-1").Report(numberedReports(100, 100)...)
	apitest.Eventually(t, "the node that runs no sink shows the cause", func() bool { return consumerNamed(b, "kafka").Failure != "" })
	a.Connect("VAN-1").Report(numberedReports(200, 100)...)
	a.Kill()
	k.Start()
	b.Connect("VAN-1").Report(numberedReports(300, 100)...)

	var payloads []string
	apitest.Eventually(t, "both sinks have every report", func() bool {
		payloads, _ = readArchive(t, folder)
		return len(payloads) >= 400 && len(firstSeen(t, k.Reports())["VAN-1"]) == 400
	})
	assert.Equal(t, numberedReports(0, 400), payloads)
	assert.Equal(t, countTo(400), firstSeen(t, k.Reports())["VAN-1"])
	awaitHealth(t, b, "sink_lagging", false)
}
