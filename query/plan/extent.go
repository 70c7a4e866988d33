package plan

import (
	"cmp"
	"context"
	"fmt"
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

// The last day is cut short if it is silent for its last half hour or more, while each of the days before it, up to
// seven and at least two, had usualRows after that time. Chance or a quiet weekday does not do that.
const (
	usualRows     = 20
	shortestBreak = 30 * time.Minute
)

const datedRows = `(
	SELECT day, time FROM events WHERE NOT passive UNION ALL SELECT day, time FROM order_facts
	UNION ALL SELECT day, time FROM payment_facts)`

// breaksOff returns the moment after the latest data if the last day is cut short, and otherwise the zero time.
func (e Extent) breaksOff(ctx context.Context, project *store.Project) (time.Time, error) {
	first := max(e.First, e.Last-7)
	if e.Last-first < 2 {
		return time.Time{}, nil
	}
	return clickhouse.Cached(project.DB, fmt.Sprint("break in ", e.Last), func() (none time.Time, _ error) {
		var latest time.Time
		err := project.DB.Scan(ctx, "SELECT max(time) FROM "+datedRows+" WHERE day = "+e.Last.SQL(), nil, &latest)
		latest = latest.In(project.Location)
		if err != nil || calendar.DayOf(latest) != e.Last ||
			(e.Last+1).Start(project.Location).Sub(latest) < shortestBreak {
			return none, err
		}
		var usualDays int64
		err = project.DB.Scan(ctx, fmt.Sprintf(`
			SELECT toInt64(count()) FROM (
				SELECT day FROM %s WHERE day >= %s AND day < %s
					AND toUnixTimestamp64Milli(time) + (%[3]s - day) * 86400000 > %d
				GROUP BY day HAVING count() >= %d)`,
			datedRows, first.SQL(), e.Last.SQL(), latest.UnixMilli(), usualRows), nil, &usualDays)
		if err != nil || usualDays < int64(e.Last-first) {
			return none, err
		}
		return latest.Add(time.Millisecond), nil
	})
}
