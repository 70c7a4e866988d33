// Package mailtest runs an SMTP server on loopback, which asks for TLS and a password.
package mailtest

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	netmail "net/mail"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"

	"footfall/config"
)

// PublicURL is what Install sets public_url to.
const PublicURL = "https://stats.example.com"

const username, password = "footfall", "smtp secret"

// Server keeps the mail that it has taken.
type Server struct {
	// Settings reach the server.
	Settings config.Mail

	mutex    sync.Mutex
	received []Mail
	refusals map[string]int
}

// Mail is a letter as its reader gets it.
type Mail struct {
	To, Subject, Text, HTML string
	Header                  netmail.Header
	// Images are keyed by their Content-ID.
	Images map[string]string
}

// Start serves until the test ends. security is a value of mail.tls.
func Start(t testing.TB, security string) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	secure, authority := certificate(t)
	s := &Server{refusals: map[string]int{}, Settings: config.Mail{
		Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, TLS: security, CAFile: authority,
		Username: username, Password: password, From: "Footfall <footfall@example.com>",
	}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{server: s}, nil }))
	server.ErrorLog = log.New(io.Discard, "", 0)
	switch security {
	case "implicit":
		listener = tls.NewListener(listener, secure)
	case "none":
		server.AllowInsecureAuth = true
	default:
		server.TLSConfig = secure
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return s
}

// Install starts a server, and points an installation's settings at it until the test ends.
func Install(t testing.TB, installation *config.Config) *Server {
	t.Helper()
	s, before := Start(t, "starttls"), *installation
	installation.Mail, installation.PublicURL = s.Settings, PublicURL
	t.Cleanup(func() { installation.Mail, installation.PublicURL = before.Mail, before.PublicURL })
	return s
}

// certificate borrows the one that httptest has for loopback.
func certificate(t testing.TB) (_ *tls.Config, authorityFile string) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	authorityFile = filepath.Join(t.TempDir(), "ca.pem")
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	require.NoError(t, os.WriteFile(authorityFile, text, 0o600))
	return &tls.Config{Certificates: lender.TLS.Certificates, MinVersion: tls.VersionTLS12}, authorityFile
}

// Refuse answers a recipient with an SMTP code, or with 0 takes their mail again.
func (s *Server) Refuse(recipient string, code int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.refusals[recipient] = code
}

// Take returns the mail that has come since the last call.
func (s *Server) Take() (received []Mail) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	received, s.received = s.received, nil
	return received
}

type session struct {
	server   *Server
	signedIn bool
	to       []string
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, name, secret string) error {
		if s.signedIn = name == username && secret == password; !s.signedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.server.mutex.Lock()
	defer s.server.mutex.Unlock()
	if code := s.server.refusals[to]; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "refused"}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(content io.Reader) error {
	message, err := netmail.ReadMessage(content)
	if err != nil {
		return err
	}
	m := Mail{To: strings.Join(s.to, ","), Header: message.Header, Images: map[string]string{}}
	if m.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject")); err != nil {
		return err
	}
	err = m.readPart(textproto.MIMEHeader(message.Header), message.Body)
	s.server.mutex.Lock()
	defer s.server.mutex.Unlock()
	s.server.received = append(s.server.received, m)
	return err
}

func (s *session) Reset() { s.to = nil }

func (*session) Logout() error { return nil }

func (m *Mail) readPart(header textproto.MIMEHeader, body io.Reader) error {
	kind, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}
	if strings.HasPrefix(kind, "multipart/") {
		return m.readParts(multipart.NewReader(body, parameters["boundary"]))
	}
	switch header.Get("Content-Transfer-Encoding") {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	content, err := io.ReadAll(body)
	switch kind {
	case "text/plain":
		m.Text = strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n"))
	case "text/html":
		m.HTML = string(content)
	case "image/png":
		m.Images[strings.Trim(header.Get("Content-ID"), "<>")] = string(content)
	}
	return err
}

func (m *Mail) readParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := m.readPart(part.Header, part); err != nil {
			return err
		}
	}
}
