package views

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"footfall/calendar"
	"footfall/query/plan"
	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

func hourlyView() web.View {
	return web.View{
		Defaults:   url.Values{"days": {"7"}, "kpi": {"active_users"}, "split": {"none"}, "sort": {"-day"}},
		PageParams: []string{"day"},
		Hidden:     []string{"compare"},
		Labels: map[string]string{
			"split=none": "Day", "split=platform": "Platform", "split=version": "Platform and version",
		},
		Prepare: func(s *web.State, values url.Values) {
			values.Del("compare") // a dashboard may bring it, but the chart has its own and the hours no room
			s.View.Omitted = map[string][]string{"none": {"platform", "version"},
				"platform": {"version"}}[s.Get("split")]
			if len(s.List("kpi")) == 1 { // the hours need the width
				s.View.Omitted = append(s.View.Omitted, "kpi")
			}
		},
		Paged: true, Chart: hourlyChart, Table: hourlyHeatMap, DescribeKey: describeHourlyKey,
	}
}

// durationKPI is the one figure that is no count.
const durationKPI = "session_seconds"

type hourlyRow struct {
	Day      calendar.Day `column:"day"`
	KPI      string       `column:"kpi"`
	Midnight web.Datum    `column:"hour00"`
}

func (row hourlyRow) hours() []any { return row.Midnight.Row[row.Midnight.Index:] }

func kpiLabel(s *web.State, kpi string) string { return s.T(s.View.ChoiceLabel("kpi", kpi)) }

func describeHourlyKey(count web.PeopleCount, key web.Key, fact *web.Option) {
	if day, err := calendar.ParseDay(key.Value); err == nil && key.Column == "day" {
		fact.Label = count.Day(day)
	} else if key.Column == "kpi" {
		*fact = web.Option{Label: kpiLabel(count.State, key.Value)}
	}
}

// drawnKPI is the figure that was picked last.
func drawnKPI(s *web.State) string {
	if picked := s.List("kpi"); len(picked) > 0 {
		return picked[len(picked)-1]
	}
	return plan.KPIs[0]
}

// linkDrawing returns this page with a row's day and figure in the chart.
func linkDrawing(s *web.State, row hourlyRow) string {
	params, picked := web.Changed(s.Params, "day", row.Day.String()), s.List("kpi")
	if len(picked) == 0 {
		picked = slices.Clone(plan.KPIs)
	}
	if row.KPI != drawnKPI(s) {
		params["kpi"] = append(slices.DeleteFunc(picked, func(kpi string) bool { return kpi == row.KPI }), row.KPI)
	}
	return web.WithQuery(s.Here, params)
}

// hourlyChart draws one figure on the chosen day, or else the latest, against a week before.
func hourlyChart(ctx context.Context, r *web.Result) (*web.Block, error) {
	day, err := calendar.ParseDay(r.Get("day"))
	if meta := r.Table.Meta; err != nil || day < meta.From || day > meta.To {
		day = max(min(meta.To, meta.Horizon), meta.From)
	}
	kpi, kind := drawnKPI(&r.State), report.Integer
	if kpi == durationKPI {
		kind = report.Seconds
	}
	var ticks []string
	for hour := range 24 {
		ticks = append(ticks, fmt.Sprintf("%02d:00", hour))
	}
	lines := chart.NewLines(ticks)
	for _, shown := range []calendar.Day{day, day - 7} {
		if shown < r.Extent.First {
			continue
		}
		series, err := hoursOf(ctx, r, shown, kpi)
		if err != nil {
			return nil, err
		}
		if shown != day {
			series.Colour, series.Previous = chart.OtherColour, true
		}
		lines.Add(series, chart.Style{Running: shown == r.Today() && len(series.Values) > 1, Filled: shown == day})
	}
	title := r.T("%s against the same weekday before", kpiLabel(&r.State, kpi))
	if day-7 < r.Extent.First { // a single line has no legend to name its day
		title = kpiLabel(&r.State, kpi) + " · " + r.Period(report.Meta{}, day)
	}
	drawn := web.ChartBlock(lines.Chart(title, kind))
	return titledBlocks(titled{title, r.T("Click a row's day to draw it."), drawn}), nil
}

// hoursOf gives a figure for the hours of a day that have begun.
func hoursOf(ctx context.Context, r *web.Result, day calendar.Day, kpi string) (*chart.Series, error) {
	table, err := r.Ask(ctx, "days", "", "from", day.String(), "to", day.String(),
		"kpi", kpi, "split", "none", "by", "", "compare", "")
	series := chart.NewSeries(r.Period(report.Meta{}, day), 24, report.Integer)
	series.Colour = chart.Colour(0)
	for _, row := range web.RowsOf[hourlyRow](table) {
		copy(series.Values, row.hours())
	}
	if day == r.Today() {
		series.Values = series.Values[:r.Now.In(r.Project.Location).Hour()+1]
	}
	return series, err
}

// hourlyHeatMap shades each figure against its own largest value on the page.
func hourlyHeatMap(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid, err := r.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	grid.Class = "heat hours"
	rows, largest := web.RowsOf[hourlyRow](r.Table), map[string]float64{}
	for _, row := range rows {
		largest[row.KPI] = max(largest[row.KPI], 1, report.Float(slices.MaxFunc(row.hours(), report.CompareCells)))
	}
	for n, row := range rows {
		cells := grid.Rows[n]
		cells[0] = web.Cell{
			Text: r.Weekday(row.Day) + " " + r.ShortDay(row.Day), Header: true, URL: linkDrawing(&r.State, row),
		}
		if !slices.Contains(r.View.Omitted, "kpi") {
			cells[len(cells)-25].Text = kpiLabel(&r.State, row.KPI)
		}
		shadeHours(r, row, cells[len(cells)-24:], largest[row.KPI])
	}
	return grid.Block(), nil
}

func shadeHours(r *web.Result, row hourlyRow, cells []web.Cell, largest float64) {
	for hour, value := range row.hours() {
		cell, amount := &cells[hour], report.Float(value)
		cell.Class += " " + web.Heat(amount/largest)
		switch {
		case amount == 0 && row.Day == r.Today() && hour > r.Now.In(r.Project.Location).Hour():
			cell.Text = "" // an hour that has not begun is no zero
		case amount == 0:
			cell.Class += " muted"
		case amount >= 999.5:
			cell.Text, cell.Title = abbreviated(amount), r.Count(int64(amount+0.5))
		case row.KPI == durationKPI:
			cell.Text = r.Count(int64(amount + 0.5))
		}
	}
}

// abbreviated writes a thousand or more in four characters at most, so that all 24 hours fit side by side.
func abbreviated(amount float64) string {
	units := "kMG"
	for amount /= 1000; amount >= 999.5 && len(units) > 1; units = units[1:] {
		amount /= 1000
	}
	if amount < 9.95 {
		return fmt.Sprintf("%.1f%c", amount, units[0])
	}
	return fmt.Sprintf("%.0f%c", amount, units[0])
}
