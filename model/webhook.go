package model

import (
	"encoding/json"
	"net/url"
	"strings"
)

// hiddenPart stands for what follows the host of a WebhookURL.
const hiddenPart = "/…"

// WebhookURL is an address whose path or query is often a key. Its JSON form, and so every reply and log row, has only its host.
type WebhookURL string

// Masked is the address as it is shown.
func (w WebhookURL) Masked() string {
	address, err := url.Parse(string(w))
	if err != nil || w == "" {
		return ""
	}
	origin := address.Scheme + "://" + address.Host
	if strings.TrimSuffix(string(w), "/") == origin {
		return string(w)
	}
	return origin + hiddenPart
}

// MarshalJSON writes the masked address.
func (w WebhookURL) MarshalJSON() ([]byte, error) { return json.Marshal(w.Masked()) }

// IsMasked tells whether this is what Masked made of another address.
func (w WebhookURL) IsMasked() bool { return strings.Contains(string(w), hiddenPart) }

// Replacing returns the address that holds after w was sent in place of before: sending the masked one back changes nothing.
func (w WebhookURL) Replacing(before WebhookURL) WebhookURL {
	if sent := strings.TrimSpace(string(w)); sent != before.Masked() {
		return WebhookURL(sent)
	}
	return before
}
