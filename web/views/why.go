package views

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/report/funnel"
	"footfall/report/why"
	"footfall/web"
)

func whyView() web.View {
	labels := map[string]string{
		"metric=active": "Active users", "metric=new": "New users", "metric=retention": "Day-1 retention",
		"metric=trend": "Any metric",
	}
	maps.Copy(labels, metricLabels())
	maps.Copy(labels, funnelView().Labels)
	maps.Copy(labels, retentionView().Labels)
	return web.View{
		FitsShortData: true,
		Defaults:      url.Values{"days": {"7"}},
		Labels:        labels,
		Null:          "All",
		Empty:         "There is nothing to compare, since one of the two periods has no users to count.",
		Prepare:       prepareWhy, Bar: baselineMenu, Controls: whyControls, Intro: whyIntro,
		Notes: whyNotes, Figures: whyFigures, Table: whyFindings, Cause: whyCause,
		StepNames: stepNames, DescribeKey: describeWhyKey, CountedDays: whyDays,
		Caption: func(r *web.Result) []string { return []string{againstDays(r)} },
	}
}

// prepareWhy leaves the other metrics' parameters in the address, so that they are there on coming back.
func prepareWhy(r *web.State, values url.Values) {
	if r.Get("metric") == "funnel" {
		prepareFunnel(r, values)
	}
	r.View.Hidden = []string{"baseline", "metric", "dims"}
	for _, metric := range why.Metrics {
		r.View.Hidden = append(r.View.Hidden, metric.Params...)
		for _, param := range metric.Params {
			if !slices.Contains(why.FindMetric(r.Get("metric")).Params, param) {
				values.Del(param)
			}
		}
	}
}

var whyBuilders = map[string]web.Part{
	"funnel": funnelBuilder, "retention": retentionBuilder("kind", "mode"), why.Trend: whyMetricBuilder,
}

func whyControls(ctx context.Context, r *web.Result) (_ *web.Block, err error) {
	var numbered []string // a step's filters must not become a metric's
	for step := range funnel.MaxSteps {
		numbered = append(numbered, funnel.StepParams(step+1)...)
	}
	blocks := []*web.Block{controlRow(r.Controls().Exclusive("metric", numbered...), r.Controls().For("dims")), nil}
	if build := whyBuilders[r.Get("metric")]; build != nil {
		blocks[1], err = build(ctx, r)
	}
	return web.NewBlock("why-blocks", blocks), err
}

func whyIntro(ctx context.Context, r *web.Result) (*web.Block, error) {
	if r.Get("metric") != "funnel" {
		return nil, nil
	}
	return funnelIntro(ctx, r)
}

func whyMetric(r *web.Result) why.Metric { return why.FindMetric(r.Get("metric")) }

func whyTotals(r *web.Result) why.Totals {
	return r.Table.Meta.Extra["totals"].(why.Totals)
}

func againstDays(r *web.Result) string {
	totals := whyTotals(r)
	return r.T("Against %s", r.Days(totals.BaselineFrom, totals.BaselineTo))
}

// baselineMenu offers the earlier dates to compare with.
func baselineMenu(_ context.Context, r *web.Result) (*web.Block, error) {
	if r.Table == nil {
		return nil, nil
	}
	totals, meta := whyTotals(r), r.Table.Meta
	dates := web.Dates{
		State: &r.State, Label: againstDays(r), From: totals.BaselineFrom,
	}
	dates.To = meta.From - (meta.To - meta.From + 1) // the last day on which a baseline may begin
	choice := func(label string, against query.Against) web.Option {
		return web.Option{
			Label: label, URL: r.Link("baseline", "", "against", string(against)),
			Current: r.Get("baseline") == "" && r.Against() == against,
		}
	}
	dates.Presets = []web.Option{
		choice(r.T("The same weekdays before"), query.SameWeekdays),
		choice(r.T("The period before"), query.PeriodBefore),
	}
	if yearAgo := meta.From - 52*7; yearAgo <= dates.To && yearAgo >= r.Extent.First {
		dates.Presets = append(dates.Presets, choice(r.T("A year before"), query.YearBefore))
	}
	for _, weeks := range []calendar.Day{2, 4} {
		if from := meta.From - 7*weeks; from < dates.To && from >= r.Extent.First {
			dates.Presets = append(dates.Presets, web.Option{
				Label: r.T("%d weeks earlier", int(weeks)), URL: r.Link("baseline", from.String()),
				Current: r.Get("baseline") == from.String(),
			})
		}
	}
	return web.NewBlock("why-baseline", dates), nil
}

func describeWhyKey(count web.PeopleCount, key web.Key, fact *web.Option) {
	if key == (web.Key{Column: "cause", Value: string(why.Rest)}) {
		*fact = web.Option{Label: count.T("Everyone else")}
	} else if key.Column == "cause" {
		*fact = web.Option{}
	}
}

// whyDays gives the baseline's days for a count of the earlier period.
func whyDays(count web.PeopleCount) report.Meta {
	if !strings.HasSuffix(count.Column, "before") {
		return count.Meta
	}
	span := count.Meta.Span(count.Project, count.Now)
	span.Interval, span.Months = query.Whole, query.WholeMonths(span.From, span.To)
	before := why.Baseline(span, query.Against(count.Get("against")), count.Get("baseline"), true)
	return report.Meta{From: before.From, To: before.To, Until: before.Until}
}

// whyQuestion is the dates and filters of this page, with those of its parameters that define a metric.
func whyQuestion(r *web.Result, metric why.Metric) url.Values {
	values := url.Values{}
	if against := r.Params.Get("against"); against != "" {
		values.Set("against", against)
	}
	for _, name := range slices.Concat(web.ScopeParams, metric.Params) {
		if r.Values.Has(name) {
			values[name] = r.Values[name]
		}
	}
	return values
}

// askWhy is the View.WhyURL of a report whose figure is one of the why report's metrics.
func askWhy(metric string) func(*web.Result) string {
	return func(r *web.Result) string {
		values := web.Changed(whyQuestion(r, why.FindMetric(metric)), "metric", metric)
		meta := r.Table.Meta
		if meta.Interval == query.Weekly || meta.Interval == query.Monthly { // the range has widened to whole periods
			values = web.Changed(values, "days", "", "range", "", "from", meta.From.String(), "to", meta.To.String())
		} else if values.Get("from")+values.Get("range") == "" {
			values.Set("days", r.Get("days"))
		}
		// By itself, the report would set a range of months against months.
		if earlier := r.Earlier; earlier != nil && meta.From.Time().Day() == 1 && earlier.From.Time().Day() != 1 {
			values.Set("baseline", earlier.From.String())
		}
		return web.WithQuery(r.ProjectURL("/why"), values)
	}
}
