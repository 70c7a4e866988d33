package clickhouse

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// readCredentials adds the password and the trusted certificates that the configuration keeps in files.
func (s *Server) readCredentials(options *clickhouse.Options) error {
	settings := s.Config.ClickHouse
	if settings.PasswordFile != "" {
		password, err := os.ReadFile(settings.PasswordFile)
		if err != nil {
			return fmt.Errorf("clickhouse.password_file: %w", err)
		}
		options.Auth.Password = strings.TrimRight(string(password), "\r\n")
	}
	if settings.CAFile == "" {
		return nil
	}
	certificates, err := os.ReadFile(settings.CAFile)
	if err != nil {
		return fmt.Errorf("clickhouse.ca_file: %w", err)
	}
	options.TLS = cmp.Or(options.TLS, &tls.Config{})
	options.TLS.RootCAs = x509.NewCertPool()
	if !options.TLS.RootCAs.AppendCertsFromPEM(certificates) {
		return fmt.Errorf("clickhouse.ca_file: %s holds no certificate in PEM form", settings.CAFile)
	}
	return nil
}
