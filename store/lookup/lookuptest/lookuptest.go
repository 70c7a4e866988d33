// Package lookuptest stores lookup tables for tests.
package lookuptest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/lookup"
)

// Load stores a table whose first row is its header, and whose first column is its key.
func Load(t testing.TB, project *store.Project, name, on string, rows ...[]string) lookup.Table {
	t.Helper()
	table := lookup.Table{Name: name, On: on, Key: rows[0][0]}
	for _, column := range rows[0][1:] {
		table.Columns = append(table.Columns, lookup.Column{Name: column})
	}
	table, err := lookup.Replace(t.Context(), project, table, func(yield func(lookup.Row, error) bool) {
		for i, cells := range rows[1:] {
			if !yield(lookup.Row{Line: i + 2, Cells: cells}, nil) {
				return
			}
		}
	})
	require.NoError(t, err)
	return table
}
