//go:build !race

package drills_test

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// rover is a vehicle behind a load balancer: when its connection ends it tries the next node, and
// sends again what was not acknowledged.
type rover struct {
	vin        string
	acked      atomic.Int64
	lowFrom    atomic.Int64 // the first report with a low charge; 0 until that is set
	longestGap *slowest
}

func (r *rover) drive(ctx context.Context, nodes []*apitest.Server, first int) {
	epoch, lastAck := time.Now().Add(-time.Hour).UnixMilli(), time.Now()
	for turn := first; ctx.Err() == nil; turn++ {
		conn, err := net.Dial("tcp", nodes[turn%len(nodes)].MQTT)
		if err != nil {
			continue
		}
		d := &apitest.Device{Conn: conn, VIN: r.vin}
		hello := &packets.ConnectPacket{
			FixedHeader: packets.FixedHeader{MessageType: packets.Connect}, ProtocolName: "MQTT", ProtocolVersion: 4,
			UsernameFlag: true, Username: r.vin, PasswordFlag: true, Password: []byte(apitest.Secret(r.vin)),
		}
		for next := packets.ControlPacket(hello); ctx.Err() == nil && next.Write(d) == nil; time.Sleep(reportEvery) {
			reply, err := d.Next()
			if err != nil {
				break
			}
			if _, isAck := reply.(*packets.PubackPacket); isAck {
				r.acked.Add(1)
				r.longestGap.since(lastAck)
				lastAck = time.Now()
			}
			n, soc := r.acked.Load()+1, 50
			if from := r.lowFrom.Load(); from != 0 && n >= from {
				soc = 10
			}
			next = d.Publication("telemetry", fmt.Sprintf(`{"ts":%d,"n":%d,"soc":%d}`, epoch+100*n, n, soc))
		}
		_ = conn.Close()
		time.Sleep(5 * reportEvery)
	}
}

func TestDrillANodeAndANATSServerAreKilled(t *testing.T) {
	const vehicles = 30
	cluster, kafka := apitest.StartNATSCluster(t), apitest.StartKafka(t)
	doomed := apitest.Spawn(t, apitest.Real(t), kafka.Settings(), apitest.Settings{"nats.url": cluster.URL}) // the first node takes every consumer
	s := doomed.Peer()
	nodes := []*apitest.Server{doomed, s, doomed.Peer()}
	importVans(s, "vans", 0, vehicles)
	s.Admin.Post("/alarm-rules", apitest.Object{"name": "low", "kind": "threshold", "field": "soc", "op": "<", "value": 20})
	jobRanOnceEachSecond := everySecond(&promises{scene: &scene{Server: s, t: t}})

	ctx, stop := context.WithCancel(t.Context())
	var driving sync.WaitGroup
	t.Cleanup(driving.Wait)
	var longestGap slowest
	rovers := make([]*rover, vehicles)
	for i := range rovers {
		rovers[i] = &rover{vin: vanVIN(i), longestGap: &longestGap}
		driving.Go(func() { rovers[i].drive(ctx, nodes, i) })
	}
	// A third of the alarms fall just before each kill, and a third after both.
	runLow := func(third []*rover) {
		for _, r := range third {
			r.lowFrom.Store(r.acked.Load() + 2) // the next may be on its way
		}
		for _, r := range rovers {
			goal := r.acked.Load() + 5
			apitest.Eventually(t, "acks go on", func() bool { return r.acked.Load() >= goal })
		}
	}
	runLow(rovers[:10])
	doomed.Kill()
	killedAt := time.Now()
	runLow(rovers[10:20])
	require.Equal(t, 3, cluster.KillLeader("ODOGRAPH"))
	runLow(rovers[20:])
	apitest.Eventually(t, "another node has the alarms", func() bool { return s.Admin.Get("/alarms").Int("total") >= vehicles })
	takeover := time.Since(killedAt)
	stop()
	driving.Wait()

	s.Drain()
	var total int
	for _, r := range rovers {
		stored := s.Admin.Get("/vehicles/%s/history?from=2020-01-01T00:00:00Z&to=2099-01-01T00:00:00Z&limit=5000", r.vin).List("items.*.n")
		// The last one may be stored although its ack was lost.
		require.Contains(t, []int64{0, 1}, int64(len(stored))-r.acked.Load(), r.vin)
		for i, n := range stored {
			require.EqualValues(t, i+1, n, r.vin)
		}
		require.EqualValues(t, len(stored), nodes[2].Admin.Get("/vehicles/%s/state", r.vin).Int("telemetry.n"), r.vin)
		require.EqualValues(t, 1, s.Admin.Get("/alarms?vin=%s", r.vin).Int("total"), r.vin)
		total += len(stored)
	}
	apitest.Eventually(t, "Kafka has every report", func() bool {
		distinct := map[string]bool{}
		if kafka.Count(apitest.ReportsTopic) >= total {
			for _, record := range kafka.Reports() {
				distinct[fmt.Sprint(record.Key, " ", record.Int("telemetry.n"))] = true
			}
		}
		return len(distinct) == total
	})
	jobRanOnceEachSecond()
	t.Logf("measured: %d reports; longest wait for an ack %s; consumers caught up %s after the node's death", total, &longestGap, takeover.Round(100*time.Millisecond))
}
