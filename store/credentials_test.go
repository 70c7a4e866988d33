package store_test

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/derivations"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/engine"
	"footfall/store/storetest"
)

// behindTLS puts a proxy that speaks only TLS in front of an address, and returns its own and its certificate.
func behindTLS(t *testing.T, target string) (address string, certificate []byte) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: issuer.TLS.Certificates})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", target); err == nil {
				go relay(client, server)
				go relay(server, client)
			}
		}
	}()
	return listener.Addr().String(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})
}

func TestAServerBehindTLSNeedsItsAuthority(t *testing.T) {
	dir := clickhouse.EngineDir(storetest.Shared(t).Config.Data)
	port, err := os.ReadFile(filepath.Join(dir, "port"))
	require.NoError(t, err)
	address, certificate := behindTLS(t, "127.0.0.1:"+strings.TrimSpace(string(port)))

	settings := config.Default()
	settings.Data = t.TempDir()
	settings.ClickHouse.URL = "clickhouse://" + engine.User + "@" + address + "/secured?secure=true"
	settings.ClickHouse.PasswordFile = filepath.Join(dir, "password")
	_, err = store.Open(t.Context(), settings, derivations.All())
	require.ErrorContains(t, err, "certificate")

	settings.ClickHouse.CAFile = filepath.Join(settings.Data, "ca.pem")
	require.NoError(t, os.WriteFile(settings.ClickHouse.CAFile, certificate, 0o600))
	s, err := store.Open(t.Context(), settings, derivations.All())
	require.NoError(t, err)
	defer s.Close()
	var numbers proto.ColUInt64
	require.NoError(t, s.Catalog.Columnar(t.Context(), ch.Query{Body: "SELECT toUInt64(7) AS n", Result: proto.Results{{Name: "n", Data: &numbers}}}))
	require.Equal(t, proto.ColUInt64{7}, numbers)
}
