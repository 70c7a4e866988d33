package shop

import (
	"footfall/store/schema"
)

// sentOnce is SQL for the lines of orders, without those that were sent again later. Equal lines at one instant are
// numbered, so that all of them count, and of each number the earliest is kept.
const sentOnce = `(
	SELECT *, row_number() OVER (PARTITION BY ` + sameLine + `, time ORDER BY seq) AS copy
	FROM (
		SELECT * REPLACE (if(currency = '', $currency, currency) AS currency) FROM order_events
		WHERE kind = 'order' AND ${scope order_id})
	ORDER BY time, seq LIMIT 1 BY ` + sameLine + `, copy)`

const sameLine = "order_id, item, value, units, currency, brand, category"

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
				multiIf(p.refunded IS NOT NULL, '1006', p.paid IS NOT NULL, '1002', '1001') AS status,
				p.paid AS paid_at, p.paid AS callback_at, p.refunded AS refunded_at
			FROM (
				SELECT order_id, currency, min(v.time) AS placed, sum(ifNull(v.value, 0)) AS amount,
					count(v.value) = 0 AS unpriced,
					` + earliest(append([]string{"user", "buyer_id", "payment_way", "props"}, schema.Dimensions...)) + `
				FROM ` + sentOnce + ` AS v GROUP BY order_id, currency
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
				SELECT id, order_id, currency, item AS sku_id, item AS sku, item AS spu, brand, category AS category1,
					'' AS category2, '' AS category3,
					units, ifNull(value, 0) AS amount, value IS NULL AS unpriced, props
				FROM `+sentOnce, "id", "units", "amount", "unpriced", "props") + ` AS d
			JOIN $orders AS o ON o.order_id = d.order_id AND o.currency = d.currency`},
		// An event without a value stands for its whole order, so only the first such event counts.
		{"payment_facts", `
			SELECT ${from p day,time,kind,id,order_id}, p.time AS created_at, true AS closed, $context,
				if(o.order_id != '', o.buyer_id, p.buyer_id) AS buyer_id, $buyer, p.payment_way AS payment_type,
					p.item AS sku_id, p.item AS sku,
				multiIf(p.currency != '' AND (p.value IS NOT NULL OR o.order_id = ''), p.currency,
					o.order_id != '', o.currency, $currency) AS currency,
				ifNull(if(p.kind = 'refund', abs(p.value), p.value), o.amount) AS amount,
				p.value IS NULL AND (o.order_id = '' OR o.unpriced) AS unpriced,
				mapUpdate(o.props, p.props) AS props
			FROM (
				SELECT * FROM order_events WHERE kind != 'order' AND ${scope order_id}
				ORDER BY time, seq LIMIT 1 BY kind, order_id, if(value IS NULL, '', id)
			) AS p
			LEFT JOIN (SELECT * FROM $orders ORDER BY time, currency LIMIT 1 BY order_id) AS o
				ON o.order_id = p.order_id`},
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
