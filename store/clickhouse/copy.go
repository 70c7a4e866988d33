package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"footfall/migrations"
)

// CloneInto gives an empty database copies of all tables, which share the originals' files.
func (db *Database) CloneInto(ctx context.Context, target *Database) ([]Table, error) {
	if db.shards != nil {
		if err := db.server.spread(ctx, target); err != nil {
			return nil, err
		}
	}
	tables, err := db.Tables(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		from := db.name
		if db.shardKey(t.Name) != "" {
			from += shardSuffix
		}
		err := target.Define(ctx, t.Name, fmt.Sprintf("CREATE TABLE %s CLONE AS %s.%[1]s", t.Name, from))
		if err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// Version is the number of the database's last migration.
func (db *Database) Version(ctx context.Context) (uint, error) {
	var version int64
	err := db.Scan(ctx, "SELECT version FROM schema_migrations ORDER BY sequence DESC LIMIT 1", nil, &version)
	return uint(version), err
}

// Restore gives an empty database the tables that it had at a version, lets fill insert their rows, and migrates it.
func (db *Database) Restore(ctx context.Context, kind Schema, version uint, tables []Table, fill func() error) error {
	files, err := iofs.New(migrations.Files, string(kind))
	if err != nil {
		return err
	}
	if kind == ProjectSchema {
		if err := db.server.spread(ctx, db); err != nil {
			return err
		}
	}
	if err := applyMigrations(ctx, db, kind, upTo{files, version}); err != nil {
		return err
	}
	for _, t := range tables {
		if err := db.Create(ctx, t); err != nil {
			return err
		}
	}
	if err := db.withoutViews(ctx, fill); err != nil {
		return err
	}
	return db.server.Migrate(ctx, db, kind)
}

// upTo hides the migrations after a version.
type upTo struct {
	source.Driver
	last uint
}

func (u upTo) Next(version uint) (uint, error) {
	if version >= u.last {
		return 0, fs.ErrNotExist
	}
	return u.Driver.Next(version)
}

// withoutViews stops the materialized views during work, which brings their rows itself.
func (db *Database) withoutViews(ctx context.Context, work func() error) error {
	for _, shard := range db.shards {
		inner := work
		work = func() error { return shard.withoutViews(ctx, inner) }
	}
	var detach, attach []string
	err := db.Scan(ctx, `
		SELECT groupArray(concat('DETACH TABLE ', name, ' SYNC')), groupArray(concat('ATTACH TABLE ', name))
		FROM system.tables WHERE database = currentDatabase() AND engine = 'MaterializedView'`, nil, &detach, &attach)
	if err == nil {
		err = db.ExecAll(ctx, detach...)
	}
	if err != nil {
		return err
	}
	return errors.Join(work(), db.ExecAll(context.WithoutCancel(ctx), attach...))
}
