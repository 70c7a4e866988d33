package views

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
)

// The parts that set several segments into one chart or table.

// sidesOf is a View.SidesChart of the first measure that is known: over time, or else of the leading rows.
func sidesOf(measures ...string) web.Part {
	return func(ctx context.Context, r *web.Result) (*web.Block, error) {
		switch drawn := known(r.Table, slices.Clone(measures)...); {
		case len(drawn) == 0 || inCurrencies(r.Table):
			return nil, nil
		case r.Table.Columns[0].Type == report.Date:
			return r.Charts().SideLines(ctx, drawn[0])
		default:
			return r.Charts().SideLeaders(drawn[0]), nil
		}
	}
}

// sharesOfFirst gives a column's values as shares of the first, each with the people behind it.
func sharesOfFirst(side *web.Result, table *report.Table) *chart.Series {
	series, users := &chart.Series{}, web.DataOf(table, "users")
	for _, cell := range users {
		share := ratioOf(cell.Value(), users[0].Value())
		series.Values, series.Links = append(series.Values, share), append(series.Links, side.People().Of(cell))
	}
	return series
}

func funnelOfSides(_ context.Context, r *web.Result) (*web.Block, error) {
	names := stepNames(&r.State)
	for i, name := range names {
		names[i] = fmt.Sprintf("%d. %s", i+1, name)
	}
	return r.Charts().SideBars(r.T("Share of the first step"), report.Rate, names, r.Charts().OfSides(sharesOfFirst)), nil
}

func shopFunnelOfSides(_ context.Context, r *web.Result) (*web.Block, error) {
	var names []string
	for _, step := range shopSteps {
		names = append(names, r.T(step))
	}
	all := r.Charts().OfSides(func(side *web.Result, table *report.Table) *chart.Series {
		series := chart.NewSeries("", len(names), report.Number)
		for i, users := range web.DataOf(table, "users") {
			series.Values[i], series.Links[i] = users.Value(), side.People().Of(users)
		}
		return series
	})
	return r.Charts().SideBars(r.T("Users"), report.Integer, names, all), nil
}

// stickinessOfSides draws shares, so that a small segment can be held against a large one.
func stickinessOfSides(_ context.Context, r *web.Result) (*web.Block, error) {
	var ticks []string
	for _, row := range slices.Concat(web.RowsOf[stickinessRow](r.Table), web.RowsOf[stickinessRow](r.Table.Previous)) {
		for len(ticks) < int(row.Days.Int()) {
			ticks = append(ticks, strconv.Itoa(len(ticks)+1))
		}
	}
	all := r.Charts().OfSides(func(side *web.Result, table *report.Table) *chart.Series {
		series, users := chart.NewSeries("", len(ticks), report.Integer), sumStickiness(table).users
		for _, row := range web.RowsOf[stickinessRow](table) {
			at := row.Days.Int() - 1
			series.Values[at], series.Links[at] = report.Ratio(row.Users.Int(), users), side.People().Of(row.Users)
		}
		return series
	})
	return r.Charts().SideBars(r.T("Users by their number of active days"), report.Rate, ticks, all), nil
}
