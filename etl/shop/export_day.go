package shop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

// exportAge says how an export that names no day stands to an earlier one.
type exportAge int

const (
	otherDay exportAge = iota + 1
	// laterThatDay may be a window that has moved on, so a row that it lacks need not have been deleted.
	laterThatDay
	sameExport
)

// ageBeside compares when the delivery ends with when an earlier source did. Rows whose time of creation differs
// between readings have been corrected, and date neither.
func (d *delivery) ageBeside(ctx context.Context, source string) (exportAge, error) {
	created := slices.IndexFunc(d.table.columns, func(c column) bool { return c.kind == happened })
	steady := "1"
	if created >= 0 {
		steady = fmt.Sprintf(
			"id NOT IN (SELECT id FROM %s WHERE export_day = 0 GROUP BY id HAVING min(%s) != max(%[2]s))",
			d.table.raw(), d.table.columns[created].name)
	}
	var timed bool
	var before, now uint64
	err := d.project.DB.Scan(ctx, fmt.Sprintf(`
		SELECT toBool(max(latest) > %d), maxIf(latest, %s), assumeNotNull((SELECT maxIf(latest, %[2]s) FROM %s))
		FROM %s WHERE origin IN (SELECT origin FROM %s WHERE name = @source)`,
		unreadable, steady, d.nowSQL(), d.beforeSQL(), d.fileSourcesSQL()),
		[]any{clickhouse.Named("source", source)}, &timed, &before, &now)
	switch {
	case !timed || d.dayOf(before) != d.dayOf(now):
		return otherDay, err
	case now > before:
		return laterThatDay, err
	}
	return sameExport, err
}

// isOfStoredDay reports whether an export that names no day ends on the day on which the stored rows do.
// Its orders decide that for all of its tables.
func (b *batch) isOfStoredDay(ctx context.Context) (bool, error) {
	dating, latest := b.table, b.latest
	if b.exported > 0 {
		dating, latest = tables[0], b.exported
	}
	before, err := b.storedBefore(ctx, dating)
	return b.dayOf(before.latest) == b.dayOf(latest), err
}

func (l *loader) dayOf(millis uint64) calendar.Day {
	return calendar.DayOf(time.UnixMilli(int64(millis)).In(l.project.Location))
}
