package shop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// tableState is what a table held before a load.
type tableState struct {
	hasRows bool
	// latest is the greatest time at which one of its rows changed.
	latest uint64
}

func (l *loader) storedBefore(ctx context.Context, t *table) (state tableState, err error) {
	state, known := l.before[t]
	if known {
		return state, nil
	}
	if state.hasRows, err = l.project.DB.HasRows(ctx, t.raw(), "1"); err == nil && state.hasRows && l.undated {
		err = l.project.DB.Scan(ctx, "SELECT max(changed) FROM "+l.shop.Readings(t.raw(), "1")+" WHERE NOT replaced",
			nil, &state.latest)
	}
	l.before[t] = state
	return state, err
}

// comparison says how staged rows stand to those of earlier loads.
type comparison struct {
	// covered is the condition for the stored readings that the origin would have sent again, if it still had them.
	covered string
	// corrects says that the rows replace all earlier readings, whatever their export days.
	corrects bool
}

// finish stores what is left of the batch. Of staged rows it stores only those that differ from the origin's previous
// reading, and for each id that the origin has lost a row with the digest 0, which lets an undo tell the two apart.
func (b *batch) finish(ctx context.Context, c comparison) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	if !b.staged {
		return b.recordIfNew(ctx, b.rows > 0)
	}
	db, raw := b.project.DB, b.table.raw()
	err := db.ExecAll(ctx, fmt.Sprintf(`
		INSERT INTO %s_next (id, bucket, origin, export_day) SELECT id, any(bucket), %d, %d FROM %[1]s
		WHERE %[4]s AND id NOT IN (SELECT id FROM %[1]s_next) GROUP BY id`, raw, b.key, int(b.day), c.covered),
		"CREATE OR REPLACE TABLE shop_stale (id String) ENGINE = MergeTree ORDER BY id AS "+b.differingSQL())
	if err != nil {
		return err
	}
	differs, err := db.HasRows(ctx, "shop_stale", "1")
	if err == nil {
		err = b.recordIfNew(ctx, differs)
	}
	if err == nil && differs {
		err = b.storeDiffering(ctx, c)
	}
	return errors.Join(err, db.Exec(ctx, "TRUNCATE TABLE shop_stale"), db.DropTables(ctx, raw+"_next"))
}

// differingSQL selects the ids of the staged rows that are to be stored. A full load also restates rows that are
// unchanged, since another origin may have replaced them.
func (b *batch) differingSQL() string {
	raw, restated := b.table.raw(), "0"
	if b.options.Full && b.live {
		restated = fmt.Sprintf("id IN (SELECT id FROM %s GROUP BY id HAVING argMax(origin, load) != %d)", raw, b.key)
	} else if b.options.Full {
		restated = "content.1 != 0"
	}
	return fmt.Sprintf(`
		SELECT id FROM (SELECT id, (sum(digest), max(changed)) AS content FROM %[1]s_next FINAL GROUP BY id)
		WHERE (%[3]s OR (id, content) NOT IN (
				SELECT id, argMax(held, load) FROM (
					SELECT id, load, (sum(digest), max(changed)) AS held FROM %[1]s FINAL
					WHERE origin = %[2]d AND id IN (SELECT id FROM %[1]s_next) GROUP BY id, load)
				GROUP BY id))
			AND (content.1 != 0 OR id IN (
				SELECT id FROM %[1]s WHERE id IN (SELECT id FROM %[1]s_next WHERE digest = 0)))`, raw, b.key, restated)
}

const isDiffering = "id IN (SELECT id FROM shop_stale)"

// storeDiffering marks the rows as due, and only then stores them.
func (b *batch) storeDiffering(ctx context.Context, c comparison) error {
	raw, db := b.table.raw(), b.project.DB
	if err := b.list(ctx, &b.shop.Reloaded, raw); err != nil {
		return err
	}
	current := b.shop.Readings(raw, isDiffering) + " WHERE NOT replaced GROUP BY id"
	due, overrides := "digest != 0 AND "+isDiffering, fmt.Sprint(c.corrects)
	if b.day != 0 { // another day's export mostly repeats the newest readings, which changes nothing
		due += fmt.Sprintf(
			" AND (id, digest) NOT IN (SELECT id, argMax(digest, version) FROM %s HAVING NOT max(export_day = %d))",
			current, int(b.day))
	} else if !c.corrects { // a row that differs while its times do not is a correction in any export
		overrides = "changed > 0 AND (id, changed) IN (SELECT id, max(changed) FROM " + current + ")"
		if err := b.countOlder(ctx, current); err != nil {
			return err
		}
	}
	return db.ExecAll(ctx,
		fmt.Sprintf("INSERT INTO shop_due SELECT '%s', id FROM %s_next WHERE %s", b.table.name, raw, due),
		fmt.Sprintf("INSERT INTO %s SELECT * REPLACE (%d AS load, %s AS overrides) FROM %[1]s_next WHERE %[4]s",
			raw, b.summary.Number, overrides, isDiffering))
}

// list enters a table in one of the shop's lists.
func (l *loader) list(ctx context.Context, list *[]string, raw string) error {
	if slices.Contains(*list, raw) {
		return nil
	}
	*list = append(*list, raw)
	return l.project.SaveShop(ctx, l.shop)
}

// countOlder counts the staged rows that lose against a stored one by their own times.
func (b *batch) countOlder(ctx context.Context, current string) error {
	var older uint64
	err := b.project.DB.Scan(ctx, strings.Join([]string{
		"SELECT count() FROM", b.table.raw() + "_next AS staged JOIN (SELECT id, max(changed) AS newest FROM", current,
		") AS stored USING (id) WHERE digest != 0 AND changed < newest"}, " "), nil, &older)
	b.counts(b.table).Older += int(older)
	return err
}
