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

// exportTimes says how a delivery stands to what an earlier source had of its table.
type exportTimes struct {
	age exportAge
	// movedOn says that it begins and ends later, or begins on a later day, as a window does when nothing is new.
	movedOn bool
}

// ageBeside lets the dating delivery decide, unless either has moved on.
func (d *delivery) ageBeside(ctx context.Context, dating *delivery, source string) (exportAge, error) {
	dated, err := dating.timesBeside(ctx, source)
	if err != nil || dated.age != sameExport {
		return dated.age, err
	}
	own, err := d.timesBeside(ctx, source)
	if dated.movedOn || own.movedOn {
		return laterThatDay, err
	}
	return sameExport, err
}

// timesBeside compares when the delivery begins and ends with when an earlier source did. Rows whose time of creation
// differs between readings have been corrected, and date neither.
func (d *delivery) timesBeside(ctx context.Context, source string) (exportTimes, error) {
	if known, found := d.times[source]; found {
		return known, nil
	}
	created := slices.IndexFunc(d.table.columns, func(c column) bool { return c.kind == happened })
	creation := "CAST(NULL AS Nullable(Int64))"
	if created >= 0 {
		creation = "toUnixTimestamp64Milli(" + d.table.columns[created].name + ")"
	}
	var timed bool
	var began, begins, before, now uint64
	err := d.project.DB.Scan(ctx, fmt.Sprintf(`
		WITH ifNull(first = last, true) AS steady, ifNull(toUInt64(first), latest) AS created
		SELECT toBool(maxIf(latest, earlier) > %d),
			minIf(created, steady AND created > %[1]d AND earlier),
			minIf(created, steady AND created > %[1]d AND NOT earlier),
			maxIf(latest, steady AND earlier), maxIf(latest, steady AND NOT earlier)
		FROM (
			SELECT id, latest, false AS earlier FROM %[2]s UNION ALL
			SELECT id, latest, true FROM %s WHERE origin IN (SELECT origin FROM %s WHERE name = @source)) AS held
		JOIN (SELECT id, min(%s) AS first, max(%[5]s) AS last FROM %s WHERE export_day = 0 GROUP BY id) AS c USING (id)`,
		unreadable, d.nowSQL(), d.beforeSQL(), d.fileSourcesSQL(), creation, d.table.raw()),
		[]any{clickhouse.Named("source", source)}, &timed, &began, &begins, &before, &now)
	if err != nil {
		return exportTimes{}, err
	}
	times := exportTimes{sameExport, began > 0 && begins > began && (now > before || d.dayOf(begins) > d.dayOf(began))}
	if !timed || d.dayOf(before) != d.dayOf(now) {
		times.age = otherDay
	} else if now > before {
		times.age = laterThatDay
	}
	d.times[source] = times
	return times, nil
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
