package shop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
)

// eventProgress says how far order_events agrees with events.
type eventProgress struct {
	Change uint64 `json:"change"`
	// Query is the hash of the SQL that made the copy.
	Query uint64 `json:"query"`
}

// copyOrderEvents brings order_events up to date on the days that changed, and marks the orders on them as due.
// The narrow copy lets an order's lines and payments be found on any day without reading all events.
func copyOrderEvents(ctx context.Context, project *store.Project, shop *store.Shop) error {
	var progress eventProgress
	var exports exportProgress
	err := errors.Join(project.ReadShopNote(ctx, "events", &progress), project.ReadShopNote(ctx, exportsNote, &exports))
	if err != nil {
		return err
	}
	changes, err := project.ReadChanges(ctx, progress.Change)
	if err == nil {
		err = noteRevenue(ctx, project, shop, changes, progress.Query == 0)
	}
	if err != nil {
		return err
	}
	copier, changed := orderCopier{*shop, exports.Parts}, "1"
	next := eventProgress{Change: changes.Latest, Query: xxh3.HashString(copier.selectSQL("1"))}
	switch {
	case next.Query != progress.Query:
		err = discardCopy(ctx, project.DB)
	case len(changes.Changed) == 0:
		return nil
	default:
		changed, err = copier.changedDays(ctx, project.DB, changes)
	}
	if err == nil && changed != "" {
		err = copier.copyDays(ctx, project, changed)
	}
	if err != nil {
		return err
	}
	return project.WriteShopNote(ctx, "events", next)
}

// changedDays is the condition for the days on which an order's event may have changed, and empty if there are none.
func (c orderCopier) changedDays(ctx context.Context, db *clickhouse.Database, changes store.Changes) (string, error) {
	sql := "SELECT day FROM events WHERE " + changes.AddedSQL() + " AND " + c.isCopiedSQL()
	copied, err := hasOrderEvents(ctx, db)
	if copied && len(changes.Moved) > 0 {
		sql += fmt.Sprintf(` UNION ALL SELECT day FROM order_events
			WHERE user IN (SELECT previous FROM owners WHERE batch > %d)`, changes.Since)
	}
	var days []time.Time
	if err == nil {
		err = db.Scan(ctx, "SELECT groupUniqArray(day) FROM ("+sql+")", nil, &days)
	}
	if len(days)+len(changes.Rewritten) == 0 {
		return "", err
	}
	return "day IN " + clickhouse.NumberList(append(calendar.DaysOf(days), changes.Rewritten...)), err
}

func noteRevenue(ctx context.Context, project *store.Project, shop *store.Shop, changes store.Changes, all bool) error {
	found, err := followRevenueEvents(ctx, project.DB, shop.RevenueEvents, changes, all)
	if err != nil {
		return err
	}
	before := *shop
	shop.RevenueEvents = found
	shop.RivalRevenue = len(mixpanelRanks(*shop)) > 1
	if shop.RivalRevenue == before.RivalRevenue && slices.Equal(found, before.RevenueEvents) {
		return nil
	}
	return project.SaveShop(ctx, *shop)
}

func (c orderCopier) copyDays(ctx context.Context, project *store.Project, changed string) error {
	copied, err := hasOrderEvents(ctx, project.DB)
	if err != nil {
		return err
	}
	sides := fmt.Sprintf("SELECT day, %s AS digest, 1 AS sign FROM events WHERE %s AND %s",
		digestSQL, changed, c.isCopiedSQL())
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
	return c.replaceDays(ctx, project, "day IN "+clickhouse.NumberList(days), copied)
}

// replaceDays stages the new rows first: events may arrive meanwhile, and the copy must hold none whose order is not
// due.
func (c orderCopier) replaceDays(ctx context.Context, project *store.Project, days string, hasCopy bool) error {
	statements := []string{
		"CREATE OR REPLACE TABLE order_events_next AS order_events",
		"INSERT INTO order_events_next " + c.selectSQL(days),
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
	if exists, err := hasOrderEvents(ctx, db); err != nil || exists {
		return err
	}
	return db.Exec(ctx, "CREATE TABLE order_events ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY day "+
		durable+" EMPTY AS "+orderCopier{}.selectSQL("1"))
}

func hasOrderEvents(ctx context.Context, db *clickhouse.Database) (bool, error) {
	var exists uint8
	err := db.Scan(ctx, "EXISTS TABLE order_events", nil, &exists)
	return exists == 1, err
}

// discardCopy makes way for a copy with other columns or other events. No migration can, as most projects lack it.
func discardCopy(ctx context.Context, db *clickhouse.Database) error {
	if exists, err := hasOrderEvents(ctx, db); err != nil || !exists {
		return err
	}
	if err := markAllDue(ctx, db); err != nil {
		return err
	}
	return dropOrderEvents(ctx, db)
}

// dropOrderEvents removes the copy once order tables have taken over, as nothing keeps it in step any more.
func dropOrderEvents(ctx context.Context, db *clickhouse.Database) error {
	return db.Exec(ctx, "DROP TABLE IF EXISTS order_events")
}
