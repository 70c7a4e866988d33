package shop

import (
	"fmt"
	"strings"
)

// Summary says what a load did.
type Summary struct {
	// Number is 0 if the load found nothing new.
	Number uint64
	Tables []TableSummary
	// EventsSetAside says that the project's orders came from events, and now come from tables.
	EventsSetAside bool
	// Rejections holds the first few bad rows of each table.
	Rejections []Rejection
	// Missing names the tables that no load has brought yet, and as table.column what this source's tables lack.
	Missing []string
	// Ignored lists the files and folders that are named after no table.
	Ignored []string
	// Orphans counts, by table, the stored rows that belong to no known order.
	Orphans map[string]uint64
}

// TableSummary counts the rows read for one table.
type TableSummary struct {
	Name           string
	Rows, Rejected int
	// Unchanged counts the files, or buckets of rows in a database, that were passed over because they had not changed.
	Unchanged int
	// Removed and Gone count the stored rows that the source no longer has: those that were taken away, and those
	// that still count.
	Removed, Gone int
	// Older counts the rows of exports without a day whose own times are earlier than those of the stored rows.
	Older int
	// UnknownStatuses counts the rows by each status whose meaning is not known.
	UnknownStatuses map[string]int
}

// Rejection says where a bad row is and why. The row itself is not kept, as it may hold personal data.
type Rejection struct{ Place, Reason string }

const rejectionsPerTable = 10

// Totals adds up the rows of all tables.
func (s Summary) Totals() (rows, rejected int) {
	for _, t := range s.Tables {
		rows, rejected = rows+t.Rows, rejected+t.Rejected
	}
	return rows, rejected
}

// Failure is an error if the load could read no row of some table.
func (s Summary) Failure() error {
	for _, t := range s.Tables {
		if t.failed() {
			return fmt.Errorf("every row of %s was rejected", t.Name)
		}
	}
	return nil
}

func (t *TableSummary) failed() bool { return t.Rejected > 0 && t.Rows+t.Unchanged == 0 }

// mostUnknownStatuses bounds the list, since a shifted column can have a new value in every row.
const mostUnknownStatuses = 20

func (t *TableSummary) noteUnknown(status string) {
	if t.UnknownStatuses == nil {
		t.UnknownStatuses = map[string]int{}
	}
	if t.UnknownStatuses[status] > 0 || len(t.UnknownStatuses) < mostUnknownStatuses {
		t.UnknownStatuses[strings.Clone(status)]++
	}
}
