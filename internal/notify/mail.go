package notify

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

const mailLimit = 1 << 20

func (t Target) sendMail(ctx context.Context, m message) error {
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := errors.Join(letter.From(t.From), letter.To(t.To...)); err != nil {
		return err
	}
	letter.Subject(m.subject())
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	letter.SetBodyString(mail.TypeTextPlain, m.text(mailLimit, asIs))

	client, err := t.mailClient()
	if err != nil {
		return err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil && strings.Contains(err.Error(), "STARTTLS") {
		return fmt.Errorf("%w; use smtps://, or no_tls: true for a relay that you trust", err)
	} else if err != nil {
		return err
	}
	defer func() { _, _ = session.Quit(), session.Close() }() // a failed QUIT must not send it twice
	return post(session, letter)
}

// A partialError is a message that was delivered, but not to all of its recipients.
type partialError struct{ error }

// post sends a letter to the recipients that the server takes. The library's own way sends
// nothing if one is refused, so a colleague who has left would silence every alert.
func post(session *smtp.Client, letter *mail.Msg) error {
	from, fromErr := letter.GetSender(false)
	recipients, toErr := letter.GetRecipients()
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	if err := session.Mail(from); err != nil {
		return fmt.Errorf("from: the server refused %s: %w", from, err)
	}
	var refusals []error
	for _, to := range recipients {
		if err := session.Rcpt(to); err != nil {
			refusals = append(refusals, fmt.Errorf("to: the server refused %s: %w", to, err))
		}
	}
	if len(refusals) == len(recipients) {
		return errors.Join(refusals...)
	}
	body, err := session.Data()
	if err != nil {
		return err
	}
	if _, err := letter.WriteTo(body); err != nil {
		return err
	}
	if err := body.Close(); err != nil || len(refusals) == 0 {
		return err
	}
	return partialError{fmt.Errorf("%w; the others got the message", errors.Join(refusals...))}
}

func (t Target) mailClient() (*mail.Client, error) {
	u, err := url.Parse(t.URL)
	if err != nil {
		return nil, withoutURL(err)
	}
	config, err := t.mailTLS(u.Hostname())
	if err != nil {
		return nil, err
	}
	options, port := []mail.Option{mail.WithTimeout(sendTimeout), mail.WithTLSConfig(config)}, mail.DefaultPortTLS
	switch {
	case u.Scheme == "smtps":
		options, port = append(options, mail.WithSSL()), mail.DefaultPortSSL
	case t.NoTLS:
		options, port = append(options, mail.WithTLSPolicy(mail.NoTLS)), mail.DefaultPort
	}
	if given, err := strconv.Atoi(u.Port()); err == nil {
		port = given
	}
	if user := u.User.Username(); user != "" {
		password, _ := u.User.Password()
		options = append(options, mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover), mail.WithUsername(user), mail.WithPassword(cmp.Or(t.Secret, password)))
	}
	return mail.NewClient(u.Hostname(), append(options, mail.WithPort(port))...)
}

func (t Target) mailTLS(host string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host}
	if t.CAFile == "" {
		return config, nil
	}
	text, err := os.ReadFile(t.CAFile)
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("ca_file: %w", cmp.Or(err, errors.New("holds no PEM certificate")))
	}
	return config, nil
}
