package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migrateclickhouse "github.com/golang-migrate/migrate/v4/database/clickhouse"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"footfall/migrations"
)

// Schema is a kind of database, and names its folder of migrations.
type Schema string

// The kinds of database.
const (
	CatalogSchema Schema = "catalog"
	ProjectSchema Schema = "project"
)

// Migrate brings a database up to the newest migration of its kind.
func (s *Server) Migrate(ctx context.Context, db *Database, kind Schema) error {
	files, err := iofs.New(migrations.Files, string(kind))
	if err != nil {
		return err
	}
	if kind == ProjectSchema {
		if err := s.findShards(ctx, db); err != nil {
			return err
		}
	}
	if current, err := isCurrent(ctx, db, files); current || err != nil {
		return err
	}
	// golang-migrate locks only within one process.
	return db.Locked(ctx, "migrate", func() error {
		if err := s.createDatabase(ctx, db.name); err != nil {
			return err
		}
		if kind == ProjectSchema {
			if err := db.beginUpgrade(ctx); err != nil {
				return err
			}
		}
		if err := applyMigrations(ctx, db, kind, upTo{files, math.MaxUint}); err != nil {
			return fmt.Errorf("migrating database %s: %w", db.name, err)
		}
		return nil
	})
}

// isCurrent spares the usual start the lock and a second connection.
func isCurrent(ctx context.Context, db *Database, files source.Driver) (bool, error) {
	var version int64
	var dirty uint8
	err := db.Scan(ctx, "SELECT version, dirty FROM schema_migrations ORDER BY sequence DESC LIMIT 1", nil, &version,
		&dirty)
	if code := errorCode(err); code == codeUnknownDatabase || code == codeUnknownTable {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("connecting to ClickHouse: %w", err)
	}
	newest, err := files.First()
	for next := newest; err == nil; next, err = files.Next(newest) {
		newest = next
	}
	if version > int64(newest) {
		return false, fmt.Errorf("database %s has schema %d, but this program knows only %d: upgrade Footfall", db.name,
			version, newest)
	}
	return version == int64(newest) && dirty == 0, nil
}

func (s *Server) createDatabase(ctx context.Context, name string) error {
	server, err := s.connect("system")
	if err != nil {
		return err
	}
	defer server.conn.Close()
	return server.Exec(ctx, createDatabaseSQL(name))
}

// createDatabaseSQL names no engine: Atomic is the default, and ClickHouse Cloud takes only its own.
func createDatabaseSQL(name string) string { return "CREATE DATABASE IF NOT EXISTS " + name }

func applyMigrations(ctx context.Context, db *Database, kind Schema, files upTo) error {
	options := db.options
	options.MaxOpenConns, options.MaxIdleConns = 0, 0 // database/sql pools by itself
	pool := clickhouse.OpenDB(&options)
	defer pool.Close()
	target, err := migrateclickhouse.WithInstance(pool, &migrateclickhouse.Config{
		DatabaseName: db.name, MigrationsTableEngine: "MergeTree", MultiStatementEnabled: true,
	})
	if err != nil {
		return err
	}
	if db.shards != nil {
		target = shardedTarget{target, db}
	}
	if kind == ProjectSchema {
		if err := startFromSnapshot(ctx, db, target, files.last); err != nil {
			return err
		}
	}
	migrator, err := migrate.NewWithInstance("embedded", files, "clickhouse", target)
	if err != nil {
		return err
	}
	if version, dirty, _ := migrator.Version(); dirty {
		if err := migrator.Force(versionBefore(files, version)); err != nil {
			return err
		}
	}
	if err := migrator.Up(); !errors.Is(err, migrate.ErrNoChange) {
		return err
	}
	return nil
}

// startFromSnapshot gives a database that no migration has touched the tables of the snapshot, unless those are
// newer than wanted. The version is recorded last, so an interrupted run is repeated.
func startFromSnapshot(ctx context.Context, db *Database, target database.Driver, wanted uint) error {
	version := migrations.SnapshotVersion()
	if begun, err := db.Version(ctx); err != nil || begun != 0 || wanted < version {
		return err
	}
	if err := target.Run(strings.NewReader(migrations.Snapshot)); err != nil {
		return err
	}
	return target.SetVersion(int(version), false)
}

func versionBefore(files source.Driver, version uint) int {
	previous, err := files.Prev(version)
	if errors.Is(err, fs.ErrNotExist) {
		return database.NilVersion
	}
	return int(previous)
}

// shardedTarget sends each statement of a migration to the servers that hold its table. The version is
// recorded on the entry server alone, so a migration that a shard has missed runs again everywhere.
type shardedTarget struct {
	database.Driver
	db *Database
}

var definition = regexp.MustCompile(
	`^(?:\s|--.*)*(CREATE|ALTER|DROP|TRUNCATE)\s+(?:(?:OR|REPLACE|MATERIALIZED|TABLE|VIEW|IF|NOT|EXISTS)\s+)*(\w+)`)

// subjectOf finds the table that a statement defines, and how. Both are empty for any other statement.
func subjectOf(statement string) (verb, table string) {
	if match := definition.FindStringSubmatch(statement); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

func (t shardedTarget) Run(migration io.Reader) error {
	text, err := io.ReadAll(migration)
	if err != nil {
		return err
	}
	for statement := range strings.SplitSeq(strings.TrimRight(string(text), "; \n"), ";") {
		if err := t.run(context.Background(), statement); err != nil {
			return err
		}
	}
	return nil
}

func (t shardedTarget) run(ctx context.Context, statement string) error {
	verb, table := subjectOf(statement)
	if verb != "DROP" {
		return t.db.Define(ctx, table, statement)
	}
	if err := t.db.Alter(ctx, table, statement); err != nil {
		return err
	}
	return t.db.Exec(ctx, "DROP TABLE IF EXISTS "+table) // the Distributed table in front of the shards' own
}
