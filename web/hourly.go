package web

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"

	"footfall/calendar"
	"footfall/report"
)

func init() {
	RegisterView(View{
		Report:     "hourly",
		Defaults:   url.Values{"days": {"7"}, "kpi": {"active_users"}, "split": {"none"}, "sort": {"-day"}},
		PageParams: []string{"day"},
		Hidden:     []string{"compare"},
		Labels:     map[string]string{"split=none": "Day", "split=platform": "Platform", "split=version": "Platform and version"},
		Prepare: func(r *Result, _ url.Values) {
			r.View.Omitted = map[string][]string{"none": {"platform", "version"}, "platform": {"version"}}[r.Get("split")]
		},
		Paged: true,
		Chart: hourlyChart,
		Table: hourlyHeatMap,
	})
}

// hourlyChart draws the first figure on the chosen day, or else the latest, against a week before.
func hourlyChart(ctx context.Context, r *Result) (*Block, error) {
	day, err := calendar.ParseDay(r.Get("day"))
	if meta := r.Table.Meta; err != nil || day < meta.From || day > meta.To {
		day = max(min(meta.To, meta.Horizon), meta.From)
	}
	kpi, kind := cmp.Or(r.Get("kpi"), report.KPIs[0]), report.Integer
	if kpi == "session_seconds" {
		kind = report.Seconds
	}
	var ticks []string
	for hour := range 24 {
		ticks = append(ticks, fmt.Sprintf("%02d:00", hour))
	}
	lines := charts.NewLine().SetXAxis(ticks)
	now := r.Now.In(r.Project.Location)
	for _, shown := range []calendar.Day{day, day - 7} {
		table, err := r.Ask(ctx, "days", "", "from", shown.String(), "to", shown.String(), "kpi", kpi, "split", "none", "by", "", "compare", "")
		if err != nil {
			return nil, err
		}
		series := newSeries(r.Period(report.Meta{}, shown), 24, report.Integer)
		for _, row := range table.Rows {
			copy(series.Values, row[table.Index("hour00"):])
		}
		running := shown == calendar.DayOf(now)
		if running {
			series.Values = series.Values[:now.Hour()+1]
		}
		if series.Colour, series.Previous = Colour(0), shown != day; series.Previous {
			series.Colour = OtherColour
		}
		if shown >= r.Extent.First {
			addLine(lines, series, running && now.Hour() > 0, !series.Previous)
		}
	}
	title := r.T("%s against the same weekday before", r.T(r.View.ChoiceLabel("kpi", kpi)))
	if day-7 < r.Extent.First { // a single line has no legend to name its day
		title = r.T(r.View.ChoiceLabel("kpi", kpi)) + " · " + r.Period(report.Meta{}, day)
	}
	return &Block{"titled-blocks", []titled{{title, r.T("Click a day in the table to draw it."), NewChart(title, kind, lines).Block()}}}, nil
}

// hourlyHeatMap shades each figure against its own largest value on the page.
func hourlyHeatMap(ctx context.Context, r *Result) (*Block, error) {
	block, err := r.plainTable(ctx, rowsPerPage)
	if err != nil {
		return nil, err
	}
	grid, kpi, largest := block.Data.(*Grid), r.Table.Index("kpi"), map[any]float64{}
	grid.Class = "heat hours"
	now := r.Now.In(r.Project.Location)
	for _, row := range r.Table.Rows {
		largest[row[kpi]] = max(largest[row[kpi]], 1, report.Float(slices.MaxFunc(row[kpi+1:], report.CompareCells)))
	}
	for n, row := range r.Table.Rows {
		cells, day := grid.Rows[n], row[0].(calendar.Day)
		cells[0] = Cell{Text: r.T(day.Time().Format("Mon")) + " " + r.shortDay(day), Header: true, URL: r.Link("day", day.String(), "offset", r.State.Get("offset"))}
		cells[len(cells)-25].Text = r.T(r.View.ChoiceLabel("kpi", row[kpi].(string)))
		for hour, amount := range row[kpi+1:] {
			cell := &cells[len(cells)-24+hour]
			cell.Class += " " + Heat(report.Float(amount)/largest[row[kpi]])
			switch {
			case report.Float(amount) == 0 && day == calendar.DayOf(now) && hour > now.Hour():
				cell.Text = "" // an hour that has not begun is no zero
			case report.Float(amount) == 0:
				cell.Class += " muted"
			case row[kpi] == "session_seconds":
				cell.Text = r.Count(int64(report.Float(amount) + 0.5))
			}
		}
	}
	return block, nil
}
