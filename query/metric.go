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

// Union selects every event that one of some selectors does.
func Union(selectors ...EventSelector) (union EventSelector) {
	if len(selectors) == 1 {
		return selectors[0]
	} else if slices.ContainsFunc(selectors, EventSelector.All) {
		return union
	}
	var choices Filters
	anyName, narrowed := false, false
	for _, s := range selectors {
		union.Names, choices = append(union.Names, s.Names...), append(choices, AllOf(s.Conditions()))
		anyName, narrowed = anyName || len(s.Names) == 0, narrowed || len(s.Filters) > 0
	}
	if anyName {
		union.Names = nil
	}
	if narrowed {
		union.Filters = union.Filters.WithAnyOf(choices)
	}
	return union
}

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
	DistinctValues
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
func (m Measure) NeedsField() bool { return m.Aggregate >= DistinctValues }

// Counts reports whether the measure gives whole numbers.
func (m Measure) Counts() bool { return m.Aggregate < Sum }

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
	{Name: "min", Label: "Minimum", Aggregate: Min, Help: "The field's smallest value."},
	{Name: "p25", Label: "25th percentile", Aggregate: Percentile, Level: 0.25, Help: percentileHelp},
	{Name: "p50", Label: "Median", Aggregate: Percentile, Level: 0.5, Help: percentileHelp},
	{Name: "p75", Label: "75th percentile", Aggregate: Percentile, Level: 0.75, Help: percentileHelp},
	{Name: "p90", Label: "90th percentile", Aggregate: Percentile, Level: 0.9, Help: percentileHelp},
	{Name: "p95", Label: "95th percentile", Aggregate: Percentile, Level: 0.95, Help: percentileHelp},
	{Name: "p99", Label: "99th percentile", Aggregate: Percentile, Level: 0.99, Help: percentileHelp},
	{Name: "max", Label: "Maximum", Aggregate: Max, Help: "The field's largest value."},
	{Name: "distinct", Label: "Distinct values", Aggregate: DistinctValues, Help: "How many different values the field has."},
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
	// FirstTime keeps only each user's first such event ever.
	FirstTime bool
}

// maxMetrics bounds those of a question, with the saved ones written out.
const maxMetrics = 50

// CheckMetrics refuses formulas that have no metric, or too many.
func CheckMetrics(formulas ...*Formula) error {
	if count := len(MetricsOf(formulas...)); count == 0 || count > maxMetrics {
		return Problemf("needs 1 to %d metrics, with the saved ones written out", maxMetrics)
	}
	return nil
}
