package shop

import (
	"context"
	"fmt"
	"slices"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
)

// The kinds of removal, which a row without content holds in its column exported. See store.Shop.Readings.
const (
	// deleted says that the origin was read again for the same export day, and had lost the row.
	deleted = 1
	// superseded says that a corrected copy of the origin was read from elsewhere.
	superseded = 2
)

// delivery is all the files that a load has for one table and one export day. They are judged together, since a row
// may move from one part file to another.
type delivery struct {
	*loader
	table   *table
	day     calendar.Day
	origins []uint64
	// reread says that some file was compared with earlier loads.
	reread bool
	// times remembers the answers of timesBeside.
	times map[string]exportTimes
}

// earlierFile is an origin of the delivery's table and day, as it was before the load.
type earlierFile struct {
	Origin uint64 `ch:"origin"`
	Source string `ch:"name"`
	// Held counts its ids, Shared those that the delivery has too, and Delivered all of the delivery's.
	Held      uint64 `ch:"held"`
	Shared    uint64 `ch:"shared"`
	Delivered uint64 `ch:"delivered"`
	// Same counts the shared rows that have not changed.
	Same uint64 `ch:"same"`
	// Trails says that the rows which the delivery lacks are older than those that it has.
	Trails bool `ch:"trails"`
	// Adds says that the delivery has ids which no earlier file has, and EndsLater that it has a later change.
	Adds      bool `ch:"adds"`
	EndsLater bool `ch:"ends_later"`
}

// isRepeated tells a corrected copy from another part of the table, an increment or the mended rows alone.
func (f earlierFile) isRepeated(samePath bool) bool {
	most := 2*f.Shared > f.Held || 2*f.Shared == f.Held && f.Shared == f.Delivered
	return most && (f.Same > 0 || f.Shared == f.Held || samePath)
}

// hasMovedOn reports whether the delivery is a later window of time, which has left the file's oldest rows behind.
func (f earlierFile) hasMovedOn() bool { return f.Shared < f.Held && f.Trails && f.EndsLater }

// isCorrectedThatDay decides for a named day, of which a shop may deliver many increments, even at one path. An
// increment repeats a row only if that has changed, or lies where two windows of time meet.
func (f earlierFile) isCorrectedThatDay(samePath bool) bool {
	if f.hasMovedOn() || f.Shared < f.Held && f.Same == 0 && f.Adds {
		return false
	}
	return f.isRepeated(samePath) || samePath && f.Same > 0 && !f.Adds && !f.Trails
}

// heldSQL selects the ids that each origin has by its latest reading among some, with the time when they changed.
// A window of orders may be cut by when they were placed, which is their age.
func (d *delivery) heldSQL(among string) string {
	age := "changed"
	if d.table == tables[0] {
		age = "ifNull(toUInt64(toUnixTimestamp64Milli(create_time)), changed)"
	}
	return fmt.Sprintf(`(
		SELECT origin, id, argMax(changed, load) AS latest, argMax(%s, load) AS age, argMax(digest, load) AS content
		FROM %s WHERE export_day = %d AND %s
		GROUP BY origin, id HAVING argMax(digest != 0 OR changed != 0, load))`, age, d.table.raw(), int(d.day), among)
}

func (d *delivery) nowSQL() string { return d.heldSQL("origin IN " + clickhouse.NumberList(d.origins)) }

// beforeSQL includes files that are already superseded, so that they stay so if only that earlier load is undone.
// Format 1 did not record which file a row came from.
func (d *delivery) beforeSQL() string {
	return d.heldSQL(fmt.Sprintf("load < %d AND origin != %d AND NOT (digest = 0 AND exported = %d)",
		d.summary.Number, format1Origin, superseded))
}

func (d *delivery) earlierFiles(ctx context.Context) ([]earlierFile, error) {
	return clickhouse.Select[earlierFile](ctx, d.project.DB, fmt.Sprintf(`
		WITH assumeNotNull((
			SELECT (uniqExact(id), minIf(latest, latest > %[4]d), max(latest), countIf(id NOT IN (SELECT id FROM %[2]s)),
				minIf(age, age > %[4]d), max(age))
			FROM %[1]s)) AS d
		SELECT origin, name, held, shared, same, d.1 AS delivered, toBool(d.4 > 0) AS adds,
			toBool(last_lost <= d.2 AND last_lost < d.3 OR youngest_lost <= d.5 AND youngest_lost < d.6) AS trails,
			toBool(d.3 > max(last) OVER ()) AS ends_later
		FROM (
			SELECT origin, count() AS held, countIf(id IN (SELECT id FROM %[1]s) AS kept) AS shared,
				countIf((id, content) IN (SELECT id, content FROM %[1]s)) AS same,
				maxIf(latest, NOT kept) AS last_lost, maxIf(age, NOT kept) AS youngest_lost, max(latest) AS last
			FROM %[2]s GROUP BY origin) AS h
		JOIN %[3]s AS s USING (origin)`, d.nowSQL(), d.beforeSQL(), d.fileSourcesSQL(), unreadable))
}

// fileSourcesSQL selects each origin that is a file, with the name of the source that last had it.
func (d *delivery) fileSourcesSQL() string {
	return fmt.Sprintf(`(
		SELECT origin, argMax(source, load) AS name FROM shop_loads WHERE source != '' AND load < %d
		GROUP BY origin HAVING name NOT LIKE '%%://%%')`, d.summary.Number)
}

// removeLost takes away what earlier versions of the delivery's files had and it has not. The delivery that dates an
// export without a day is that of its orders, if it has any.
func (d *delivery) removeLost(ctx context.Context, dating *delivery) error {
	if !d.reread || d.summary.Number == 0 || d.counts(d.table).failed() {
		return nil
	}
	files, err := d.earlierFiles(ctx)
	if err != nil {
		return err
	}
	var related, shortened, copied []uint64
	for _, f := range files {
		own := slices.Contains(d.origins, f.Origin)
		if !own && f.Shared == 0 {
			continue
		}
		if d.table == tables[0] && f.hasMovedOn() {
			d.movedOn = append(d.movedOn, d.day)
		}
		// The other tables of an export follow its orders, and may have no times.
		follows := d.table != tables[0] && f.Shared < f.Held && slices.Contains(d.movedOn, d.day)
		age, corrects := sameExport, f.isCorrectedThatDay(own) && !follows
		if d.day == 0 {
			if age, err = d.ageBeside(ctx, dating, f.Source); err != nil {
				return err
			}
			corrects = age == sameExport && f.isRepeated(own)
		}
		if own || age != otherDay {
			related = append(related, f.Origin)
		}
		switch loses := f.Shared < f.Held; {
		case own && corrects:
			shortened = append(shortened, f.Origin)
		case !own && (corrects || age == laterThatDay && !loses):
			copied = append(copied, f.Origin)
		}
	}
	if err := d.remove(ctx, shortened, copied); err != nil || related == nil {
		return err
	}
	return d.countLost(ctx, related)
}

// remove marks the rows as due, and only then stores their removals.
func (d *delivery) remove(ctx context.Context, shortened, copied []uint64) error {
	db, raw, number := d.project.DB, d.table.raw(), d.summary.Number
	removals := fmt.Sprintf(`(
		SELECT id, origin, %d AS kind FROM %s WHERE load = %d AND digest = 0 AND changed = 0 AND has(%s, origin)
		UNION ALL SELECT id, origin, %d FROM %s WHERE id NOT IN (SELECT id FROM %s WHERE latest = %d))`,
		deleted, raw, number, clickhouse.NumberList(shortened),
		superseded, d.heldSQL("has("+clickhouse.NumberList(copied)+", origin)"), d.nowSQL(), unreadable)
	if found, err := db.HasRows(ctx, removals, "1"); err != nil || !found {
		return err
	}
	for _, origin := range copied {
		// The record lets an undo hand these removals on, and without its note the file is read again if it is loaded.
		err := insertRecords(ctx, db,
			[]any{number, origin, "", d.table.name, []string{d.table.name}, uint64(0), uint64(0)})
		if err == nil {
			err = d.project.WriteShopNote(ctx, noteOf(origin), nil)
		}
		if err != nil {
			return err
		}
		d.counts(d.table).Older = 0
	}
	if err := d.list(ctx, &d.shop.Shortened, raw); err != nil {
		return err
	}
	return db.ExecAll(ctx,
		fmt.Sprintf("INSERT INTO shop_due SELECT '%s', id FROM %s", d.table.name, removals),
		fmt.Sprintf("INSERT INTO %s (id, origin, exported, load, export_day) SELECT *, %d, %d FROM %s",
			raw, number, int(d.day), removals))
}

// countLost counts the rows that some earlier files had and the delivery has not, by whether they still count.
func (d *delivery) countLost(ctx context.Context, origins []uint64) error {
	lost := fmt.Sprintf("SELECT DISTINCT id FROM %s WHERE origin IN %s AND id NOT IN (SELECT id FROM %s)",
		d.beforeSQL(), clickhouse.NumberList(origins), d.nowSQL())
	var gone, removed uint64
	err := d.project.DB.Scan(ctx, fmt.Sprintf(`
		SELECT countIf(id IN (SELECT id FROM %s) AS counts),
			countIf(NOT counts AND id IN (SELECT id FROM %s WHERE load = %d AND %s))
		FROM (%s)`, d.shop.Readings(d.table.raw(), "id IN ("+lost+")"), d.table.raw(), d.summary.Number,
		store.IsRemoval, lost), nil, &gone, &removed)
	d.counts(d.table).Gone += int(gone)
	d.counts(d.table).Removed += int(removed)
	return err
}
