// Package export writes a report where other programs read it: into MySQL, or a CSV or Parquet file.
package export

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"footfall/report"
	"footfall/report/output"
	"footfall/store/dbaddress"
)

// Target is a mysql:// address with a table, or a file.
type Target struct{ To, Table string }

// Result says what was written.
type Result struct {
	Rows       int
	RecentDays int64
	Meta       report.Meta
}

var stampColumns = []report.Column{{Name: "dt", Type: report.Date}, {Name: "recent_days", Type: report.Integer}}

// Write stamps a report's rows with its last day and its number of days, and writes all of them or none.
func Write(ctx context.Context, target Target, pages output.Pages) (Result, error) {
	var result Result
	pages = stamped(pages, &result)
	var err error
	switch extension := strings.ToLower(filepath.Ext(target.To)); {
	case dbaddress.Is(target.To):
		err = writeMySQL(ctx, target, pages)
	case target.Table != "":
		err = errors.New("--table goes with a mysql:// address, not with a file")
	case extension == ".csv" || extension == ".parquet":
		err = writeFile(target.To, pages, output.Formats[extension[1:]].Write)
	default:
		err = errors.New("--to takes a mysql:// address, or a file that ends in .csv or .parquet")
	}
	return result, err
}

func stamped(pages output.Pages, result *Result) output.Pages {
	return func(yield func(*report.Table, error) bool) {
		for table, err := range pages {
			if err == nil {
				result.Meta, result.RecentDays = table.Meta, recentDays(table.Meta)
				result.Rows += len(table.Rows)
				table.Columns = slices.Concat(stampColumns, table.Columns)
				for i, row := range table.Rows {
					table.Rows[i] = append([]any{table.Meta.To, result.RecentDays}, row...)
				}
			}
			if !yield(table, err) {
				return
			}
		}
	}
}

// writeFile renames a finished file into place, so that a failure leaves the earlier one as it was.
func writeFile(path string, pages output.Pages, write func(io.Writer, output.Pages) error) error {
	draft := filepath.Join(filepath.Dir(path), ".footfall-"+rand.Text())
	file, err := os.Create(draft)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft)
	if err := errors.Join(write(file, pages), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func recentDays(meta report.Meta) int64 { return int64(meta.To - meta.From + 1) }
