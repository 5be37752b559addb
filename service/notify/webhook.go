package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"

	"odograph/model"
)

// The headers of a signed request.
const (
	TimestampHeader = "X-Odograph-Timestamp"
	SignatureHeader = "X-Odograph-Signature"
)

const maxURLBytes = 2048

// Why a webhook was not delivered. Only after ErrWebhookFailed can another attempt succeed.
var (
	ErrWebhookURL = model.Invalid("webhook_url",
		"a webhook address is an http:// or https:// URL of at most 2,048 characters, without a user name or password",
		"Webhook 地址须为不超过 2048 个字符的 http:// 或 https:// 网址，且不含用户名和密码")
	ErrWebhookBlocked = model.Invalid("webhook_blocked",
		"the webhook address is not a public one; webhook.allow_networks in config.yaml can allow its network",
		"Webhook 地址不是公网地址；可在 config.yaml 的 webhook.allow_networks 中放行其网段")
	ErrWebhookFailed = model.Unavailable("webhook_failed", "the webhook failed: %s", "Webhook 调用失败：%s")
)

var errWebhookMasked = model.Invalid("webhook_masked",
	"a stored address is shown without its path; to change it, give the whole address", "已保存的地址不显示路径；如需修改，请填写完整地址")

var (
	causeStatus      = model.Unavailable("webhook_status", "the reply had status %d", "响应状态码为 %d")
	causeTimeout     = model.Unavailable("webhook_timeout", "no reply in time", "响应超时")
	causeUnknownHost = model.Unavailable("webhook_host", "the host name was not found", "无法解析主机名")
	causeCertificate = model.Unavailable("webhook_certificate", "the certificate is not trusted", "证书不受信任")
	causeConnection  = model.Unavailable("webhook_connection", "the connection failed", "连接失败")
)

// Sign returns the value of SignatureHeader. The time is signed too, so that a receiver can refuse a replay.
func Sign(secret, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// CheckWebhookURL finds what can be told without the network, so that a form can refuse an address at once.
// What a host name stands for may change, so that is checked on each connection.
func (s *Sender) CheckWebhookURL(address model.WebhookURL) *model.Error {
	if address.IsMasked() {
		return errWebhookMasked
	}
	u, err := url.Parse(string(address))
	if err != nil || len(address) > maxURLBytes || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return ErrWebhookURL
	}
	host := u.Hostname()
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err == nil && !s.guard.allows(ip) {
		return ErrWebhookBlocked
	}
	return nil
}

// SendWebhook posts payload as JSON to an address that was set in the console. Only a 2xx status is success.
func (s *Sender) SendWebhook(ctx context.Context, address model.WebhookURL, secret string, payload any) error {
	if err := s.CheckWebhookURL(address); err != nil {
		return err
	}
	return s.post(ctx, s.guarded, string(address), secret, payload)
}

func (s *Sender) post(ctx context.Context, client *http.Client, address, secret string, payload any) error {
	body, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return ErrWebhookURL
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "odograph")
	if secret != "" {
		timestamp := strconv.FormatInt(s.now().Unix(), 10)
		request.Header.Set(TimestampHeader, timestamp)
		request.Header.Set(SignatureHeader, Sign(secret, timestamp, body))
	}
	reply, err := client.Do(request)
	if err != nil {
		return explain(err)
	}
	_ = reply.Body.Close() // unread: it may be endless, or echo a code
	if reply.StatusCode/100 != 2 {
		return ErrWebhookFailed.With(causeStatus.With(reply.StatusCode))
	}
	return nil
}

// explain replaces an error of net/http, which quotes the URL and sometimes the reply, with its kind.
func explain(err error) error {
	var unknownHost *net.DNSError
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.Is(err, ErrWebhookBlocked):
		return ErrWebhookBlocked
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.As(err, &unknownHost):
		return ErrWebhookFailed.With(causeUnknownHost)
	case errors.As(err, &certificate):
		return ErrWebhookFailed.With(causeCertificate)
	case os.IsTimeout(err):
		return ErrWebhookFailed.With(causeTimeout)
	}
	return ErrWebhookFailed.With(causeConnection)
}
