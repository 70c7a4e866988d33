package report

import (
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
)

// checkDefinitions judges the custom events, saved metrics and computed properties that a stranger's question has
// read. Members wrote them, so nobody can probe with their filters, but a visitor can take them from the whole.
func checkDefinitions(ctx context.Context, p *plan.Plan) error {
	if !p.Project.TotalsOnly() || len(p.Used) == 0 {
		return nil
	}
	d, err := newDisclosure(ctx, p)
	if err != nil {
		return err
	}
	d.saved, d.varied = true, !d.saved
	if _, err := d.safeFilters(ctx, p.DefinedFilters); err != nil {
		return err
	}
	for _, metric := range p.DefinedMetrics {
		if err := d.checkMetric(ctx, metric.Measure, metric.Field); err != nil {
			return err
		}
	}
	return nil
}

// checkComputed judges a computed or merged property by what it is made of. Those whom one group leaves out stand in
// another.
func (d disclosure) checkComputed(ctx context.Context, field query.Field, listed bool) error {
	for _, shown := range field.Computation.Fallback {
		if err := d.checkField(ctx, shown, listed); err != nil {
			return err
		}
	}
	d.saved, d.varied = true, true
	for _, group := range field.Computation.Cases {
		if _, err := d.safeFilters(ctx, group.When); err != nil {
			return err
		}
	}
	return nil
}

// checkMeasure pairs a parameter that names a measure with that of its field: measure2 with field2, and per with field.
func (d disclosure) checkMeasure(ctx context.Context, p *Params, param Param) error {
	measure, isMeasure := query.FindMeasure(p.values.Get(param.Name))
	number, _ := strings.CutPrefix(strings.TrimPrefix(param.Name, "per"), "measure")
	if fields := p.fields["field"+number]; isMeasure && len(fields) > 0 {
		return d.checkMetric(ctx, measure, fields[0])
	}
	return nil
}

// checkMetric takes a minimum or a maximum for what it is: one event's value, which nothing would mask.
func (d disclosure) checkMetric(ctx context.Context, measure query.Measure, field query.Field) error {
	if !measure.NeedsField() {
		return nil
	}
	showsValue := measure.Aggregate == query.Min || measure.Aggregate == query.Max
	if err := d.checkField(ctx, field, showsValue); err != nil || !showsValue {
		return err
	}
	for _, input := range field.Inputs().Keep(query.Field.IsProperty) {
		spreads, err := d.plan.SpreadsOf(ctx, input, fewUsers)
		if err != nil {
			return err
		} else if slices.ContainsFunc(spreads, func(s plan.Spread) bool { return s.IDs+s.Shaped > 0 }) {
			return ErrPersonal
		}
	}
	return nil
}

// shownBy names the field whose own values a field shows: that on which a computed property falls back, or itself.
func shownBy(p *plan.Plan, name string) string {
	for range p.Dictionary.Computed { // bounded, in case they form a circle
		defined, isComputed := strings.CutPrefix(name, query.ComputedPrefix)
		if computed := p.Dictionary.Computed.Find(defined); isComputed && computed != nil {
			name = computed.Fallback
		}
	}
	return name
}
