//go:build !race

package drills_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func refusedSignIn(address, vin string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.(*net.TCPConn).SetLinger(0) // leaves no port waiting
	connect := packets.NewControlPacket(packets.Connect).(*packets.ConnectPacket)
	connect.ProtocolName, connect.ProtocolVersion, connect.CleanSession, connect.ClientIdentifier = "MQTT", 4, true, vin
	connect.UsernameFlag, connect.Username, connect.PasswordFlag, connect.Password = true, vin, true, []byte("none")
	if err := connect.Write(conn); err != nil {
		return err
	}
	reply, err := packets.ReadPacket(conn)
	if err == nil && reply.(*packets.ConnackPacket).ReturnCode != packets.ErrRefusedBadUsernameOrPassword {
		return fmt.Errorf("%s got %s", vin, reply)
	}
	return err
}

func TestDrillUnknownVINsStopBeforeTheDatabase(t *testing.T) {
	const attempts = 100_000
	c := startScene(t, apitest.Start(t, apitest.Shared(t)))
	peer := c.Peer()
	importVans(c.Server, "known", 1000, 11_000)
	probes := 0
	c.until("the filter covers the import", func() bool {
		before := cacheReads(t, c.Server, "profiles", "database")
		probes++
		c.Admin.Do(http.MethodGet, fmt.Sprint("/vehicles/PROBE-", probes, "/state"), nil)
		return cacheReads(t, c.Server, "profiles", "database") == before
	})

	before := cacheReads(t, c.Server, "profiles", "database")
	inParallel(attempts, 32, func(i int) {
		vin := fmt.Sprintf("NOBODY-%06d", i)
		if t.Failed() {
			return
		}
		if i%2 == 0 {
			assert.NoError(t, refusedSignIn(c.MQTT, vin))
			return
		}
		reply, err := c.Admin.Try(http.MethodGet, "/vehicles/"+vin+"/state", nil)
		assert.Equal(t, http.StatusNotFound, reply.Status, err)
	})
	loads := cacheReads(t, c.Server, "profiles", "database") - before
	t.Logf("measured: %.0f of %d reached the database", loads, attempts)
	require.Less(t, loads, float64(attempts/100))

	for i := range 20 {
		vin := fmt.Sprint("FRESH-", i)
		c.Admin.Do(http.MethodGet, "/vehicles/"+vin+"/state", nil).Refused(404, "vehicle_not_found")
		peer.NewVehicle(vin)
		c.Admin.Get("/vehicles/%s/state", vin)
		c.Connect(vin)
	}
	c.finish()
}

func TestDrillManyReadsOfAnExpiredKeyLoadItOnce(t *testing.T) {
	c := startScene(t, apitest.Start(t, apitest.Shared(t)))
	c.NewVehicle("HOT-1")
	c.Admin.Get("/vehicles/HOT-1")
	require.EqualValues(t, 1, c.Redis().Unlink(t.Context(), "{HOT-1}:profile:details").Val())
	nodes := []*apitest.Server{c.Peer(), c.Peer()} // neither has it in memory

	inParallel(1000, 1000, func(i int) {
		reply, err := nodes[i%2].Admin.Try(http.MethodGet, "/vehicles/HOT-1", nil)
		assert.Equal(t, http.StatusOK, reply.Status, err)
	})
	require.EqualValues(t, 1, cacheReads(t, nodes[0], "details", "database")+cacheReads(t, nodes[1], "details", "database"))
	c.finish()
}

const racedKey = "{RACED-1}:profile:aggregate"

// cacheOldPlate has Redis hold the profile of a vehicle with the plate OLD, with no delete pending, and returns it.
func cacheOldPlate(t *testing.T, s *apitest.Server) (old string) {
	s.NewVehicle("RACED-1", apitest.Object{"plate": "OLD"})
	db, redis := s.SQL(), s.Redis()
	apitest.Eventually(t, "the profile is cached for good", func() bool {
		var pending int
		require.NoError(t, db.QueryRow("SELECT COUNT(*) FROM outbox").Scan(&pending))
		s.Admin.Get("/vehicles/RACED-1/state")
		old = redis.Get(t.Context(), racedKey).Val()
		return pending == 0 && strings.Contains(old, "OLD")
	})
	return old
}

// awaitOldPlateGone reads only Redis, since a read through the API would itself replace the value.
func awaitOldPlateGone(t *testing.T, s *apitest.Server, since string) {
	redis, began := s.Redis(), time.Now()
	apitest.Eventually(t, "the old value is gone", func() bool { return !strings.Contains(redis.Get(t.Context(), racedKey).Val(), "OLD") })
	t.Logf("measured: gone %s after the %s", time.Since(began).Round(100*time.Millisecond), since)
	require.Equal(t, "NEW", s.Admin.Get("/vehicles/RACED-1/state").Text("plate"))
}

func TestDrillASlowReaderPutsTheOldValueBack(t *testing.T) {
	c := startScene(t, apitest.Start(t, apitest.Real(t)))
	old := cacheOldPlate(t, c.Server)
	c.Admin.Patch("/vehicles/RACED-1", apitest.Object{"plate": "NEW"})
	require.NoError(t, c.Redis().Set(t.Context(), racedKey, old, time.Hour).Err())
	awaitOldPlateGone(t, c.Server, "update")
	c.finish()
}

func TestDrillTheProcessDiesBetweenCommitAndDelete(t *testing.T) {
	s := apitest.Spawn(t, apitest.Real(t))
	c, redis := startScene(t, s), s.Redis()
	old := cacheOldPlate(t, s)
	require.NoError(t, redis.Do(t.Context(), "ACL", "SETUSER", "default", "-unlink").Err())
	s.Admin.Patch("/vehicles/RACED-1", apitest.Object{"plate": "NEW"})
	c.stop()
	c.running.Wait()
	s.Kill()
	require.NoError(t, redis.Do(t.Context(), "ACL", "SETUSER", "default", "+unlink").Err())
	require.Equal(t, old, redis.Get(t.Context(), racedKey).Val(), "the delete never ran")
	s.Restart()
	awaitOldPlateGone(t, s, "restart")
	c.finish()
}

func TestDrillABigFleetIsPolledHardOnTheCluster(t *testing.T) {
	const vehicles, pages, polls = 5000, 50, 20_000
	group := apitest.StartCluster(t)
	c := startScene(t, apitest.Start(t, group.Settings, apitest.Settings{"mysql.dsn": apitest.Database(t)}))
	fleet := importVans(c.Server, "big", 1000, 1000+vehicles)
	gateway := c.ConnectAs("gateway", c.Admin.NewToken("telemetry:publish"))
	for i := range vehicles {
		gateway.VIN = vanVIN(1000 + i)
		gateway.Send(gateway.Publication("telemetry", `{"soc":80}`))
	}
	for range vehicles {
		apitest.Expect[*packets.PubackPacket](gateway)
	}

	local, beyond := cacheReads(t, c.Server, "fleet state", "local"), cacheReads(t, c.Server, "fleet state", "redis")
	inParallel(polls, 16, func(i int) {
		reply, err := c.Admin.Try(http.MethodGet, fmt.Sprintf("/fleets/%d/state?size=100&page=%d", fleet, 1+i%pages), nil)
		assert.Equal(t, http.StatusOK, reply.Status, err)
	})
	local, beyond = cacheReads(t, c.Server, "fleet state", "local")-local, cacheReads(t, c.Server, "fleet state", "redis")-beyond
	require.Greater(t, local/(local+beyond), 0.9)

	var shards []int
	for _, master := range group.Masters() {
		shards = append(shards, len(master.Client.Keys(t.Context(), fmt.Sprintf("fleet:{%d:*}:vehicles", fleet)).Val()))
		require.Greater(t, len(master.Client.Keys(t.Context(), "*:telemetry:latest").Val()), vehicles/4)
	}
	require.NotContains(t, shards, 0)
	t.Logf("measured: local memory took %.1f%% of the reads; member shards on the masters: %v", 100*local/(local+beyond), shards)
	c.finish()
}
