//go:build !race

package drills_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// promises is what must stay true of logins and limits whatever happens to Redis. Making it uses the limits up.
type promises struct {
	*scene
	kicked  *apitest.Client
	checked int
}

const limitedPhone = "13800000001"

func startPromises(t *testing.T, redis apitest.Settings) *promises {
	sms := apitest.NewWebhookMock(t)
	s := apitest.Start(t, redis, usualTimeout, apitest.Settings{
		"mysql.dsn": apitest.Database(t), "sms.webhook_url": sms.URL, "sms.phone_per_hour": "1",
	})
	p := &promises{scene: startScene(t, s), kicked: s.NewUser("kicked", 1).Client}
	s.NewUser("guessed", 1)
	s.Admin.Patch(s.NewUser("texted", 1).Path(), apitest.Object{"phone": limitedPhone})
	p.kicked.Get("/auth/me")
	p.kick("kicked")
	p.askForCode().OK()
	for p.guess("wrong-password").Status == http.StatusUnauthorized {
	}
	p.hold()
	return p
}

func (p *promises) kick(name string) {
	p.Admin.Delete("/sessions/" + p.Admin.Get("/sessions?q="+name).Text("items.0.id"))
}

func (p *promises) askForCode() apitest.Reply {
	return p.Anonymous().Do(http.MethodPost, "/auth/sms/code", apitest.Object{"phone": limitedPhone, "purpose": "login"})
}

func (p *promises) guess(password string) apitest.Reply {
	return p.Anonymous().Do(http.MethodPost, "/auth/login", apitest.Object{"username": "guessed", "password": password})
}

// hold checks the promises, and that people and vehicles can still sign in, be made and be kicked.
func (p *promises) hold() {
	p.t.Helper()
	p.goesOn()
	p.kicked.Do(http.MethodGet, "/auth/me", nil).Refused(401, "kicked")
	require.Equal(p.t, http.StatusTooManyRequests, p.askForCode().Status)
	p.guess(apitest.UserPassword).Refused(429, "too_many_attempts")
	p.Anonymous().Get("/auth/captcha")

	p.checked++
	newcomer := p.NewUser(fmt.Sprint("newcomer", p.checked), 1)
	newcomer.Get("/auth/me")
	p.kick(newcomer.Name)
	newcomer.Do(http.MethodGet, "/auth/me", nil).Refused(401, "kicked")
	p.kicked = newcomer.Client

	// Vehicles that no cache has seen sign in and are read, many at once.
	from := p.checked * 1000
	importVans(p.Server, "cold", from, from+500)
	p.Connect(vanVIN(from)).Report(`{"soc":50}`)
	inParallel(500, 100, func(i int) { p.read("/vehicles/"+vanVIN(from+i)+"/state", new(any)) })
	require.Zero(p.t, metric(p.t, p.Server, "go_sql_wait_count_total"), "a statement waited for the database pool")
}

func TestDrillRedisIsKilled(t *testing.T) {
	redis := apitest.StartRedis(t)
	p := startPromises(t, apitest.Settings{"redis.addrs": redis.Address})
	redis.Kill()
	noticed := p.awaitHealth("redis_down", true)
	p.hold()
	redis.Start()
	t.Logf("measured: noticed after %s, back after %s", noticed, p.awaitHealth("redis_down", false))
	p.hold()
	p.finish()
}

func TestDrillRedisIsFrozen(t *testing.T) {
	redis := apitest.StartRedis(t)
	p := startPromises(t, apitest.Settings{"redis.addrs": redis.Address})
	redis.Freeze(t)
	noticed := p.awaitHealth("redis_down", true)
	p.hold()
	redis.Thaw(t)
	t.Logf("measured: noticed after %s, back after %s", noticed, p.awaitHealth("redis_down", false))
	p.hold()
	p.finish()
}

func TestDrillRedisIsFlushed(t *testing.T) {
	redis := apitest.StartRedis(t)
	p := startPromises(t, apitest.Settings{"redis.addrs": redis.Address})
	for range 2 {
		require.NoError(t, redis.Client.FlushAll(t.Context()).Err())
		p.hold()
	}
	p.finish()
}

func TestDrillRedisIsFullAndEvicting(t *testing.T) {
	redis := apitest.StartRedis(t, "--maxmemory", "8mb", "--maxmemory-policy", "volatile-random")
	p := startPromises(t, apitest.Settings{"redis.addrs": redis.Address})
	ctx, stop := context.WithCancel(t.Context())
	p.running.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			redis.Client.Set(ctx, fmt.Sprint("other:", i), strings.Repeat("x", 200_000), time.Hour)
			time.Sleep(2 * time.Millisecond)
		}
	})
	p.until("Redis has evicted the limits", func() bool { return len(redis.Client.Keys(ctx, "limit:{login}*").Val()) == 0 })
	p.hold()
	stop()
	t.Logf("measured: %s keys evicted", redis.Client.InfoMap(t.Context(), "stats").Item("Stats", "evicted_keys"))

	// With nothing left to evict, it refuses every write.
	require.NoError(t, redis.Client.Do(t.Context(), "CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1").Err())
	p.awaitHealth("redis_down", true)
	p.hold()
	require.NoError(t, redis.Client.ConfigSet(t.Context(), "maxmemory", "0").Err())
	p.awaitHealth("redis_down", false)
	p.hold()
	p.finish()
}

func TestDrillRedisReturnsWithOldData(t *testing.T) {
	redis := apitest.StartRedis(t)
	settings := apitest.Settings{"redis.addrs": redis.Address, "mysql.dsn": apitest.Database(t), "nats.url": apitest.StartNATS(t)}
	c := startScene(t, apitest.Start(t, settings, usualTimeout))
	peer := c.Peer()
	reader, kicked := c.UserIn(1, "vehicle:list"), c.NewUser("kicked", 1)
	colours := func(value string) apitest.Object {
		return apitest.Object{"items": []apitest.Object{{"label": value, "value": value}}}
	}
	c.Admin.Post("/dicts", apitest.Object{"name": "colour", "items": colours("old")["items"]})
	c.NewVehicle("PARKED", apitest.Object{"plate": "OLD"})
	parked := c.Connect("PARKED")
	parked.Report(`{"soc":1}`)
	c.until("Redis has the old state", func() bool { return reader.Get("/vehicles/PARKED/state").At("source") == "redis" })
	reader.Get("/dicts/colour")
	kicked.Get("/auth/me")
	require.NoError(t, redis.Client.Save(t.Context()).Err())

	parked.Report(`{"soc":2}`)
	c.Admin.Patch("/vehicles/PARKED", apitest.Object{"plate": "NEW"})
	c.Admin.Post("/vehicles/PARKED/secret", apitest.Object{})
	c.Admin.Patch("/dicts/colour", colours("new"))
	c.Admin.Patch(fmt.Sprint("/roles/", reader.RoleID), apitest.Object{"permissions": []string{}})
	c.Admin.Delete("/sessions/" + c.Admin.Get("/sessions?q=kicked").Text("items.0.id"))
	c.until("the second deletes have run", func() bool {
		var pending int
		require.NoError(t, c.SQL().QueryRow("SELECT COUNT(*) FROM outbox").Scan(&pending))
		return pending == 0
	})
	redis.Kill()
	redis.Start()
	c.until("Redis holds the old dictionary", func() bool { return strings.Contains(redis.Client.Get(t.Context(), "sys:dict:colour").Val(), "old") })
	c.awaitHealth("redis_down", false)

	for _, node := range []*apitest.Server{c.Server, peer, c.Peer()} {
		admin := node.As(c.Admin.Token)
		state := admin.Get("/vehicles/PARKED/state")
		require.EqualValues(t, 2, state.Int("telemetry.soc"))
		require.Equal(t, "NEW", state.Text("plate"))
		require.Equal(t, "new", admin.Get("/dicts/colour").Text("items.0.value"))
		node.As(reader.Token).Do(http.MethodGet, "/vehicles/PARKED/state", nil).Refused(403, "forbidden")
		node.As(kicked.Token).Do(http.MethodGet, "/auth/me", nil).Refused(401, "kicked")
		require.NotZero(t, node.Dial().SignIn("PARKED", apitest.Secret("PARKED"), 0), "the old secret")
	}
	c.goesOn()
	c.finish()
}
