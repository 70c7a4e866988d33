package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"footfall/migrations"
	"footfall/store/clickhouse"
)

// ErrNotEmpty says that restoring would replace something.
var ErrNotEmpty = errors.New("this installation already has projects or accounts")

// CheckEmpty returns ErrNotEmpty if there is any project or account.
func (s *Store) CheckEmpty(ctx context.Context) error {
	found, err := s.Catalog.HasRows(ctx, "records FINAL", "kind IN ('project', 'account') AND NOT deleted")
	if found {
		return ErrNotEmpty
	}
	return err
}

func (image Image) kind() clickhouse.Schema {
	if image.Project == "" {
		return clickhouse.CatalogSchema
	}
	return clickhouse.ProjectSchema
}

// Check refuses an image that a newer program wrote.
func (image Image) Check() error {
	found, err := fs.Glob(migrations.Files, fmt.Sprintf("%s/%03d_*.up.sql", image.kind(), image.Schema))
	if err == nil && len(found) == 0 {
		return fmt.Errorf("it has %s schema %d, which this program does not know: upgrade Footfall", image.kind(),
			image.Schema)
	}
	return err
}

// Restore gives an image a new database with the schema that it had, lets fill insert the rows, and
// migrates it. Nothing uses it before Install.
func (sc *Scratch) Restore(ctx context.Context, image *Image, fill func() error) (err error) {
	if image.DB, err = sc.newDatabase(ctx); err != nil {
		return err
	}
	return image.DB.Restore(ctx, image.kind(), image.Schema, image.Tables, fill)
}

// Install makes restored images, the catalogue first, the installation. Unless replace is set, that must be empty.
// Whom it has erased since the images were made is due to be erased from them too.
func (sc *Scratch) Install(ctx context.Context, images []Image, made time.Time, replace bool) error {
	s, restored := sc.store, images[0].DB
	for _, image := range images[1:] {
		err := projectsIn(restored).Update(ctx, image.Project, func(info *ProjectInfo) error {
			info.Database = image.DB.Name()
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
		if err := s.carryErasures(ctx, replaced, images, made); err != nil {
			return err
		}
		return s.exchangeCatalog(ctx, restored)
	})
}

// exchangeCatalog takes the table of records last, since it holds the pointers to the projects.
func (s *Store) exchangeCatalog(ctx context.Context, other *clickhouse.Database) error {
	tables, err := other.Tables(ctx)
	if err != nil {
		return err
	}
	exchange := func(table string) string { return fmt.Sprintf("EXCHANGE TABLES %s AND %s.%[1]s", table, other.Name()) }
	var statements []string
	for _, t := range tables {
		if t.Name != "records" {
			statements = append(statements, exchange(t.Name))
		}
	}
	return s.Catalog.ExecAll(ctx, append(statements, exchange("records"))...)
}
