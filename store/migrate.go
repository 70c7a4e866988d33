package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migrateclickhouse "github.com/golang-migrate/migrate/v4/database/clickhouse"
	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"footfall/migrations"
)

// migrate brings a database up to the newest migration in the folder named schema.
func (s *Store) migrate(ctx context.Context, db *Database, schema string) error {
	files, err := iofs.New(migrations.Files, schema)
	if err != nil {
		return err
	}
	if schema == "project" {
		if err := s.findShards(ctx, db); err != nil {
			return err
		}
	}
	if current, err := isCurrent(ctx, db, files); current || err != nil {
		return err
	}
	// golang-migrate locks only within one process.
	return s.Locked(ctx, db.name+".migrate", func() error {
		if err := s.createDatabase(ctx, db.name); err != nil {
			return err
		}
		if err := applyMigrations(db, files); err != nil {
			return fmt.Errorf("migrating database %s: %w", db.name, err)
		}
		return nil
	})
}

// isCurrent spares the usual start the lock and a second connection.
func isCurrent(ctx context.Context, db *Database, files source.Driver) (bool, error) {
	var version int64
	var dirty uint8
	err := db.Scan(ctx, "SELECT version, dirty FROM schema_migrations ORDER BY sequence DESC LIMIT 1", nil, &version, &dirty)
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
		return false, fmt.Errorf("database %s has schema %d, but this program knows only %d: upgrade Footfall", db.name, version, newest)
	}
	return version == int64(newest) && dirty == 0, nil
}

func (s *Store) createDatabase(ctx context.Context, name string) error {
	server, err := s.connect("system")
	if err != nil {
		return err
	}
	defer server.conn.Close()
	return server.Exec(ctx, "CREATE DATABASE IF NOT EXISTS "+name+" ENGINE = Atomic")
}

func applyMigrations(db *Database, files source.Driver) error {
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

func versionBefore(files source.Driver, version uint) int {
	previous, err := files.Prev(version)
	if errors.Is(err, fs.ErrNotExist) {
		return database.NilVersion
	}
	return int(previous)
}
