package views

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"

	"footfall/query"
	"footfall/report"
	"footfall/web"
)

// visitWindows are the numbers of days that stand side by side.
var visitWindows = []int{1, 7, 30}

func visitsView() web.View {
	return web.View{
		Defaults:      url.Values{"compare": {"previous"}, "interval": {"day"}},
		Empty:         "This report counts events called page_view.",
		ZerosAreEmpty: true, FitsShortData: true,
		Figures:    totalsOf("visitors", "sessions", "page_views", "avg_pages", "avg_duration_seconds", "bounce_rate"),
		Chart:      visitsChart,
		SidesChart: sidesOf("sessions"),
		Table:      visitsTable,
		Panels:     map[string]web.Part{"windows": visitsByWindow},
	}
}

type visitRow struct {
	Visitors   web.Datum `column:"visitors"`
	Sessions   web.Datum `column:"sessions"`
	Pages      web.Datum `column:"avg_pages"`
	Duration   web.Datum `column:"avg_duration_seconds"`
	BounceRate web.Datum `column:"bounce_rate"`
}

func (row visitRow) measures() []web.Datum {
	return []web.Datum{row.Visitors, row.Sessions, row.Pages, row.Duration, row.BounceRate}
}

func visitsChart(ctx context.Context, r *web.Result) (*web.Block, error) {
	switch {
	case r.Table.Meta.Interval != query.Whole:
		return r.Charts().Lines(ctx, true, "sessions", "visitors")
	case r.IsBrokenDown():
		return r.Charts().Leaders(r.Table, report.Integer, "sessions", "visitors"), nil
	}
	return nil, nil
}

// visitsTable puts the windows above the table, which may be long.
func visitsTable(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid, err := r.Grids().Plain(ctx)
	last := min(r.Table.Meta.To, max(r.Table.Meta.Horizon, r.Table.Meta.From))
	values := web.Changed(web.Carried(r.Values, r.Report),
		"from", "", "days", strconv.Itoa(slices.Max(visitWindows)), "to", last.String(),
		"interval", "none", "compare", "none", "by", cmp.Or(r.Get("by"), "channel,is_new"))
	panel := r.NewPanel(r.T("1, 7 and 30 days up to %s", r.Day(last)), "visits", "windows", values)
	return web.NewBlock("visits-table", struct {
		Panel web.Panel
		Table *web.Block
	}{panel, grid.Block()}), err
}

// visitsByWindow sets the windows side by side, in total and for the largest rows of the breakdown.
func visitsByWindow(ctx context.Context, r *web.Result) (*web.Block, error) {
	const mostRows = 16
	totals, splits, err := askWindows(ctx, r)
	if err != nil {
		return nil, err
	}
	windows, names := make([]map[string]visitRow, len(visitWindows)), []string{r.T("Total")}
	for i, split := range slices.Backward(splits) {
		windows[i] = map[string]visitRow{names[0]: web.RowsOf[visitRow](totals[i])[0]}
		for _, row := range web.RowsOf[visitRow](split) {
			name := visitGroup(r, row)
			windows[i][name] = row
			if name != "" && len(names) <= mostRows && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	grid := windowsGrid{Windows: visitWindows, Grid: web.Grid{Label: r.T("Visits")}}
	for _, measure := range windows[0][names[0]].measures() {
		grid.Head = append(grid.Head, web.Heading{Label: r.T(measure.Column().Label), Help: r.T(measure.Column().Help)})
	}
	for _, name := range names {
		cells := []web.Cell{{Text: name, Header: true}}
		for measure := range grid.Head {
			for _, rows := range windows {
				cells = append(cells, windowCell(r, rows[name].measures()[measure]))
			}
		}
		grid.Rows = append(grid.Rows, cells)
	}
	return web.NewBlock("visits-windows", grid), nil
}

func windowCell(r *web.Result, measure web.Datum) web.Cell {
	switch {
	case measure.Table == nil:
		return dash()
	case measure.Column().Type == report.Number && measure.Value() != nil: // equal decimals keep the column aligned
		return web.Cell{Text: strconv.FormatFloat(measure.Float(), 'f', 2, 64), Class: "number"}
	}
	return web.Cell{Text: r.Format(measure.Column().Type, measure.Value()), Class: "number"}
}

// askWindows answers each window in total and broken down. The result at hand usually is one of them.
func askWindows(ctx context.Context, r *web.Result) (totals, splits []*report.Table, err error) {
	totals, splits = make([]*report.Table, len(visitWindows)), make([]*report.Table, len(visitWindows))
	var tasks []func(context.Context) error
	for i, days := range visitWindows {
		window := []string{"from", "", "days", strconv.Itoa(days), "interval", "none", "compare", ""}
		tasks = append(tasks, func(ctx context.Context) (err error) {
			if totals[i], err = r.Ask(ctx, append(window, "by", "")...); err != nil {
				return err
			}
			splits[i] = r.Table
			if meta := r.Table.Meta; meta.Interval != query.Whole || meta.Truncated ||
				int(meta.To-meta.From)+1 != days {
				splits[i], err = r.Ask(ctx, window...)
			}
			return err
		})
	}
	return totals, splits, web.Together(ctx, tasks...)
}

type windowsGrid struct {
	web.Grid
	Windows []int
}

// visitGroup names a row of the breakdown, with words for is_new.
func visitGroup(r *web.Result, row visitRow) string {
	first := row.Visitors
	if at := first.Table.Index("is_new"); at >= 0 {
		first.Row = slices.Clone(first.Row)
		first.Row[at] = r.T(map[any]string{true: "New", false: "Returning"}[first.Row[at]])
	}
	return r.Names().Before(first)
}
