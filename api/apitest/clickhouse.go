package apitest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// ClickHousePassword is the password of a test ClickHouse's user default.
const ClickHousePassword = "clickhouse-secret"

// The server opens only the ports that its settings name. The file serves for the users too.
const clickHouseSettings = `<yandex>
	<logger><level>warning</level><console>1</console></logger>
	<listen_host>%s</listen_host><http_port>%s</http_port><tcp_port>%s</tcp_port>
	<path>%s/</path><mark_cache_size>268435456</mark_cache_size>
	<users_config>config.xml</users_config><profiles><default/></profiles><quotas><default/></quotas>
	<users><default>
		<password>%s</password><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>
	</default></users>
	%s
</yandex>`

// ClickHouse is a server that a test started.
type ClickHouse struct {
	*Process
	Address       string // of its HTTP interface
	NativeAddress string // for clickhouse-client

	t         testing.TB
	settings  string
	databases atomic.Int32
}

// StartClickHouse starts a server until the test ends, or skips the test if there is none to be had.
// more is XML for its settings.
func StartClickHouse(t testing.TB, more ...string) *ClickHouse {
	t.Helper()
	Need(t, "clickhouse-server")
	dir := t.TempDir()
	c := &ClickHouse{Address: FreeAddress(t), NativeAddress: FreeAddress(t), t: t, settings: filepath.Join(dir, "config.xml")}
	host, port, _ := net.SplitHostPort(c.Address)
	_, nativePort, _ := net.SplitHostPort(c.NativeAddress)
	settings := fmt.Sprintf(clickHouseSettings, host, port, nativePort, filepath.Join(dir, "data"), ClickHousePassword, strings.Join(more, ""))
	require.NoError(t, os.WriteFile(c.settings, []byte(settings), 0o600))
	c.Start()
	t.Cleanup(func() { c.Kill() })
	return c
}

// Start starts the server again after Kill or Stop.
func (c *ClickHouse) Start() {
	c.t.Helper()
	command, output := exec.Command(Need(c.t, "clickhouse-server"), "--config-file="+c.settings), &Output{}
	// The watchdog of current releases would fork, and the server outlive Kill.
	command.Dir, command.Env = filepath.Dir(c.settings), append(os.Environ(), "CLICKHOUSE_WATCHDOG_ENABLE=0")
	c.Process = startProcess(c.t, command, output)
	awaitPort(c.t, c.Address, c.Process, output)
	awaitPort(c.t, c.NativeAddress, c.Process, output)
}

func (c *ClickHouse) url() string {
	return "http://default:" + ClickHousePassword + "@" + c.Address + "/"
}

// Database returns a clickhouse.url that nothing has used.
func (c *ClickHouse) Database() string { return fmt.Sprint(c.url(), "test", c.databases.Add(1)) }

// Query runs a statement, and returns its rows as tab-separated text.
func (c *ClickHouse) Query(format string, args ...any) string {
	c.t.Helper()
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Post(c.url(), "text/plain", strings.NewReader(fmt.Sprintf(format, args...)))
	require.NoError(c.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	require.Equal(c.t, http.StatusOK, response.StatusCode, "%s", reply)
	return strings.TrimSpace(string(reply))
}
