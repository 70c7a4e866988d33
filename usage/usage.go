// Package usage finds where a project's events, properties and definitions are used.
package usage

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"footfall/alert"
	"footfall/store"
	"footfall/store/dictionary"
	"footfall/store/lookup"
	"footfall/store/segments"
	"footfall/workspace"
)

// Kind is a kind of thing, in English.
type Kind string

// The kinds. Things of the first five can be used, and all but the first two can use others.
const (
	Event            Kind = "event"
	Property         Kind = "property"
	CustomEvent      Kind = "custom event"
	SavedMetric      Kind = "saved metric"
	ComputedProperty Kind = "computed property"
	SavedReport      Kind = "saved report"
	Dashboard        Kind = "dashboard"
	Alert            Kind = "alert"
	Segment          Kind = "segment"
	LookupTable      Kind = "lookup table"
	Unit             Kind = "unit"
)

// Thing is something that can be used. A property has its field's name, and a definition its current one.
type Thing struct {
	Kind Kind
	Name string
}

// Use is something that names a Thing. Definitions have no ID.
type Use struct {
	Kind Kind
	workspace.Named
}

// Index lists the uses of each thing.
type Index map[Thing][]Use

// Read looks through all that a project has saved.
func Read(ctx context.Context, p *store.Project, d *dictionary.Dictionary) (Index, error) {
	w, noWorkspace := workspace.Read(ctx, p)
	board, noAlerts := alert.Read(ctx, p)
	saved, noSegments := segments.Of(p).All(ctx)
	tables, noTables := lookup.Loaded(ctx, p)
	names, err := p.EventNames().All(ctx)
	if err := cmp.Or(noWorkspace, noAlerts, noSegments, noTables, err); err != nil {
		return nil, err
	}
	s := &scanner{index: Index{}, dictionary: d, names: names, propertyMerges: d.Merges()}
	s.workspace(w)
	for _, a := range board.Alerts {
		s.of(Alert, a.Named).query(a.Rule.Report, a.Rule.Query)
	}
	for _, segment := range saved {
		s.segment(segment)
	}
	s.definitions()
	for _, table := range tables {
		s.of(LookupTable, workspace.Named{Name: table.Name}).fields(table.On)
	}
	for _, unit := range p.Units {
		s.of(Unit, workspace.Named{Name: unit.Plural}).fields(unit.Field)
	}
	return s.index, nil
}

func (s *scanner) workspace(w *workspace.Workspace) {
	for _, saved := range w.Reports {
		s.of(SavedReport, saved.Named).query(saved.Report, saved.Query)
	}
	for _, dashboard := range w.Dashboards {
		scope, _ := url.ParseQuery(dashboard.Query)
		s.of(Dashboard, dashboard.Named).filters(slices.Concat(scope["filter"], scope["any"]))
		for _, panel := range dashboard.Panels {
			if saved, err := workspace.Find(w.Reports, panel.Saved); err == nil {
				s.query(saved.Report, saved.Query)
			}
		}
	}
}
