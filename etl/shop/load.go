package shop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"footfall/calendar"
	"footfall/etl/value"
	"footfall/store"
	"footfall/store/mysqldb"
)

// Options say what a source cannot say about itself. The zero value suits most.
type Options struct {
	// Day is the day of an export whose paths name none.
	Day calendar.Day
	// Full reads everything, even what has not changed since the last load.
	Full bool

	Encoding  string
	DateOrder value.DateOrder
	Decimal   value.DecimalMark
}

// Summary says what a load did.
type Summary struct {
	Tables []TableSummary
	// Rejections holds the first few bad rows of each table.
	Rejections []Rejection
	// Missing names the tables that no load has brought yet, and as table.column what this source's tables lack.
	Missing []string
	// Ignored lists the files and folders that are named after no table.
	Ignored []string
	// Orphans counts, by table, the stored rows that belong to no known order.
	Orphans map[string]uint64
}

// TableSummary counts the rows read for one table.
type TableSummary struct {
	Name           string
	Rows, Rejected int
	// Unchanged counts the files that were passed over because they had been loaded before.
	Unchanged int
}

// Rejection says where a bad row is and why. The row itself is not kept, as it may hold personal data.
type Rejection struct{ Place, Reason string }

const rejectionsPerTable = 10

// Totals adds up the rows of all tables.
func (s Summary) Totals() (rows, rejected int) {
	for _, t := range s.Tables {
		rows, rejected = rows+t.Rows, rejected+t.Rejected
	}
	return rows, rejected
}

// Load reads business tables from a folder or a mysql:// address, and brings the facts up to date.
// Loads can be repeated, in any order. What an interrupted one leaves is finished by the next, or by serve.
func Load(ctx context.Context, project *store.Project, source string, options Options) (Summary, error) {
	l := &loader{project: project, options: options}
	err := locked(ctx, project, func(ctx context.Context) (err error) {
		if l.shop, err = project.Shop(ctx); err != nil {
			return err
		}
		current, err := project.Current(ctx)
		if err != nil {
			return err
		}
		l.hasErasures = current.Privacy.HasErasures
		if mysqldb.IsAddress(source) {
			err = l.readMySQL(ctx, source)
		} else {
			err = l.readFolder(ctx, source)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// What was stored before a failure is sound, so it is published all the same.
		return errors.Join(err, derive(ctx, project), l.finishSummary(ctx))
	})
	return l.summary, err
}

// loader is one run of Load.
type loader struct {
	project *store.Project
	options Options
	shop    store.Shop
	summary Summary
	// allDue spares a first load the search for what changed.
	allDue      bool
	hasErasures bool
}

// announce records the tables and columns that are about to be read.
func (l *loader) announce(ctx context.Context, layouts []layout) error {
	before := l.shop
	l.shop.Loaded = slices.Clone(before.Loaded)
	for _, layout := range layouts {
		l.shop.Loaded = append(l.shop.Loaded, layout.table.name)
		for i, c := range layout.table.columns {
			name := layout.table.name + "." + c.name
			if layout.cells[i] >= 0 {
				l.shop.Loaded = append(l.shop.Loaded, name)
			} else if c.kind.stored() && !slices.Contains(l.summary.Missing, name) {
				l.summary.Missing = append(l.summary.Missing, name)
			}
		}
	}
	slices.Sort(l.shop.Loaded)
	if l.shop.Loaded = slices.Compact(l.shop.Loaded); len(l.shop.Loaded) == len(before.Loaded) {
		return nil
	}
	if err := createTables(ctx, l.project.DB); err != nil {
		return err
	}
	if l.allDue = len(before.Loaded) == 0 || before.FromEvents() != l.shop.FromEvents(); l.allDue {
		if err := markAllDue(ctx, l.project.DB); err != nil {
			return err
		}
	}
	return l.project.SaveShop(ctx, l.shop)
}

func (l *loader) counts(t *table) *TableSummary {
	if count := len(l.summary.Tables); count == 0 || l.summary.Tables[count-1].Name != t.name {
		l.summary.Tables = append(l.summary.Tables, TableSummary{Name: t.name})
	}
	return &l.summary.Tables[len(l.summary.Tables)-1]
}

func (l *loader) reject(t *table, place string, reason error) {
	counts := l.counts(t)
	if counts.Rejected++; counts.Rejected <= rejectionsPerTable {
		l.summary.Rejections = append(l.summary.Rejections, Rejection{place, reason.Error()})
	}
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

// layout says where a table's columns stand among the cells of a source's rows.
type layout struct {
	table *table
	// cells has a position for each of the table's columns, and -1 for one that is absent or ignored.
	cells []int
}

// newLayout locates the columns with find, which gives -1 for an unknown name.
func newLayout(t *table, find func(name string) int) (layout, error) {
	found := layout{table: t}
	for _, c := range t.columns {
		at, names := find(c.name), c.name
		if at < 0 && c.alias != "" {
			at, names = find(c.alias), c.name+" or "+c.alias
		}
		if at < 0 && c.required {
			return found, fmt.Errorf("table %s has no column %s", t.name, names)
		}
		if c.kind == ignored {
			at = -1
		}
		found.cells = append(found.cells, at)
	}
	return found, nil
}
