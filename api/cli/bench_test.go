package cli_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestBenchMeasuresWithinTheDefaultRateLimit(t *testing.T) {
	s := apitest.Start(t, apitest.Settings{"http.rate_limit": "1200"})
	token := s.Admin.NewToken("vehicle:add", "vehicle:list", "telemetry:publish", "metrics:list")

	output := beginClient(t, s, token, "bench", "-n", "20", "--every", "100ms", "--duration", "1s", "--progress", "300ms").ends(t, 0)
	assert.Regexp(t, `connects +\d+ a second \(20 in`, output)
	assert.Regexp(t, `rate +\d+ reports a second \(200 asked for\)`, output)
	assert.Regexp(t, `ack delay +p50 [1-9]`, output)
	assert.Equal(t, s.Settings["redis.addrs"] != "", strings.Contains(output, "ms, p99 within"), "calls to an outside Redis are timed")
	assert.Regexp(t, `readable +(p50 [1-9]|no probe could be read within [1-9])`, output)
	assert.Regexp(t, `loss +0 lost and 0 stored twice, of the [1-9]\d?\d? reports of \d+ vehicles`, output)

	output = beginClient(t, s, token, "bench", "-n", "1500", "--gateways", "3", "--duration", "1s", "--pid", strconv.Itoa(os.Getpid())).ends(t, 0)
	assert.Contains(t, output, "1500 vehicles, of which 1480 are new")
	assert.Regexp(t, `connects +\d+ a second \(3 in`, output)
	assert.Regexp(t, `measured CPU +[1-9]`, output)
	assert.Regexp(t, `loss +0 lost and 0 stored twice, of the [1-9]\d* reports of \d+ vehicles`, output)

	output = beginClient(t, s, "", "bench", "--broker-only", "--username", "gateway", "--password", token,
		"-n", "5", "--every", "0", "--duration", "1s").ends(t, 0)
	assert.Regexp(t, `acknowledged +[1-9]\d* of`, output)
	assert.NotContains(t, output, "loss")
}

func TestBenchSwitchesOnRulesAndRemovesThemAfterwards(t *testing.T) {
	s := apitest.Start(t)
	token := s.Admin.NewToken("vehicle:add", "vehicle:list", "rule:add", "rule:del", "fence:add", "fence:list", "fence:del")

	output := beginClient(t, s, token, "bench", "-n", "5", "--every", "100ms", "--duration", "300ms", "--fences", "8").ends(t, 0)
	assert.Regexp(t, `rules +10, with 8 fences`, output)
	assert.Zero(t, s.Admin.Get("/alarm-rules").Int("total"))
	assert.Zero(t, s.Admin.Get("/fences").Int("total"))
}

func TestBenchFailsWhenHistoryLacksAReport(t *testing.T) {
	s := apitest.Start(t)
	target, err := url.Parse(s.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(reply *http.Response) error {
		if !strings.HasSuffix(reply.Request.URL.Path, "/history") {
			return nil
		}
		var page struct{ Items []any }
		if err := json.NewDecoder(reply.Body).Decode(&page); err != nil {
			return err
		}
		lacking, err := json.Marshal(apitest.Object{"items": page.Items[1:]})
		reply.Header.Del("Content-Length")
		reply.Body = io.NopCloser(strings.NewReader(string(lacking)))
		return err
	}
	front := httptest.NewServer(proxy)
	defer front.Close()

	output := beginClient(t, s, s.Admin.Token, "bench", "--url", front.URL, "-n", "1", "--every", "50ms", "--duration", "1s").ends(t, 1)
	assert.Contains(t, output, "1 lost and 0 stored twice")
}
