package shop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// eventProgress says how far order_events agrees with events.
type eventProgress struct {
	Change uint64   `json:"change"`
	Names  []string `json:"names"`
}

// copyOrderEvents brings order_events up to date on the days that changed, and marks the orders on them as due.
// The narrow copy lets an order's lines and payments be found on any day without reading all events.
func copyOrderEvents(ctx context.Context, project *store.Project, shop store.Shop) error {
	var progress eventProgress
	if err := project.ReadShopNote(ctx, "events", &progress); err != nil {
		return err
	}
	days, latest, err := project.ChangesSince(ctx, progress.Change)
	names, changed := OrderEvents(shop), "day IN "+clickhouse.NumberList(days)
	if err == nil && !slices.Equal(names, progress.Names) {
		changed, err = "1", addPropsColumn(ctx, project.DB)
	} else if len(days) == 0 {
		return err
	}
	if err == nil {
		err = copyDays(ctx, project, orderEventsSQL(names), changed)
	}
	if err != nil {
		return err
	}
	return project.WriteShopNote(ctx, "events", eventProgress{Change: latest, Names: names})
}

func copyDays(ctx context.Context, project *store.Project, events, changed string) error {
	copied, err := hasOrderEvents(ctx, project.DB)
	if err != nil {
		return err
	}
	sides := fmt.Sprintf("SELECT day, digest, 1 AS sign FROM (%s) WHERE %s", events, changed)
	if copied {
		sides += " UNION ALL SELECT day, digest, -1 FROM order_events WHERE " + changed
	}
	var days []int32
	err = project.DB.Scan(ctx, `
		SELECT groupArray(toInt32(day)) FROM (
			SELECT day FROM (`+sides+`) GROUP BY day HAVING sum(sign) != 0 OR sumIf(digest, sign > 0) != sumIf(digest,
				sign < 0))`, nil, &days)
	if err != nil || len(days) == 0 {
		return err
	}
	if ctx, err = takeOver(ctx, project); err != nil {
		return err
	}
	if err := createOrderEvents(ctx, project.DB); err != nil {
		return err
	}
	return replaceDays(ctx, project, events, "day IN "+clickhouse.NumberList(days), copied)
}

// replaceDays stages the new rows first: events may arrive meanwhile, and the copy must hold none whose order is not
// due.
func replaceDays(ctx context.Context, project *store.Project, events, days string, hasCopy bool) error {
	statements := []string{
		"CREATE OR REPLACE TABLE order_events_next AS order_events",
		fmt.Sprintf("INSERT INTO order_events_next SELECT * FROM (%s) WHERE %s", events, days),
		"INSERT INTO shop_due (source) VALUES ('" + everything + "')",
		"EXCHANGE TABLES order_events_next AND order_events",
	}
	if hasCopy {
		statements = append(statements[:2], `
			INSERT INTO shop_due SELECT DISTINCT 'order_events', order_id FROM (
				SELECT order_id, digest, 1 AS sign FROM order_events_next
				UNION ALL SELECT order_id, digest, -1 FROM order_events WHERE `+days+`
			) GROUP BY order_id, digest HAVING sum(sign) != 0`,
			"DELETE FROM order_events WHERE "+days,
			"INSERT INTO order_events SELECT * FROM order_events_next")
	}
	for _, statement := range append(statements, "DROP TABLE order_events_next SYNC") {
		if err := project.DB.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func createOrderEvents(ctx context.Context, db *clickhouse.Database) error {
	return db.Exec(ctx, "CREATE TABLE IF NOT EXISTS order_events "+
		"ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY day "+durable+" EMPTY AS "+orderEventsSQL(usualOrderEvents))
}

func hasOrderEvents(ctx context.Context, db *clickhouse.Database) (bool, error) {
	var exists uint8
	err := db.Scan(ctx, "EXISTS TABLE order_events", nil, &exists)
	return exists == 1, err
}

// addPropsColumn upgrades a copy of format 1. No migration can, because most projects lack the table.
func addPropsColumn(ctx context.Context, db *clickhouse.Database) error {
	if exists, err := hasOrderEvents(ctx, db); err != nil || !exists {
		return err
	}
	return db.Exec(ctx, "ALTER TABLE order_events ADD COLUMN IF NOT EXISTS props Map(LowCardinality(String), String)")
}

// dropOrderEvents removes the copy once order tables have taken over, as nothing keeps it in step any more.
func dropOrderEvents(ctx context.Context, db *clickhouse.Database) error {
	return db.Exec(ctx, "DROP TABLE IF EXISTS order_events")
}

// orderEventsSQL selects the orders, payments and refunds among the events. Names match in any letter case.
// The last number in the digest counts the changes to these columns, so that rows of an earlier version are replaced.
func orderEventsSQL(names []string) string {
	return fmt.Sprintf(`
		WITH %s AS is_order,
			arrayMap(name -> lower(replaceRegexpAll(name, '[ _$-]', '')), mapKeys(props)) AS names
		SELECT day, time, seq, bitNot(precedence) AS place, toLowCardinality(if(is_order, 'order',
			lower(event))) AS kind,
			if(event_id != '', event_id, lower(hex(cityHash64(time, seq, source, item)))) AS id,
			coalesce(nullIf(%s, ''), id) AS order_id, user, if(account != '', account, user_id) AS buyer_id, item,
				value,
			ifNull(toDecimal64OrNull(%s, 6), 1) AS units, toLowCardinality(upper(%s)) AS currency,
			toLowCardinality(%s) AS brand, toLowCardinality(%s) AS category, toLowCardinality(%s) AS payment_way, %s,
			cityHash64(time, seq, source, user, event, batch, 2) AS digest, props
		FROM events WHERE is_order OR lowerUTF8(event) IN ('payment', 'refund')`,
		isNamedSQL(names), property("orderid"), property("quantity", "units"), property("currency"),
		property("brand"), property("category"), property("paymentmethod", "paymentway"),
		strings.Join(schema.Dimensions, ", "))
}

func isNamedSQL(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, fmt.Sprintf("unhex('%x')", strings.ToLower(name)))
	}
	return "lowerUTF8(event) IN (" + strings.Join(quoted, ", ") + ")"
}

// property is SQL for the property with the first of the names that an event has, whatever its case, spaces and
// underscores. The order of an event's properties plays no part, since it depends on which have columns.
func property(names ...string) string {
	const named = "nullIf(arrayMax(arrayFilter((text, name) -> name = '%s', mapValues(props), names)), '')"
	return "trimBoth(coalesce(" + joinOver(names, named, ", ") + ", ''))"
}
