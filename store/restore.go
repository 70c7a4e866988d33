package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/golang-migrate/migrate/v4/source"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"footfall/migrations"
)

// ErrNotEmpty says that restoring would replace something.
var ErrNotEmpty = errors.New("this installation already has projects or accounts")

// CheckEmpty returns ErrNotEmpty if there is any project or account.
func (s *Store) CheckEmpty(ctx context.Context) error {
	found, err := s.Catalog.hasRows(ctx, "records FINAL", "kind IN ('project', 'account') AND NOT deleted")
	if found {
		return ErrNotEmpty
	}
	return err
}

func (image Image) schemaName() string {
	if image.Project == "" {
		return "catalog"
	}
	return "project"
}

// Check refuses an image that a newer program wrote.
func (image Image) Check() error {
	found, err := fs.Glob(migrations.Files, fmt.Sprintf("%s/%03d_*.up.sql", image.schemaName(), image.Schema))
	if err == nil && len(found) == 0 {
		return fmt.Errorf("it has %s schema %d, which this program does not know: upgrade Footfall", image.schemaName(), image.Schema)
	}
	return err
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

// Restore gives an image a new database with the schema that it had, lets fill insert the rows, and
// migrates it. Nothing uses it before Install.
func (sc *Scratch) Restore(ctx context.Context, image *Image, fill func() error) error {
	files, err := iofs.New(migrations.Files, image.schemaName())
	if err != nil {
		return err
	}
	if image.DB, err = sc.newDatabase(ctx); err != nil {
		return err
	}
	if image.Project != "" {
		if err := sc.store.spread(ctx, image.DB); err != nil {
			return err
		}
	}
	if err := applyMigrations(image.DB, upTo{files, image.Schema}); err != nil {
		return err
	}
	for _, t := range image.Tables {
		if err := image.DB.create(ctx, t); err != nil {
			return err
		}
	}
	if err := image.DB.withoutViews(ctx, fill); err != nil {
		return err
	}
	return sc.store.migrate(ctx, image.DB, image.schemaName())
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
		err = db.execAll(ctx, detach...)
	}
	if err != nil {
		return err
	}
	return errors.Join(work(), db.execAll(context.WithoutCancel(ctx), attach...))
}

// Install makes restored images, the catalogue first, the installation. Unless replace is set, that must be empty.
func (sc *Scratch) Install(ctx context.Context, images []Image, replace bool) error {
	s, catalog := sc.store, images[0].DB
	for _, image := range images[1:] {
		err := s.projectsIn(catalog).Update(ctx, image.Project, func(info *ProjectInfo) error {
			info.Database = image.DB.name
			return nil
		})
		if err != nil {
			return err
		}
	}
	return s.projects().Locked(ctx, func() error {
		if err := s.CheckEmpty(ctx); err != nil && (!replace || !errors.Is(err, ErrNotEmpty)) {
			return err
		}
		replaced, err := s.Projects(ctx)
		for _, info := range replaced {
			err = errors.Join(err, sc.add(ctx, info.Database))
		}
		if err != nil {
			return err
		}
		return s.exchangeCatalog(ctx, catalog)
	})
}

// exchangeCatalog takes the table of records last, since it holds the pointers to the projects.
func (s *Store) exchangeCatalog(ctx context.Context, other *Database) error {
	tables, err := other.Tables(ctx)
	if err != nil {
		return err
	}
	exchange := func(table string) string { return fmt.Sprintf("EXCHANGE TABLES %s AND %s.%[1]s", table, other.name) }
	var statements []string
	for _, t := range tables {
		if t.Name != "records" {
			statements = append(statements, exchange(t.Name))
		}
	}
	return s.Catalog.execAll(ctx, append(statements, exchange("records"))...)
}
