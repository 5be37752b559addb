package web

import (
	"regexp"
	"strings"
)

// tileOrigin admits only what may stand in a policy's host source, so that a setting cannot add a directive.
// The first label of the host may hold Leaflet's {s}, which stands for one of several subdomains.
var tileOrigin = regexp.MustCompile(`^(https?://)([A-Za-z0-9-]*\{s\}[A-Za-z0-9-]*\.)?([A-Za-z0-9.-]+(?::[0-9]+)?)(?:[/?]|$)`)

// policy is the page's Content-Security-Policy.
func policy(tileURL string) string {
	images := "img-src 'self' data: blob:"
	if m := tileOrigin.FindStringSubmatch(tileURL); m != nil {
		scheme, subdomains, host := m[1], m[2], m[3]
		if subdomains != "" {
			host = "*." + host
		}
		images += " " + scheme + host
	}
	return strings.Join([]string{
		"default-src 'none'",
		"script-src 'self'",
		"style-src 'self'",
		"font-src 'self'",
		"connect-src 'self'",
		images,
		"base-uri 'none'",
		"form-action 'self'",
		"frame-ancestors 'none'",
	}, "; ")
}
