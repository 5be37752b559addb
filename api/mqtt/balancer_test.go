package mqtt_test

import (
	"bytes"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/pires/go-proxyproto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// prefixed sends a header in one piece with the first write, as a load balancer may.
type prefixed struct {
	net.Conn
	header []byte
}

func (p *prefixed) Write(data []byte) (int, error) {
	_, err := p.Conn.Write(append(p.header, data...))
	p.header = nil
	return len(data), err
}

func viaProxy(t *testing.T, s *apitest.Server, version byte, source string) *apitest.Device {
	from := &net.TCPAddr{IP: net.ParseIP(source), Port: 40000}
	header, err := proxyproto.HeaderProxyFromAddrs(version, from, from).Format()
	require.NoError(t, err)
	d := s.Dial()
	d.Conn, d.VIN = &prefixed{d.Conn, header}, "VAN-1"
	return d
}

func TestATrustedProxyGivesTheDevicesAddress(t *testing.T) {
	t.Parallel()
	file, trust := apitest.Certificate(t)
	s := apitest.Start(t, apitest.Settings{
		"mqtt.trusted_proxies": "127.0.0.1", "mqtt.tls_cert": file, "mqtt.tls_key": file, "mqtt.tls_listen": apitest.FreeAddress(t),
	})
	s.NewVehicle("VAN-1")
	direct := s.Dial()
	direct.Send(connectPacket("VAN-1"))
	direct.ExpectClosed()

	plain := viaProxy(t, s, 1, "192.0.2.7")
	var hurried bytes.Buffer // more than the CONNECT comes along with the header
	require.NoError(t, connectPacket("VAN-1").Write(&hurried))
	for _, payload := range reports(1, 20) {
		require.NoError(t, plain.Publication("telemetry", payload).Write(&hurried))
	}
	_, err := plain.Write(hurried.Bytes())
	require.NoError(t, err)
	apitest.Expect[*packets.ConnackPacket](plain)
	for range 20 {
		apitest.Expect[*packets.PubackPacket](plain)
	}

	s.MQTT = s.Settings["mqtt.tls_listen"]
	secure := viaProxy(t, s, 2, "2001:db8::7")
	secure.Conn = tls.Client(secure.Conn, trust)
	require.Zero(t, secure.SignIn("VAN-1", apitest.Secret("VAN-1"), 0))
	secure.Report(report(21))
	assert.Equal(t, counting(1, 21), stored(s, "VAN-1"))
	awaitEvent(t, s, "VAN-1", "replaced")
	assert.ElementsMatch(t, []any{"192.0.2.7", "2001:db8::7"}, s.Admin.Get("/connection-events?kind=connected").List("items.*.address"))
	assert.Contains(t, s.Output(), "sent no PROXY header")
}

func TestAProxyHeaderFromAnyoneElseIsRefused(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"mqtt.trusted_proxies": "192.0.2.0/24"})
	s.NewVehicle("VAN-1")
	for version := range byte(2) {
		d := viaProxy(t, s, version+1, "192.0.2.7")
		d.Send(connectPacket("VAN-1"))
		d.ExpectClosed()
	}
	s.Connect("VAN-1").Report(report(1))
}

func TestReadinessFailsFirstAndVehiclesAreLetGoGradually(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"node.stop_delay": "3s", "mqtt.drain": "1s"})
	var devices []*apitest.Device
	for _, vin := range importFleet(s, 40) {
		devices = append(devices, s.Connect(vin))
	}
	var stopping sync.WaitGroup
	defer stopping.Wait()
	began := time.Now()
	stopping.Go(s.Node.Stop)
	apitest.Eventually(t, "readiness fails", func() bool {
		return s.Anonymous().Do(http.MethodGet, "/ready", nil).Status == http.StatusServiceUnavailable
	})
	s.Admin.Get("/vehicles?size=1")
	devices[0].Report(report(1))
	for _, d := range devices {
		d.ExpectClosed()
	}
	assert.Greater(t, time.Since(began), 3100*time.Millisecond)
}
