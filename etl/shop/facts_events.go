package shop

import (
	"fmt"

	"footfall/store/schema"
)

// sentOnce is SQL for the copied events that meet a condition, without those that were sent again later. Equal lines
// at one instant are numbered, so that all of them count, and of each number the earliest is kept. A payment that
// has no id stays too. After a pause of most of a week it is a renewal, and before that it is doubtful.
func sentOnce(condition, currency string) string {
	const same = "order_id, content, currency"
	return `(
		SELECT *, ifNull(dateDiff('second', sent_before, time), 0) AS pause,
			ifNull(sent_before > time - INTERVAL 6 DAY, false) AS doubtful
		FROM (
			SELECT *, lagInFrame(toNullable(time)) OVER (
				PARTITION BY ` + same + `, copy ORDER BY time, seq ROWS 1 PRECEDING) AS sent_before
			FROM (
				SELECT *, if(whole, 1, row_number() OVER (PARTITION BY ` + same + `, instant ORDER BY time, seq)) AS copy
				FROM (
					SELECT * REPLACE (if(currency = '', ` + currency + `, currency) AS currency) FROM order_events
					WHERE ` + condition + ` AND ${scope order_id})))
		WHERE sent_before IS NULL OR may_recur)`
}

var (
	sentOrders = sentOnce("kind = 'order'", "$currency")
	// A shop's export has all lines of an order, whatever else has been sent about it.
	sentLines = sentOnce(fmt.Sprintf(`kind = 'order' AND (%s OR order_id NOT IN (
		SELECT order_id FROM order_events WHERE %[1]s AND ${scope order_id}))`, isExported("id")), "$currency")
	// A payment without a currency is in its order's.
	sentMoney = sentOnce("kind != 'order'", "''")
)

// eventOrders builds orders from the copy of the order, payment and refund events.
// Lines of one order in different currencies make an order for each, so that no amount mixes them.
var eventOrders = &family{
	key:    "order_id",
	tables: tableOrders.tables,
	keys:   "SELECT order_id AS id FROM order_events",
	stale:  map[string]string{"order_events": "SELECT id FROM $due"},
	facts: []fact{
		{"order_facts", `
			SELECT e.placed AS time, ${day time} AS day,
				${from e order_id,currency,user,buyer_id,payment_way,amount,unpriced,props}, $buyer,
				` + qualified("e", schema.Dimensions) + `, e.region AS province, e.amount AS original_amount,
				multiIf(e.cancelled IS NOT NULL AND e.stage NOT IN ('cancelled', 'refunded'), 'cancelled',
					e.stated != '', e.stated, refunded_at IS NOT NULL, '1006', paid_at IS NOT NULL, '1002',
					'1001') AS status,
				coalesce(p.paid, if(e.repaid OR e.stage = 'refunded' OR e.cancelled IS NULL AND (
					e.stage IN ('paid', 'finished', 'refund_requested') OR e.stated ILIKE 'partial%paid'
					OR e.stage = '' AND e.paid IS NOT NULL), ifNull(e.paid, e.placed), NULL)) AS paid_at,
				paid_at AS callback_at, e.cancelled AS cancelled_at,
				coalesce(p.refunded, if(e.repaid OR e.stage = 'refunded', coalesce(e.returned, e.cancelled, paid_at),
					NULL)) AS refunded_at
			FROM (
				SELECT order_id, currency, min(v.time) AS placed,
					ifNull(max(v.order_total), sum(ifNull(v.value, 0))) AS amount,
					count(v.value) + count(v.order_total) = 0 AS unpriced,
					argMaxIf(toString(v.status), (v.time, v.seq), v.status != '') AS stated,
					` + schema.OrderStages.SQL("stated", "''") + ` AS stage, countIf(v.refunded > 0) > 0 AS repaid,
					min(v.paid_at) AS paid, min(v.cancelled_at) AS cancelled, min(v.refunded_at) AS returned,
					` + earliest(append([]string{"user", "buyer_id", "payment_way", "props"}, schema.Dimensions...)) + `
				FROM ` + sentOrders + ` AS v GROUP BY order_id, currency
			) AS e
			LEFT JOIN (
				SELECT order_id, minIf(toNullable(time), kind = 'payment') AS paid, minIf(toNullable(time),
					kind = 'refund') AS refunded
				FROM order_events WHERE kind != 'order' AND ${scope order_id} GROUP BY order_id
			) AS p ON p.order_id = e.order_id`},
		{"line_facts", `
			SELECT ${from o day,time,buyer,buyer_id}, $context,
				${from d id,order_id,currency,sku_id,sku,spu,brand,category1,category2,category3},
				${from d firsts,units,amount,unpriced,props}, d.amount AS original_amount,
				ifNull(o.callback_at, toDateTime64(0, 3, 'UTC')) AS paid_time, if(o.callback_at IS NULL, toDate(0),
					${day paid_time}) AS paid_day
			FROM ` + withFirsts(`
				SELECT if(length(lines) > 1, concat(e.id, '-', toString(nth)), e.id) AS id, order_id, currency,
					line.1 AS sku_id, line.2 AS sku, line.3 AS spu, line.4 AS brand, line.5 AS category1,
					line.6 AS category2, line.7 AS category3, line.8 AS units,
					if(length(lines) = 1, coalesce(line.9, value), line.9) AS known, ifNull(known, 0) AS amount,
					known IS NULL AS unpriced, mapUpdate(e.props, line.10) AS props
				FROM `+sentLines+` AS e ARRAY JOIN lines AS line, arrayEnumerate(lines) AS nth`,
			"id", "units", "amount", "unpriced", "props") + ` AS d
			JOIN $orders AS o ON o.order_id = d.order_id AND o.currency = d.currency`},
		// An event with neither a value nor products stands for the rest of its order. A doubtful payment is an
		// instalment if the order still owes it, give or take a cent each. Retries come soonest, so they are judged last.
		{"payment_facts", `
			SELECT ${from p day,time,kind,order_id}, p.fact_id AS id, p.time AS created_at, true AS closed,
				$context, if(o.order_id != '', o.buyer_id, p.buyer_id) AS buyer_id, $buyer, p.payment_way AS payment_type,
					if(length(p.lines) = 1, p.lines[1].1, '') AS sku_id, if(length(p.lines) = 1, p.lines[1].2, '') AS sku,
				multiIf(p.currency != '' AND (p.value IS NOT NULL OR o.order_id = ''), p.currency,
					o.order_id != '', o.currency, $currency) AS currency,
				ifNull(p.value, if(p.whole, greatest(o.amount - p.in_parts, 0), 0)) AS amount,
				p.value IS NULL AND (o.order_id = '' OR o.unpriced OR NOT p.whole) AS unpriced,
				mapUpdate(o.props, p.props) AS props
			FROM (
				SELECT *, sumIf(ifNull(value, 0), NOT doubtful) OVER (PARTITION BY order_id, kind) AS in_parts
				FROM ` + sentMoney + `) AS p
			LEFT JOIN (SELECT * FROM $orders ORDER BY time, currency LIMIT 1 BY order_id) AS o
				ON o.order_id = p.order_id
			QUALIFY NOT p.doubtful OR currency = o.currency AND o.amount >= sum(amount - toDecimal64(0.01, 2)) OVER (
				PARTITION BY p.order_id, p.kind, currency ORDER BY p.doubtful, p.pause DESC, p.time, p.seq
				ROWS UNBOUNDED PRECEDING)`},
		// Where no event tells of an order's payment or refund, what the order says of itself does.
		{"payment_facts", `
			SELECT assumeNotNull(if(kind = 'payment', o.callback_at, o.refunded_at)) AS time, ${day time} AS day, kind,
				o.order_id AS id, ${from o order_id,buyer,buyer_id,currency,props}, $context, time AS created_at,
				true AS closed, o.payment_way AS payment_type,
				ifNull(multiIf(kind = 'refund' AND s.repaid > 0, s.repaid, o.unpriced, NULL,
					kind = 'refund', if(o.status ILIKE 'partial%', NULL, o.amount),
					o.status ILIKE 'partial%paid', o.amount - s.owed, o.amount) AS known, 0) AS amount,
				known IS NULL AS unpriced
			FROM (
				SELECT order_id, groupUniqArray(toString(v.kind)) AS sent, max(v.outstanding) AS owed,
					ifNull(if(count(v.order_total) > 0, max(v.refunded), sum(v.refunded)), 0) AS repaid
				FROM order_events AS v WHERE ${scope order_id} AND order_id IN (
					SELECT order_id FROM order_events WHERE status != '' OR refunded > 0 OR paid_at IS NOT NULL)
				GROUP BY order_id
			) AS s
			JOIN (SELECT * FROM $orders WHERE callback_at IS NOT NULL ORDER BY time, currency LIMIT 1 BY order_id) AS o
				ON o.order_id = s.order_id
			ARRAY JOIN ['payment', 'refund'] AS kind
			WHERE NOT has(s.sent, kind) AND (kind = 'payment' OR o.refunded_at IS NOT NULL)`},
		{"orphan_facts", `
			SELECT concat(kind, ' events') AS source, order_id, count() AS rows FROM order_events
			WHERE kind != 'order' AND ${scope order_id} AND order_id NOT IN (SELECT order_id FROM $orders)
				GROUP BY kind, order_id`},
	},
}

// earliest is SQL for the columns as an order's first event has them.
func earliest(columns []string) string {
	return joinOver(columns, "argMin(v.%s, v.place) AS %[1]s", ", ")
}
