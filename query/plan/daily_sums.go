package plan

import (
	"fmt"

	"footfall/query"
)

const eventSums = "event_sums"

// sumsFor says which daily sums can answer a metric: eventSums, those of the property that it names, or none.
func (p *Plan) sumsFor(metric query.Metric) string {
	fields := p.summedFields(metric.Events)
	switch {
	case metric.Measure.Aggregate != query.Count || metric.FirstTime || !p.Until.IsZero() || p.Interval == query.Hourly:
		return ""
	case !p.CountsUsers():
		return ""
	case len(fields.Without("page")) == 0:
		return eventSums
	case p.isSummed(fields[0]) && len(fields.Without(fields[0].Name)) == 0:
		return fields[0].Name
	}
	return ""
}

func (p *Plan) summedFields(selector query.EventSelector) query.Fields {
	return append(p.Fields(), selector.Conditions().Fields()...).Inputs().Without(query.EventField.Name)
}

func (p *Plan) isSummed(f query.Field) bool {
	return f.Origin == query.Property && p.column(f).Summed && !p.column(f).Moving
}

// fromDailySums plans counts for which sumsFor says the same. Its rows have the number of their events.
func (p *Plan) fromDailySums(metrics ...*query.Metric) (s series) {
	selectors := make([]query.EventSelector, len(metrics))
	for i, metric := range metrics {
		selectors[i], s.amounts = metric.Events, append(s.amounts, fmt.Sprintf("sumIf(events, chosen%d)", i))
	}
	counts := func(p *Plan, count, rows string) string {
		parts := Parts{"count": count, "rows": rows, "chosen": ""}
		for i, selector := range selectors {
			parts["chosen"] += fmt.Sprintf(", toUInt8(%s) AS chosen%d", p.Where(selector.Conditions()), i)
		}
		return p.Filtered(query.Union(selectors...).Where(p.Filters...).Conditions()).
			SQL("SELECT day, $count AS events $chosen $by_values FROM $rows AND $filters", parts)
	}
	fromSums := counts(p, "events", eventSums+" WHERE 1")
	if p.sumsFor(*metrics[0]) != eventSums {
		property := p.summedFields(selectors[0])[0]
		sums, _ := p.asValue(property)
		fromSums = counts(sums, "events", "property_sums WHERE name = "+p.Bind(property.Source))
	}
	s.rows = p.builtOrChanged(p.catalog.Manifest.Divide, fromSums, counts(p, "toUInt64(1)", "events WHERE 1"))
	return s
}
