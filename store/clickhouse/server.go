// Package clickhouse connects to the embedded engine, a server or a cluster, migrates databases, and
// hides from its callers on which shards a table lies.
package clickhouse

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

	"footfall/config"
	"footfall/store/engine"
)

// Server holds the connections of an installation. It is safe for concurrent use, also beside other processes.
type Server struct {
	Config    config.Config
	Catalog   *Database
	Attention Attention

	options clickhouse.Options
	engine  *engine.Engine // nil when a server is configured
	cluster *cluster       // nil on one machine

	mutex     sync.Mutex
	databases map[string]*Database
	opening   sync.Map // *sync.Mutex by the name of a database
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// IsIdentifier reports whether a name can stand in SQL without quotes.
func IsIdentifier(name string) bool { return identifier.MatchString(name) }

// Open connects to the configured server, or else to the embedded engine, and migrates the catalogue.
func Open(ctx context.Context, settings config.Config) (*Server, error) {
	s := &Server{Config: settings, databases: map[string]*Database{}}
	err := os.MkdirAll(filepath.Join(settings.Data, "locks"), 0o700)
	if err == nil && settings.ClickHouse.URL == "" {
		err = s.useEngine(ctx)
	} else if err == nil {
		err = s.useServer(settings.ClickHouse.URL)
	}
	if err == nil {
		s.Catalog, err = s.Database(ctx, cmp.Or(s.options.Auth.Database, "footfall"), CatalogSchema)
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

func (s *Server) useEngine(ctx context.Context) (err error) {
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

func (s *Server) useServer(url string) error {
	options, err := clickhouse.ParseDSN(url)
	// The parser's message can quote the address, and with it the password.
	if err != nil || options.Protocol != clickhouse.Native {
		return errors.New("clickhouse.url must look like clickhouse://user:password@host:9000/database")
	}
	if name := options.Auth.Database; name != "" && !IsIdentifier(name) {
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

// Database returns the pool of one database, which it creates and migrates on first use.
func (s *Server) Database(ctx context.Context, name string, kind Schema) (*Database, error) {
	if err := s.cluster.checkUnchanged(ctx); err != nil {
		return nil, err
	}
	if db := s.opened(name); db != nil {
		return db, nil
	}
	// A migration may take long, so it holds up only those who want the same database.
	opening, _ := s.opening.LoadOrStore(name, new(sync.Mutex))
	opening.(*sync.Mutex).Lock()
	defer opening.(*sync.Mutex).Unlock()
	if db := s.opened(name); db != nil {
		return db, nil
	}
	db, err := s.connect(name)
	if err != nil {
		return nil, err
	}
	if err := s.Migrate(ctx, db, kind); err != nil {
		return nil, errors.Join(err, db.close())
	}
	s.keep(db)
	return db, nil
}

func (s *Server) opened(name string) *Database {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.databases[name]
}

func (s *Server) keep(db *Database) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.databases[db.name] = db
}

// NewDatabase makes a database without tables.
func (s *Server) NewDatabase(ctx context.Context, name string) (*Database, error) {
	if err := s.createDatabase(ctx, name); err != nil {
		return nil, err
	}
	db, err := s.connect(name)
	if err == nil {
		s.keep(db)
	}
	return db, err
}

// DropDatabase removes a database, from the shards too, and closes its pool.
func (s *Server) DropDatabase(ctx context.Context, name string) error {
	sync, err := s.Catalog.syncUnlessStreamed(ctx, name)
	if err != nil {
		return err
	}
	if err := s.cluster.dropSiblings(ctx, name, sync); err != nil {
		return err
	}
	if err := s.Catalog.Exec(ctx, "DROP DATABASE IF EXISTS "+name+sync); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	db, open := s.databases[name]
	if !open {
		return nil
	}
	delete(s.databases, name)
	return db.close()
}

// Close ends all connections and lets the embedded engine stop.
func (s *Server) Close() error {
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
