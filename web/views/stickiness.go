package views

import (
	"cmp"
	"context"
	"strconv"

	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

func stickinessView() web.View { return web.View{Figures: stickinessFigures, Chart: stickinessChart} }

type stickinessRow struct {
	Days  web.Datum `column:"active_days"`
	Users web.Datum `column:"users"`
}

type stickinessTotals struct{ users, days, cameBack int64 }

func sumStickiness(table *report.Table) (sum stickinessTotals) {
	for _, row := range web.RowsOf[stickinessRow](table) {
		sum.users += row.Users.Int()
		sum.days += row.Users.Int() * row.Days.Int()
		if row.Days.Int() > 1 {
			sum.cameBack += row.Users.Int()
		}
	}
	return sum
}

func stickinessFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	figure := func(column report.Column, find func(stickinessTotals) any) web.Figure {
		return r.Headlines().Compared(column, func(table *report.Table) any { return find(sumStickiness(table)) })
	}
	everyone := figure(report.Column{
		Label: "Active users", Type: report.Integer, Help: "Users who were active on any day of the range.",
	},
		func(sum stickinessTotals) any { return sum.users })
	return []web.Figure{
		r.People().Opening(everyone, r.Table, "users"),
		figure(report.Column{
			Label: "Active days per user", Type: report.Number, Help: "Mean number of days on which a user was active.",
		},
			func(sum stickinessTotals) any { return report.Ratio(sum.days, sum.users) }),
		figure(report.Column{
			Label: "Came back", Type: report.Rate, Help: "The share of users who were active on more than one day.",
		},
			func(sum stickinessTotals) any { return report.Ratio(sum.cameBack, sum.users) }),
	}, nil
}

func stickinessChart(_ context.Context, r *web.Result) (*web.Block, error) {
	rows := web.RowsOf[stickinessRow](r.Table)
	var ticks, titles []string
	for count := range int(rows[len(rows)-1].Days.Int()) {
		ticks, titles = append(ticks, strconv.Itoa(count+1)), append(titles, r.T("Active days: %d", count+1))
	}
	var all []*chart.Series
	byName := map[string]*chart.Series{}
	for _, row := range rows {
		name := cmp.Or(r.Names().Before(row.Days), r.T("Users"))
		if byName[name] == nil {
			byName[name] = chart.NewSeries(name, len(ticks), report.Integer)
			all = append(all, byName[name])
		}
		series, at := byName[name], row.Days.Int()-1
		series.Values[at], series.Links[at] = row.Users.Float(), r.People().Of(row.Users)
		series.Total += row.Users.Float()
	}
	title := r.T("Users by their number of active days")
	bars := chart.Bars(title, report.Integer, ticks, chart.Fold(r.Locale, chart.LargestFirst(all), true)...).Stacked()
	bars.Titles = titles
	return titledBlocks(titled{Title: title, Block: web.ChartBlock(bars)}), nil
}
