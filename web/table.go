package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/web/chart"
)

// Grids lays a result's tables out for people to read.
type Grids struct{ *Result }

// Grids returns the maker of this result's grids.
func (r *Result) Grids() Grids { return Grids{r} }

// Plain is the table that a report's page has unless its view replaces it.
func (g Grids) Plain(ctx context.Context) (*Grid, error) { return g.page(ctx, rowsPerPage) }

// page shows one page of the rows. It asks again only if the rows at hand are not that page.
func (g Grids) page(ctx context.Context, pageSize int) (_ *Grid, err error) {
	table, rows, more := g.Table, g.Table.Rows, g.Table.Meta.Truncated
	if g.HoldsAllRows && g.Get("sort")+g.Params.Get("offset")+g.Params.Get("limit") != "" {
		if table, err = g.Ask(ctx, append(g.paging(pageSize), "compare", "")...); err != nil {
			return nil, err
		}
		rows, more = table.Rows, table.Meta.Truncated
	} else if g.HoldsAllRows && len(rows) > pageSize {
		rows, more = rows[:pageSize], true
	}
	grid := g.Of(table, rows)
	offset, _ := strconv.Atoi(g.Params.Get("offset"))
	limit, _ := strconv.Atoi(cmp.Or(g.Params.Get("limit"), strconv.Itoa(pageSize)))
	if offset > 0 {
		grid.Earlier = g.Link("offset", strconv.Itoa(max(offset-limit, 0)))
	}
	if more {
		grid.Later = g.Link("offset", strconv.Itoa(offset+len(rows)))
	}
	switch first, last := g.Count(offset+1), g.Count(offset+len(rows)); {
	case offset == 0 && !more:
	case g.HoldsAllRows && !g.Table.Meta.Truncated:
		grid.Range = g.T("Rows %s–%s of %s", first, last, g.Count(len(g.Table.Rows)))
	default:
		grid.Range = g.T("Rows %s–%s", first, last)
	}
	return grid, nil
}

// Of formats rows of a table, with links to sort, to filter and to the people behind each number.
func (g Grids) Of(table *report.Table, rows [][]any) *Grid {
	grid := &Grid{Label: g.T(g.Report.Title), Rows: make([][]Cell, len(rows))}
	complete, before := table.Index("complete"), g.rowsByKey(g.Table.Previous)
	for i, column := range table.Columns {
		blank := !column.Key && column.Type == report.Text && !g.View.KeepsBlankColumns &&
			!slices.ContainsFunc(rows, func(row []any) bool { return row[i] != "" })
		if i == complete || blank || slices.Contains(g.View.Omitted, column.Name) {
			continue
		}
		grid.Head = append(grid.Head, g.heading(column))
		for n, row := range rows {
			cell := g.cell(table, row, i)
			cell.Change = g.change(table, row, i, before)
			if complete >= 0 && row[complete] == false {
				cell = g.running(table, column, cell)
			}
			grid.Rows[n] = append(grid.Rows[n], cell)
		}
	}
	return grid
}

// change compares a cell with its match among the rows of the comparison, if it has one.
func (g Grids) change(table *report.Table, row []any, i int, before map[string][]any) *Change {
	column, previous := table.Columns[i], before[g.rowKey(table, row)]
	if previous == nil || column.Key || !column.Type.Numeric() || !g.View.compares(column.Name) {
		return nil
	}
	return g.ChangeOf(column, row[i], previous[i])
}

// running changes a cell in the row of a period that is not complete.
func (g Grids) running(table *report.Table, column report.Column, cell Cell) Cell {
	if slices.Contains(g.View.OnceComplete, column.Name) {
		return Cell{Text: g.Format(column.Type, nil), Class: "muted number", Title: g.whyIncomplete(table)}
	}
	if column.Key && isPeriod(column) {
		cell.Class, cell.Title = "running", g.whyIncomplete(table)
	}
	return cell
}

func (g Grids) whyIncomplete(table *report.Table) string {
	if end := table.Meta.DataUntil; !end.IsZero() {
		return g.T("This period is not complete: the data ends on %s.", g.Moment(end))
	}
	if horizon := table.Meta.Horizon; horizon < g.Today() {
		return g.T("This period is not complete: the data ends on %s.", g.Day(horizon))
	}
	return g.T("This period is still running.")
}

func (g Grids) heading(column report.Column) Heading {
	heading := Heading{
		Label: g.FieldLabel(column.Name, cmp.Or(column.Label, column.Name)), Help: g.T(column.Help),
		Numeric: column.Type.Numeric(),
	}
	next := column.Name
	switch sort := g.Get("sort"); {
	case sort == column.Name:
		heading.Sorted, next = "ascending", "-"+column.Name
	case sort == "-"+column.Name:
		heading.Sorted = "descending"
	case column.Type != report.Text:
		next = "-" + column.Name
	}
	heading.URL = g.Link("sort", next)
	return heading
}

// cell formats one cell of a row.
func (g Grids) cell(table *report.Table, row []any, i int) Cell {
	column, value := table.Columns[i], row[i]
	cell := Cell{Text: g.Names().Cell(column, value)}
	if day, isDay := value.(calendar.Day); isDay && column.Key &&
		(table.Meta.Interval != query.Whole || column.Name == "period") {
		cell.Text = g.Period(table.Meta, day)
	}
	if value == nil && column.Key && g.View.Null != "" {
		cell.Text = g.T(g.View.Null)
	}
	if value == nil || value == "" {
		cell.Class = "muted"
	}
	if column.Type.Numeric() {
		cell.Class += " number"
	}
	if filter := g.filterOf(column, value); filter != "" {
		cell.URL, cell.Title = g.LinkFiltered(filter), g.T("Filter by %s", cell.Text)
	}
	if address := g.People().Of(Datum{table, row, i}); address != "" {
		cell.URL, cell.Title = address, ""
	}
	if event, _ := value.(string); column.Name == "event" {
		cell.Title = cmp.Or(g.EventNames[event].Description, cell.Title)
	}
	return cell
}

// filterOf returns the filter that keeps a cell's value, or "" if its column is no field.
func (g Grids) filterOf(column report.Column, value any) string {
	name := strings.TrimPrefix(column.Name, "by_")
	listed := g.Report.FieldsFor(g.Values).Listed.Has(name)
	isField := listed && (column.Key || column.Type == report.Text) || column.Key && strings.Contains(name, ".")
	if _, filters := g.Report.Param("filter"); !filters || !isField || value == nil || value == chart.FoldedName ||
		column.Type == report.Date || column.Grouping == query.Bin || name == query.TimesField.Name {
		return ""
	}
	return FilterFor(name, column.Format(value))
}

// FiltersOf returns the filters that keep a row's breakdown.
func (g Grids) FiltersOf(table *report.Table, row []any) (filters []string) {
	for i, column := range table.Columns {
		if filter := g.filterOf(column, row[i]); filter != "" && column.Key {
			filters = append(filters, filter)
		}
	}
	return filters
}

// rowsByKey indexes a table, which may be nil, by rowKey.
func (g Grids) rowsByKey(table *report.Table) map[string][]any {
	if table == nil {
		return nil
	}
	rows := map[string][]any{}
	for _, row := range table.Rows {
		rows[g.rowKey(table, row)] = row
	}
	return rows
}

// rowKey says what a row is about, with dates counted from the start of its own table.
func (g Grids) rowKey(table *report.Table, row []any) string {
	var key strings.Builder
	for i, column := range table.Columns {
		if column.Key && isPeriod(column) && row[i] != nil {
			span := g.SpanOf(table)
			if span.Interval == query.Whole {
				span.Interval = query.Daily
			}
			fmt.Fprint(&key, periodOffset(span, row[i]), ",")
		} else if column.Key {
			fmt.Fprintf(&key, "%#v,", [2]any{row[i] == nil, column.Format(row[i])})
		}
	}
	return key.String()
}
