package shop

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
)

// A table's rows are cut into buckets, and only those whose checksum has changed are read. No time in a row can be
// trusted to show a change.
const (
	bucketCount = 8192
	// idsPerRun neighbours share a bucket, since it is mostly the latest rows that change.
	idsPerRun = 256
)

// checksums has, for each bucket with rows, their number and the sum of their hashes.
type checksums map[uint16]string

// tableRead remembers a database's table as it was last read.
type tableRead struct {
	// Shape holds what else decides how rows are read. If it changes, the table is read whole.
	Shape     string    `json:"shape"`
	Checksums checksums `json:"checksums"`
}

func (t liveTable) hasWholeIDs() bool { return t.selected[0].isWhole() }

func (t liveTable) bucketSQL() string {
	id := t.dialect.quote(t.selected[0].name)
	if t.hasWholeIDs() {
		id = fmt.Sprint(id, " ", t.dialect.divide, " ", idsPerRun)
	}
	return fmt.Sprintf("MOD(%s, %d)", fmt.Sprintf(t.dialect.hashSQL, id), bucketCount)
}

func (t liveTable) readChecksums(ctx context.Context, snapshot *sql.Tx) (checksums, error) {
	var cells []string
	for _, c := range t.selected {
		cells = append(cells, t.selectSQL(c))
	}
	rows, err := snapshot.QueryContext(ctx, fmt.Sprintf("SELECT %s, CONCAT(COUNT(*), ' ', %s) FROM %s GROUP BY 1",
		t.bucketSQL(), t.dialect.checksumSQL(cells), t.dialect.quote(t.name)))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	sums := checksums{}
	for rows.Next() {
		var bucket uint16
		var sum string
		if err := rows.Scan(&bucket, &sum); err != nil {
			return nil, err
		}
		sums[bucket] = sum
	}
	return sums, rows.Err()
}

// changedSince lists the buckets that have gained, lost or changed a row.
func (now checksums) changedSince(before checksums) (buckets []int) {
	for _, side := range []checksums{now, before} {
		for bucket := range side {
			if now[bucket] != before[bucket] {
				buckets = append(buckets, int(bucket))
			}
		}
	}
	slices.Sort(buckets)
	return slices.Compact(buckets)
}
