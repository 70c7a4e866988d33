package shop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/etl/format"
	"footfall/etl/overlap"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// ExportsDerivation lets the latest state of an exported order be the one that counts. Each export gives the order
// the same event id, so the store keeps the state that came first and holds back the others.
var ExportsDerivation = store.Derivation{Name: "order_exports", Every: 5 * time.Second, Run: updateExportedOrders}

func isExported(id string) string { return "startsWith(" + id + ", '" + format.ExportedOrder + "')" }

// orderState is an order as one export has it.
type orderState struct {
	store.EventRef
	Key  uint64 `ch:"event_key"`
	Held bool   `ch:"held"`
	// Batch is the order of loading, and Reach the time of the export's last order.
	Batch uint64 `ch:"batch"`
	Reach int64  `ch:"reach"`
	// Refunded and Progress only grow as time goes on.
	Refunded float64 `ch:"refunded"`
	Progress uint8   `ch:"progress"`
	Content  uint64  `ch:"content"`
	Place    uint64  `ch:"place"`
	// Bare says that its rows have neither a total nor a status, as an order's later rows may not.
	Bare  bool    `ch:"bare"`
	Total float64 `ch:"total"`
	// Items stands for the products of its rows, and Listed adds up their amounts.
	Items  []uint64 `ch:"items"`
	Listed float64  `ch:"listed"`
}

// placeSQL tells an event of a file from all others.
const placeSQL = "cityHash64(source, seq)"

const exportsNote = "order exports"

// exportProgress says which held orders have been judged, and has the places of those that are further parts.
type exportProgress struct {
	Held  uint64   `json:"held"`
	Parts []uint64 `json:"parts"`
}

// supersedes reports whether a state is newer than one that was loaded before it. An export does not say when it was
// made, but one that reaches further is the later one, and otherwise the order that has come further is.
func (s orderState) supersedes(earlier orderState) bool {
	if s.Bare != earlier.Bare {
		return earlier.Bare
	}
	progress := cmp.Or(cmp.Compare(s.Refunded, earlier.Refunded), cmp.Compare(s.Progress, earlier.Progress))
	return s.Reach > earlier.Reach || progress >= 0
}

func updateExportedOrders(ctx context.Context, project *store.Project) error {
	var seen exportProgress
	held, err := heldOrdersDigest(ctx, project.DB)
	if err == nil {
		err = project.ReadShopNote(ctx, exportsNote, &seen)
	}
	if err != nil || held == seen.Held {
		return err
	}
	return project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		hold, release, parts, err := findUpdates(ctx, w.DB)
		if err == nil {
			err = w.Hold(ctx, hold)
		}
		if err == nil {
			err = w.Release(ctx, release)
		}
		if err == nil {
			held, err = heldOrdersDigest(ctx, w.DB)
		}
		if err != nil {
			return err
		}
		return project.WriteShopNote(ctx, exportsNote, exportProgress{held, parts})
	})
}

// heldOrdersDigest changes whenever a load, an undo or an interrupted update may have left the wrong state counting.
func heldOrdersDigest(ctx context.Context, db *clickhouse.Database) (digest uint64, err error) {
	err = db.Scan(ctx, "SELECT sum(cityHash64(source, seq, batch, moved)) FROM held_events WHERE "+
		isExported("event_id"), nil, &digest)
	return digest, err
}

func findUpdates(
	ctx context.Context, db *clickhouse.Database,
) (hold, release []store.EventRef, parts []uint64, err error) {
	states, err := readOrderStates(ctx, db)
	for len(states) > 0 {
		size := slices.IndexFunc(states, func(s orderState) bool {
			return s.Key != states[0].Key || s.Time-states[0].Time > (24*time.Hour).Milliseconds()
		})
		if size < 0 {
			size = len(states)
		}
		same := states[:size]
		states = states[size:]
		latest := latestState(same)
		parts = append(parts, furtherParts(latest, same)...)
		for _, s := range same {
			if s.Place == latest.Place && s.Held {
				release = append(release, s.EventRef)
			} else if s.Place != latest.Place && !s.Held {
				hold = append(hold, s.EventRef)
			}
		}
	}
	for _, events := range [][]store.EventRef{hold, release} { // each statement then reads few days
		slices.SortFunc(events, func(a, b store.EventRef) int { return cmp.Compare(a.Time, b.Time) })
	}
	return hold, release, parts, err
}

// latestState prefers, among equal states, the one that counts already.
func latestState(states []orderState) orderState {
	slices.SortFunc(states, func(a, b orderState) int {
		return cmp.Or(cmp.Compare(a.Batch, b.Batch), cmp.Compare(a.Reach, b.Reach), cmp.Compare(a.Seq, b.Seq))
	})
	latest := states[0]
	for _, s := range states[1:] {
		if s.supersedes(latest) {
			latest = s
		}
	}
	if i := slices.IndexFunc(states, func(s orderState) bool { return !s.Held && s.Content == latest.Content }); i >= 0 {
		return states[i]
	}
	return latest
}

// readOrderStates lists, by id and time, the states of the orders of which some are held but not replaced.
func readOrderStates(ctx context.Context, db *clickhouse.Database) ([]orderState, error) {
	replaced, err := overlap.ReplacedSQL(ctx, db)
	if err != nil {
		return nil, err
	}
	held := "FROM held_events WHERE " + isExported("event_id") + " AND NOT (" + replaced + ")"
	const columns = "event_key, source, seq, toUnixTimestamp64Milli(time) AS at, batch, value, " +
		store.SenderSQL + " AS sender"
	return clickhouse.Select[orderState](ctx, db, fmt.Sprintf(`
		WITH arrayFilter(line -> mapContains(line, 'sku') AND NOT mapContains(line, 'name'), -- not packed into one row
			JSONExtract(own['products'], 'Array(Map(String, String))')) AS lines
		SELECT event_key, source, seq, at, held, batch, reach,
			abs(toFloat64OrZero(own['refunded_amount'])) AS refunded,
			toUInt8(multiIf(lower(own['order_status']) = 'failed', 0, (%s AS stage) = 'refunded', 5,
				own['cancelled_at'] != '', 4, indexOf(['paid', 'finished', 'refund_requested', 'cancelled'], stage)
			)) AS progress,
			cityHash64(ifNull(toString(value), ''), at, sender, toString(mapSort(own))) AS content, %s AS place,
			toBool(own['order_total'] = '' AND own['order_status'] = '') AS bare,
			toFloat64OrZero(own['order_total']) AS total,
			arrayMap(line -> cityHash64(line['sku'], line['product_name']), lines) AS items,
			arraySum(line -> toFloat64OrZero(line['line_total']), lines) AS listed
		FROM (
			SELECT %s, true AS held, CAST(other_props AS Map(String, String)) AS own %s
			UNION ALL SELECT %[3]s, false, CAST(props AS Map(String, String)) FROM events
				WHERE event_key IN (SELECT event_key %[4]s)
		) AS states
		LEFT JOIN (SELECT source, max(last_time) AS reach FROM spans GROUP BY source) AS files USING source
		ORDER BY event_key, at`, schema.OrderStages.SQL("own['order_status']", "''"), placeSQL, columns, held))
}
