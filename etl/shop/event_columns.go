package shop

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"footfall/etl/format"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// orderCopier writes the SQL that copies events into order_events.
type orderCopier struct {
	shop store.Shop
	// parts are the held events that have more lines of exported orders.
	parts []uint64
}

const (
	// fromOrderFile is the condition that an event is a row of a file of orders, in which nothing is sent again.
	fromOrderFile = "source IN (SELECT source FROM spans WHERE format = '" + format.Orders + "')"
	digestSQL     = "cityHash64(time, seq, source, user, event, batch, " + fromOrderFile + ")"
)

// isCopiedSQL is the condition that an event is an order, a payment or a refund.
func (c orderCopier) isCopiedSQL() string {
	names := append(slices.Clone(OrderEvents(c.shop)), "payment", "refund")
	if hasName(names, "Order Completed") {
		names = append(names, "Order Refunded")
	}
	return isNamedSQL(names) + " AND " + isRevenueSQL(c.shop)
}

func isNamedSQL(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, fmt.Sprintf("unhex('%x')", strings.ToLower(name)))
	}
	return "lowerUTF8(event) IN (" + strings.Join(quoted, ", ") + ")"
}

// selectSQL selects the rows of order_events on some days.
//
// An event is usual unless it is an order under a name of the project's own, which says nothing of what its other
// properties mean. It is whole if it stands for all of its order, and so counts once even at one instant. Its content
// is the same when it is sent again. The lines of one refund, as of a credit note, share their fact_id.
//
// In the SQL, ${text M a b} is the first of those keys in the map M, ${number M a b} reads it as a number and
// ${time M a} as a time, and ${keyed M} is the map with keys in lower case and without punctuation.
func (c orderCopier) selectSQL(days string) string {
	source, further := "events AS e", "[]"
	if len(c.parts) > 0 {
		source, further = fmt.Sprintf(`events AS e LEFT JOIN (
			SELECT event_key AS continued, groupArrayArray(JSONExtract(other_props['products'], $list_type)) AS further
			FROM held_events WHERE %s IN %s GROUP BY continued) AS parts ON continued = e.event_key`,
			placeSQL, clickhouse.NumberList(c.parts)), "further"
	}
	return os.Expand(`
		SELECT day, time, seq, place, kind, id, if(named_order != '', named_order, id) AS order_id, user, buyer_id,
			if(kind = 'refund', abs(amount), amount) AS value, lines, currency, payment_way, $dimensions, digest,
			unlisted AS props,
			${number stated ordertotal} AS order_total, ${number stated outstandingbalance} AS outstanding,
			toLowCardinality(${text stated orderstatus}) AS status, abs(${number stated refundedamount}) AS refunded,
			${time stated paidat} AS paid_at, ${time stated cancelledat} AS cancelled_at,
			${time stated refundedat} AS refunded_at, instant,
			if(kind = 'order', listed, amount IS NULL AND NOT listed) AS whole,
			kind = 'payment' AND NOT whole AND money_id = '' AND event_id = '' AS may_recur,
			multiIf(kind != 'refund', id, money_id != '', money_id,
				instant = 0 AND named_order != '', concat(named_order, ' ', toString(day)), id) AS fact_id,
			if(kind != 'order' AND whole, cityHash64(kind), cityHash64(kind, ifNull(toString(value), ''), reference,
				toString(arrayMap(l -> (l.1, l.2, l.4, l.5, l.8), lines)))) AS content
		FROM (
			SELECT *, notEmpty(products) AS listed,
				toLowCardinality(multiIf(ordered AND NOT (usual AND ifNull(amount, 0) < 0), 'order',
					lower(event) = 'payment', 'payment', 'refund')) AS kind,
				if(listed, arrayMap((p, own) -> $listed_line, arrayMap(own -> ${keyed own}, products), products),
					[$single_line]) AS lines,
				coalesce(sent, if(usual, ${number k value revenue total amount}, NULL),
					if(arrayExists(l -> l.9 IS NOT NULL, lines),
						accurateCastOrNull(arraySum(l -> ifNull(l.9, 0), lines), 'Decimal(18, 6)'), NULL)) AS amount,
				if(usual, ${text k orderid transactionid}, ${text k orderid}) AS named_order,
				ifNull(nullIf(${text k refundid paymentid chargeid transactionid}, named_order), '') AS money_id,
				if(kind = 'order', ${text k lineid lineitemid}, if(money_id != '', money_id,
					concat(event_id, ' ', ${text k reason refundreason}, ' ', payment_way))) AS reference,
				mapFilter((name, text) -> usual AND kind = 'order', k) AS stated,
				toLowCardinality(upper(${text k currency})) AS currency,
				toLowCardinality(${text k paymentmethod paymentway}) AS payment_way
			FROM (
				SELECT day, time, seq, bitNot(precedence) AS place, event, event_id, user, item, value AS sent,
					if(event_id != '', event_id, lower(hex(cityHash64(time, seq, source, item)))) AS id,
					if(account != '', account, user_id) AS buyer_id, $dimensions, $digest AS digest,
					if($from_file, 0, toUnixTimestamp64Milli(time)) AS instant,
					$ordered AS ordered, NOT ordered OR $usual AS usual, ${keyed e.props} AS k,
					arrayFirst(text -> startsWith(text, '['), [$lists]) AS list,
					arrayFilter(own -> notEmpty(own), arrayConcat(JSONExtract(list, $list_type), $further)) AS products,
					mapFilter((name, text) -> empty(products) OR text != list, e.props) AS unlisted
				FROM $source WHERE $days AND $copied)
			WHERE ordered OR `+mayHaveMoved+`)`,
		eventParts{
			"dimensions": fragments["dimensions"], "digest": digestSQL, "days": days, "copied": c.isCopiedSQL(),
			"from_file": fromOrderFile, "ordered": isNamedSQL(OrderEvents(c.shop)),
			"usual": isNamedSQL(usualOrders(c.shop)), "source": source, "further": further,
			"list_type": "'Array(Map(String, String))'",
			"lists":     joinOver(productLists, "k['%s']", ", "), "listed_line": listedLine, "single_line": singleLine,
		}.expand)
}

// mayHaveMoved is false for a payment or a refund that has failed or is pending.
var mayHaveMoved = schema.MoneyStatuses.SQL("${text k paymentstatus refundstatus status}", "''") +
	" != '" + schema.MoneyNotMoved + "'"

// productLists names the properties that may hold an order's products.
var productLists = []string{"products", "items", "lineitems", "cart", "cartitems", "ecommerce.items"}

// A line is a tuple of its SKU's id, SKU, product, brand, three categories, units, amount and own properties.
const (
	listedLine = `(
		${text p productid itemid skuid sku id name productname itemname title},
		${text p sku productid itemid skuid id name productname itemname title},
		${text p name productname itemname title sku productid itemid skuid id},
		${text p brand itembrand productbrand vendor}, ${text p category itemcategory productcategory},
		${text p category2 itemcategory2}, ${text p category3 itemcategory3},
		ifNull(${number p quantity qty units}, 1),
		coalesce(${number p itemrevenue itemrefund linetotal total}, accurateCastOrNull(
			toDecimal128(${number p price unitprice itemprice}, 6) * ifNull(${number p quantity qty units}, 1),
			'Decimal(18, 6)'), ${number p revenue amount value}),
		own)`
	singleLine = `(
		item, item, if(usual AND ${text k productname itemname} != '', ${text k productname itemname}, item),
		${text k brand}, ${text k category}, '', '', ifNull(${number k quantity units}, 1),
		CAST(NULL AS Nullable(Decimal(18, 6))), CAST(map() AS Map(String, String)))`
)

type eventParts map[string]string

func (parts eventParts) expand(name string) string {
	words := strings.Fields(name)
	switch words[0] {
	case "keyed":
		// Sorted, since the order of an event's properties depends on which have columns.
		// GA4 and scripts have words for no value.
		return fmt.Sprintf(`mapSort((name, text) -> text, mapFilter(
			(name, text) -> text NOT IN ('', '(not set)', 'undefined', 'null'),
			mapApply((name, text) -> (lower(replaceRegexpAll(name, '[ _$-]', '')), trimBoth(text)), %s)))`, words[1])
	case "text":
		return "coalesce(" + joinOver(words[2:], "nullIf("+words[1]+"['%s'], '')", ", ") + ", '')"
	case "time":
		return fmt.Sprintf("parseDateTime64BestEffortOrNull(%s['%s'], 3, 'UTC')", words[1], words[2])
	case "number":
		return "coalesce(" + joinOver(words[2:], "toDecimal64OrNull("+words[1]+"['%s'], 6)", ", ") + ")"
	}
	return os.Expand(parts[name], parts.expand)
}
