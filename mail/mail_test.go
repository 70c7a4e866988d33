package mail_test

import (
	"crypto/tls"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/mail"
	"footfall/mail/mailtest"
)

func TestALetterArrivesAsWritten(t *testing.T) {
	for _, security := range []string{"starttls", "implicit", "none"} {
		server := mailtest.Start(t, security)
		require.NoError(t, mail.Probe(t.Context(), server.Settings), security)
		require.NoError(t, mail.Send(t.Context(), server.Settings, "ann@example.com", mail.Letter{
			ID: "one", Subject: "周报\r\nBcc: bob@example.com =?utf-8?q?x?=", Text: "你好\n.\nEnd", HTML: "<p>Hi</p>",
			Images: []mail.Image{{Name: "a.png", PNG: []byte("picture")}},
		}), security)
		got := server.Take()
		require.Len(t, got, 1)
		assert.Equal(t, "<one@example.com>", got[0].Header.Get("Message-ID"))
		assert.Empty(t, got[0].Header.Get("Bcc"))
		got[0].Header = nil
		assert.Equal(t, mailtest.Mail{
			To: "ann@example.com", Subject: "周报 Bcc: bob@example.com =\u200b?utf-8?q?x?=", Text: "你好\n.\nEnd",
			HTML: "<p>Hi</p>", Images: map[string]string{"a.png": "picture"},
		}, got[0])
	}
}

func TestNothingIsSentWithoutTrustedTLS(t *testing.T) {
	for _, security := range []string{"starttls", "implicit"} {
		settings := mailtest.Start(t, security).Settings
		settings.CAFile = ""
		var untrusted *tls.CertificateVerificationError
		assert.ErrorAs(t, mail.Send(t.Context(), settings, "ann@example.com", mail.Letter{}), &untrusted, security)
	}
	plain := mailtest.Start(t, "none")
	plain.Settings.TLS = ""
	assert.ErrorContains(t, mail.Send(t.Context(), plain.Settings, "ann@example.com", mail.Letter{}), "STARTTLS")
	assert.Empty(t, plain.Take())
}

func TestARefusalHasItsCode(t *testing.T) {
	server := mailtest.Start(t, "starttls")
	server.Refuse("ann@example.com", 451)
	assert.Equal(t, 451, mail.ReplyCode(mail.Send(t.Context(), server.Settings, "ann@example.com", mail.Letter{})))
	server.Settings.Password = "mistyped"
	err := mail.Send(t.Context(), server.Settings, "bob@example.com", mail.Letter{})
	assert.Equal(t, 535, mail.ReplyCode(err))
	assert.NotContains(t, err.Error(), "mistyped")
}

// Check only judges settings. Nothing connects to any of these hosts.
func TestWrongSettingsAreNamed(t *testing.T) {
	assert.NoError(t, mail.Check(config.Config{}))
	for cause, spoil := range map[string]func(*config.Config){
		"mail.host: name":       func(c *config.Config) { c.Mail.Host = "" },
		"mail.host: link-local": func(c *config.Config) { c.Mail.Host = "169.254.0.1" },
		"mail.from":             func(c *config.Config) { c.Mail.From = "Footfall" },
		"mail.port":             func(c *config.Config) { c.Mail.Port = 70000 },
		"is not starttls":       func(c *config.Config) { c.Mail.TLS = "ssl" },
		"on this machine":       func(c *config.Config) { c.Mail.TLS = "none" },
		"mail.ca_file":          func(c *config.Config) { c.Mail.CAFile = "mail.go" },
		"public_url":            func(c *config.Config) { c.PublicURL = "" },
	} {
		settings := config.Config{PublicURL: mailtest.PublicURL, Mail: config.Mail{Host: "smtp.example.com", From: "a@example.com"}}
		require.NoError(t, mail.Check(settings))
		spoil(&settings)
		assert.ErrorContains(t, mail.Check(settings), cause)
	}
}
