package shop

import (
	"slices"

	"footfall/store"
)

var actionTables = []string{"coupon_use", "cart_info", "favor_info", "comment_info", "order_refund_info"}

// actions builds the facts that stand by themselves, whatever becomes of an order.
// Rows of different tables that share an id are built together, which does no harm.
var actions = &family{
	key:    "id",
	tables: []string{"coupon_facts", "action_facts"},
	keys:   unionOver(actionTables, "SELECT id FROM shop_%s"),
	stale:  staleActions(),
	rows: func(shop store.Shop, t *table, within scope) string {
		if slices.Contains(actionTables, t.name) {
			return t.merged(shop, within("id"))
		}
		return t.merged(shop, "1")
	},
	facts: []fact{
		{"coupon_facts", `
			SELECT assumeNotNull(coalesce(u.get_time, u.using_time, u.used_time)) AS time, ${day time} AS day,
				${from u id,order_id,coupon_id}, u.user_id AS buyer_id, $buyer, u.coupon_status AS status,
				if(c.coupon_name != '', c.coupon_name, u.coupon_id) AS coupon,
				u.get_time AS claimed_at, u.using_time AS ordered_at, u.used_time AS used_at,
					u.expire_time AS expires_at
			FROM $coupon_use AS u LEFT JOIN $coupon_info AS c ON c.id = u.coupon_id
			WHERE coalesce(u.get_time, u.using_time, u.used_time) IS NOT NULL`},
		{"action_facts", `
			SELECT assumeNotNull(a.create_time) AS time, ${day time} AS day,
				${from a kind,id,order_id,sku_id,code,units,amount,ended_at},
				a.user_id AS buyer_id, $buyer, if(k.sku != '', k.sku, a.sku_id) AS sku, k.brand AS brand
			FROM (
				SELECT 'cart' AS kind, id, user_id, sku_id, create_time, '' AS order_id, source_type AS code,
					sku_num AS units, cart_price AS amount, order_time AS ended_at FROM $cart_info
				UNION ALL SELECT 'favourite', id, user_id, sku_id, create_time, '', '', NULL, NULL, cancel_time
					FROM $favor_info
				UNION ALL SELECT 'review', id, user_id, sku_id, create_time, order_id, appraise, NULL, NULL, NULL
					FROM $comment_info
				UNION ALL SELECT 'refund_request', id, user_id, sku_id, create_time, order_id, refund_reason_type,
					refund_num, abs(refund_amount), NULL
					FROM $order_refund_info
			) AS a LEFT JOIN $products AS k ON k.id = a.sku_id
			WHERE a.create_time IS NOT NULL`},
	},
}

func staleActions() map[string]string {
	stale := map[string]string{"coupon_info": "SELECT id FROM shop_coupon_use WHERE coupon_id IN $due"}
	for _, name := range actionTables {
		stale[name] = "SELECT id FROM $due"
	}
	for name, skus := range staleProducts {
		stale[name] = unionOver(actionTables[1:], "SELECT id FROM shop_%s WHERE sku_id IN ("+skus+")")
	}
	return stale
}
