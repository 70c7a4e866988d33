// Package output writes a report whole, as a terminal table, CSV, JSON, Parquet or a workbook.
package output

import (
	"context"
	"io"
	"iter"
	"slices"

	"footfall/report"
)

// Format is one way to write a report.
type Format struct {
	Name, ContentType string
	Write             func(io.Writer, Pages) error
}

// Formats lists the ways by name.
var Formats = map[string]Format{
	"table":   {"table", "text/plain; charset=utf-8", writeTerminal},
	"csv":     {"csv", "text/csv; charset=utf-8", writeCSV},
	"json":    {"json", "application/json", writeJSON},
	"xlsx":    {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", writeWorkbook},
	"parquet": {"parquet", "application/vnd.apache.parquet", writeParquet},
}

// Pages yields a report's rows, a table at a time. No format writes a byte before the first has come.
type Pages = iter.Seq2[*report.Table, error]

// All yields every row of a report, or just the one page if the request sets a limit.
func All(ctx context.Context, r *report.Report, request report.Request) Pages {
	if _, compares := r.Param("compare"); compares && slices.Equal(request.Values["compare"], []string{"rows"}) {
		return stacked(ctx, r, request)
	}
	if request.Values.Get("limit") == "" {
		return r.Stream(ctx, request)
	}
	return func(yield func(*report.Table, error) bool) { yield(r.Answer(ctx, request)) }
}

// eachRow calls header once, and then row for every row.
func eachRow(pages Pages, header func([]report.Column) error, row func([]report.Column, []any) error) error {
	first := true
	for table, err := range pages {
		if err == nil && first {
			first, err = false, header(table.Columns)
		}
		if err != nil {
			return err
		}
		for _, cells := range table.Rows {
			if err := row(table.Columns, cells); err != nil {
				return err
			}
		}
	}
	return nil
}
