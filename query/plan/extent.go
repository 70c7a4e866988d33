package plan

import (
	"cmp"
	"context"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
)

// Extent says what data a project has.
type Extent struct {
	// First and Last are the days of the earliest and the latest data, and 0 without any.
	First, Last   calendar.Day
	HasKnownUsers bool
	HasOrders     bool
	// HasPassive is false for a project that has never had a passive event.
	HasPassive bool
}

// Empty reports whether nothing has been loaded.
func (e Extent) Empty() bool { return e.Last == 0 }

// ReadExtent costs at most one query, which the parts' headers answer.
func ReadExtent(ctx context.Context, project *store.Project) (Extent, error) {
	return clickhouse.Cached(project.DB, "extent", func() (Extent, error) { return queryExtent(ctx, project) })
}

func queryExtent(ctx context.Context, project *store.Project) (Extent, error) {
	var extent Extent
	err := project.DB.Each(ctx, `
		SELECT 'events', min(day), max(day), assumeNotNull((SELECT count() FROM known_users)),
			toBool(`+store.HasPassiveSQL+`) FROM events
		UNION ALL SELECT 'orders', min(day), max(day), toUInt64(0), false FROM order_facts
		UNION ALL SELECT 'payments', min(day), max(day), toUInt64(0), false FROM payment_facts
	`, nil, func(row clickhouse.Row) error {
		var source string
		var first, last time.Time
		var knownUsers uint64
		var passive bool
		if err := row.Scan(&source, &first, &last, &knownUsers, &passive); err != nil {
			return err
		}
		extent.HasKnownUsers = extent.HasKnownUsers || knownUsers > 0
		extent.HasPassive = extent.HasPassive || passive
		if first, last := calendar.DayOf(first), calendar.DayOf(last); last > 0 {
			extent.First, extent.Last = min(cmp.Or(extent.First, first), first), max(extent.Last, last)
			extent.HasOrders = extent.HasOrders || source == "orders"
		}
		return nil
	})
	return extent, err
}
