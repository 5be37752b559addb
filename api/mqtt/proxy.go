package mqtt

import (
	"bufio"
	"bytes"
	"net"
	"net/netip"
	"slices"

	"github.com/pires/go-proxyproto"
)

// passProxy reads the PROXY header that a trusted load balancer must send first, before any TLS, and
// takes the device's address from it. From anyone else such a header is no CONNECT, and ends the connection.
func (c *conn) passProxy() (ok bool) {
	if !slices.ContainsFunc(c.server.proxies, func(network netip.Prefix) bool { return network.Contains(c.peer) }) {
		return true
	}
	in := bufio.NewReader(c.socket.Conn)
	header, err := proxyproto.Read(in)
	if err != nil {
		if in.Buffered() > 0 { // a health check connects and says nothing
			c.server.proxyWarning.Do(func() {
				c.server.Log.Warn("a peer in mqtt.trusted_proxies sent no PROXY header, and was refused", "peer", c.peer, "error", err)
			})
		}
		return false
	}
	if source, _, isTCP := header.TCPAddrs(); isTCP && header.Command.IsProxy() {
		c.peer = addressOf(source)
	}
	early, _ := in.Peek(in.Buffered())
	c.socket.early = bytes.Clone(early)
	return true
}

func addressOf(tcp *net.TCPAddr) netip.Addr { return tcp.AddrPort().Addr().Unmap().WithZone("") }
