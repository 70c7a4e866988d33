package views

import (
	"context"
	"fmt"
	"math"

	"footfall/report"
	"footfall/report/why"
	"footfall/web"
)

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
	case from == r.Extent.First && countsNew && !knowsWhoCameBefore(r):
		return []string{
			r.T("The data begins on %s, so everyone counts as new at the start, even those who were here before.",
				r.Day(from)),
		}
	}
	return nil
}

func whyFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	column, totals, meta := whyColumn(r), whyTotals(r), r.Table.Meta
	now, before := r.NewFigure(column, totals.Now, totals.Before), r.NewFigure(column, totals.Before, nil)
	now.Label, before.Label = column.Label, r.T("Before")
	now.Detail, before.Detail = r.Days(meta.From, meta.To), r.Days(totals.BaselineFrom, totals.BaselineTo)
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
	figures := []web.Figure{now, before, change}
	if totals.MixEffect != nil {
		figures = append(figures,
			web.Figure{Label: r.T("Mix effect"), Help: r.T(why.MixHelp), Value: signed(r, report.Float(totals.MixEffect))},
			web.Figure{Label: r.T("Rate effect"), Help: r.T(why.RateHelp), Value: signed(r, report.Float(totals.RateEffect))})
	}
	return figures, nil
}

// signed writes a difference in the metric, which for a rate is in points.
func signed(r *web.Result, difference float64) string {
	kind := whyColumn(r).Type
	write := func(size float64) string {
		switch kind {
		case report.Rate:
			return fmt.Sprintf("%.1f", 100*size) + r.T(" pt")
		case report.Integer:
			return r.Count(int64(math.Round(size)))
		}
		return r.Format(kind, size)
	}
	switch text := write(math.Abs(difference)); {
	case text == write(0):
		return text
	case difference < 0:
		return "−" + text
	default:
		return "+" + text
	}
}
