package views

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

func stickinessView() web.View {
	return web.View{
		Figures: stickinessFigures, Chart: stickinessChart, SidesChart: stickinessOfSides, FewestBriefDays: 7,
	}
}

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
	rows, before := web.RowsOf[stickinessRow](r.Table), web.RowsOf[stickinessRow](r.Table.Previous)
	var ticks, titles []string
	for _, row := range slices.Concat(rows, before) {
		for count := len(ticks) + 1; count <= int(row.Days.Int()); count++ {
			ticks, titles = append(ticks, strconv.Itoa(count)), append(titles, r.T("Active days: %d", count))
		}
	}
	var all []*chart.Series
	byName := map[string]*chart.Series{}
	for _, row := range rows {
		name := cmp.Or(r.Names().Before(row.Days), r.T("Users"))
		if byName[name] == nil {
			byName[name] = chart.NewSeries(name, len(ticks), report.Integer)
			all = append(all, byName[name])
		}
		addUsers(r, byName[name], int(row.Days.Int())-1, row.Users)
		byName[name].Total += row.Users.Float()
	}
	all = chart.Fold(r.Locale, chart.LargestFirst(all), true)
	if before != nil {
		all = append(all, previousStickiness(r, all, before)...)
	}
	title := r.T("Users by their number of active days")
	bars := r.Charts().Bars(title, report.Integer, ticks, all...).Stacked()
	bars.Titles = titles
	return titledBlocks(titled{Title: title, Block: web.ChartBlock(bars)}), nil
}

func previousStickiness(r *web.Result, drawn []*chart.Series, rows []stickinessRow) []*chart.Series {
	all := []*chart.Series{r.Charts().PreviousBars(len(drawn[0].Values))}
	if rows[0].Days.Index > 0 {
		all = chart.PairsOf(drawn, report.Integer)
	}
	for _, row := range rows {
		name := cmp.Or(r.Names().Before(row.Days), all[0].Name)
		addUsers(r, chart.Holding(all, name), int(row.Days.Int())-1, row.Users)
	}
	return all
}
