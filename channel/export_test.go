package channel

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"testing"
	"time"
)

// ShortenTimeout lets a test outwait the client.
func ShortenTimeout(t *testing.T) {
	usual := client.Timeout
	client.Timeout = 50 * time.Millisecond
	t.Cleanup(func() { client.Timeout = usual })
}

// Trust makes the client accept a stand-in's certificate.
func Trust(t *testing.T, certificate *x509.Certificate) {
	transport, roots := client.Transport.(*http.Transport), x509.NewCertPool()
	roots.AddCert(certificate)
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	t.Cleanup(func() { transport.TLSClientConfig = nil })
}
