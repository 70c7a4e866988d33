package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"

	"footfall/report"
)

// visitWindows are the numbers of days that stand side by side.
var visitWindows = []int{1, 7, 30}

func init() {
	RegisterView(View{
		Report:        "visits",
		Defaults:      url.Values{"compare": {"previous"}, "interval": {"day"}},
		Empty:         "This report counts events called page_view.",
		ZerosAreEmpty: true,
		FitsShortData: true,
		Figures: func(ctx context.Context, r *Result) ([]Figure, error) {
			total, err := r.AskTotal(ctx)
			if err != nil {
				return nil, err
			}
			return r.FiguresOf(total, "visitors", "sessions", "page_views", "avg_pages", "avg_duration_seconds", "bounce_rate"), nil
		},
		Chart:  visitsChart,
		Table:  visitsTable,
		Panels: map[string]Part{"windows": visitsByWindow},
	})
}

func visitsChart(ctx context.Context, r *Result) (*Block, error) {
	switch {
	case r.Table.Meta.Interval != report.Whole:
		return r.LinesOf(ctx, true, "sessions", "visitors")
	case r.Table.Index("visitors") > 0:
		return r.leaders(r.Table, "sessions", "visitors"), nil
	}
	return nil, nil
}

// visitsTable puts the windows above the table, which may be long.
func visitsTable(ctx context.Context, r *Result) (*Block, error) {
	table, err := r.plainTable(ctx, rowsPerPage)
	last := min(r.Table.Meta.To, max(r.Table.Meta.Horizon, r.Table.Meta.From))
	values := changed(carried(r.Values, r.Report), []string{
		"from", "", "days", strconv.Itoa(slices.Max(visitWindows)), "to", last.String(), "interval", "none", "compare", "none", "by", cmp.Or(r.Get("by"), "channel,is_new"),
	})
	panel := r.NewPanel(r.T("1, 7 and 30 days up to %s", r.Day(last)), "visits", "windows", values)
	return &Block{"visits-table", struct {
		Panel Panel
		Table *Block
	}{panel, table}}, err
}

// visitsByWindow sets the windows side by side, in total and for the largest rows of the breakdown.
func visitsByWindow(ctx context.Context, r *Result) (*Block, error) {
	const mostRows = 16
	measures := []string{"visitors", "sessions", "avg_pages", "avg_duration_seconds", "bounce_rate"}
	grid := windowsGrid{Windows: visitWindows, Grid: Grid{Label: r.T("Visits")}}
	totals, splits, err := r.askWindows(ctx)
	if err != nil {
		return nil, err
	}
	found := make([]map[string][]any, len(visitWindows))
	names := []string{r.T("Total")}
	for i, split := range slices.Backward(splits) {
		found[i] = map[string][]any{names[0]: totals[i].Rows[0]}
		for _, row := range split.Rows {
			name := r.visitGroup(split, row)
			found[i][name] = row[split.Index("visitors"):]
			if name != "" && len(names) <= mostRows && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	columns := r.Table.Columns[r.Table.Index("visitors"):]
	for n, name := range names {
		cells := []Cell{{Text: name, Header: true}}
		for _, measure := range measures {
			at := slices.IndexFunc(columns, func(c report.Column) bool { return c.Name == measure })
			if n == 0 {
				grid.Head = append(grid.Head, Heading{Label: r.T(columns[at].Label), Help: r.T(columns[at].Help)})
			}
			for _, rows := range found {
				cell := Cell{Text: noValue, Class: "number muted"}
				if row := rows[name]; row != nil {
					cell = Cell{Text: r.Format(columns[at].Type, row[at]), Class: "number"}
					if measure == "avg_pages" && row[at] != nil { // equal decimals keep the column aligned
						cell.Text = strconv.FormatFloat(report.Float(row[at]), 'f', 2, 64)
					}
				}
				cells = append(cells, cell)
			}
		}
		grid.Rows = append(grid.Rows, cells)
	}
	return &Block{"visits-windows", grid}, nil
}

// askWindows answers each window in total and broken down. The result at hand usually is one of them.
func (r *Result) askWindows(ctx context.Context) (totals, splits []*report.Table, err error) {
	totals, splits = make([]*report.Table, len(visitWindows)), make([]*report.Table, len(visitWindows))
	var tasks []func(context.Context) error
	for i, days := range visitWindows {
		window := []string{"from", "", "days", strconv.Itoa(days), "interval", "none", "compare", ""}
		tasks = append(tasks, func(ctx context.Context) (err error) {
			if totals[i], err = r.Ask(ctx, append(window, "by", "")...); err != nil {
				return err
			}
			splits[i] = r.Table
			if meta := r.Table.Meta; meta.Interval != report.Whole || meta.Truncated || int(meta.To-meta.From)+1 != days {
				splits[i], err = r.Ask(ctx, window...)
			}
			return err
		})
	}
	return totals, splits, Together(ctx, tasks...)
}

type windowsGrid struct {
	Grid
	Windows []int
}

// visitGroup names a row of the breakdown, with words for is_new.
func (r *Result) visitGroup(table *report.Table, row []any) string {
	if at := table.Index("is_new"); at >= 0 {
		row = slices.Clone(row)
		row[at] = r.T(map[any]string{true: "New", false: "Returning"}[row[at]])
	}
	return r.groupName(table, row, "visitors")
}
