package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"footfall/store/clickhouse"
)

// Update changes the project's entry in the catalogue, or returns ErrMoved.
func (p *Project) Update(ctx context.Context, change func(*ProjectInfo)) error {
	return p.Store.projects().Update(ctx, p.Name, func(info *ProjectInfo) error {
		if info.Database != p.Database {
			return fmt.Errorf("project %s: %w", p.Name, ErrMoved)
		}
		change(info)
		return nil
	})
}

// Delete removes the project: its database, all its records and what waits for it in the data folder.
func (p *Project) Delete(ctx context.Context) error {
	s := p.Store
	return s.WithScratch(ctx, func(scratch *Scratch) error {
		return p.Freeze(ctx, func(ctx context.Context, w *Writer) error {
			if err := s.keepErasures(ctx, w.current, s.Catalog); err != nil {
				return err
			}
			if err := scratch.add(ctx, p.Database); err != nil {
				return err
			}
			// One insert, so that no key or member is left for a later project of the same name.
			err := s.projects().Locked(ctx, func() error {
				return s.Catalog.Exec(ctx, `
					INSERT INTO records (kind, key, version, deleted) SELECT kind, key, version + 1, true
					FROM records FINAL
					WHERE startsWith(key, concat(@name, '/')) OR kind = 'project' AND key = @name`,
					clickhouse.Named("name", p.Name))
			})
			if err != nil {
				return err
			}
			return errors.Join(p.removeFiles(), s.Catalog.Exec(ctx, "OPTIMIZE TABLE records FINAL"))
		})
	})
}

func (p *Project) removeFiles() error {
	data := p.Store.Config.Data
	uploads, err := filepath.Glob(filepath.Join(data, "uploads", p.Database+"-*"))
	for _, path := range append(uploads, filepath.Join(data, "spool", p.Name)) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// SetWeekStart takes effect at once, because nothing is stored by week.
func (p *Project) SetWeekStart(ctx context.Context, day time.Weekday) error {
	return p.Update(ctx, func(info *ProjectInfo) { info.WeekStart = day })
}

// Stage returns an empty twin of the project in another zone. Once an Update has pointed the catalogue
// to one of the two databases, the scratch drops the other.
func (w *Writer) Stage(ctx context.Context, scratch *Scratch, zone string) (*Project, error) {
	if err := scratch.add(ctx, w.Database); err != nil {
		return nil, err
	}
	db, err := scratch.newDatabase(ctx)
	if err != nil {
		return nil, err
	}
	next := &Project{ProjectInfo: w.current, DB: db, Store: w.Store, staged: true}
	next.Database, next.Timezone = db.Name(), zone
	next.Location, err = time.LoadLocation(zone)
	return next, errors.Join(err, w.Store.Migrate(ctx, db, clickhouse.ProjectSchema))
}
