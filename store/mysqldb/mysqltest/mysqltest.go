// Package mysqltest starts a real MariaDB for tests.
package mysqltest

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/store/mysqldb"
)

// Password is that of the server's user. It holds what a URL would trip over.
const Password = "s3cr/et#@x"

// Server is a MariaDB with an empty database, shop.
type Server struct {
	Address string

	t      testing.TB
	socket string
}

// Start runs a server in a temporary folder until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	folder := t.TempDir()
	me, err := user.Current()
	require.NoError(t, err)
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(folder, "data"), "--user=" + me.Username, "--innodb-log-file-size=8M"}
	output, err := exec.Command("mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...).CombinedOutput()
	require.NoError(t, err, "install mariadb-server: %s", output)

	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := free.Addr().(*net.TCPAddr).Port
	require.NoError(t, free.Close())
	s := &Server{Address: fmt.Sprintf("mysql://footfall:%s@127.0.0.1:%d/shop", Password, port), t: t, socket: filepath.Join(folder, "socket")}
	setup := filepath.Join(folder, "setup.sql")
	require.NoError(t, os.WriteFile(setup, []byte("CREATE DATABASE shop CHARACTER SET utf8mb4;\nGRANT ALL ON shop.* TO footfall@'127.0.0.1' IDENTIFIED BY '"+Password+"';\n"), 0o600))
	program, _ := exec.LookPath("mariadbd")
	server := exec.Command(cmp.Or(program, "/usr/sbin/mariadbd"), append(common,
		"--socket="+s.socket, "--bind-address=127.0.0.1", fmt.Sprint("--port=", port), "--skip-name-resolve", "--init-file="+setup)...)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		require.NoError(t, server.Process.Kill())
		_ = server.Wait() // it reports the signal
	})
	require.Eventually(t, func() bool {
		db, err := mysqldb.Open(t.Context(), s.Address)
		return err == nil && db.Close() == nil
	}, time.Minute, 100*time.Millisecond)
	return s
}

// Run sends a script through the command-line client, and returns the lines that it prints.
func (s *Server) Run(script string) []string {
	s.t.Helper()
	client := exec.Command("mariadb", "--no-defaults", "--socket="+s.socket, "--user=root", "--default-character-set=utf8mb4", "--batch", "--skip-column-names", "shop")
	client.Stdin = strings.NewReader(script)
	output, err := client.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
}
