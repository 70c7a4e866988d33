package views

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"footfall/report/funnel"
	"footfall/report/why"
	"footfall/web"
)

func funnelView() web.View {
	return web.View{
		Everyday: true, ChartsWholeRange: true,
		Hidden:  why.FindMetric("funnel").Params,
		Labels:  map[string]string{"order=ordered": "In order", "order=any": "Any order"},
		Prepare: prepareFunnel, Controls: funnelBuilder, Intro: funnelIntro,
		Figures: funnelFigures, Chart: funnelChart, Table: funnelTable, More: funnelTimes,
		WhyURL: askWhy("funnel"), StepNames: stepNames, DescribeKey: describeFunnelKey,
	}
}

// isIndependent says that each step is counted by itself, so that nobody drops off or has time left.
func isIndependent(s *web.State) bool { return s.Get("order") == "independent" }

func prepareFunnel(s *web.State, values url.Values) {
	if !isIndependent(s) {
		return
	}
	s.View.Hidden, s.View.Omitted = append(slices.Clone(s.View.Hidden), "interval"), []string{"median_seconds", "open"}
	for _, name := range []string{"window", "exclude", "hold", "interval"} {
		values.Del(name)
	}
}

func describeFunnelKey(count web.PeopleCount, key web.Key, fact *web.Option) {
	names := stepNames(count.State)
	if key.Column != "step" || key.Number() < 1 || key.Number() > len(names) {
		return
	}
	fact.Field, fact.Label = fact.Field+" "+key.Value, names[key.Number()-1]
	if count.Column != "users" {
		fact.Field = count.T("After step %d", key.Number())
	}
}

type funnelRow struct {
	Step  web.Datum `column:"step"`
	Users web.Datum `column:"users"`
	Open  web.Datum `column:"open"`
	Rate  any       `column:"rate_from_first"`
}

func funnelTable(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid, err := r.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	rows, names := web.RowsOf[funnelRow](r.Table), stepNames(&r.State)
	at := rows[0].Step.Index
	for _, cells := range grid.Rows {
		number, _ := strconv.Atoi(cells[at].Text)
		cells[at+1].Text = names[number-1]
	}
	if !isIndependent(&r.State) {
		addDropOffs(r, grid, rows)
	}
	return grid.Block(), nil
}

// addDropOffs finds each line of the grid, which may be sorted and paged, among the rows by its breakdown and step.
func addDropOffs(r *web.Result, grid *web.Grid, rows []funnelRow) {
	at, dropOffs := rows[0].Step.Index, map[string]web.Cell{}
	for i, row := range rows {
		cell := dash()
		if i+1 < len(rows) && rows[i+1].Step.Int() > row.Step.Int() {
			count, address := dropOff(r, row, rows[i+1])
			cell = web.Cell{Text: r.Count(count), Class: "number", URL: address}
		}
		var name string
		for column, value := range row.Step.Row[:at+1] {
			name += r.Names().Cell(r.Table.Columns[column], value) + "\x00"
		}
		dropOffs[name] = cell
	}
	grid.Head = append(grid.Head, web.Heading{
		Label: r.T("Dropped off"), Help: r.T("Users who stopped at this step and have no time left to go on."),
		Numeric: true,
	})
	for n, cells := range grid.Rows {
		var name string
		for _, cell := range cells[:at+1] {
			name += cell.Text + "\x00"
		}
		grid.Rows[n] = append(cells, dropOffs[name])
	}
}

// dropOff counts and links the users who got no further than the step of a row.
func dropOff(r *web.Result, row, next funnelRow) (count int64, address string) {
	count = row.Users.Int() - row.Open.Int() - next.Users.Int()
	if count > 0 {
		address = r.People().Link(r.Table, funnel.Dropped, row.Users.Keys()...)
	}
	return count, address
}
