// Package notify owns the ways out to people and other systems: SMS, mail and webhooks.
//
// Each call makes one attempt that ends within Timeout; retries and caps are the caller's. An error never holds a
// secret, a message's text, the path or query of a URL, or what the other side replied. An address that was set in
// the console reaches only public networks, and those that webhook.allow_networks names.
package notify

import (
	"net/http"
	"time"

	"odograph/model"
)

// Timeout bounds one attempt to send.
const Timeout = 10 * time.Second

// Sender is safe for concurrent use.
type Sender struct {
	sms   model.SMSConfig
	mail  model.MailConfig
	guard guard
	now   model.Clock

	// trusted calls what config.yaml names, and guarded what the console names.
	trusted, guarded *http.Client
}

// New returns a Sender for the sections sms, mail and webhook.
func New(config model.Config, now model.Clock) *Sender {
	g := newGuard(config.Webhook.AllowNetworks)
	return &Sender{
		sms: config.SMS, mail: config.Mail, guard: g, now: now,
		trusted: newClient(&http.Transport{Proxy: http.ProxyFromEnvironment}),
		guarded: newClient(&http.Transport{DialContext: g.dialer().DialContext}),
	}
}

func newClient(transport *http.Transport) *http.Client {
	// Messages are rare, and an idle connection would be a goroutine without an owner.
	transport.DisableKeepAlives = true
	transport.MaxResponseHeaderBytes = 64 << 10
	return &http.Client{
		Transport: transport, Timeout: Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
