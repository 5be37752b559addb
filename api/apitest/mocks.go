package apitest

import (
	"encoding/json"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/service/notify"
)

// Inbox keeps what a mock has received, in order.
type Inbox[T any] struct {
	t        testing.TB
	received chan T
}

func newInbox[T any](t testing.TB) Inbox[T] { return Inbox[T]{t, make(chan T, 4096)} }

// Next waits for the oldest item that has not been taken.
func (in Inbox[T]) Next() (item T) {
	in.t.Helper()
	select {
	case item = <-in.received:
	case <-time.After(30 * time.Second):
		in.t.Fatalf("the mock received no %T", item)
	}
	return item
}

// Waiting is how many items have not been taken.
func (in Inbox[T]) Waiting() int { return len(in.received) }

// Post is one request to a WebhookMock.
type Post struct {
	Header http.Header
	Body   []byte
}

// SignedWith tells whether the request carries a good signature.
func (p Post) SignedWith(secret string) bool {
	return p.Header.Get(notify.SignatureHeader) == notify.Sign(secret, p.Header.Get(notify.TimestampHeader), p.Body)
}

// WebhookMock stands for an SMS gateway or the receiver of a webhook. As the latter it needs 127.0.0.0/8 in
// webhook.allow_networks.
type WebhookMock struct {
	Inbox[Post]
	URL string
	// FailNext is how many of the coming requests get status 500. They are recorded too.
	FailNext atomic.Int64
}

// NewWebhookMock listens on loopback until the test ends.
func NewWebhookMock(t testing.TB) *WebhookMock {
	m := &WebhookMock{Inbox: newInbox[Post](t)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || m.FailNext.Add(-1) >= 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		m.received <- Post{r.Header, body}
	}))
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// NextSMS is Next for a mock that sms.webhook_url names.
func (m *WebhookMock) NextSMS() (sms notify.SMS) {
	m.t.Helper()
	require.NoError(m.t, json.Unmarshal(m.Next().Body, &sms))
	return sms
}

// Mail is one message that an SMTPMock took. To is the envelope's; Subject and Text are decoded.
type Mail struct {
	notify.Mail
	Header mail.Header
}

// SMTPMock is a mail server without TLS that refuses every sign-in.
type SMTPMock struct {
	Inbox[Mail]
	Port int
}

// NewSMTPMock listens on 127.0.0.1 until the test ends.
func NewSMTPMock(t testing.TB) *SMTPMock {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	m := &SMTPMock{Inbox: newInbox[Mail](t), Port: int(listener.Addr().(*net.TCPAddr).AddrPort().Port())}
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.SetDeadline(time.Now().Add(notify.Timeout))
			m.converse(textproto.NewConn(conn))
			_ = conn.Close()
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
	})
	return m
}

// Settings are those that make a server send its mail here.
func (m *SMTPMock) Settings() map[string]string {
	return map[string]string{
		"mail.host": "127.0.0.1", "mail.port": strconv.Itoa(m.Port), "mail.security": "none", "mail.from": "odograph@example.com",
	}
}

func (m *SMTPMock) converse(conn *textproto.Conn) {
	var to []string
	for reply := "220 ready"; conn.PrintfLine("%s", reply) == nil; {
		line, err := conn.ReadLine()
		verb, argument, _ := strings.Cut(line, " ")
		switch reply = "250 ok"; {
		case err != nil:
			return
		case verb == "EHLO":
			reply = "250-hello\r\n250 AUTH PLAIN"
		case verb == "AUTH":
			reply = "535 refused: " + argument // as careless servers do
		case verb == "RCPT":
			to = append(to, strings.Trim(strings.TrimPrefix(argument, "TO:"), "<>"))
		case verb == "DATA":
			if conn.PrintfLine("354 go on") != nil || m.take(to, conn.DotReader()) != nil {
				return
			}
		case verb == "QUIT":
			reply = "221 bye"
		}
	}
}

func (m *SMTPMock) take(to []string, data io.Reader) error {
	message, err := mail.ReadMessage(data)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	m.received <- Mail{notify.Mail{To: to, Subject: subject, Text: strings.TrimSpace(string(text))}, message.Header}
	return err
}
