package shop

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"footfall/etl/input"
	"footfall/etl/value"
	"footfall/store/clickhouse"
)

// readLiveTable reads the buckets that have changed since the last load.
func (l *loader) readLiveTable(ctx context.Context, snapshot *sql.Tx, t liveTable, started time.Time) (*batch, error) {
	key := xxh3.HashString(fmt.Sprint(l.source, " ", t.table.name, " ", t.hasWholeIDs()))
	from := origin{key: key, exported: uint64(started.UnixMilli()), live: true}
	var before tableRead
	err := l.project.ReadShopNote(ctx, noteOf(key), &before)
	if err != nil {
		return nil, err
	}
	now := tableRead{Shape: fmt.Sprint(t.name, t.selected, l.project.Timezone, l.options.DateOrder)}
	now.Shape += l.options.Mapping.fingerprint(t.table)
	if now.Checksums, err = t.readChecksums(ctx, snapshot); err != nil {
		return nil, err
	}
	wanted, covered := "TRUE", fmt.Sprintf("origin IN (%d, %d)", key, format1Origin)
	if before.Shape == now.Shape && !l.options.Full {
		changed := now.Checksums.changedSince(before.Checksums)
		for bucket, sum := range now.Checksums {
			if before.Checksums[bucket] == sum {
				l.counts(t.table).Unchanged++
			}
		}
		if len(changed) == 0 {
			b := &batch{loader: l, layout: t.layout, origin: from}
			return b, b.countGone(ctx)
		}
		list := "(" + strings.Trim(clickhouse.NumberList(changed), "[]") + ")"
		wanted, covered = t.bucketSQL()+" IN "+list, fmt.Sprintf("origin = %d AND bucket IN %s", key, list)
	}
	b, err := l.newBatch(ctx, t.layout, from)
	if err != nil {
		return nil, err
	}
	b.numbers.Mark, b.times.Order = value.Point, l.options.DateOrder
	if err := b.readRows(ctx, snapshot, t, wanted, now.Checksums); err != nil {
		return nil, err
	}
	if err := b.finish(ctx, comparison{covered: covered, corrects: true}); err != nil {
		return nil, err
	}
	if err := l.project.WriteShopNote(ctx, noteOf(key), now); err != nil {
		return nil, err
	}
	return b, b.countGone(ctx)
}

// readRows spoils the checksum of a bucket with a bad row, so that the next load reports that row again.
func (b *batch) readRows(ctx context.Context, snapshot *sql.Tx, t liveTable, wanted string, sums checksums) error {
	var bucket uint16
	columns, targets := []string{t.bucketSQL()}, []any{&bucket}
	scanned, cells := make([]sql.NullString, len(t.selected)), make([]string, len(t.selected))
	for i, c := range t.selected {
		columns, targets = append(columns, t.selectSQL(c)), append(targets, &scanned[i])
	}
	rows, err := snapshot.QueryContext(ctx,
		"SELECT "+strings.Join(columns, ", ")+" FROM "+t.dialect.quote(t.name)+" WHERE "+wanted)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, c := range t.selected {
			cells[i] = c.text(scanned[i].String)
		}
		keep := b.keep
		if problem := b.parse(cells); problem != nil {
			b.reject(fmt.Sprintf("%s, id %.40q", t.name, cells[0]), problem)
			keep, sums[bucket] = b.keepUnreadable, "rejected"
		}
		if err := keep(ctx, bucket); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (t liveTable) selectSQL(c liveColumn) string {
	return fmt.Sprintf(cmp.Or(t.dialect.textSQL[c.dataType], t.dialect.textSQL[""]), t.dialect.quote(c.name))
}

func (c liveColumn) text(cell string) string {
	if c.isBinary() {
		cell = input.BinaryText(cell)
	}
	return strings.TrimSpace(cell)
}

// countGone counts the stored rows whose latest reading says that the origin has lost them.
func (b *batch) countGone(ctx context.Context) error {
	if !slices.Contains(b.shop.Reloaded, b.table.raw()) {
		return nil
	}
	var gone uint64
	err := b.project.DB.Scan(ctx, fmt.Sprintf(`
		SELECT count() FROM (
			SELECT id FROM %s WHERE id IN (SELECT id FROM %[1]s WHERE origin = %d AND digest = 0) GROUP BY id
			HAVING argMaxIf(digest = 0 AND changed = 0, load, origin = %[2]d) AND max(digest) > 0)`,
		b.table.raw(), b.key), nil, &gone)
	b.counts(b.table).Gone = int(gone)
	return err
}
