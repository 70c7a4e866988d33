package views

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/trends"
	"footfall/web"
)

// The ways to draw a trend.
const (
	asLines     = "line"
	asBars      = "bar"
	asStack     = "stacked"
	asArea      = "area"
	asShares    = "share"
	asHistogram = "histogram"
	asFigure    = "figure"
	asPivot     = "pivot"
	asMap       = "map"
)

var (
	trendChartParam = report.Param{
		Name: "chart", Label: "Chart", Kind: report.ChoiceParam, Default: asLines,
		Choices: []string{asLines, asBars, asStack, asArea, asShares, asHistogram, asFigure, asPivot, asMap},
	}
	valueLabelsParam = report.Param{
		Name: "labels", Label: "Value labels", Kind: report.BooleanParam, Default: "false",
		Help: "Write each value on the chart.",
	}
)

func trendsView() web.View {
	view := web.View{
		FitsShortData: true,
		Defaults:      url.Values{"compare": {"previous"}},
		PageParams:    append(rowPageParams(), trendChartParam.Name, valueLabelsParam.Name, editingParam),
		Labels:        metricLabels(),
		Hidden:        []string{"bins", "cumulative", "top", "per", "per_event"},
		Prepare:       prepareTrend,
		Describe:      describeTrend,
		Controls:      trendBuilder,
		Figures:       trendFigures,
		Chart:         drawTrend,
		BriefTotals:   url.Values{"interval": {string(query.Whole)}, trendChartParam.Name: {asBars}},
		SidesChart:    trendOfSides,
		WhyURL:        askWhyOfTrend,
	}
	for _, param := range trends.MetricParams() {
		view.Hidden = append(view.Hidden, param.Name)
	}
	view.Labels["chart=figure"], view.Labels["chart=share"] = "Single figure", "Shares"
	return view
}

// metricLabels names the choices of the metrics' parameters.
func metricLabels() map[string]string {
	labels := map[string]string{}
	for _, measure := range query.Measures {
		for place := range trends.MaxMetrics {
			labels[trends.Numbered("measure", place)+"="+measure.Name] = measure.Label
		}
		labels["per="+measure.Name] = measure.Label
	}
	return labels
}

func chartOf(s *web.State) string {
	if chosen := s.Get(trendChartParam.Name); slices.Contains(trendChartParam.Choices, chosen) {
		return chosen
	} else if s.Get("by") != "" && cmp.Or(s.Get("bins"), trends.NoBins) != trends.NoBins || countsTimes(s) {
		return asHistogram
	}
	return asLines
}

func countsTimes(s *web.State) bool {
	return slices.Contains(query.SplitValues(strings.Join(s.List("by"), ",")), query.TimesField.Name)
}

// isOfWholeRange is true of the charts that have no axis of time.
func isOfWholeRange(chart string) bool {
	return slices.Contains([]string{asHistogram, asFigure, asPivot, asMap}, chart)
}

// prepareTrend asks what the chart needs, and leaves out what would change nothing or be refused.
func prepareTrend(s *web.State, values url.Values) {
	writeOutDivisor(s, values)
	usually := func(name, value string) {
		if s.View.Defaults = web.Changed(s.View.Defaults, name, value); values.Get(name) == "" {
			values.Set(name, value)
		}
	}
	if countsTimes(s) && s.Get("saved") == "" {
		usually("measure", "users")
	}
	if s.Get(trendChartParam.Name) == asHistogram && !countsTimes(s) {
		usually("bins", trends.AutoBins)
	}
	if isOfWholeRange(chartOf(s)) {
		values.Set("interval", string(query.Whole))
		s.View.Hidden = append(slices.Clip(s.View.Hidden), "interval")
	}
	if values.Get("interval") == string(query.Whole) && s.Get("by") != "" {
		s.View.Omitted = []string{report.PeriodColumn.Name} // every row would repeat it
	}
	if s.Get("by") == "" {
		values.Del("top")
		values.Del("bins")
	}
	if !canCumulate(s) {
		values.Del("cumulative")
	}
}

func canCumulate(s *web.State) bool {
	return !countsTimes(s) && !isOfWholeRange(chartOf(s)) &&
		!slices.ContainsFunc(rowsOf(s).metrics, func(row trendRow) bool { return !row.measure().Additive() })
}

// writeOutDivisor turns per and per_event into the second metric and the formula that they stand for.
func writeOutDivisor(s *web.State, values url.Values) {
	values.Del("per_event") // saved reports may hold one that their page had hidden
	rows := rowsOf(s)
	if s.Get("per") == "none" || len(rows.metrics)+len(rows.formulas) > 1 {
		return
	}
	divisor := trendRow{"event": s.List("per_event"), "measure": {s.Get("per")}, "field": rows.metrics[0]["field"]}
	rows.metrics, rows.formulas = append(rows.metrics, divisor), []trendRow{{"formula": {"A/B"}}}
	s.Params = rows.into(web.Changed(s.Params, "per", "", "per_event", "", "sort", trends.WrittenOut(s.Get("sort"))))
	values.Del("per")
	for _, param := range s.Report.Params {
		if param.Name == "formula" || slices.Contains(trends.ParamsOf(1), param.Name) && s.Params.Has(param.Name) {
			values[param.Name] = s.Params[param.Name]
		}
	}
}

// trendFigures gives each figure over the whole range, formulas first.
func trendFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	if chartOf(&r.State) == asFigure {
		return nil, nil
	}
	rows, only := rowsOf(&r.State), r.Table.Columns[r.Table.Index("value")]
	columns := append(rows.formulaColumns(), rows.metricColumns()...)
	figures, err := totalFigures(ctx, r, columns)
	if len(columns) == 1 && len(figures) == 1 && addsUp(only) && r.Values.Get("cumulative") != "true" {
		figures = append(figures, r.Headlines().Average(only.Name,
			"The value in an average period, leaving out any that is not complete.")...)
	}
	return figures, err
}

func totalFigures(ctx context.Context, r *web.Result, columns []string) ([]web.Figure, error) {
	total, err := r.AskTotal(ctx, "cumulative", "", "top", "", "bins", "")
	if err != nil {
		return nil, err
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return lacksTotal(r, total, name) })
	return r.Headlines().Of(total, columns...), nil
}

// lacksTotal is true where a coarser table adds up the currencies that a result's own rows keep apart.
func lacksTotal(r *web.Result, coarser *report.Table, name string) bool {
	column := coarser.Columns[coarser.Index(name)]
	return column.Shown == query.AsMoney && column.Currency == "" &&
		coarser.MixesCurrencies() && !r.Table.MixesCurrencies()
}

// addsUp is false where one user or session may stand in several rows, and for averages and formulas.
func addsUp(column report.Column) bool {
	return column.Measure != nil && (column.Measure.Aggregate == query.Count || column.Measure.Aggregate == query.Sum)
}
