package shop

import (
	"context"
	"fmt"

	"footfall/store/clickhouse"
)

// chargeEvents are those in which Amplitude and Mixpanel keep revenue. Programs often send one beside their own event
// for the same sale. The later in this list says more about it.
var chargeEvents = []string{"revenue_amount", "$transaction", "$ae_iap"}

// Two events of a user's day tell of one sale if they are this many seconds apart at most.
const (
	sameSaleSeconds   = 30
	sameAmountSeconds = 600
)

// eachSaleOnce narrows SQL for the rows of order_events on some days to the event that says most about each sale or
// refund: the program's own if it has an amount, or else the charge.
func eachSaleOnce(ctx context.Context, db *clickhouse.Database, rows, days string) (string, error) {
	charges := fmt.Sprintf("FROM events WHERE %s AND %s", days, isNamedSQL(chargeEvents))
	var found uint64
	if err := db.Scan(ctx, "SELECT count() FROM (SELECT 1 "+charges+" LIMIT 1)", nil, &found); err != nil || found == 0 {
		return rows, err
	}
	bestWithin := func(seconds int, same string) string {
		return fmt.Sprintf(`max(rank) OVER (PARTITION BY %s ORDER BY toUnixTimestamp(time)
			RANGE BETWEEN %d PRECEDING AND %[2]d FOLLOWING)`, same, seconds)
	}
	return fmt.Sprintf(`
		SELECT sales.* FROM (%[1]s) AS sales
		LEFT ANTI JOIN (
			SELECT digest AS twin FROM (
				SELECT digest, rank, greatest(%[2]s, %[3]s) AS best FROM (
					SELECT day, time, user, kind, value, digest,
						multiIf(charge > 0, charge, value IS NULL, 0, %[4]d) AS rank
					FROM (%[1]s) AS own
					LEFT JOIN (
						SELECT DISTINCT %[5]s AS charged, indexOf([%[6]s], lower(event)) AS charge %[7]s
					) AS charges ON charged = digest
					WHERE user != 0))
			WHERE rank < best AND (rank > 0 OR best < %[4]d)
		) AS twins ON twin = sales.digest`,
		rows, bestWithin(sameSaleSeconds, "user, day, kind"), bestWithin(sameAmountSeconds, "user, day, kind, value"),
		len(chargeEvents)+1, digestSQL, joinOver(chargeEvents, "'%s'", ", "), charges), nil
}
