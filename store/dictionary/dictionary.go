// Package dictionary keeps what editors define and say about a project's data: custom events, saved metrics, computed
// properties, and notes on properties. Definitions are text, which the planner reads anew for every question.
package dictionary

import (
	"context"
	"errors"
	"maps"

	"footfall/store"
	"footfall/store/catalog"
)

// Dictionary holds the definitions of one project.
type Dictionary struct {
	CustomEvents Definitions[*CustomEvent]      `json:"custom_events,omitempty"`
	Metrics      Definitions[*SavedMetric]      `json:"metrics,omitempty"`
	Computed     Definitions[*ComputedProperty] `json:"computed_properties,omitempty"`
	// Properties is keyed by the names of fields, such as prop.plan.
	Properties map[string]PropertyNote `json:"properties,omitempty"`
}

// Selection is some events, or all without names, with the filters that must all hold and those of which one must.
type Selection struct {
	Events  []string `json:"events,omitempty"`
	Filters []string `json:"filters,omitempty"`
	AnyOf   []string `json:"any,omitempty"`
}

// CustomEvent is every event that one of its parts selects.
type CustomEvent struct {
	Named
	Parts []Selection `json:"parts"`
}

// Metric is a measure of some events, or else the saved metric with a name.
type Metric struct {
	Selection
	Measure   string `json:"measure,omitempty"`
	Field     string `json:"field,omitempty"`
	FirstTime bool   `json:"first_time,omitempty"`
	Saved     string `json:"saved,omitempty"`
}

// SavedMetric is a formula over some metrics, or without one the first of them.
type SavedMetric struct {
	Named
	Metrics []Metric `json:"metrics"`
	Formula string   `json:"formula,omitempty"`
	Format  string   `json:"format,omitempty"`
}

// ComputedProperty gives an event the name of the first group whose filters hold.
type ComputedProperty struct {
	Named
	Groups []Group `json:"groups"`
	// An event in no group keeps its value of the field Fallback, and without one has the value Otherwise.
	Fallback  string `json:"fallback,omitempty"`
	Otherwise string `json:"otherwise,omitempty"`
}

// Group is one value of a computed property.
type Group struct {
	Name string `json:"name"`
	Selection
}

// PropertyNote is what editors have said of a property.
type PropertyNote struct {
	Description string `json:"description,omitempty"`
	// Hidden keeps it out of pickers.
	Hidden bool `json:"hidden,omitempty"`
	// MergedInto names the property that has this one's value wherever it lacks its own.
	MergedInto string `json:"merged_into,omitempty"`
}

// Merges says which properties are merged into which.
func (d *Dictionary) Merges() catalog.Merges {
	merges := catalog.Merges{}
	for name, note := range d.Properties {
		if note.MergedInto != "" {
			merges[name] = note.MergedInto
		}
	}
	return merges
}

// Note changes what is said of a property.
func (d *Dictionary) Note(name string, note PropertyNote) error {
	if err := d.Merges().Check(name, note.MergedInto); err != nil {
		return err
	}
	if d.Properties == nil {
		d.Properties = map[string]PropertyNote{}
	}
	if d.Properties[name] = note; note == (PropertyNote{}) {
		delete(d.Properties, name)
	}
	return nil
}

// WithFormerNames adds to readable names the current name of each renamed custom event, under its former ones.
func (d *Dictionary) WithFormerNames(names catalog.EventNames) catalog.EventNames {
	all := catalog.EventNames{}
	maps.Copy(all, names)
	for _, custom := range d.CustomEvents {
		for _, former := range custom.Former {
			all[former] = catalog.EventName{Label: custom.Name}
		}
	}
	return all
}

func records(p *store.Project) catalog.Records[Dictionary] {
	return catalog.RecordsOf[Dictionary](p.Store.Catalog, "dictionary")
}

// Read returns a project's dictionary.
func Read(ctx context.Context, p *store.Project) (*Dictionary, error) {
	d, err := records(p).Get(ctx, p.Name+"/")
	if errors.Is(err, catalog.ErrNotFound) {
		return &d, nil
	}
	return &d, err
}

// Change stores what change makes of a project's dictionary, unless it fails.
func Change(ctx context.Context, p *store.Project, change func(*Dictionary) error) error {
	return records(p).Locked(ctx, func() error {
		d, err := Read(ctx, p)
		if err == nil {
			err = change(d)
		}
		if err != nil {
			return err
		}
		return records(p).Put(ctx, p.Name+"/", *d)
	})
}
