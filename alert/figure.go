package alert

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store"
	"footfall/workspace"
)

// A funnel's figure is that of its last row, and stays open for as long as its window.
const funnelReport = "funnel"

var funnelFigures = []report.Column{
	{Name: "rate_from_first", Label: "Conversion", Type: report.Rate},
	{Name: "users", Label: "Converted users", Type: report.Integer},
}

// errBehind says that a report does not hold all of a day's events yet.
var errBehind = errors.New("the report is still catching up")

// Figures lists the columns of a result that can be watched: those that have one number a day once the
// breakdown is taken away.
func Figures(r *report.Report, table *report.Table, values url.Values) (figures []report.Column) {
	if r.Name == funnelReport {
		return funnelFigures
	}
	if _, takes := r.Param("interval"); !takes {
		return nil
	}
	breakdown := append(query.SplitValues(strings.Join(values["by"], ",")), query.SegmentField.Name)
	for _, column := range table.Columns {
		isDay := column.Type == report.Date || column.Type == report.Time && column.Name == report.PeriodColumn.Name
		switch {
		case column.Key && (isDay || slices.Contains(breakdown, column.Name)):
		case column.Key || column.Type == report.Text:
			return nil
		case column.Type.Numeric():
			figures = append(figures, column)
		}
	}
	return figures
}

// Daily removes from a view whatever has no bearing on one day's total.
func Daily(values url.Values) url.Values {
	daily := url.Values{}
	maps.Copy(daily, values)
	for _, name := range []string{
		"from", "to", "days", "range", "interval", "compare", "against", "by", "top", "cumulative", "sort", "limit",
		"offset", "segment", "bins", "by_step", "chart",
	} {
		daily.Del(name)
	}
	return daily
}

// Watching makes the rule watch a column of a report, once that has proved able to give it.
func (r *Rule) Watching(
	ctx context.Context, p *store.Project, name string, values url.Values, column string, now time.Time,
) error {
	r.Report, r.Query, r.Column = name, Daily(values).Encode(), column
	table, err := r.answer(ctx, p, calendar.DayOf(now.In(p.Location)), now)
	if err != nil {
		return err
	}
	for _, figure := range Figures(reports.Find(name), table, nil) {
		if figure.Name != column {
			continue
		}
		r.Label, r.Type, r.Unit = figure.Label, figure.ShownType(), table.Meta.Unit
		place, isMetric := strings.CutPrefix(column, "value")
		if isMetric && figure.Measure != nil && values.Get("name"+place)+values.Get("saved"+place) == "" {
			r.Label = figure.Measure.Label // a message names the events and filters itself
		}
		return nil
	}
	return errNoFigure
}

const errNoFigure = workspace.Problem("This report has no such daily figure.")

// request asks for one day by itself. Within a longer range, a funnel would count a user only on their first day.
func (r Rule) request(p *store.Project, day calendar.Day, now time.Time) (*report.Report, report.Request, error) {
	watched, values := reports.Find(r.Report), r.Values()
	if watched == nil {
		return nil, report.Request{}, errNoFigure
	}
	values.Set("from", day.String())
	values.Set("to", day.String())
	values.Set("interval", string(query.Daily))
	return watched, report.Request{Project: p, Values: values, Now: now}, nil
}

func (r Rule) answer(ctx context.Context, p *store.Project, day calendar.Day, now time.Time) (*report.Table, error) {
	watched, request, err := r.request(p, day, now)
	if err != nil {
		return nil, err
	}
	return watched.Answer(ctx, request)
}

// Latest answers the rule's report for the latest complete day.
func (r Rule) Latest(ctx context.Context, p *store.Project, now time.Time) (*report.Table, error) {
	day, err := r.lastComplete(ctx, p, now)
	if err != nil {
		return nil, err
	}
	return r.answer(ctx, p, day, now)
}

// FigureIn reads a figure from one day's table. A day without rows has counts of zero, and no rates.
func FigureIn(table *report.Table, name string) any {
	switch column := table.Index(name); {
	case column < 0:
		return nil
	case len(table.Rows) > 0:
		return table.Rows[len(table.Rows)-1][column]
	case table.Columns[column].Type == report.Integer || table.Columns[column].Type == report.Money:
		return int64(0)
	}
	return nil
}

func (r Rule) figureOn(ctx context.Context, p *store.Project, day calendar.Day, now time.Time) (*float64, error) {
	table, err := r.answer(ctx, p, day, now)
	switch {
	case err != nil:
		return nil, err
	case table.Index(r.Column) < 0:
		return nil, errNoFigure
	case !table.Meta.AsOf.IsZero() && table.Meta.AsOf.Before((day + 1).Start(p.Location)):
		return nil, errBehind
	case FigureIn(table, r.Column) == nil:
		return nil, nil
	}
	return new(report.Float(FigureIn(table, r.Column))), nil
}

// A day's lines arrive after its end: soon where events stream in, and hours later where a nightly job brings them.
const (
	streamGrace = time.Hour
	batchGrace  = 12 * time.Hour
)

// lastComplete returns the latest day whose figure is final.
func (r Rule) lastComplete(ctx context.Context, p *store.Project, now time.Time) (calendar.Day, error) {
	watched, request, err := r.request(p, calendar.DayOf(now.In(p.Location)), now)
	if err != nil {
		return 0, err
	}
	q, err := watched.NewQuery(ctx, request)
	if err != nil {
		return 0, err
	}
	var open time.Duration
	if r.Report == funnelReport {
		open = q.Duration("window")
	}
	endedBefore := func(moment time.Time) calendar.Day { return calendar.DayOf(moment.Add(-open).In(p.Location)) - 1 }
	last := endedBefore(now.Add(-batchGrace))
	if watched.Group != report.Commerce { // fresh events prove nothing about tables of orders
		last = max(last, min(endedBefore(now.Add(-streamGrace)), endedBefore(q.Plan.Horizon.Start(p.Location))))
	}
	return last, nil
}
