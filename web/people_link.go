package web

import (
	"net/url"
	"slices"

	"footfall/report"
	"footfall/store"
)

// LinkToPeople returns the address of the people behind one cell of the result's table, or "". Tables and
// charts ask it about every number that they show. The column is an index into row.
func LinkToPeople(r *Result, row []any, column int) string { return r.linkCell(r.Table, row, column) }

// linkCell leads from a user's id to their timeline, and from a count of users or buyers to their list.
func (r *Result) linkCell(table *report.Table, row []any, i int) string {
	switch column := table.Columns[i]; {
	case row[i] == nil || row[i] == "" || row[i] == int64(0) || table.Report == nil:
		return ""
	case column.Name == "user" && column.Key && table.Report.Group != report.Commerce:
		return withQuery(r.ProjectURL("/timeline"), url.Values{"user": {column.Format(row[i])}})
	case column.Name == "buyers" && table.Report.Name == "orders":
		return r.linkBuyers(table, row)
	case table.Report.People.Counts[column.Name] != "":
		return r.LinkPeople(table, column.Name, table.KeysOf(row)...)
	}
	return ""
}

// LinkPeople returns the address of the people whom a column counts in the rows that have some keys, or "".
// It fixes the table's days, so that the link opens the same people tomorrow.
func (r *Result) LinkPeople(table *report.Table, column string, keys ...string) string {
	if table == nil || table.Report == nil || !table.Report.CountsPeople(table.Asked, column, keys) {
		return ""
	}
	query := changed(table.Asked, []string{
		"from", table.Meta.From.String(), "to", table.Meta.To.String(), "days", "", "compare", "", "sort", "", "limit", "", "offset", "",
	})
	return withQuery(r.ProjectURL("/people"), url.Values{
		"of": {table.Report.Name}, "query": {readable.Replace(query.Encode())}, "count": {column}, "at": keys,
	})
}

// linkBuyers opens the customers report, since a buyer in the business tables need not be a user.
func (r *Result) linkBuyers(table *report.Table, row []any) string {
	from, to := table.Meta.From, table.Meta.To
	if period, isDay := row[0].(store.Day); isDay {
		from, to = period, r.SpanOf(table).Shift(period, 1)-1
	}
	values := changed(carried(table.Asked, report.Find("customers")), []string{"days", "", "from", from.String(), "to", to.String()})
	values["filter"] = slices.Concat(values["filter"], r.filtersOf(table, row))
	return withQuery(r.ProjectURL("/customers"), values)
}

func keyIs(column string, value any) string {
	return report.KeyFilter(report.Column{Name: column}, value)
}

func linked(figure Figure, address string) Figure {
	figure.URL = address
	return figure
}
