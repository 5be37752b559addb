package model

import (
	"net/netip"
	"strings"
)

// Clip returns valid UTF-8 of at most limit bytes, for outside text that is stored unchecked.
func Clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Network is what limits count a client address as: itself, or for IPv6 its /64, which one client commands whole.
func Network(address string) string {
	ip, err := netip.ParseAddr(address)
	switch {
	case err != nil || ip.Is4():
		return address
	case ip.Is4In6(): // as a proxy that listens on both writes it
		return ip.Unmap().String()
	}
	return netip.PrefixFrom(ip, 64).Masked().String()
}
