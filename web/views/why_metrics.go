package views

import (
	"cmp"
	"context"
	"net/url"

	"footfall/query"
	"footfall/report"
	"footfall/report/trends"
	"footfall/report/why"
	"footfall/store/dictionary"
	"footfall/web"
)

// whyMetrics is the data of the "why-metrics" template.
type whyMetrics struct {
	Rows              []whyMetricRow
	Values, DivideURL string
	Formula           *web.Block
}

type whyMetricRow struct {
	Letter, RemoveURL string
	Measures, Saved   []web.Option
	Label             string
	Field, First      *web.Block
	Events            eventRow
	IsSaved           bool
}

func whyMetricBuilder(ctx context.Context, r *web.Result) (*web.Block, error) {
	defined, err := dictionary.Read(ctx, r.Project)
	if err != nil {
		return nil, err
	}
	builder, count := whyMetrics{Values: r.Export().URL("/values")}, trends.CountMetrics(r.Values)
	for place := range count {
		builder.Rows = append(builder.Rows, newWhyMetricRow(&r.State, place, defined.Metrics))
	}
	if count == 1 {
		builder.DivideURL = r.Link("measure2", "users", "formula", "A/B")
	} else {
		builder.Rows[count-1].RemoveURL = r.LinkWithout(append(trends.ParamsOf(count-1), "formula", "formula_name",
			"formula_format")...)
	}
	if count > 1 || r.Get("formula") != "" {
		builder.Formula = r.Controls().For("formula")
	}
	return web.NewBlock("why-metrics", builder), nil
}

func newWhyMetricRow(s *web.State, place int, saved []*dictionary.SavedMetric) whyMetricRow {
	param := func(name string) string { return trends.Numbered(name, place) }
	link := func(changes url.Values, dropped ...string) string {
		for _, name := range append(dropped, "name", "format") {
			changes[param(name)] = nil
		}
		return s.LinkLists(changes)
	}
	chosen, _ := query.FindMeasure(s.Get(param("measure")))
	row := whyMetricRow{
		Letter: query.Letter(place), Label: cmp.Or(s.Get(param("saved")), s.T(chosen.Label)),
		Events: newEventRow(s, s.T("Events"), param("event"), param("filter")), IsSaved: s.Get(param("saved")) != "",
		First: s.Controls().For(param("first")),
	}
	if chosen.NeedsField() {
		row.Field = s.Controls().For(param("field"))
	}
	for _, measure := range query.Measures {
		if measure.Additive() || measure.Aggregate == query.Mean {
			row.Measures = append(row.Measures, web.Option{
				Label: s.T(measure.Label), URL: link(url.Values{param("measure"): {measure.Name}}, "saved"),
				Current: !row.IsSaved && measure == chosen,
			})
		}
	}
	for _, metric := range saved {
		row.Saved = append(row.Saved, web.Option{
			Label: metric.Name, Current: metric.AnswersTo(s.Get(param("saved"))),
			URL: link(url.Values{param("saved"): {metric.Name}}, "event", "measure", "field", "first"),
		})
	}
	return row
}

// whyColumn describes the figure that is explained, with a translated label and the type in which it is shown.
func whyColumn(r *web.Result) report.Column {
	column := whyTotals(r).Column
	if r.Get("metric") != why.Trend {
		column.Label = r.T(column.Label)
		return column
	}
	column.Type, column.Label = column.ShownType(), leadingName(&r.State)
	return column
}

// askWhyOfTrend leads to Why only if that can split the trend's leading figure.
func askWhyOfTrend(r *web.Result) string {
	var terms []*query.Formula
	for _, name := range rowsOf(&r.State).metricColumns() {
		measure := cmp.Or(r.Table.Columns[r.Table.Index(name)].Measure, &query.Measures[0])
		terms = append(terms, &query.Formula{Metric: &query.Metric{Measure: *measure}})
	}
	leading, err := query.ParseFormula(cmp.Or(r.Values.Get("formula"), query.Letter(0)), terms)
	if err != nil || !why.CanSplit(leading) {
		return ""
	}
	return askWhy(why.Trend)(r)
}
