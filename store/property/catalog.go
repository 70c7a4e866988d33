// Package property keeps the catalogue of a project's event properties, and the tables that make questions
// about them fast: a copy of the events sorted by name, and daily sums.
package property

import (
	"cmp"
	"context"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property/datatype"
	"footfall/store/property/layout"
)

// Property describes a property of events. All but the Column is as of each day's last build, unless no build has it.
type Property struct {
	layout.Column
	Type query.Type
	// Overridden says that an editor chose the type.
	Overridden bool
	// Count is the number of events that have it, and Coverage their share of all events, from 0 to 1.
	Count    int64
	Coverage float64
	// Events names the events that carry it, the most common first.
	Events   []string
	Examples []string
	// First and Last are the days on which it was seen.
	First, Last calendar.Day
}

// Catalog is one report's view of the properties. It is safe for concurrent use.
type Catalog struct {
	project *store.Project
	stamp   time.Time
	settings
	// Manifest is read after the layout, since an older one may name builds from before a property moved.
	Manifest Manifest
}

// settings is the part of a catalogue that arriving events seldom change.
type settings struct {
	columns   layout.Layout
	overrides overrides
}

// Read returns the catalogue.
func Read(ctx context.Context, p *store.Project) (c *Catalog, err error) {
	c = &Catalog{project: p, stamp: p.DB.PropertyCache.Stamp()}
	c.settings, err = clickhouse.CachedIn(&p.DB.PropertyCache, "settings", func() (s settings, err error) {
		if s.columns, err = p.Layout(ctx); err == nil {
			s.overrides, err = readOverrides(ctx, p)
		}
		return s, err
	})
	if err == nil {
		c.Manifest, err = Published(ctx, p)
	}
	return c, err
}

// Stale reports whether values may have moved since Read, so that a report which is finished must run again.
func (c *Catalog) Stale() bool { return !c.project.DB.PropertyCache.Stamp().Equal(c.stamp) }

// Lookup describes a property. One that no event has is Text.
func (c *Catalog) Lookup(ctx context.Context, name string) (Property, error) {
	m, db, column := c.Manifest, c.project.DB, c.columns.Column(name)
	found, err := remember(db, "built "+name, memoVersion{run: uint64(m.Run)}, func() ([]summary, error) {
		return summarizeBuilt(ctx, db, m.Current(0, lastDay), "name = "+column.NameSQL())
	})
	if err == nil && len(found) == 0 && len(m.Changed) > 0 {
		found, err = remember(db, "live "+name, memoVersion{uint64(m.Run), m.Latest}, func() ([]summary, error) {
			return summarizeEvents(ctx, db, m.unbuilt(), layout.Layout{column})
		})
	}
	if len(found) == 0 {
		return c.describe(summary{Name: name}), err
	}
	return c.describe(found[0]), err
}

// All describes the properties, the most common first, and of thousands only those.
func (c *Catalog) All(ctx context.Context) (all []Property, err error) {
	m, db := c.Manifest, c.project.DB
	built, err := remember(db, "built", memoVersion{run: uint64(m.Run)}, func() ([]summary, error) {
		return summarizeBuilt(ctx, db, m.Current(0, lastDay), "true")
	})
	var live []summary
	if err == nil && len(m.Changed) > 0 {
		live, err = remember(db, "live", memoVersion{uint64(m.Run), m.Latest}, func() ([]summary, error) {
			return c.summarizeUnbuilt(ctx, m.unbuilt(), built)
		})
	}
	return c.describeAll(slices.Concat(built, live)), err
}

// summarizeUnbuilt looks in some events of the changed days for the properties that the builds lack.
func (c *Catalog) summarizeUnbuilt(ctx context.Context, condition string, built []summary) ([]summary, error) {
	var known layout.Layout
	for _, s := range built {
		known = append(known, layout.Column{Name: s.Name})
	}
	unbuilt := c.columns.Where(func(column layout.Column) bool {
		return !slices.Contains(known, layout.Column{Name: column.Name})
	})
	overflow := source{"events", condition}.overflowCountsSQL(append(known, unbuilt...))
	return summarizeEvents(ctx, c.project.DB, condition, unbuilt, overflow)
}

func (c *Catalog) describe(s summary) Property {
	chosen, overridden := c.overrides[s.Name]
	described := Property{
		Column: c.columns.Column(s.Name),
		Type:   cmp.Or(chosen, datatype.Judge(s.Name, s.Counts)), Overridden: overridden,
		Count: int64(s.Values), Coverage: float64(s.Values) / float64(max(s.Among, s.Values, 1)),
		Events: slices.Clone(s.Events), Examples: slices.Clone(s.Examples),
	}
	if !s.Latest.IsZero() {
		described.First, described.Last = calendar.DayOf(s.Earliest), calendar.DayOf(s.Latest)
	}
	return described
}
