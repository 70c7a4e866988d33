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
	table, err := lookup.ReplaceRows(t.Context(), project, name, on, rows)
	require.NoError(t, err)
	return table
}
