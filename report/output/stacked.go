package output

import (
	"context"
	"slices"

	"footfall/report"
)

var rangeColumns = []report.Column{
	{Name: "range", Label: "Range", Type: report.Text, Key: true},
	{Name: "range_from", Label: "From", Type: report.Date},
	{Name: "range_to", Label: "To", Type: report.Date},
}

// stacked yields the range's rows and then those of the period before, as one table whose first columns tell them
// apart.
func stacked(ctx context.Context, r *report.Report, request report.Request) Pages {
	return func(yield func(*report.Table, error) bool) {
		request = request.With("compare", "none")
		var meta report.Meta
		for _, name := range []string{"current", "previous"} {
			request.Previous = name == "previous"
			for table, err := range All(ctx, r, request) {
				if err == nil {
					if !request.Previous {
						meta = table.Meta
					}
					label(table, name)
					table.Meta = meta
				}
				if !yield(table, err) || err != nil {
					return
				}
			}
		}
	}
}

func label(table *report.Table, name string) {
	table.Columns = slices.Concat(rangeColumns, table.Columns)
	for i, row := range table.Rows {
		table.Rows[i] = append([]any{name, table.Meta.From, table.Meta.To}, row...)
	}
}
