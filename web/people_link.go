package web

import (
	"net/url"
	"time"

	"footfall/report"
)

// LinkToPeople returns the address of the people behind one cell of the result's table, or "". Tables and
// charts ask it about every number that they show. The column is an index into row.
func LinkToPeople(r *Result, row []any, column int) string { return r.linkCell(r.Table, row, column) }

// linkCell leads from a person's id to their timeline, and from a count of users or buyers to their list.
func (r *Result) linkCell(table *report.Table, row []any, i int) string {
	switch column := table.Columns[i]; {
	case row[i] == nil || row[i] == "" || row[i] == int64(0) || table.Report == nil:
		return ""
	case personParam(table, column) != "":
		return withQuery(r.ProjectURL("/timeline"), url.Values{personParam(table, column): {column.Format(row[i])}})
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
	values := url.Values{"of": {table.Report.Name}, "query": {readable.Replace(query.Encode())}, "count": {column}, "at": keys}
	if until := table.Meta.Until; !until.IsZero() {
		values.Set("until", until.Format(time.RFC3339Nano))
	}
	return withQuery(r.ProjectURL("/people"), values)
}

// opening lets a figure, and its value for the period before, open the people whom a column counts.
func (r *Result) opening(figure Figure, table *report.Table, column string, keys ...string) Figure {
	figure.URL, figure.DetailURL = r.LinkPeople(table, column, keys...), r.LinkPeople(table.Previous, column, keys...)
	return figure
}

// personParam says whether a column holds the ids of users or of buyers, as the timeline takes them.
func personParam(table *report.Table, column report.Column) string {
	switch ofShop := table.Report.Name == "summary"; {
	case column.Name == "buyer", ofShop && column.Name == "user":
		return "buyer"
	case column.Name == "user" && column.Key, ofShop && column.Name == "visitor":
		return "user"
	}
	return ""
}

func keyIs(column string, value any) string {
	return report.KeyFilter(report.Column{Name: column}, value)
}

func linked(figure Figure, address string) Figure {
	figure.URL = address
	return figure
}
