// Package pgtest starts a real PostgreSQL for tests.
package pgtest

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store/pgdb"
)

// Password is that of the server's user. It holds what a URL would trip over.
const Password = "s3cr/et#@x"

// Server is a PostgreSQL whose own zone and style of dates are far from UTC and ISO.
type Server struct {
	Address string

	t  testing.TB
	db *sql.DB
}

// Start runs a server in a temporary folder until the test ends. It listens only on a socket in that folder.
func Start(t testing.TB) *Server {
	t.Helper()
	folder, err := os.MkdirTemp("", "pg") // the parent of t.TempDir is closed to other users
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(folder)) })
	owner := ownerOf(t, folder)
	command := func(name string, args ...string) *exec.Cmd {
		if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); debian != nil {
			name = debian[len(debian)-1]
		}
		cmd := exec.Command(name, append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = folder, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "password"), []byte(Password), 0o644))
	output, err := command("initdb", "--username=footfall", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--no-locale", "--no-sync").CombinedOutput()
	require.NoError(t, err, "install postgresql: %s", output)

	server := command("postgres", "-F", "-k", folder, "-h", "", "--timezone=Asia/Kolkata", "--datestyle=SQL,DMY")
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		require.NoError(t, server.Process.Signal(syscall.SIGINT))
		require.NoError(t, server.Wait())
	})
	s := &Server{Address: fmt.Sprintf("postgres://footfall:%s@/postgres?host=%s", Password, url.QueryEscape(folder)), t: t}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		s.db, err = pgdb.Open(t.Context(), s.Address)
		assert.NoError(c, err)
	}, time.Minute, 100*time.Millisecond)
	t.Cleanup(func() { require.NoError(t, s.db.Close()) })
	return s
}

// ownerOf hands the folder to the user nobody if the tests run as root, as which PostgreSQL refuses to run.
func ownerOf(t testing.TB, folder string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	require.NoError(t, os.Chown(folder, uid, gid))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

// Run executes a script.
func (s *Server) Run(script string) {
	s.t.Helper()
	_, err := s.db.ExecContext(s.t.Context(), script)
	require.NoError(s.t, err)
}
