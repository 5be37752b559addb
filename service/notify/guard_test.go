package notify

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"odograph/model"
)

// These addresses are only classified, never dialled.
func TestOnlyPublicAddressesPass(t *testing.T) {
	g := newGuard(nil)
	for _, address := range []string{
		"127.0.0.1", "127.9.9.9", "0.0.0.0", "0.1.2.3", "10.1.2.3", "172.16.0.1", "172.31.255.255", "192.168.1.1",
		"169.254.1.1", "100.64.0.1", "100.127.255.255", "192.0.0.8", "198.18.0.1", "203.0.113.5", "224.0.0.1",
		"240.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fe80::1%eth0", "fc00::1", "fec0::1", "ff02::1",
		"::ffff:127.0.0.1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::1",
		"2001::1", "2001:db8::1", "2001:db8::1%eth0",
	} {
		assert.False(t, g.allows(netip.MustParseAddr(address)), address)
	}
	for _, address := range []string{"11.0.0.1", "172.32.0.1", "100.128.0.1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1", "2600::1"} {
		assert.True(t, g.allows(netip.MustParseAddr(address)), address)
	}
}

func TestAllowedNetworksPassAndNoOthers(t *testing.T) {
	g := newGuard([]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")})
	assert.True(t, g.allows(netip.MustParseAddr("10.1.2.3")))
	assert.True(t, g.allows(netip.MustParseAddr("::ffff:10.1.2.3")))
	assert.False(t, g.allows(netip.MustParseAddr("10.2.0.1")))
}

func TestTheDialledAddressIsChecked(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	defer server.Close()
	s := New(model.Config{}, time.Now)
	// Past CheckWebhookURL, as a host name that resolves to loopback would be.
	assert.ErrorIs(t, s.post(t.Context(), s.guarded, server.URL, "secret", 1), ErrWebhookBlocked)
}
