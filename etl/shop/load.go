package shop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"footfall/calendar"
	"footfall/etl/value"
	"footfall/store"
	"footfall/store/dbaddress"
)

// Options say what a source cannot say about itself. The zero value suits most.
type Options struct {
	// Day is the day of an export whose paths name none.
	Day calendar.Day
	// Full reads everything, even what has not changed since the last load.
	Full bool
	// Name stands for the path of a single file that lies under another name, as an upload does.
	Name    string
	Mapping Mapping

	Encoding  string
	DateOrder value.DateOrder
	Decimal   value.DecimalMark
}

// Load reads business tables from a folder or a database's address, and brings the facts up to date.
// What an interrupted load leaves is finished by the next, or by serve.
func Load(ctx context.Context, project *store.Project, source string, options Options) (Summary, error) {
	l := &loader{
		project: project, options: options, source: cmp.Or(options.Name, sourceName(source)),
		before: map[*table]tableState{},
	}
	err := locked(ctx, project, func(ctx context.Context) error {
		if err := l.prepare(ctx); err != nil {
			return err
		}
		read, hadOrderEvents := l.readFolder, l.shop.BuyerIDs() == store.ByAccountOrUser
		if dbaddress.Is(source) {
			read = l.readDatabase
		}
		err := read(ctx, source)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, failed := l.shop.Failures[l.source]; failed && err == nil && l.summary.Failure() == nil {
			delete(l.shop.Failures, l.source)
			err = project.SaveShop(ctx, l.shop)
		}
		if l.shop.Undoing != 0 {
			l.summary.Number = 0
			return errors.Join(fmt.Errorf("%w\nNothing of this load is kept", err), derive(ctx, project))
		}
		l.summary.EventsSetAside = hadOrderEvents && !l.shop.FromEvents()
		// What was stored before a failure is sound, so it is published all the same.
		return errors.Join(err, derive(ctx, project), l.finishSummary(ctx))
	})
	return l.summary, err
}

// sourceName names a source without its password, and alike from any working folder.
func sourceName(source string) string {
	if dbaddress.Is(source) {
		return dialectOf(source).name(source)
	}
	if path, err := filepath.Abs(source); err == nil {
		return path
	}
	return source
}

// loader is one run of Load.
type loader struct {
	project *store.Project
	options Options
	source  string
	shop    store.Shop
	summary Summary
	// origins has the columns that each origin had when a load last recorded it.
	origins map[uint64][]string
	before  map[*table]tableState
	// undated says that some file names no export day.
	undated bool
	// movedOn lists the export days whose orders are a later window than an earlier file's.
	movedOn []calendar.Day
	// allDue spares a first load the marking of its rows.
	allDue      bool
	hasErasures bool
}

func (l *loader) prepare(ctx context.Context) error {
	current, err := l.project.Current(ctx)
	if err != nil {
		return err
	}
	l.hasErasures = current.Privacy.HasErasures
	if l.shop, err = currentShop(ctx, l.project); err != nil {
		return err
	}
	l.origins, err = knownOrigins(ctx, l.project.DB)
	return err
}

// announce notes the columns that a source's tables lack, and makes room for their rows.
func (l *loader) announce(ctx context.Context, layouts []layout) error {
	for _, layout := range layouts {
		for i, c := range layout.table.columns {
			name := layout.table.name + "." + c.name
			if layout.cells[i] < 0 && c.kind.stored() && !slices.Contains(l.summary.Missing, name) {
				l.summary.Missing = append(l.summary.Missing, name)
			}
		}
	}
	if l.shop.HasTables {
		return nil
	}
	if err := createTables(ctx, l.project.DB); err != nil {
		return err
	}
	l.shop.HasTables = true
	return l.project.SaveShop(ctx, l.shop)
}

func (l *loader) counts(t *table) *TableSummary {
	if count := len(l.summary.Tables); count == 0 || l.summary.Tables[count-1].Name != t.name {
		l.summary.Tables = append(l.summary.Tables, TableSummary{Name: t.name})
	}
	return &l.summary.Tables[len(l.summary.Tables)-1]
}

func (l *loader) finishSummary(ctx context.Context) error {
	shop, err := l.project.Shop(ctx)
	l.summary.Orphans = shop.Orphans
	for _, t := range tables {
		if !shop.Has(t.name) {
			l.summary.Missing = append(l.summary.Missing, t.name)
		}
	}
	return err
}
