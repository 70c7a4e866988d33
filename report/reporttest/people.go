package reporttest

import (
	"maps"
	"net/url"
	"time"

	"footfall/report"
)

// PeopleOf asks the people report for one cell of a table or of its comparison, as a page's link does.
func PeopleOf(table *report.Table, column string, row []any) url.Values {
	query := maps.Clone(table.Asked)
	query.Del("days")
	query.Set("from", table.Meta.From.String())
	query.Set("to", table.Meta.To.String())
	values := url.Values{"of": {table.Report.Name}, "query": {query.Encode()}, "count": {column}, "at": table.KeysOf(row)}
	if !table.Meta.Until.IsZero() {
		values.Set("until", table.Meta.Until.Format(time.RFC3339Nano))
	}
	return values
}
