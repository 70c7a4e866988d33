package query

import "slices"

// EventSelector chooses events: those of a metric, a funnel's step, a retention event or a segment's rule.
// The zero value chooses all.
type EventSelector struct {
	// Names is empty for events of any name.
	Names   []string
	Filters Filters
}

// Events selects the events with one of some names, and without names all.
func Events(names ...string) EventSelector { return EventSelector{Names: names} }

// Where narrows a selector.
func (s EventSelector) Where(filters ...Filter) EventSelector {
	s.Filters = s.Filters.With(filters...)
	return s
}

// Conditions gives the selector as filters alone.
func (s EventSelector) Conditions() Filters {
	if len(s.Names) == 0 {
		return s.Filters
	}
	return Filters{Is(EventField, s.Names...)}.With(s.Filters...)
}

// All reports whether the selector chooses every event.
func (s EventSelector) All() bool { return len(s.Names) == 0 && len(s.Filters) == 0 }

// Unit is what is counted once, however many rows it has: the distinct values of a field.
type Unit Field

// The units that events always have.
var (
	Users    = Unit{Name: "user", Source: "user"}
	Sessions = Unit{Name: "visit", Source: "visit"}
)

// Aggregate is a way to turn rows into a number.
type Aggregate int

// The aggregates.
const (
	Count Aggregate = iota
	Distinct
	Sum
	Mean
	Percentile
	Min
	Max
)

// Measure is an aggregate with what it needs.
type Measure struct {
	Name, Label, Help string
	Aggregate         Aggregate
	// Unit is what Distinct counts, and Level the fraction of a Percentile.
	Unit  Unit
	Level float64
}

// Additive measures are zero where there are no rows, and can be cumulative.
func (m Measure) Additive() bool { return m.Aggregate <= Sum }

// NeedsField reports whether the measure looks at a field's values.
func (m Measure) NeedsField() bool { return m.Aggregate >= Sum }

const percentileHelp = "Exact percentile of the field, interpolated between neighbours as spreadsheets do."

// Measures lists those that a request can name.
var Measures = []Measure{
	{Name: "events", Label: "Events", Aggregate: Count, Help: "Number of events."},
	{Name: "users", Label: "Users", Aggregate: Distinct, Unit: Users, Help: "Distinct users with such an event."},
	{
		Name: "sessions", Label: "Sessions", Aggregate: Distinct, Unit: Sessions,
		Help: "Distinct sessions with such an event.",
	},
	{Name: "sum", Label: "Sum", Aggregate: Sum, Help: "Sum of the field."},
	{Name: "avg", Label: "Average", Aggregate: Mean, Help: "Mean of the field, over the events that have it."},
	{Name: "p50", Label: "Median", Aggregate: Percentile, Level: 0.5, Help: percentileHelp},
	{Name: "p90", Label: "90th percentile", Aggregate: Percentile, Level: 0.9, Help: percentileHelp},
	{Name: "p99", Label: "99th percentile", Aggregate: Percentile, Level: 0.99, Help: percentileHelp},
}

// FindMeasure returns the measure with a name.
func FindMeasure(name string) (Measure, bool) {
	if i := slices.IndexFunc(Measures, func(m Measure) bool { return m.Name == name }); i >= 0 {
		return Measures[i], true
	}
	return Measure{}, false
}

// MeasureNames lists the measures' names.
func MeasureNames() (names []string) {
	for _, measure := range Measures {
		names = append(names, measure.Name)
	}
	return names
}

// Metric is a measure of some events, or of some rows of another source.
type Metric struct {
	Events  EventSelector
	Measure Measure
	// Field is for the measures that need one.
	Field Field
}
