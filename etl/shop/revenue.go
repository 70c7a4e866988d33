package shop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/etl/format"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// Programs often tell Mixpanel or Amplitude of one sale twice, and nothing ties the two events together. Neither tool
// adds them up: Amplitude counts the events that have its properties of revenue, and Mixpanel one kind of event.

var (
	purchaseEvents = []string{"purchase", "order", "Order Completed", "Completed Order"}
	refundEvents   = []string{"refund", "Order Refunded"}
	// mixpanelSources are ranked: the charges of its revenue report, a program's own events, and the purchases that
	// its SDKs collect by themselves.
	mixpanelSources = [][]string{{"$transaction"}, purchaseEvents, {"$ae_iap"}}
	// amplitudeCopies are what Amplitude attaches to an event with revenue.
	amplitudeCopies = []string{"verified_revenue", "unverified_revenue"}
)

// hasRevenueSQL writes the dollars of $revenue and $price so that os.Expand leaves them.
const hasRevenueSQL = `(value IS NOT NULL AND hasAny(mapKeys(props), ['\x24revenue', '\x24price']))`

// fromToolSQL is the condition that an event came from a tool's export or from its SDKs.
func fromToolSQL(tool *format.Vendor) string {
	return fmt.Sprintf("source IN (SELECT source FROM spans WHERE format = '%s' UNION ALL SELECT toUInt64(%d))",
		tool.Name, schema.Key(format.LiveSource+tool.Name))
}

// findRevenueEvents lists the events in which the two tools have revenue on some days.
func findRevenueEvents(ctx context.Context, db *clickhouse.Database, days string) ([]store.RevenueEvent, error) {
	return clickhouse.Select[store.RevenueEvent](ctx, db, fmt.Sprintf(`
		SELECT if(%[1]s, '%[2]s', '%[3]s') AS tool, min(toString(event)) AS name, toInt32(min(day)) AS first_day
		FROM events PREWHERE %[4]s AND (%[1]s OR %[5]s) AND value IS NOT NULL
		WHERE if(%[1]s, %[6]s AND NOT %[7]s, %[8]s) GROUP BY tool, lowerUTF8(event)`,
		fromToolSQL(format.Amplitude), format.Amplitude.Name, format.Mixpanel.Name, days, fromToolSQL(format.Mixpanel),
		hasRevenueSQL, isNamedSQL(slices.Concat(refundEvents, amplitudeCopies, []string{"payment"})),
		isNamedSQL(slices.Concat(mixpanelSources...))))
}

// followRevenueEvents reads only what has changed, unless an event has left its first day.
func followRevenueEvents(
	ctx context.Context, db *clickhouse.Database, known []store.RevenueEvent, changes store.Changes, all bool,
) (found []store.RevenueEvent, err error) {
	days := changes.Rewritten
	switch {
	case all:
	case len(days) > 0:
		found, err = findRevenueEvents(ctx, db, "day IN "+clickhouse.NumberList(changes.Changed))
	case len(changes.Added) > 0:
		found, err = findRevenueEvents(ctx, db, changes.AddedSQL())
	}
	for _, e := range known {
		switch i := slices.IndexFunc(found, e.Is); {
		case !slices.Contains(days, calendar.Day(e.Day)) && i < 0:
			found = append(found, e)
		case !slices.Contains(days, calendar.Day(e.Day)):
			found[i] = e
		case i < 0:
			all = true
		}
	}
	if all && err == nil {
		found, err = findRevenueEvents(ctx, db, "1")
	}
	slices.SortFunc(found, func(a, b store.RevenueEvent) int { return cmp.Compare(a.Tool+a.Name, b.Tool+b.Name) })
	return found, err
}

// revenueNames lists the events in which a tool has revenue, as far as they are among some names.
func revenueNames(shop store.Shop, tool *format.Vendor, among []string) (names []string) {
	for _, e := range shop.RevenueEvents {
		if e.Tool == tool.Name && (among == nil || hasName(among, e.Name)) {
			names = append(names, e.Name)
		}
	}
	return names
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// mixpanelRanks lists those of mixpanelSources that have revenue and are chosen as orders.
func mixpanelRanks(shop store.Shop) (ranks []int) {
	chosen := revenueNames(shop, format.Mixpanel, OrderEvents(shop))
	for rank, names := range mixpanelSources {
		if slices.ContainsFunc(names, func(name string) bool { return hasName(chosen, name) }) {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// isRevenueSQL is the condition that an event is not one which its own tool would leave out of the revenue.
func isRevenueSQL(shop store.Shop) string {
	conditions := []string{"1"}
	if revenueNames(shop, format.Amplitude, OrderEvents(shop)) != nil {
		conditions = append(conditions, fmt.Sprintf("NOT (%s AND %s AND NOT %s)", fromToolSQL(format.Amplitude),
			isNamedSQL(append(usualOrders(shop), refundEvents...)), hasRevenueSQL))
	}
	if ranks := mixpanelRanks(shop); ranks != nil {
		others := slices.Concat(slices.Delete(slices.Clone(mixpanelSources), ranks[0], ranks[0]+1)...)
		if ranks[0] == 0 { // a negative charge is the refund
			others = append(others, refundEvents...)
		}
		conditions = append(conditions, fmt.Sprintf("NOT (%s AND %s)", fromToolSQL(format.Mixpanel), isNamedSQL(others)))
	}
	return strings.Join(conditions, " AND ")
}
