package cli_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/knadh/koanf/parsers/yaml"
	"github.com/knadh/koanf/providers/rawbytes"
	"github.com/knadh/koanf/v2"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/api/cli"
)

func TestShippedFileListsEverySettingWithItsDefault(t *testing.T) {
	file, err := os.ReadFile("../../config.yaml")
	require.NoError(t, err)
	listed := koanf.New(".")
	require.NoError(t, listed.Load(rawbytes.Provider(file), yaml.Parser()))
	require.Equal(t, cli.SettingKeys(), listed.Keys())

	defaults, err := cli.LoadSettings(nil, nil)
	require.NoError(t, err)
	shipped, err := cli.LoadSettings(file, nil)
	require.NoError(t, err)
	require.Equal(t, defaults, shipped)
}

func TestEnvironmentOverridesTheFile(t *testing.T) {
	file := "\uFEFFhttp:\r\n  rate_limit: 5\r\n  trusted_proxies: [10.0.0.1, \"fd00::/8\"]\r\nmysql:\r\nhistory:\r\n  retention: 30d\r\n"
	cfg, err := cli.LoadSettings([]byte(file), []string{
		"ODOGRAPH_HTTP_RATE_LIMIT=7", "ODOGRAPH_REDIS_ADDRS=a:1, b:2", "ODOGRAPH_JOURNAL_MAX_SIZE=2GiB", "ODOGRAPH_SERVICE_HOST=10.0.0.9", "PATH=/bin",
	})
	require.NoError(t, err)
	require.Equal(t, 7, cfg.HTTP.RateLimit)
	require.Equal(t, "10.0.0.1/32", cfg.HTTP.TrustedProxies[0].String())
	require.Equal(t, []string{"a:1", "b:2"}, cfg.Redis.Addrs)
	require.Equal(t, 30*24*time.Hour, cfg.History.Retention)
	require.EqualValues(t, 2<<30, cfg.Journal.MaxSize)
}

func TestBadSettingIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		"mysql: {dns: x}":                   "mysql.dns: there is no such setting",
		"auth: {idle_timeout: 30}":          `auth.idle_timeout: "30" is not a duration`,
		"auth: {captcha: maybe}":            "auth.captcha",
		"auth: {admin_password: 012345670}": "auth.admin_password: it is text",
		"redis: {mode: ring}":               "redis.mode",
		"http: {rate_limit: 0}":             "http.rate_limit: 0 is less than 1",
		"http: {trusted_proxies: [proxy]}":  "http.trusted_proxies",
		"history: {retention: -1h}":         "history.retention",
		"http: [":                           "not valid YAML",
	} {
		_, err := cli.LoadSettings([]byte(file), nil)
		require.ErrorContains(t, err, want)
	}
	_, err := cli.LoadSettings(nil, []string{"ODOGRAPH_MYSLQ_DSN=x"})
	require.ErrorContains(t, err, "ODOGRAPH_MYSLQ_DSN: there is no such setting")
}

// runWith runs a command line to its end.
func runWith(t *testing.T, settings apitest.Settings, args ...string) (status int, out, errors string) {
	var stdout bytes.Buffer
	stderr := &apitest.Output{}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // a server that should not have started
	defer cancel()
	status = cli.Run(ctx, args, cli.Env{Vars: settings.Vars(), Out: &stdout, Err: stderr})
	return status, stdout.String(), stderr.String()
}

func TestNamedStoreThatCannotBeReachedStopsTheStart(t *testing.T) {
	t.Parallel()
	closed := apitest.FreeAddress(t)
	for key, value := range map[string]string{
		"mysql.dsn": "fleet:hunter22@tcp(" + closed + ")/fleet", "redis.addrs": closed, "nats.url": "nats://fleet:hunter22@" + closed,
	} {
		status, _, printed := runWith(t, ownPorts(t, apitest.Settings{key: value}))
		require.Equal(t, 1, status)
		require.Contains(t, printed, key)
		require.NotContains(t, printed, "hunter22")
	}
}

func TestSecondProcessCannotShareTheDataFolder(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Embedded())
	require.Contains(t, s.Output(), `database="embedded SQLite" redis=in-process journal=in-process`)
	status, _, printed := runWith(t, s.Settings, "serve")
	require.Equal(t, 1, status)
	require.Contains(t, printed, "another odograph is using")
}

func TestResetPasswordWorksBesideARunningServer(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	status, password, _ := runWith(t, s.Settings, "reset-password", "Admin")
	require.Zero(t, status)
	apitest.Eventually(t, "the old login has ended", func() bool { return s.Admin.Do("GET", "/auth/me", nil).At("code") == "password_changed" })
	s.SignIn("admin", strings.TrimSpace(password)).Get("/auth/me")

	status, _, printed := runWith(t, s.Settings, "reset-password", "nobody")
	require.Equal(t, 1, status)
	require.Contains(t, printed, `"nobody"`)
}

func TestLoginCommandSignsInBesideARunningServer(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	status, token, _ := runWith(t, s.Settings, "login", "Admin")
	require.Zero(t, status)
	s.As(s.As(strings.TrimSpace(token)).NewToken("vehicle:list")).Get("/vehicles")
	require.Equal(t, "shell", s.Admin.Get("/logs/logins").At("items.0.method"))

	bob := s.NewUser("bob", 1)
	s.Admin.Patch(fmt.Sprint("/users/", bob.ID), apitest.Object{"enabled": false})
	status, token, printed := runWith(t, s.Settings, "login", "bob")
	require.Equal(t, 1, status)
	require.Empty(t, token)
	require.Contains(t, printed, "disabled")
}

func TestNewerSchemaStopsTheStart(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.Stop()
	status, printed, _ := runWith(t, s.Settings, "migrate")
	require.Zero(t, status)
	require.Contains(t, printed, "up to date")

	_, err := s.SQL().Exec("INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, TRUE)")
	require.NoError(t, err)
	status, _, printed = runWith(t, s.Settings, "serve")
	require.Equal(t, 1, status)
	require.Contains(t, printed, "schema 9999")
}

func TestInterruptedMigrationIsFinishedOnMySQL(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t))
	s.Stop()
	for _, statement := range []string{"DELETE FROM schema_versions WHERE version_id > 0", "DROP TABLE tokens"} {
		_, err := s.SQL().Exec(statement)
		require.NoError(t, err)
	}
	s.Restart()
	s.As(s.Admin.NewToken("token:list")).Get("/tokens")
}

func TestAnotherProgramsTablesAreLeftAlone(t *testing.T) {
	t.Parallel()
	settings := ownPorts(t, apitest.Settings{"mysql.dsn": apitest.Database(t)})
	db, err := sql.Open("mysql", settings["mysql.dsn"])
	require.NoError(t, err)
	defer db.Close()
	for _, table := range []string{"invoices", "users"} {
		_, err = db.Exec("CREATE TABLE " + table + " (id INT)")
		require.NoError(t, err)
	}
	status, _, printed := runWith(t, settings, "migrate")
	require.Equal(t, 1, status)
	require.Contains(t, printed, "(users)")

	_, err = db.Exec("DROP TABLE users")
	require.NoError(t, err)
	for range 2 {
		status, _, printed = runWith(t, settings, "migrate")
		require.Zero(t, status, printed)
	}
}
