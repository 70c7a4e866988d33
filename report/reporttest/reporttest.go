// Package reporttest runs reports for tests and compares their rows.
package reporttest

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/reports"
	"footfall/store"
)

// Now is the frozen clock of every report that this package runs.
var Now = time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC)

// Try runs a report with arguments like "days=3".
func Try(t testing.TB, project *store.Project, name string, args ...string) (*report.Table, error) {
	t.Helper()
	values := url.Values{}
	for _, arg := range args {
		key, value, _ := strings.Cut(arg, "=")
		values.Add(key, value)
	}
	return reports.Find(name).Answer(t.Context(), report.Request{Project: project, Values: values, Now: Now})
}

// Run is Try for a report that must succeed.
func Run(t testing.TB, project *store.Project, name string, args ...string) *report.Table {
	t.Helper()
	table, err := Try(t, project, name, args...)
	require.NoError(t, err, "%s %q", name, args)
	return table
}

// Rows writes the named columns, such as "period,value", of each row with commas between and nil as null.
func Rows(t testing.TB, table *report.Table, columns string) []string {
	t.Helper()
	rows := []string{}
	for _, row := range table.Rows {
		var cells []string
		for name := range strings.SplitSeq(columns, ",") {
			i := table.Index(name)
			require.NotEqual(t, -1, i, "no column %s", name)
			if row[i] == nil {
				cells = append(cells, "null")
			} else {
				cells = append(cells, table.Columns[i].Format(row[i]))
			}
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	return rows
}
