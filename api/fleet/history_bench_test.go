package fleet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
	"odograph/service/fleet/history"
)

// BenchmarkClickHouseInserts inserts, back to back, what 300,000 vehicles report in a second.
// ClickHouse slows inserts down from 150 parts on.
func BenchmarkClickHouseInserts(b *testing.B) {
	const vehicles, perSecond = 300_000, 30_000
	clickHouse := apitest.StartClickHouse(b)
	url := clickHouse.Database()
	s, random, start := clickHouseHistory(b, url), rand.New(rand.NewPCG(1, 1)), time.Now().UnixMilli()
	var decoder model.ReportDecoder
	contents := make([]model.Fields, 50_000)
	for i := range contents {
		payload := fmt.Appendf(nil, `{"lat":%.6f,"lon":%.6f,"speed":%.1f,"heading":%d,"soc":%.1f,"odometer":%.1f,"voltage":%.1f,"current":%.1f,"gear":"D","ignition":true}`,
			31+random.Float64(), 121+random.Float64(), 90*random.Float64(), random.IntN(360), 100*random.Float64(), 1e5*random.Float64(), 300+90*random.Float64(), 99*random.Float64())
		contents[i] = slices.Clone(decoder.Decode(payload, start)[0].Report.Fields)
	}
	rows, sent := make([]history.Row, perSecond), int64(0)
	for b.Loop() {
		for i := range rows {
			at := start + sent*1000/perSecond
			rows[i] = history.Row{Vehicle: 1 + sent*7919%vehicles, Hash: random.Int64(), ReceivedAt: at, Report: model.Report{TS: at, Fields: contents[random.IntN(len(contents))]}}
			sent++
		}
		require.NoError(b, s.Insert(b.Context(), rows))
	}
	b.ReportMetric(float64(sent)/b.Elapsed().Seconds(), "rows/s")
	began := time.Now()
	read, err := s.Read(b.Context(), 1, history.Before(0), math.MaxInt64, 5000)
	require.NoError(b, err)
	b.Logf("one vehicle's %d rows in %v; parts, and bytes a row: %s", len(read), time.Since(began),
		clickHouse.Query("SELECT count(), round(sum(bytes_on_disk) / sum(rows)) FROM system.parts WHERE active AND database = '%s'", path.Base(url)))
}
