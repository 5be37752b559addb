package notify

import (
	"net"
	"net/netip"
	"slices"
	"syscall"
)

// guard decides which addresses a webhook may reach.
type guard struct {
	allowed, special []netip.Prefix
	globalV6, nat64  netip.Prefix
}

func newGuard(allowed []netip.Prefix) guard {
	g := guard{allowed: allowed, globalV6: netip.MustParsePrefix("2000::/3"), nat64: netip.MustParsePrefix("64:ff9b::/96")}
	// What IsGlobalUnicast and IsPrivate let through, though it is not the public internet.
	for _, network := range []string{
		"0.0.0.0/8",
		"100.64.0.0/10",    // carrier NAT, and Alibaba Cloud's metadata
		"168.63.129.16/32", // Azure's platform services
		"192.0.0.0/24",     // protocol assignments
		"192.88.99.0/24",   // 6to4 relays
		"198.18.0.0/15",    // benchmarking
		"240.0.0.0/4",
		"2001::/23", // protocol assignments, among them Teredo, which embeds an IPv4 address
		"2002::/16", // 6to4, likewise

		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
	} {
		g.special = append(g.special, netip.MustParsePrefix(network))
	}
	return g
}

func (g guard) allows(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	if g.nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	contains := func(network netip.Prefix) bool { return network.Contains(ip) }
	public := ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || g.globalV6.Contains(ip)) &&
		!slices.ContainsFunc(g.special, contains)
	return public || slices.ContainsFunc(g.allowed, contains)
}

// dialer checks the very address that is about to be connected, so a name that resolves twice gains nothing.
func (g guard) dialer() *net.Dialer {
	return &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !g.allows(target.Addr()) {
			return ErrWebhookBlocked
		}
		return nil
	}}
}
