package plan

import (
	"context"
	"slices"

	"footfall/query"
)

// Contributions is SQL for the user and time of each event of a metric, and for a sum also its amount. Passive events
// are among them only if the metric names them.
func (p *Plan) Contributions(metric query.Metric) string {
	columns := "user, time"
	if metric.Measure.NeedsField() {
		columns += ", CAST(ifNull(toFloat64(" + p.exactNumber(metric.Field) + "), 0) AS Float64) AS amount"
	}
	return p.Events(EachEvent, p.active(p.chosenBy(metric)), columns, fieldsMeasured(&metric)...)
}

// CarriedBy gives those of some properties that an event carries, as text.
func (p *Plan) CarriedBy(ctx context.Context, event string, names []string) (fields query.Fields, _ error) {
	if stored, err := p.catalog.HasEvent(ctx, event); !stored || err != nil {
		return nil, err
	}
	for _, name := range names {
		found, err := p.catalog.Lookup(ctx, name)
		if err != nil {
			return nil, err
		} else if !slices.Contains(found.Events, event) {
			continue
		}
		field, err := p.OptionalField(ctx, query.PropertyPrefix+name)
		if err != nil {
			return nil, err
		}
		field.Type = query.Text
		fields = append(fields, field)
	}
	return fields, nil
}
