package notify_test

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
	"odograph/service/notify"
)

func allowingLoopback() *notify.Sender {
	loopback := model.WebhookConfig{AllowNetworks: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}
	return notify.New(model.Config{Webhook: loopback}, func() time.Time { return time.Unix(1767225600, 0) })
}

func mailer(mock *apitest.SMTPMock, security, password string) *notify.Sender {
	config := model.MailConfig{Host: "127.0.0.1", Port: mock.Port, Security: security, From: "fleet@example.com"}
	if password != "" {
		config.Username, config.Password = "fleet", password
	}
	return notify.New(model.Config{Mail: config}, time.Now)
}

func TestWhatIsNotSetUpSaysSo(t *testing.T) {
	s := notify.New(model.Config{}, time.Now)
	assert.ErrorIs(t, s.SendSMS(t.Context(), notify.SMS{}), notify.ErrSMSOff)
	assert.ErrorIs(t, s.SendMail(t.Context(), notify.Mail{}), notify.ErrMailOff)
}

func TestSMSIsASignedPostThatMayGoToLoopback(t *testing.T) {
	gateway := apitest.NewWebhookMock(t)
	s := notify.New(model.Config{SMS: model.SMSConfig{WebhookURL: gateway.URL + "/?key=hunter2", WebhookSecret: "secret"}}, time.Now)
	sms := notify.SMS{Phone: "+8613800000000", Purpose: "login", Code: "123456", Text: "验证码 123456"}

	require.NoError(t, s.SendSMS(t.Context(), sms))
	post := gateway.Next()
	assert.JSONEq(t, `{"phone":"+8613800000000","purpose":"login","code":"123456","text":"验证码 123456"}`, string(post.Body))
	assert.True(t, post.SignedWith("secret"))

	gateway.FailNext.Store(1)
	err := s.SendSMS(t.Context(), sms)
	require.ErrorIs(t, err, notify.ErrSMSFailed)
	assert.EqualError(t, err, "the SMS could not be sent; try again shortly: the webhook failed: the reply had status 500")
}

func TestWebhookSignsTimeAndBody(t *testing.T) {
	receiver := apitest.NewWebhookMock(t)
	require.NoError(t, allowingLoopback().SendWebhook(t.Context(), model.WebhookURL(receiver.URL), "secret", map[string]int{"a": 1}))
	header := receiver.Next().Header
	assert.Equal(t, "1767225600", header.Get(notify.TimestampHeader))
	// printf '1767225600.{"a":1}' | openssl dgst -sha256 -hmac secret
	assert.Equal(t, "sha256=96a067a1c95eb143fc00b9097bcfcbcd5456adda508c443ff219748e764dbed7", header.Get(notify.SignatureHeader))
}

func TestWebhookStaysOffLoopbackByDefault(t *testing.T) {
	receiver := apitest.NewWebhookMock(t)
	s := notify.New(model.Config{}, time.Now)
	for _, host := range []string{"127.0.0.1", "LOCALHOST", "[::ffff:127.0.0.1]"} {
		err := s.SendWebhook(t.Context(), model.WebhookURL(strings.Replace(receiver.URL, "127.0.0.1", host, 1)), "secret", 1)
		assert.ErrorIs(t, err, notify.ErrWebhookBlocked, host)
	}
	assert.Zero(t, receiver.Waiting())
}

func TestWebhookAddressMustBeAPlainURL(t *testing.T) {
	s := allowingLoopback()
	for _, address := range []model.WebhookURL{"", "example.com", "ftp://example.com", "http://", "http://a:b@example.com", "http://a b"} {
		assert.Equal(t, notify.ErrWebhookURL, s.CheckWebhookURL(address), address)
	}
	assert.Nil(t, s.CheckWebhookURL("https://example.com/hook?key=1"))
}

func TestWebhookFollowsNoRedirect(t *testing.T) {
	target := apitest.NewWebhookMock(t)
	server := httptest.NewServer(http.RedirectHandler(target.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	assert.ErrorContains(t, allowingLoopback().SendWebhook(t.Context(), model.WebhookURL(server.URL), "secret", 1), "status 307")
	assert.Zero(t, target.Waiting())
}

func TestWebhookErrorsNameTheCauseButNotTheURL(t *testing.T) {
	release := make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer silent.Close()
	defer close(release)
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	rude := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer rude.Close()
	s := allowingLoopback()

	assert.EqualError(t, s.SendWebhook(t.Context(), model.WebhookURL(rude.URL+"/hunter2"), "", 1), "the webhook failed: the connection failed")
	assert.EqualError(t, s.SendWebhook(t.Context(), model.WebhookURL(untrusted.URL+"/hunter2"), "", 1), "the webhook failed: the certificate is not trusted")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	assert.EqualError(t, s.SendWebhook(ctx, model.WebhookURL(silent.URL+"/hunter2"), "", 1), "the webhook failed: no reply in time")
}

func TestUsersTextCannotAddMailHeaders(t *testing.T) {
	server := apitest.NewSMTPMock(t)
	s := mailer(server, "none", "")
	text := "电量低\n.\nRCPT TO:<b@example.com>"
	require.NoError(t, s.SendMail(t.Context(), notify.Mail{To: []string{"a@example.com"}, Subject: "沪A\r\nBcc: b@example.com", Text: text}))
	got := server.Next()
	assert.Equal(t, notify.Mail{To: []string{"a@example.com"}, Subject: "沪A Bcc: b@example.com", Text: text}, got.Mail)
	assert.Empty(t, got.Header.Get("Bcc"))

	for _, to := range []string{"a@example.com\r\nBcc: b@example.com", "a@example.com, b@example.com", "nobody"} {
		assert.ErrorIs(t, s.SendMail(t.Context(), notify.Mail{To: []string{to}}), notify.ErrMailAddress, to)
	}
}

func TestMailIsNotSentInTheClearWhenTLSIsAsked(t *testing.T) {
	server := apitest.NewSMTPMock(t)
	for _, security := range []string{"starttls", "tls"} {
		err := mailer(server, security, "").SendMail(t.Context(), notify.Mail{To: []string{"a@example.com"}})
		assert.ErrorIs(t, err, notify.ErrMailFailed, security)
	}
	assert.Zero(t, server.Waiting())
}

func TestARefusedSMTPSignInShowsNoPassword(t *testing.T) {
	err := mailer(apitest.NewSMTPMock(t), "none", "hunter2").SendMail(t.Context(), notify.Mail{To: []string{"a@example.com"}})
	require.ErrorContains(t, err, "535")
	assert.NotContains(t, err.Error(), base64.StdEncoding.EncodeToString([]byte("\x00fleet\x00hunter2")))
}
