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
	"footfall/report/why"
	"footfall/web"
)

func whyView() web.View {
	labels := map[string]string{
		"metric=active": "Active users", "metric=new": "New users", "metric=retention": "Day-1 retention",
	}
	maps.Copy(labels, funnelView().Labels)
	maps.Copy(labels, retentionView().Labels)
	return web.View{
		FitsShortData: true,
		Defaults:      url.Values{"days": {"7"}},
		Labels:        labels,
		Null:          "All",
		Empty:         "There is nothing to compare, since one of the two periods has no users to count.",
		Prepare:       prepareWhy, Bar: baselineMenu, Controls: ofFunnel(funnelBuilder), Intro: ofFunnel(funnelIntro),
		Notes: whyNotes, Figures: whyFigures, Table: whyFindings,
		StepNames: stepNames, DescribeKey: describeWhyKey, CountedDays: whyDays,
		Caption: func(r *web.Result) []string { return []string{againstDays(r)} },
	}
}

// prepareWhy leaves the other metrics' parameters in the address, so that they are there on coming back.
func prepareWhy(r *web.State, values url.Values) {
	if r.Get("metric") == "funnel" {
		prepareFunnel(r, values)
	}
	r.View.Hidden = append([]string{"baseline"}, why.FindMetric("funnel").Params...)
	for _, metric := range why.Metrics {
		if metric.Name == r.Get("metric") {
			continue
		}
		r.View.Hidden = slices.Concat(r.View.Hidden, metric.Params)
		for _, param := range metric.Params {
			values.Del(param)
		}
	}
}

func ofFunnel(part web.Part) web.Part {
	return func(ctx context.Context, r *web.Result) (*web.Block, error) {
		if r.Get("metric") != "funnel" {
			return nil, nil
		}
		return part(ctx, r)
	}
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

// lacksBaseline is true where the earlier days begin before the data, so that missing days would pass for a change.
func lacksBaseline(r *web.Result) bool { return whyTotals(r).BaselineFrom < r.Extent.First }

func whyNotes(r *web.Result) []string {
	from, countsNew := whyTotals(r).BaselineFrom, r.Get("metric") == "new" ||
		r.Get("metric") == "retention" && r.Get("kind") == "new"
	switch {
	case lacksBaseline(r):
		return []string{
			r.T("The data begins on %s, so it covers only part of the previous period.", r.Day(r.Extent.First)),
		}
	case from == r.Extent.First && countsNew && !r.Extent.HasKnownUsers:
		return []string{
			r.T("The data begins on %s, so everyone counts as new at the start, even those who were here before.",
				r.Day(from)),
		}
	}
	return nil
}

func whyFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	column, totals, meta := whyMetric(r).Column, whyTotals(r), r.Table.Meta
	now, before := r.NewFigure(column, totals.Now, totals.Before), r.NewFigure(column, totals.Before, nil)
	now.Detail, before.Label, before.Detail = r.Days(meta.From, meta.To), r.T("Before"),
		r.Days(totals.BaselineFrom, totals.BaselineTo)
	if span := r.SpanOf(r.Table); span.Running() <= meta.To {
		before.Help = r.T("The range is still running, so the earlier one is cut off at the same point.")
	}
	now.URL, before.URL = r.People().Link(r.Table, "now"), r.People().Link(r.Table, "before")
	if lacksBaseline(r) {
		now.Change = nil
		return []web.Figure{now}, nil
	}
	change := web.Figure{
		Label: r.T("Difference"), Value: signed(r, report.Float(totals.Now)-report.Float(totals.Before)),
		Detail: r.T("Within random variation"),
	}
	if totals.Notable {
		change.Detail = r.T("Beyond random variation")
	}
	return []web.Figure{now, before, change}, nil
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
