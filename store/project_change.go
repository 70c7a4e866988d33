package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

func (p *Project) update(ctx context.Context, change func(*ProjectInfo)) error {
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
		return p.Freeze(ctx, func(ctx context.Context, _ *Writer) error {
			if err := scratch.add(ctx, p.Database); err != nil {
				return err
			}
			// One insert, so that no key or member is left for a later project of the same name.
			err := s.projects().Locked(ctx, func() error {
				return s.Catalog.Exec(ctx, `
					INSERT INTO records (kind, key, version, deleted) SELECT kind, key, version + 1, true FROM records FINAL
					WHERE startsWith(key, concat(@name, '/')) OR kind = 'project' AND key = @name`, clickhouse.Named("name", p.Name))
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
	return p.update(ctx, func(info *ProjectInfo) { info.WeekStart = day })
}

// SetTimezone builds the project again in a new database and then switches to it. Until then reports
// read the old one, and writers wait. Afterwards p is out of date.
func (p *Project) SetTimezone(ctx context.Context, zone string) error {
	if err := CheckTimezone(zone); err != nil || zone == p.Timezone {
		return err
	}
	return p.Store.WithScratch(ctx, func(scratch *Scratch) error {
		return p.Freeze(ctx, func(ctx context.Context, w *Writer) error {
			next, err := w.stage(ctx, scratch, zone)
			if err == nil {
				err = w.fill(ctx, next)
			}
			if err != nil {
				return fmt.Errorf("rebuilding project %s: %w", p.Name, err)
			}
			return w.update(ctx, func(info *ProjectInfo) { info.Database, info.Timezone = next.Database, zone })
		})
	})
}

func (w *Writer) stage(ctx context.Context, scratch *Scratch, zone string) (*Project, error) {
	if err := scratch.add(ctx, w.Database); err != nil {
		return nil, err
	}
	db, err := scratch.newDatabase(ctx)
	if err != nil {
		return nil, err
	}
	next := &Project{ProjectInfo: w.current, DB: db, Store: w.Store, staged: true}
	next.Database, next.Timezone = db.name, zone
	next.Location, err = time.LoadLocation(zone)
	return next, errors.Join(err, w.Store.migrate(ctx, db, "project"))
}

// dependsOnZone reports whether a table is built anew instead of copied.
func dependsOnZone(t Table) bool {
	return t.has("day") || slices.Contains([]string{"day_masks", "session_manifests", "journal"}, t.Name)
}

func (w *Writer) fill(ctx context.Context, next *Project) error {
	tables, err := w.DB.Tables(ctx)
	if err != nil {
		return err
	}
	dates, err := w.planRedating(ctx, next.Location)
	if err != nil {
		return err
	}
	rowsOf := func(table string) string {
		return fmt.Sprintf("SELECT %s FROM %s.%s", dates.columnsSQL(table), w.Database, table)
	}
	for _, t := range slices.DeleteFunc(tables, dependsOnZone) {
		if err := next.DB.create(ctx, t); err != nil {
			return err
		}
		if err := next.DB.Exec(ctx, "INSERT INTO "+t.Name+" "+rowsOf(t.Name)); err != nil {
			return err
		}
	}
	err = next.DB.execAll(WithSettings(ctx, modestInserts),
		fmt.Sprintf("INSERT INTO events SELECT * REPLACE (%s AS day, toUInt8(intDiv(%s %% %d, 3600)) AS hour) FROM (%s)",
			next.LocalDaySQL("time"), next.localSecondSQL("time"), secondsPerDay, rowsOf("events")),
		// These two tell the derivations that every day, and every business table, has changed.
		fmt.Sprintf("INSERT INTO journal (number, closed, days) SELECT %d, true, groupUniqArray(day) FROM events", w.nextNumber()),
		"INSERT INTO shop_due (source) SELECT '*' FROM shop_notes WHERE JSONLength(body, 'loaded') > 0 LIMIT 1")
	if err != nil {
		return err
	}
	// Without the old database's tag, or the new one's writers would end queries that are not theirs.
	ctx = WithSettings(ctx, Settings{"log_comment": ""})
	if err := next.deriveAll(ctx, afterPrivacy()); err != nil {
		return err
	}
	return next.mergeViews(ctx)
}
