package shop

import (
	"fmt"
	"slices"
	"strings"

	"footfall/store"
	"footfall/store/schema"
)

var orderParts = []string{"order_detail", "order_status_log", "order_detail_activity", "order_detail_coupon",
	"payment_info", "refund_payment"}

// tableOrders builds orders, and all that belongs to them, from business tables.
// Every join is a left join to one row per key, so money is neither dropped nor multiplied.
var tableOrders = &family{
	key:    "order_id",
	tables: []string{"order_facts", "line_facts", "payment_facts", "orphan_facts"},
	keys:   "SELECT id FROM shop_order_info",
	stale:  staleOrders(),
	rows: func(shop store.Shop, t *table, within scope) string {
		switch {
		case t.name == "order_info":
			return t.merged(shop, within("id"), ownMilestones())
		case t.name == "user_info":
			return t.merged(shop, "id IN (SELECT user_id FROM shop_order_info WHERE "+within("id")+")")
		case t.belongsToOrder():
			return t.mergedByOrder(shop, within("order_id"))
		}
		return t.merged(shop, "1")
	},
	facts: append([]fact{
		{"order_facts", `
			SELECT assumeNotNull(coalesce(i.create_time, l.placed)) AS time, ${day time} AS day, i.id AS order_id,
				i.user_id AS buyer_id, $buyer, i.order_status AS status, i.payment_way AS payment_way,
				if(p.name != '', p.name, i.province_id) AS province, p.area_code AS region, ${from u gender,user_level},
				ifNull(i.total_amount, 0) AS amount, i.total_amount IS NULL AS unpriced,
				ifNull(i.activity_reduce_amount, 0) + ifNull(i.coupon_reduce_amount, 0) AS discount,
				ifNull(i.original_total_amount, amount + discount) AS original_amount,
				coalesce(l.paid, c.earliest, i.paid) AS paid_at, coalesce(l.cancelled, i.cancelled) AS cancelled_at,
				coalesce(l.finished, i.finished) AS finished_at, coalesce(l.refund_requested,
					i.refund_requested) AS refund_requested_at,
				coalesce(l.refunded, i.refunded) AS refunded_at, i.expire_time AS expires_at, c.earliest AS callback_at
			FROM $order_info AS i
			LEFT JOIN (SELECT order_id, ` + loggedMilestones() + ` FROM $order_status_log AS s GROUP BY order_id) AS l
				ON l.order_id = i.id
			LEFT JOIN (SELECT order_id, min(callback_time) AS earliest FROM $payment_info
				WHERE ` + notFailed("payment_status") + ` GROUP BY order_id) AS c ON c.order_id = i.id
			LEFT JOIN $base_province AS p ON p.id = i.province_id
			LEFT JOIN $user_info AS u ON u.id = i.user_id
			WHERE coalesce(i.create_time, l.placed) IS NOT NULL`},
		{"line_facts", `
			SELECT if(o.order_id != '', o.time, ifNull(d.create_time, o.time)) AS time, ${day time} AS day, $context,
				${from o buyer,buyer_id},
				${from d id,order_id,sku_id,sku,spu,brand,category1,category2,category3,firsts,source_type},
				a.activity AS activity, a.rule AS rule, c.coupon_id AS coupon_id, c.coupon AS coupon,
				ifNull(d.sku_num, 1) AS units,
				ifNull(d.split_activity_amount, 0) AS activity_discount, ifNull(d.split_coupon_amount,
					0) AS coupon_discount,
				coalesce(d.split_total_amount, d.listed - activity_discount - coupon_discount, 0) AS amount,
				d.split_total_amount IS NULL AND d.listed IS NULL AS unpriced,
				ifNull(d.listed, amount + activity_discount + coupon_discount) AS original_amount,
				ifNull(o.callback_at, toDateTime64(0, 3, 'UTC')) AS paid_time, if(o.callback_at IS NULL, toDate(0),
					${day paid_time}) AS paid_day
			FROM ` + withFirsts(`
				SELECT ${from n id,order_id,sku_id,sku_num,create_time,source_type},
					${from n split_total_amount,split_activity_amount,split_coupon_amount},
					accurateCastOrNull(toDecimal128(n.order_price, 6) * ifNull(n.sku_num, 1),
						'Decimal(18, 6)') AS listed,
					'' AS currency, multiIf(k.sku != '', k.sku, n.sku_name != '', n.sku_name, n.sku_id) AS sku,
						${from k spu,brand,category1,category2,category3}
				FROM $order_detail AS n LEFT JOIN $products AS k ON k.id = n.sku_id`,
			"id", "listed", "sku_num", "create_time", "source_type", "split_total_amount", "split_activity_amount",
			"split_coupon_amount") + ` AS d
			LEFT JOIN $orders AS o ON o.order_id = d.order_id
			LEFT JOIN (
				SELECT ${from link order_id,order_detail_id}, if(n.activity_name != '', n.activity_name,
					link.activity_id) AS activity, link.activity_rule_id AS rule
				FROM $order_detail_activity AS link LEFT JOIN $activity_info AS n ON n.id = link.activity_id
				WHERE link.activity_id != '' ORDER BY length(link.id) DESC, link.id DESC LIMIT 1 BY order_id,
					order_detail_id
			) AS a ON a.order_id = d.order_id AND a.order_detail_id = d.id
			LEFT JOIN (
				SELECT ${from link order_id,order_detail_id,coupon_id}, if(n.coupon_name != '', n.coupon_name,
					link.coupon_id) AS coupon
				FROM $order_detail_coupon AS link LEFT JOIN $coupon_info AS n ON n.id = link.coupon_id
				WHERE link.coupon_id != '' ORDER BY length(link.id) DESC, link.id DESC LIMIT 1 BY order_id,
					order_detail_id
			) AS c ON c.order_id = d.order_id AND c.order_detail_id = d.id
			WHERE o.order_id != '' OR d.create_time IS NOT NULL`},
		{"payment_facts", `
			SELECT assumeNotNull(coalesce(p.callback_time, p.create_time)) AS time, ${day time} AS day, $context,
				if(o.buyer_id != '', o.buyer_id, p.user_id) AS buyer_id, $buyer,
					${from p kind,id,order_id,payment_type,payment_status,sku_id},
				if(k.sku_name != '', k.sku_name, p.sku_id) AS sku, p.create_time AS created_at,
				p.callback_time IS NOT NULL AND ` + notFailed("p.payment_status") + ` AS closed,
				ifNull(p.total_amount, 0) AS amount, p.total_amount IS NULL AS unpriced
			FROM (
				SELECT 'payment' AS kind, id, order_id, user_id, '' AS sku_id, payment_type, payment_status,
					total_amount, create_time, callback_time FROM $payment_info
				UNION ALL
				SELECT 'refund', id, order_id, '', sku_id, payment_type, refund_status, abs(total_amount),
					create_time, callback_time FROM $refund_payment
			) AS p
			LEFT JOIN $orders AS o ON o.order_id = p.order_id
			LEFT JOIN $sku_info AS k ON k.id = p.sku_id
			WHERE coalesce(p.callback_time, p.create_time) IS NOT NULL`},
	}, orphans()),
}

// notFailed is the condition that a status does not deny that money moved. An unknown one leaves it to the callback.
func notFailed(status string) string {
	return schema.MoneyStatuses.SQL(status, "''") + " != '" + schema.MoneyNotMoved + "'"
}

func (t *table) belongsToOrder() bool { return slices.Contains(orderParts, t.name) }

// orphans counts the rows whose order is unknown, and the orders that no version gives a time.
func orphans() fact {
	parts := []string{`
		SELECT 'order_info' AS source, id, id AS order_id FROM ${readings order_info}`}
	for _, name := range orderParts {
		parts = append(parts, fmt.Sprintf("SELECT '%s', id, order_id FROM ${orphans %[1]s}", name))
	}
	return fact{"orphan_facts", `
		SELECT source, order_id, uniqExact(id) AS rows FROM (` + strings.Join(parts, " UNION ALL ") + `)
		WHERE $orphaned GROUP BY source, order_id`}
}

// staleOrders gives, for each business table, SQL for the orders that its due rows bear on.
func staleOrders() map[string]string {
	stale := map[string]string{
		"order_info":    "SELECT id FROM $due",
		"user_info":     "SELECT id FROM shop_order_info WHERE user_id IN $due",
		"base_province": "SELECT id FROM shop_order_info WHERE province_id IN $due",
		"activity_info": "SELECT order_id FROM shop_order_detail_activity WHERE activity_id IN $due",
		"coupon_info":   "SELECT order_id FROM shop_order_detail_coupon WHERE coupon_id IN $due",
	}
	for _, name := range orderParts {
		stale[name] = "SELECT order_id FROM shop_" + name + " WHERE id IN $due"
	}
	for name, skus := range staleProducts {
		stale[name] = fmt.Sprintf(`SELECT order_id FROM shop_order_detail WHERE sku_id IN (%s)
			UNION ALL SELECT order_id FROM shop_refund_payment WHERE sku_id IN (%[1]s)`, skus)
	}
	return stale
}

// staleProducts gives, for each table of the catalogue, SQL for the SKUs that its due rows may describe.
var staleProducts = map[string]string{
	"sku_info":       "SELECT id FROM $due",
	"spu_info":       "SELECT id FROM shop_sku_info WHERE spu_id IN $due",
	"base_trademark": skusWith("tm_id"),
	"base_category1": "SELECT id FROM shop_sku_info",
	"base_category2": "SELECT id FROM shop_sku_info",
	"base_category3": skusWith("category3_id"),
}

// skusWith selects the SKUs that refer to a due row in a column of their own or of their product.
func skusWith(column string) string {
	return fmt.Sprintf(`SELECT id FROM shop_sku_info
		WHERE %s IN $due OR spu_id IN (SELECT id FROM shop_spu_info WHERE %[1]s IN $due)`, column)
}
