package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"strings"

	"github.com/wneessen/go-mail"

	"odograph/model"
)

// Why a mail was not sent. Only after ErrMailFailed can another attempt succeed.
var (
	ErrMailOff     = model.Unavailable("mail_off", "mail is off; set mail.host to use it", "邮件功能未开启，请设置 mail.host")
	ErrMailAddress = model.Invalid("mail_address", "%q is not a mail address", "%q 不是有效的邮箱地址")
	ErrMailFailed  = model.Unavailable("mail_failed", "the mail could not be sent; try again shortly", "邮件发送失败，请稍后重试")
)

// Mail is one message in plain text. Any of it may come from a user.
type Mail struct {
	To      []string
	Subject string
	Text    string
}

// MailEnabled tells whether mail.host is set.
func (s *Sender) MailEnabled() bool { return s.mail.Host != "" }

// SendMail hands a message to the SMTP server.
func (s *Sender) SendMail(ctx context.Context, m Mail) error {
	if !s.MailEnabled() {
		return ErrMailOff
	}
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if message.From(s.mail.From) != nil {
		return ErrMailFailed.Because(fmt.Errorf("mail.from: %q is not a mail address", s.mail.From))
	}
	for _, to := range m.To {
		if strings.ContainsAny(to, "\r\n") || message.AddTo(to) != nil {
			return ErrMailAddress.With(to)
		}
	}
	message.Subject(strings.Join(strings.Fields(m.Subject), " "))
	message.SetBodyString(mail.TypeTextPlain, m.Text)
	if err := s.deliver(ctx, message); err != nil {
		return ErrMailFailed.Because(withoutReply(err))
	}
	return nil
}

func (s *Sender) deliver(ctx context.Context, message *mail.Msg) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	options := []mail.Option{
		mail.WithPort(s.mail.Port), mail.WithTimeout(Timeout), mail.WithTLSPolicy(mail.NoTLS),
		// go-mail watches its context only while dialling, and leaves the connection open after a failed greeting.
		mail.WithDialContextFunc(func(_ context.Context, _, address string) (net.Conn, error) { return s.dialSMTP(ctx, address) }),
	}
	if s.mail.Security == "starttls" {
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}
	if s.mail.Username != "" {
		// Both mechanisms refuse to show the password to another host without TLS.
		options = append(options, mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin),
			mail.WithUsername(s.mail.Username), mail.WithPassword(s.mail.Password))
	}
	client, err := mail.NewClient(s.mail.Host, options...)
	if err != nil {
		return err
	}
	if err := client.DialAndSendWithContext(ctx, message); !message.IsDelivered() {
		return err
	}
	return nil // a failed goodbye must not cause a second copy
}

// dialSMTP returns a connection that closes when ctx ends.
func (s *Sender) dialSMTP(ctx context.Context, address string) (net.Conn, error) {
	dial := (&net.Dialer{}).DialContext
	if s.mail.Security == "tls" {
		dial = (&tls.Dialer{}).DialContext
	}
	conn, err := dial(ctx, "tcp", address)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

// withoutReply keeps only the code of an SMTP reply, whose text may quote the sign-in or the message.
func withoutReply(err error) error {
	if send, ok := errors.AsType[*mail.SendError](err); ok {
		return fmt.Errorf("%s: SMTP reply %d", send.Reason, send.ErrorCode())
	}
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return fmt.Errorf("connecting or signing in: SMTP reply %d", reply.Code)
	}
	return err
}
