package web

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"footfall/calendar"
	"footfall/report"
)

func init() {
	Icons["why"] = "M7 2a5 5 0 1 0 0 10 5 5 0 0 0 0-10zM10.7 10.7l3.3 3.3M4.5 5.8l1.8 1.9 1.2-1 2 1.8"
	labels := map[string]string{"metric=active": "Active users", "metric=new": "New users", "metric=retention": "Day-1 retention"}
	maps.Copy(labels, views["funnel"].Labels)
	maps.Copy(labels, views["retention"].Labels)
	RegisterView(View{
		Report:        "why",
		Defaults:      url.Values{"days": {"7"}},
		Labels:        labels,
		Null:          "All",
		Empty:         "There is nothing to compare, since one of the two periods has no users to count.",
		FitsShortData: true,
		Prepare:       prepareWhy,
		Controls: func(ctx context.Context, r *Result) (*Block, error) {
			return ofFunnel(ctx, r, views["funnel"].Controls)
		},
		Intro:   func(ctx context.Context, r *Result) (*Block, error) { return ofFunnel(ctx, r, funnelIntro) },
		Notes:   whyNotes,
		Figures: whyFigures,
		Table:   whyFindings,
	})
}

// prepareWhy leaves the other metrics' parameters in the address, so that they are there on coming back.
func prepareWhy(r *Result, values url.Values) {
	if r.Get("metric") == "funnel" {
		views["funnel"].Prepare(r, values)
	}
	r.View.Hidden = append([]string{"baseline"}, report.WhyMetrics["funnel"].Params...)
	for name, metric := range report.WhyMetrics {
		if name == r.Get("metric") {
			continue
		}
		r.View.Hidden = slices.Concat(r.View.Hidden, metric.Params)
		for _, param := range metric.Params {
			values.Del(param)
		}
	}
}

func ofFunnel(ctx context.Context, r *Result, part Part) (*Block, error) {
	if r.Get("metric") != "funnel" {
		return nil, nil
	}
	return part(ctx, r)
}

func (r *Result) whyMetric() report.WhyMetric { return report.WhyMetrics[r.Get("metric")] }

func (r *Result) whyTotals() report.WhyTotals { return r.Table.Meta.Extra["totals"].(report.WhyTotals) }

// Baseline is the data of the why page's menu of earlier dates, and nil on other pages.
func (r *Result) Baseline() *Dates {
	if r.Report.Name != "why" || r.Table == nil {
		return nil
	}
	totals, meta := r.whyTotals(), r.Table.Meta
	dates := &Dates{Result: r, Label: r.T("Against %s", r.Days(totals.BaselineFrom, totals.BaselineTo)), From: totals.BaselineFrom}
	dates.To = meta.From - (meta.To - meta.From + 1) // the last day on which a baseline may begin
	dates.Presets = []Option{{Label: r.T("The period before"), URL: r.Link("baseline", ""), Current: r.Get("baseline") == ""}}
	for _, weeks := range []calendar.Day{1, 4, 52} {
		if from := meta.From - 7*weeks; from < dates.To && from >= r.Extent.First {
			label := r.T("%d weeks earlier", int(weeks))
			if weeks == 1 {
				label = r.T("A week earlier")
			}
			dates.Presets = append(dates.Presets, Option{Label: label, URL: r.Link("baseline", from.String()), Current: r.Get("baseline") == from.String()})
		}
	}
	return dates
}

// baselineOf gives the earlier days of a question to the why report.
func (r *Result) baselineOf(meta report.Meta) report.Meta {
	length := meta.To - meta.From + 1
	from, err := calendar.ParseDay(r.Get("baseline"))
	if err != nil {
		from = meta.From - length
	}
	return report.Meta{From: from, To: from + length - 1}
}

func whyNotes(r *Result) []string {
	from, countsNew := r.whyTotals().BaselineFrom, r.Get("metric") == "new" || r.Get("metric") == "retention" && r.Get("kind") == "new"
	switch {
	case from < r.Extent.First:
		return []string{r.T("The data begins on %s, so it covers only part of the previous period.", r.Day(r.Extent.First))}
	case from == r.Extent.First && countsNew && !r.Extent.HasKnownUsers:
		return []string{r.T("The data begins on %s, so everyone counts as new at the start, even those who were here before.", r.Day(from))}
	}
	return nil
}

func whyFigures(_ context.Context, r *Result) ([]Figure, error) {
	column, totals, meta := r.whyMetric().Column, r.whyTotals(), r.Table.Meta
	now, before := r.NewFigure(column, totals.Now, totals.Before), r.NewFigure(column, totals.Before, nil)
	now.Detail, before.Label, before.Detail = r.Days(meta.From, meta.To), r.T("Before"), r.Days(totals.BaselineFrom, totals.BaselineTo)
	if today := calendar.DayOf(r.Now.In(r.Project.Location)); meta.From <= today && today <= meta.To {
		before.Help = r.T("The range is still running, so the earlier one is cut off at the same point.")
	}
	now.URL, before.URL = r.LinkPeople(r.Table, "now"), r.LinkPeople(r.Table, "before")
	change := Figure{Label: r.T("Difference"), Value: r.signed(report.Float(totals.Now) - report.Float(totals.Before)), Detail: r.T("Within random variation")}
	if totals.Notable {
		change.Detail = r.T("Beyond random variation")
	}
	return []Figure{now, before, change}, nil
}

// whyQuestion is the dates and filters of this page, with those of its parameters that define a metric.
func (r *Result) whyQuestion(metric report.WhyMetric) url.Values {
	values := url.Values{}
	for _, name := range slices.Concat([]string{"from", "to", "days", "filter", "everyone"}, metric.Params) {
		if r.Values.Has(name) {
			values[name] = r.Values[name]
		}
	}
	return values
}

// WhyURL asks why this page's figure changed. It is "" without such a metric, or without earlier data.
func (r *Result) WhyURL() string {
	metric, explained := report.WhyMetrics[r.Report.Name]
	if !explained || !r.HasRows() || r.Table.Meta.From <= r.Extent.First {
		return ""
	}
	values := changed(r.whyQuestion(metric), []string{"metric", r.Report.Name})
	if r.Get("interval") != string(report.Daily) { // the range has widened to whole periods
		values = changed(values, append(r.WholeRange(), "interval", ""))
	} else if values.Get("from") == "" {
		values.Set("days", r.Get("days"))
	}
	return withQuery(r.ProjectURL("/why"), values)
}
