package plan

import (
	"fmt"
	"strings"

	"footfall/store"
)

// Source is a set of rows that have a day and a time.
type Source struct {
	// rows is a table or a subquery, in which $account names whoever did an event.
	rows string
	// moment names the time by which the rows count, where that is not their own.
	moment string
	// facts come from the shop, and keep their properties in one map.
	facts bool
	// Priced rows have a currency, and Anonymous ones a user and no buyer.
	Priced, Anonymous bool
}

// placeSQL orders events, and the sessions that begin with them.
const placeSQL = "bitShiftLeft(toUInt128(toUnixTimestamp64Milli(time)), 64) + seq"

// The sources that come from logs.
var (
	Events      = &Source{rows: "events", Anonymous: true}
	AllSessions = &Source{rows: "sessions", Anonymous: true}
	DailyUsers  = &Source{rows: "user_days", Anonymous: true}
	// BuyerEvents has the event, its item as sku_id, and its buyer_id.
	BuyerEvents = &Source{rows: "(SELECT day, time, event, $account AS buyer_id, item AS sku_id FROM events)"}
	// BuyerSessions has a session once for each account that one of its events names.
	BuyerSessions = &Source{rows: `(
		SELECT DISTINCT s.day AS day, s.time AS time, s.user AS user, s.seq AS seq, e.buyer_id AS buyer_id
		FROM (
			SELECT user, session, (` + placeSQL + `) AS place, $account AS buyer_id FROM events
			WHERE user != 0 AND buyer_id != '' AND NOT passive
		) AS e
		ASOF JOIN (SELECT day, time, seq, user, session, (` + placeSQL + `) AS place FROM sessions) AS s
			ON s.user = e.user AND s.session = e.session AND e.place >= s.place)`}
)

// The sources that come from the shop.
var (
	Orders     = &Source{rows: "order_facts", facts: true, Priced: true}
	OrderLines = &Source{rows: "line_facts", facts: true, Priced: true}
	// PaidLines count on the day of their order's first payment.
	PaidLines = &Source{
		rows:  "(SELECT * REPLACE (paid_day AS day, paid_time AS time) FROM line_facts WHERE paid_day > toDate(0))",
		facts: true, Priced: true,
	}
	// Payments holds refunds too, and Actions carts, favourites, reviews and refund requests. Each has a kind.
	Payments = &Source{rows: "payment_facts", facts: true, Priced: true}
	Actions  = &Source{rows: "action_facts", facts: true}
	Coupons  = &Source{rows: "coupon_facts", facts: true}
)

// FromLogs reports whether the rows come from events, and not from the shop.
func (s *Source) FromLogs() bool { return !s.facts }

// Where returns the source's rows that meet a condition.
func (s *Source) Where(condition string) *Source {
	narrowed := *s
	narrowed.rows = "(SELECT * FROM " + s.rows + " WHERE " + condition + ")"
	return &narrowed
}

// At returns the source's rows that have a time in a column, dated by that time.
func (s *Source) At(moment string) *Source {
	dated := *s
	dated.moment = moment
	return &dated
}

// Rows is a source as the subject of a FROM.
func (p *Plan) Rows(s *Source) string {
	rows := strings.ReplaceAll(s.rows, "$account", p.buyers.SQL())
	if s.moment == "" {
		return rows
	}
	moment := "assumeNotNull(" + s.moment + ")"
	return fmt.Sprintf("(SELECT * REPLACE (%s AS time, %s AS day) FROM %s WHERE %s IS NOT NULL)",
		moment, p.Project.LocalDaySQL(moment), rows, s.moment)
}

// SKUNames is SQL for the id and the latest name of each SKU.
func SKUNames(shop store.Shop) string {
	sold := `SELECT toString(sku_id) AS id, toString(sku) AS text, toUInt128(0) AS version
		FROM line_facts GROUP BY sku_id, sku`
	if shop.Has("sku_info.sku_name") {
		sold += " UNION ALL SELECT id, sku_name, version + 1 FROM " + shop.Readings("shop_sku_info", "1") +
			" WHERE sku_name != '' AND NOT replaced"
	}
	return "SELECT id, argMax(text, (version, text)) AS name FROM (" + sold + ") GROUP BY id"
}

// ProvinceNames is SQL for the code and the name of each province of the business tables.
func ProvinceNames(shop store.Shop) string {
	return `
		SELECT argMaxIf(area_code, version, area_code != '') AS code, argMaxIf(name, version, name != '') AS province
		FROM ` + shop.Readings("shop_base_province", "1") + " WHERE NOT replaced GROUP BY id HAVING code != '' ORDER BY id"
}
