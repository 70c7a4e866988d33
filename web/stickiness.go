package web

import (
	"cmp"
	"context"
	"strconv"

	"footfall/report"
)

func init() {
	RegisterView(View{Report: "stickiness", Figures: stickinessFigures, Chart: stickinessChart})
}

func stickinessFigures(_ context.Context, r *Result) ([]Figure, error) {
	days, users := r.Table.Index("active_days"), r.Table.Index("users")
	everyone := func(table *report.Table) any { return sumOf(table, "users", nil) }
	return []Figure{
		r.opening(r.comparedFigure(report.Column{Label: "Active users", Type: report.Integer, Help: "Users who were active on any day of the range."}, everyone), r.Table, "users"),
		r.comparedFigure(report.Column{Label: "Active days per user", Type: report.Number, Help: "Mean number of days on which a user was active."},
			func(table *report.Table) any {
				sum := int64(0)
				for _, row := range table.Rows {
					sum += row[days].(int64) * row[users].(int64)
				}
				return ratioOf(sum, everyone(table))
			}),
		r.comparedFigure(report.Column{Label: "Came back", Type: report.Rate, Help: "The share of users who were active on more than one day."},
			func(table *report.Table) any {
				return ratioOf(sumOf(table, "users", func(row []any) bool { return row[days] != int64(1) }), everyone(table))
			}),
	}, nil
}

func stickinessChart(_ context.Context, r *Result) (*Block, error) {
	days, users := r.Table.Index("active_days"), r.Table.Index("users")
	var ticks, titles []string
	for count := range int(r.Table.Rows[len(r.Table.Rows)-1][days].(int64)) {
		ticks, titles = append(ticks, strconv.Itoa(count+1)), append(titles, r.T("Active days: %d", count+1))
	}
	var all []*Series
	byName := map[string]*Series{}
	for _, row := range r.Table.Rows {
		name := cmp.Or(r.groupName(r.Table, row, "active_days"), r.T("Users"))
		if byName[name] == nil {
			byName[name] = newSeries(name, len(ticks), report.Integer)
			all = append(all, byName[name])
		}
		series, at := byName[name], row[days].(int64)-1
		series.Values[at], series.Links[at] = report.Float(row[users]), LinkToPeople(r, row, users)
		series.total += report.Float(row[users])
	}
	title := r.T("Users by their number of active days")
	chart := barsOf(title, report.Integer, ticks, r.Fold(largestFirst(all), true), true)
	chart.Titles = titles
	return &Block{"titled-blocks", []titled{{Title: title, Block: chart.Block()}}}, nil
}
