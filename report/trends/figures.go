package trends

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/store"
	"footfall/store/dictionary"
)

// Figures reads a request's metrics, and after them its formulas.
func Figures(ctx context.Context, q *report.Query) (figures []query.Figure, _ error) {
	shop, err := q.Plan.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	var terms []*query.Formula
	// A formula's format follows from those that its metrics are shown in.
	formats := map[*query.Metric]query.Format{}
	formatOf := func(metric *query.Metric) query.Format { return cmp.Or(formats[metric], usualFormat(metric, shop)) }
	for place := range CountMetrics(q.Values()) {
		figure, err := readMetric(ctx, q, place)
		if err != nil {
			return nil, err
		}
		figure.Name = cmp.Or(cleanName(q.Text(Numbered("name", place))), figure.Name)
		figure.Format = cmp.Or(query.Format(q.Text(Numbered("format", place))), figure.Format, figure.UsualFormat(formatOf))
		formats[figure.Metric] = figure.Format
		figures, terms = append(figures, figure), append(terms, figure.Formula)
	}
	if err := query.CheckMetrics(terms...); err != nil {
		return nil, report.Blame("saved", err)
	}
	if len(q.List("formula")) > MaxMetrics {
		return nil, query.Invalid("formula", "given more than %d times", MaxMetrics)
	}
	for place, text := range q.List("formula") {
		formula, err := query.ParseFormula(text, terms)
		if err != nil {
			return nil, report.Blame("formula", err)
		}
		figures = append(figures, query.Figure{
			Formula: formula, Name: cleanName(q.Text(Numbered("formula_name", place))),
			Format: cmp.Or(query.Format(q.Text(Numbered("formula_format", place))), formula.UsualFormat(formatOf)),
		})
	}
	return figures, nil
}

func cleanName(name string) string {
	letters := []rune(strings.Join(strings.Fields(name), " "))
	return string(letters[:min(len(letters), dictionary.MaxNameLength)])
}

func readMetric(ctx context.Context, q *report.Query, place int) (query.Figure, error) {
	param := func(name string) string { return Numbered(name, place) }
	filters := q.Filters(param("filter"))
	if q.Given(param("saved")) {
		own := []string{param("event"), param("measure"), param("field"), param("first")}
		if i := slices.IndexFunc(own, q.Given); i >= 0 {
			return query.Figure{}, query.Invalid(own[i], "cannot be given together with %s", param("saved"))
		}
		figure, err := q.Plan.SavedMetric(ctx, q.Text(param("saved")), filters...)
		return figure, report.Blame(param("saved"), err)
	}
	measure, _ := query.FindMeasure(q.Text(param("measure")))
	metric, err := measuring(q, q.Events(param("event")).Where(filters...), measure, param("field"))
	metric.FirstTime = q.Bool(param("first"))
	return query.Figure{Formula: &query.Formula{Metric: metric}}, err
}

func measuring(q *report.Query, events query.EventSelector, measure query.Measure, param string) (*query.Metric, error) {
	metric := &query.Metric{Events: events, Measure: measure}
	if !measure.NeedsField() {
		return metric, nil
	}
	fields := q.Fields(param)
	if len(fields) == 0 || fields[0].Name == query.TimesField.Name {
		return metric, query.Invalid(param, "measure=%s needs a field", measure.Name)
	}
	metric.Field = fields[0]
	return metric, nil
}

func usualFormat(metric *query.Metric, shop store.Shop) query.Format {
	switch {
	case metric.Measure.Counts():
	case metric.Field.Type == query.Seconds:
		return query.AsTime
	case metric.Field.Name == "value" && valueIsMoney(shop):
		return query.AsMoney
	}
	return query.AsNumber
}
