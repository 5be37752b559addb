package deploy_test

import (
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knadh/koanf/parsers/yaml"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/api/cli"
)

func TestMain(m *testing.M) { apitest.Main(m) }

var passwords = []string{"ADMIN_PASSWORD=" + apitest.AdminPassword, "MYSQL_PASSWORD=m", "REDIS_PASSWORD=r", "NATS_PASSWORD=n", "CLICKHOUSE_PASSWORD=c"}

func compose(t *testing.T, file string, vars []string) ([]byte, error) {
	env := filepath.Join(t.TempDir(), "env")
	require.NoError(t, os.WriteFile(env, []byte(strings.Join(vars, "\n")), 0o600))
	command := exec.Command(apitest.Need(t, "docker-compose"), "--env-file", env, "-f", file, "config")
	command.Env = []string{"PATH=" + os.Getenv("PATH")}
	return command.Output()
}

// settingsOf returns the settings that a Compose file gives a service, once every host in them is known to be a service.
func settingsOf(t *testing.T, file, service string) apitest.Settings {
	resolved, err := compose(t, file, passwords)
	require.NoError(t, err)
	tree, err := yaml.Parser().Unmarshal(resolved)
	require.NoError(t, err)
	encoded, err := json.Marshal(tree)
	require.NoError(t, err)
	var project struct {
		Services map[string]struct{ Environment map[string]string }
	}
	require.NoError(t, json.Unmarshal(encoded, &project))

	settings, given := apitest.Settings{}, project.Services[service].Environment
	for _, key := range cli.SettingKeys() {
		if value, set := given[cli.SettingVar(key)]; set {
			settings[key] = value
		}
	}
	require.Len(t, settings, len(given), "each variable is a setting")
	for _, key := range []string{"redis.addrs", "nats.url", "clickhouse.url"} {
		for address := range strings.FieldsFuncSeq(settings[key], func(r rune) bool { return r == ',' }) {
			if !strings.Contains(address, "//") {
				address = "//" + address
			}
			parsed, err := url.Parse(address)
			require.NoError(t, err)
			require.Contains(t, slices.Collect(maps.Keys(project.Services)), parsed.Hostname())
		}
	}
	require.Equal(t, "odograph:m@tcp(mysql:3306)/odograph", settings["mysql.dsn"])
	return settings
}

// serves starts odograph with a file's settings. Those that name a server, or its password, are replaced by local ones.
func serves(t *testing.T, settings apitest.Settings, local ...apitest.Settings) {
	local = append(local, apitest.Settings{"mysql.dsn": apitest.Database(t)})
	for _, replacements := range local {
		for key := range replacements {
			require.Contains(t, settings, key, "the Compose file must set it")
		}
	}
	s := apitest.Start(t, append([]apitest.Settings{settings}, local...)...)
	s.NewVehicle("VAN-1")
	s.Connect("VAN-1").Report(`{"soc":41}`)
	s.Drain()
	require.EqualValues(t, 41, s.Admin.Get("/vehicles/VAN-1/state").Int("telemetry.soc"))
	apitest.Eventually(t, "it is healthy", func() bool { return s.Admin.Get("/health").Text("status") == "ok" })
}

func TestComposeFilesHaveNoDefaultPassword(t *testing.T) {
	t.Parallel()
	for i, needed := range passwords {
		_, err := compose(t, "compose.cluster.yaml", slices.Delete(slices.Clone(passwords), i, i+1))
		var refusal *exec.ExitError
		require.ErrorAs(t, err, &refusal, needed)
		require.Contains(t, string(refusal.Stderr), "set it in deploy/.env")
	}
}

func TestOneNodeRunsWithItsComposeSettings(t *testing.T) {
	t.Parallel()
	conf, err := os.ReadFile("redis.conf")
	require.NoError(t, err)
	redis := apitest.StartRedisWith(t, string(conf), "--requirepass", "r")
	require.Equal(t, "volatile-lru", redis.Client.ConfigGet(t.Context(), "maxmemory-policy").Val()["maxmemory-policy"])
	serves(t, settingsOf(t, "compose.yaml", "odograph"), apitest.Settings{"redis.addrs": redis.Address})
}

func TestSentinelRunsWithItsComposeSettings(t *testing.T) {
	t.Parallel()
	settings, group := settingsOf(t, "compose.sentinel.yaml", "odograph"), apitest.StartSentinel(t)
	require.Equal(t, group.Settings["redis.mode"], settings["redis.mode"])
	serves(t, settings, group.Settings)
}

func TestClusterRunsWithItsComposeSettings(t *testing.T) {
	t.Parallel()
	settings, group := settingsOf(t, "compose.cluster.yaml", "node1"), apitest.StartCluster(t)
	require.Equal(t, group.Settings["redis.mode"], settings["redis.mode"])
	serves(t, settings, group.Settings, apitest.Settings{
		"nats.url": apitest.StartNATS(t), "clickhouse.url": apitest.StartClickHouse(t).Database(), "files.dir": t.TempDir(), "mqtt.drain": "0",
	})
}

func TestNATSSyncsEachWrite(t *testing.T) {
	options, err := natsserver.ProcessConfigFile("nats.conf")
	require.NoError(t, err)
	require.True(t, options.JetStream && options.SyncAlways)
}
