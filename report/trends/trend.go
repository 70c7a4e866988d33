package trends

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// trend is a request, read into a figure for each column.
type trend struct {
	*report.Query
	columns []report.Column
	figures []query.Figure
	metrics []*query.Metric
	how     plan.Measuring
}

func newTrend(ctx context.Context, q *report.Query) (*trend, error) {
	t := &trend{Query: q, how: plan.Measuring{Cumulative: q.Bool("cumulative"), Other: report.Other}}
	figures, err := Figures(ctx, q)
	if err != nil {
		return nil, err
	}
	if Divides(q.Values()) {
		err = t.addRatio(figures)
	} else {
		t.addAll(figures)
	}
	if err := cmp.Or(err, t.check()); err != nil {
		return nil, err
	}
	if q.Int("top") > 0 && len(q.Plan.By) > 0 {
		t.how.Kept, err = cmp.Or(q.Later, q.Plan).Largest(ctx, t.metrics[0], q.Int("top"))
	}
	return t, err
}

func (t *trend) addAll(figures []query.Figure) {
	values := t.Values()
	count := CountMetrics(values)
	for place, figure := range figures[:count] {
		t.add(Numbered("value", place), figure, t.metricLabel(figure, values, place))
	}
	for place, figure := range figures[count:] {
		t.add(Numbered("formula", place), figure, FormulaLabel(t.List("formula")[place]))
	}
}

func (t *trend) add(name string, figure query.Figure, label string) {
	column := report.Column{
		Name: name, Label: cmp.Or(figure.Name, label), Help: figure.Description, Type: report.Number, Shown: figure.Format,
		Named: true,
	}
	if metric := figure.Metric; metric != nil {
		column.Measure, column.Help = &metric.Measure, cmp.Or(column.Help, metric.Measure.Help)
		if metric.Measure.Counts() {
			column.Type = report.Integer
		}
	}
	t.columns, t.figures = append(t.columns, column), append(t.figures, figure)
	for _, metric := range query.MetricsOf(figure.Formula) {
		if !slices.Contains(t.metrics, metric) {
			t.metrics = append(t.metrics, metric)
		}
	}
}

// Divides reports whether a request names a divisor by per or per_event.
func Divides(values url.Values) bool {
	return cmp.Or(values.Get("per"), "none") != "none" || values.Get("per_event") != ""
}

// WrittenOut gives the name that a column of such a request has once the divisor is metric B, and the ratio a formula.
func WrittenOut(column string) string {
	return strings.NewReplacer("value", "formula", "numerator", "value", "denominator", "value2").Replace(column)
}

// addRatio reads per and per_event as a second metric, which is measured like the first unless it says otherwise.
func (t *trend) addRatio(figures []query.Figure) error {
	upper := figures[0]
	if len(figures) > 1 || t.Given("saved") {
		return query.Invalid("per", "divides one metric; with several, write a formula such as A/B")
	}
	measure, named := query.FindMeasure(t.Text("per"))
	if !named {
		measure = upper.Metric.Measure
	}
	metric, err := measuring(t.Query, t.Events("per_event"), measure, "field")
	lower := query.Figure{Formula: &query.Formula{Metric: metric}}
	ratio := query.Figure{Formula: &query.Formula{Operator: "/", Left: upper.Formula, Right: lower.Formula}}
	above := t.metricLabel(upper, t.Values(), 0)
	below := t.metricLabel(lower, url.Values{"event": t.List("per_event")}, 0)
	t.add("value", ratio, above+" / "+below)
	t.add("numerator", upper, above)
	t.add("denominator", lower, below)
	return err
}

func (t *trend) check() error {
	by := t.Plan.By
	if t.Int("top") > 0 && slices.ContainsFunc(by, func(f query.Field) bool { return !f.IsStoredAsText() }) {
		return query.Invalid("top", "needs a breakdown by text, not by a number")
	}
	for _, metric := range t.metrics {
		switch countsTimes := by.Has(query.TimesField.Name); {
		case t.how.Cumulative && !metric.Measure.Additive():
			return query.Invalid("cumulative", "does not apply to %s=%s", "measure", metric.Measure.Name)
		case countsTimes && (metric.Measure.Unit != query.Users || t.how.Cumulative):
			return query.Invalid("by", "times needs measure=users in every metric, and is not cumulative")
		}
	}
	return nil
}

// metricLabel names a metric's measure, events and filters, so that no two columns are called alike.
func (t *trend) metricLabel(figure query.Figure, values url.Values, place int) string {
	if figure.Metric == nil {
		return figure.Name
	}
	label, events := t.Unit().Reword(figure.Metric.Measure.Label), slices.Clone(values[Numbered("event", place)])
	if figure.Metric.Measure.NeedsField() {
		label += " of " + figure.Metric.Field.Label
	}
	for i, event := range events {
		events[i] = t.Plan.EventNames.Of(query.Unescape(event))
	}
	if len(events) > 0 {
		label = strings.Join(events, " or ") + ": " + label
	}
	details := slices.Clone(values[Numbered("filter", place)])
	if group := values[Numbered("any", place)]; len(group) > 0 {
		details = append(details, strings.Join(group, " or "))
	}
	if figure.Metric.FirstTime {
		details = append(details, "first time")
	}
	if len(details) > 0 {
		label += " (" + strings.Join(details, ", ") + ")"
	}
	return label
}

// FormulaLabel is what a formula without a name is called.
func FormulaLabel(text string) string { return strings.ToUpper(strings.Join(strings.Fields(text), "")) }
