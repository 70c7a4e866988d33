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

// CarriedBy gives, of each list of properties, the first that an event carries, as text. It is nil if a list has none.
func (p *Plan) CarriedBy(ctx context.Context, event string, lists ...[]string) (fields query.Fields, _ error) {
	if stored, err := p.catalog.HasEvent(ctx, event); !stored || err != nil {
		return nil, err
	}
	for _, names := range lists {
		name, err := p.firstCarried(ctx, event, names)
		if name == "" || err != nil {
			return nil, err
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

func (p *Plan) firstCarried(ctx context.Context, event string, names []string) (string, error) {
	for _, name := range names {
		if found, err := p.catalog.Lookup(ctx, name); err != nil || slices.Contains(found.Events, event) {
			return name, err
		}
	}
	return "", nil
}
