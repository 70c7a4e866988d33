package reporttest

import (
	"maps"
	"net/url"

	"footfall/report"
)

// PeopleOf asks the people report for one cell of a table or of its comparison, as a page's link does.
func PeopleOf(table *report.Table, column string, row []any) url.Values {
	query := maps.Clone(table.Asked)
	query.Del("days")
	query.Set("from", table.Meta.From.String())
	query.Set("to", table.Meta.To.String())
	values := url.Values{"of": {table.Report.Name}, "query": {query.Encode()}, "count": {column}, "at": table.KeysOf(row)}
	maps.Copy(values, table.Meta.CutOffs())
	return values
}
