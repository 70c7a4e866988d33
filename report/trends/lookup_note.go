package trends

import (
	"slices"

	"footfall/query"
)

// weighedByEvents is the note on a sum of something like a company's revenue, which is easily taken for a sum of rows.
const weighedByEvents = "A lookup column is measured once for each event, so a row with more events weighs more."

// lookupNotes leaves alone the columns that are meant for each event, such as the margin of an item that was bought.
func (t *trend) lookupNotes() []string {
	weighs := func(m *query.Metric) bool {
		on := m.Field.On
		return slices.Contains([]query.Aggregate{query.Sum, query.Mean, query.Percentile}, m.Measure.Aggregate) &&
			on != nil && (t.Plan.IsUnitID(*on) || on.Name == "user" || on.Name == "account")
	}
	if slices.ContainsFunc(t.metrics, weighs) {
		return []string{weighedByEvents}
	}
	return nil
}
