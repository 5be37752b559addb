package cli_test

import (
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestTheDemoRunsOnItsOwnStoresAndPortsAndCleansUp(t *testing.T) {
	scratch, realData := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	nowhere := apitest.FreeAddress(t)
	demo := begin(t, apitest.Settings{
		"http.listen": taken.Addr().String(), "mqtt.listen": taken.Addr().String(), "data.dir": realData,
		"mysql.dsn": "root@tcp(" + nowhere + ")/real", "redis.addrs": nowhere, "nats.url": "nats://" + nowhere,
		"auth.admin_password": "the-real-password",
	}.Vars(), "demo", "-n", "60")
	apitest.Eventually(t, "the demo is ready", func() bool { return strings.Contains(demo.String(), "Ctrl-C") })
	printed := func(name string) string {
		return regexp.MustCompile(name + ` +(\S+)`).FindStringSubmatch(demo.String())[1]
	}
	assert.Contains(t, demo.String(), "is not free")
	assert.NotContains(t, demo.String(), "the-real-password")

	s := apitest.Attach(t, printed("Address"))
	admin := s.SignIn(printed("User"), printed("Password"))
	apitest.Eventually(t, "vehicles move", func() bool { return admin.Get("/live/summary").Int("moving") > 15 })
	assert.EqualValues(t, 60, admin.Get("/live/summary").Int("total"))
	apitest.Eventually(t, "five have reports set aside", func() bool { return admin.Get("/vehicles?setAside=any").Int("total") == 5 })
	apitest.Eventually(t, "a command has succeeded", func() bool { return admin.Get("/commands").At("items.0.status") == "succeeded" })
	apitest.Eventually(t, "the past has raised alarms and made trips", func() bool {
		vin := admin.Get("/vehicles").Text("items.0.vin")
		return admin.Get("/alarms").Int("total") > 10 && len(admin.Get("/vehicles/%s/trips", vin).List("items")) > 0
	})

	seenBy := func(user string) int64 { return s.SignIn(user, printed("Password")).Get("/vehicles").Int("total") }
	shanghai, china := seenBy("dispatcher.shanghai"), seenBy("manager.china")
	assert.True(t, 0 < shanghai && shanghai < china && china < 60, "%d in Shanghai, %d in China", shanghai, china)
	assert.Equal(t, 60-china, seenBy("analyst.overseas"))

	demo.interrupt()
	assert.NotContains(t, demo.ends(t, 0), "level=ERROR")
	for _, dir := range []string{scratch, realData} {
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}
