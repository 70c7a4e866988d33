// Package store keeps everything in ClickHouse: a catalogue of projects, accounts and saved things,
// and one database of events for each project.
package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/gofrs/flock"

	"footfall/config"
	"footfall/store/engine"
)

// Store is an open installation. It is safe for concurrent use, also beside other processes.
type Store struct {
	Config  config.Config
	Catalog *Database

	options clickhouse.Options
	engine  *engine.Engine // nil when a server is configured
	cluster *cluster       // nil on one machine

	mutex     sync.Mutex
	databases map[string]*Database
}

var databaseName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Open connects to the configured server, or else to the embedded engine, and migrates the catalogue.
func Open(ctx context.Context, settings config.Config) (*Store, error) {
	s := &Store{Config: settings, databases: map[string]*Database{}}
	err := os.MkdirAll(filepath.Join(settings.Data, "locks"), 0o700)
	if err == nil && settings.ClickHouse.URL == "" {
		err = s.useEngine(ctx)
	} else if err == nil {
		err = s.useServer(settings.ClickHouse.URL)
	}
	if err == nil {
		s.Catalog, err = s.database(ctx, cmp.Or(s.options.Auth.Database, "footfall"), "catalog")
	}
	if err == nil && settings.ClickHouse.Cluster != "" {
		err = s.joinCluster(ctx, settings.ClickHouse.Cluster)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// EngineDir is where the embedded engine of a data folder lives.
func EngineDir(data string) string { return filepath.Join(data, "clickhouse") }

func (s *Store) useEngine(ctx context.Context) (err error) {
	s.engine, err = engine.Attach(ctx, EngineDir(s.Config.Data), uint64(s.Config.ClickHouse.EngineMemory))
	if err != nil {
		return err
	}
	s.options = clickhouse.Options{
		Addr:        []string{"embedded"},
		Auth:        clickhouse.Auth{Username: engine.User, Password: s.engine.Password},
		DialContext: func(ctx context.Context, _ string) (net.Conn, error) { return s.engine.Dial(ctx) },
		DialTimeout: engine.StartTimeout,
	}
	return nil
}

func (s *Store) useServer(url string) error {
	options, err := clickhouse.ParseDSN(url)
	// The parser's message can quote the address, and with it the password.
	if err != nil || options.Protocol != clickhouse.Native {
		return errors.New("clickhouse.url must look like clickhouse://user:password@host:9000/database")
	}
	if name := options.Auth.Database; name != "" && !databaseName.MatchString(name) {
		return fmt.Errorf("clickhouse.url: the database name %q may hold only letters, digits and underscores", name)
	}
	if err := s.readCredentials(options); err != nil {
		return err
	}
	options.DialContext = dialer(options.TLS)
	s.options = *options
	return nil
}

func dialer(secure *tls.Config) func(context.Context, string) (net.Conn, error) {
	return func(ctx context.Context, address string) (net.Conn, error) {
		plain := &net.Dialer{Timeout: 10 * time.Second}
		if secure != nil {
			return (&tls.Dialer{NetDialer: plain, Config: secure}).DialContext(ctx, "tcp", address)
		}
		return plain.DialContext(ctx, "tcp", address)
	}
}

// database returns the pool of one database, which it creates and migrates on first use.
func (s *Store) database(ctx context.Context, name, schema string) (*Database, error) {
	if err := s.cluster.checkUnchanged(ctx); err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if db, ok := s.databases[name]; ok {
		return db, nil
	}
	db, err := s.connect(name)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx, db, schema); err != nil {
		return nil, errors.Join(err, db.close())
	}
	s.databases[name] = db
	return db, nil
}

// Locked runs work while no other goroutine or process of this installation holds the named lock.
// ClickHouse has no transactions, so every read-then-write goes through here.
func (s *Store) Locked(ctx context.Context, name string, work func() error) error {
	lock := flock.New(filepath.Join(s.Config.Data, "locks", name+".lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 3*time.Millisecond); err != nil {
		return err
	}
	return work()
}

// Close ends all connections and lets the embedded engine stop.
func (s *Store) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var err error
	for _, db := range s.databases {
		err = errors.Join(err, db.close())
	}
	clear(s.databases)
	if s.cluster != nil {
		err = errors.Join(err, closeAll(s.cluster.servers))
	}
	if s.engine != nil {
		err = errors.Join(err, s.engine.Close())
	}
	return err
}
