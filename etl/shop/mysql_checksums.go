package shop

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"footfall/store/mysqldb"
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

// tableRead remembers a table in MySQL as it was last read.
type tableRead struct {
	// Shape holds what else decides how rows are read. If it changes, the table is read whole.
	Shape     string    `json:"shape"`
	Checksums checksums `json:"checksums"`
}

func (t liveTable) hasWholeIDs() bool { return strings.HasSuffix(t.selected[0].dataType, "int") }

func (t liveTable) bucketSQL() string {
	id := mysqldb.Quote(t.selected[0].name)
	if t.hasWholeIDs() {
		id = fmt.Sprint(id, " DIV ", idsPerRun)
	}
	return fmt.Sprintf("COALESCE(CRC32(%s), 0) MOD %d", id, bucketCount)
}

func (t liveTable) readChecksums(ctx context.Context, snapshot *sql.Tx) (checksums, error) {
	var cells []string
	for _, c := range t.selected {
		// QUOTE tells null from text and one cell from the next, and bytes have no collations to clash.
		cells = append(cells, "QUOTE(CAST("+mysqldb.Quote(c.name)+" AS BINARY))")
	}
	rows, err := snapshot.QueryContext(ctx, fmt.Sprintf(`
		SELECT %s, CONCAT(COUNT(*), ' ', SUM(CAST(CONV(LEFT(SHA2(CONCAT(%s), 256), 15), 16, 10) AS UNSIGNED)))
		FROM %s GROUP BY 1`, t.bucketSQL(), strings.Join(cells, ", "), mysqldb.Quote(t.name)))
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
