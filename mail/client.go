package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"os"
	"slices"
	"time"

	gomail "github.com/wneessen/go-mail"

	"footfall/config"
	"footfall/egress"
)

// The values of mail.tls.
const (
	startTLS    = "starttls"
	implicitTLS = "implicit"
	noTLS       = "none"
)

const timeout = 30 * time.Second

// Check finds what is wrong with an installation's settings for mail, without connecting.
func Check(installation config.Config) error {
	settings := installation.Mail
	_, badSender := netmail.ParseAddress(settings.From)
	switch {
	case settings == config.Mail{}:
		return nil
	case !settings.IsSet():
		return errors.New("mail.host: name the SMTP server, or remove the other settings for mail")
	case badSender != nil:
		return fmt.Errorf("mail.from: %q is not a sender like Footfall <footfall@example.com>", settings.From)
	case settings.Port < 0 || settings.Port > 65535:
		return fmt.Errorf("mail.port: %d is not a port", settings.Port)
	case !slices.Contains([]string{"", startTLS, implicitTLS, noTLS}, settings.TLS):
		return fmt.Errorf("mail.tls: %q is not starttls, implicit or none", settings.TLS)
	case settings.TLS == noTLS && settings.Host != "localhost" && !net.ParseIP(settings.Host).IsLoopback():
		return errors.New("mail.tls: none is only for a server on this machine, since mail carries sign-in links")
	case installation.PublicURL == "":
		return errors.New("mail needs public_url, with which the links in it begin")
	}
	if err := egress.CheckHost(settings.Host); err != nil {
		return fmt.Errorf("mail.host: %w", err)
	}
	_, err := tlsConfig(settings)
	return err
}

func tlsConfig(settings config.Mail) (*tls.Config, error) {
	secure := &tls.Config{ServerName: settings.Host, MinVersion: tls.VersionTLS12}
	if settings.CAFile == "" {
		return secure, nil
	}
	certificates, err := os.ReadFile(settings.CAFile)
	if err != nil {
		return nil, fmt.Errorf("mail.ca_file: %w", err)
	}
	if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("mail.ca_file: %s holds no certificate in PEM form", settings.CAFile)
	}
	return secure, nil
}

// withClient runs work on a connection of its own, which ends with the work or the time-out.
func withClient(ctx context.Context, settings config.Mail, work func(*gomail.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	secure, err := tlsConfig(settings)
	if err != nil {
		return err
	}
	isImplicit := settings.TLS == implicitTLS || settings.TLS == "" && settings.Port == 465
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		connection, err := egress.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = connection.Close() })
		if isImplicit {
			return tls.Client(connection, secure), nil
		}
		return connection, nil
	}
	options := append(optionsFor(settings, isImplicit), gomail.WithTLSConfig(secure), gomail.WithDialContextFunc(dial))
	client, err := gomail.NewClient(settings.Host, options...)
	if err != nil {
		return err
	}
	if err = client.DialWithContext(ctx); err == nil {
		err = work(client)
		_ = client.Close() // only a farewell
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

func optionsFor(settings config.Mail, isImplicit bool) []gomail.Option {
	port, security := 587, gomail.WithTLSPolicy(gomail.TLSMandatory)
	if isImplicit {
		port, security = 465, gomail.WithSSL()
	} else if settings.TLS == noTLS {
		port, security = 25, gomail.WithTLSPolicy(gomail.NoTLS)
	}
	options := []gomail.Option{security, gomail.WithPort(cmp.Or(settings.Port, port)), gomail.WithTimeout(timeout)}
	if settings.Username == "" {
		return options
	}
	return append(options, gomail.WithUsername(settings.Username), gomail.WithPassword(settings.Password),
		gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin))
}
