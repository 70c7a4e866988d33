package report

import "testing"

// LimitTallies lowers the bound on tallied rows for the length of a test.
func LimitTallies(t *testing.T, rows int) {
	before := maxRowsTallied
	maxRowsTallied = rows
	t.Cleanup(func() { maxRowsTallied = before })
}
