package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footfall/calendar"
	"footfall/report"
)

// Grid is the data of the "table" template, which views may also fill themselves.
type Grid struct {
	Label string
	// Class adds a style, such as "heat".
	Class string
	Head  []Heading
	Rows  [][]Cell
	// Range says which rows these are, and Earlier and Later link to the others.
	Range, Earlier, Later string
}

// ComparedColumns says which columns keep room for a change, so that their numbers stay aligned.
func (g Grid) ComparedColumns() map[int]bool {
	compared := map[int]bool{}
	for _, row := range g.Rows {
		for i, cell := range row {
			compared[i] = compared[i] || cell.Change != nil
		}
	}
	return compared
}

// Heading is the head of a column.
type Heading struct {
	Label, Help, URL string
	Numeric          bool
	// Sorted is "ascending", "descending" or empty.
	Sorted string
}

// Cell is one cell of a grid.
type Cell struct {
	Text, URL, Title string
	// Class takes "number", "muted", "running", "total" and the result of Heat.
	Class  string
	Header bool
	Change *Change
}

// Heat returns the class that shades a cell by a share from 0 to 1.
func Heat(share float64) string {
	if share <= 0 {
		return "heat-0"
	}
	return "heat-" + strconv.Itoa(1+int(min(share, 1)*8.999))
}

func (r *Result) paging(pageSize int) []string {
	return []string{"sort", r.Get("sort"), "offset", r.State.Get("offset"), "limit", cmp.Or(r.State.Get("limit"), strconv.Itoa(pageSize))}
}

// plainTable shows one page of the rows. It asks again only if the rows at hand are not that page.
func (r *Result) plainTable(ctx context.Context, pageSize int) (_ *Block, err error) {
	table, rows, more := r.Table, r.Table.Rows, r.Table.Meta.Truncated
	if r.holdsAllRows && r.Get("sort")+r.State.Get("offset")+r.State.Get("limit") != "" {
		if table, err = r.Ask(ctx, append(r.paging(pageSize), "compare", "")...); err != nil {
			return nil, err
		}
		rows, more = table.Rows, table.Meta.Truncated
	} else if r.holdsAllRows && len(rows) > pageSize {
		rows, more = rows[:pageSize], true
	}
	grid := r.GridOf(table, rows)
	offset, _ := strconv.Atoi(r.State.Get("offset"))
	limit, _ := strconv.Atoi(cmp.Or(r.State.Get("limit"), strconv.Itoa(pageSize)))
	if offset > 0 {
		grid.Earlier = r.Link("offset", strconv.Itoa(max(offset-limit, 0)))
	}
	if more {
		grid.Later = r.Link("offset", strconv.Itoa(offset+len(rows)))
	}
	switch first, last := r.Count(offset+1), r.Count(offset+len(rows)); {
	case offset == 0 && !more:
	case r.holdsAllRows && !r.Table.Meta.Truncated:
		grid.Range = r.T("Rows %s–%s of %s", first, last, r.Count(len(r.Table.Rows)))
	default:
		grid.Range = r.T("Rows %s–%s", first, last)
	}
	return &Block{"table", grid}, nil
}

// GridOf formats rows of a table, with links to sort, to filter and to the people behind each number.
func (r *Result) GridOf(table *report.Table, rows [][]any) *Grid {
	grid := &Grid{Label: r.T(r.Report.Title), Rows: make([][]Cell, len(rows))}
	complete, before := table.Index("complete"), r.previousRows()
	for i, column := range table.Columns {
		blank := !column.Key && column.Type == report.Text && !slices.ContainsFunc(rows, func(row []any) bool { return row[i] != "" })
		if i == complete || blank || slices.Contains(r.View.Omitted, column.Name) {
			continue
		}
		grid.Head = append(grid.Head, r.heading(column))
		for n, row := range rows {
			cell := r.CellOf(table, row, i)
			if complete >= 0 && row[complete] == false && column.Key && column.Type == report.Date {
				cell.Class, cell.Title = "running", r.T("This period is still running.")
			}
			if previous := before[r.rowKey(table, row)]; previous != nil && !column.Key && column.Type.Numeric() && r.View.compares(column.Name) {
				cell.Change = r.ChangeOf(column, row[i], previous[i])
			}
			grid.Rows[n] = append(grid.Rows[n], cell)
		}
	}
	return grid
}

func (r *Result) heading(column report.Column) Heading {
	heading := Heading{Label: r.FieldLabel(column.Name, cmp.Or(column.Label, column.Name)), Help: r.T(column.Help), Numeric: column.Type.Numeric()}
	next := column.Name
	switch sort := r.Get("sort"); {
	case sort == column.Name:
		heading.Sorted, next = "ascending", "-"+column.Name
	case sort == "-"+column.Name:
		heading.Sorted = "descending"
	case column.Type != report.Text:
		next = "-" + column.Name
	}
	heading.URL = r.Link("sort", next)
	return heading
}

// CellOf formats one cell of a row.
func (r *Result) CellOf(table *report.Table, row []any, i int) Cell {
	column, value := table.Columns[i], row[i]
	cell := Cell{Text: r.Shown(column, value)}
	if day, isDay := value.(calendar.Day); isDay && column.Key && (table.Meta.Interval != report.Whole || column.Name == "period") {
		cell.Text = r.Period(table.Meta, day)
	}
	if value == nil && column.Key && r.View.Null != "" {
		cell.Text = r.T(r.View.Null)
	}
	if value == nil || value == "" {
		cell.Class = "muted"
	}
	if column.Type.Numeric() {
		cell.Class += " number"
	}
	if filter := r.filterOf(column, value); filter != "" {
		cell.URL, cell.Title = r.LinkFiltered(filter), r.T("Filter by %s", cell.Text)
	}
	if address := r.linkCell(table, row, i); address != "" {
		cell.URL, cell.Title = address, ""
	}
	if event, _ := value.(string); column.Name == "event" {
		cell.Title = cmp.Or(r.EventNames[event].Description, cell.Title)
	}
	return cell
}

// foldedValue is what reports call their long tail. No filter finds it.
const foldedValue = "(other)"

// filterOf returns the filter that keeps a cell's value, or "" if its column is no field.
func (r *Result) filterOf(column report.Column, value any) string {
	name := strings.TrimPrefix(column.Name, "by_")
	_, listed := findField(r.Report.FieldsFor(r.Values), name)
	isField := listed && (column.Key || column.Type == report.Text) || column.Key && strings.Contains(name, ".")
	if _, filters := r.Report.Param("filter"); !filters || !isField || value == nil || value == foldedValue || column.Type == report.Date {
		return ""
	}
	return FilterFor(name, column.Format(value))
}

// filtersOf returns the filters that keep a row's breakdown.
func (r *Result) filtersOf(table *report.Table, row []any) (filters []string) {
	for i, column := range table.Columns {
		if filter := r.filterOf(column, row[i]); filter != "" && column.Key {
			filters = append(filters, filter)
		}
	}
	return filters
}

// previousRows indexes the comparison by rowKey.
func (r *Result) previousRows() map[string][]any {
	previous := r.Table.Previous
	if previous == nil {
		return nil
	}
	rows := map[string][]any{}
	for _, row := range previous.Rows {
		rows[r.rowKey(previous, row)] = row
	}
	return rows
}

// rowKey says what a row is about, with dates counted from the start of its own table.
func (r *Result) rowKey(table *report.Table, row []any) string {
	var key strings.Builder
	for i, column := range table.Columns {
		if day, isDay := row[i].(calendar.Day); isDay && column.Key {
			span := r.SpanOf(table)
			if span.Interval == report.Whole {
				span.Interval = report.Daily
			}
			fmt.Fprint(&key, span.Number(day)-span.Number(span.From), ",")
		} else if column.Key {
			fmt.Fprintf(&key, "%#v,", [2]any{row[i] == nil, column.Format(row[i])})
		}
	}
	return key.String()
}

// SpanOf returns the periods that a table covers.
func (r *Result) SpanOf(table *report.Table) report.Span {
	return report.Span{From: table.Meta.From, To: table.Meta.To, Interval: table.Meta.Interval, WeekStart: r.Project.WeekStart}
}
