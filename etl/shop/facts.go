package shop

import (
	"fmt"
	"os"
	"strings"

	"footfall/store"
	"footfall/store/schema"
)

// scope gives the condition that a key, such as an order's id, is among those being built.
type scope func(key string) string

// fact is a query whose columns are named after those of the fact table that it fills.
type fact struct{ table, sql string }

// expand fills in the SQL of a fact:
//
//	$NAME          the merged rows of a business table, all of them or as family.rows narrows them
//	${orphans T}   the merged rows of the table T whose order is unknown
//	${readings T}  the readings of the table T whose ids are being built
//	$currency      the currency of amounts that name none
//	${day X}       the local day of the time X
//	${scope X}     the condition that the key X is being built
//	${from A X,Y}  A.X AS X, A.Y AS Y
//
// and each of the fragments, which may use these in turn.
func (b builder) expand(sql string, within scope) string {
	return os.Expand(sql, func(name string) string {
		verb, argument, _ := strings.Cut(name, " ")
		switch t := tableNamed(name); {
		case t != nil:
			return b.rows(b.shop, t, within)
		case verb == "orphans":
			return tableNamed(argument).mergedByOrder(b.shop, b.expand("$orphaned", within))
		case verb == "readings":
			return b.shop.Readings(tableNamed(argument).raw(), within("id"))
		case verb == "currency":
			return fmt.Sprintf("unhex('%x')", b.shop.Currency)
		case verb == "day":
			return b.LocalDaySQL(argument)
		case verb == "scope":
			return within(argument)
		case verb == "from":
			alias, columns, _ := strings.Cut(argument, " ")
			return qualified(alias, strings.Split(columns, ","))
		}
		return b.expand(fragments[name], within)
	})
}

func qualified(alias string, columns []string) string {
	var list []string
	for _, name := range columns {
		list = append(list, fmt.Sprintf("%s.%s AS %[2]s", alias, name))
	}
	return strings.Join(list, ", ")
}

// orderContext lists what lines and payments take over from their order, besides its buyer.
var orderContext = append([]string{"user", "status", "province", "payment_way", "gender", "user_level"},
	schema.Dimensions...)

var fragments = map[string]string{
	"context":    qualified("o", orderContext),
	"dimensions": strings.Join(schema.Dimensions, ", "),
	"buyer":      "if(buyer_id = '', 0, xxh3(buyer_id)) AS buyer",
	// Orders are built first, so the other facts can read them.
	"orders":   "(SELECT * FROM order_facts_next WHERE ${scope order_id})",
	"orphaned": "${scope order_id} AND order_id NOT IN (SELECT order_id FROM $orders)",
	"products": `(
		SELECT k.id AS id, toLowCardinality(k.sku_name) AS sku, toLowCardinality(p.spu_name) AS spu,
			toLowCardinality(b.tm_name) AS brand,
			toLowCardinality(c1.name) AS category1, toLowCardinality(c2.name) AS category2,
				toLowCardinality(c3.name) AS category3
		FROM $sku_info AS k
		LEFT JOIN $spu_info AS p ON p.id = k.spu_id
		LEFT JOIN $base_trademark AS b ON b.id = if(k.tm_id != '', k.tm_id, p.tm_id)
		LEFT JOIN $base_category3 AS c3 ON c3.id = if(k.category3_id != '', k.category3_id, p.category3_id)
		LEFT JOIN $base_category2 AS c2 ON c2.id = c3.category2_id
		LEFT JOIN $base_category1 AS c1 ON c1.id = c2.category1_id)`,
}

// withFirsts adds the column firsts to SQL for lines, which has order_id, currency, the columns in store.OrderedOnce
// and the others named. Gathering each order's lines in an array does in one pass what would take a sort for each bit.
func withFirsts(lines string, others ...string) string {
	var gathered, spread, bits []string
	for _, name := range append(others, store.OrderedOnce...) {
		gathered = append(gathered, fmt.Sprintf("groupArray(tuple(%s)) AS all_%[1]s", name))
		spread = append(spread, fmt.Sprintf("all_%s.1 AS %[1]s", name))
	}
	for bit, name := range store.OrderedOnce {
		spread = append(spread, fmt.Sprintf("arrayEnumerateUniq(all_%s.1) AS nth_%[1]s", name))
		bits = append(bits, fmt.Sprintf("(nth_%s = 1) * %d", name, 1<<bit))
	}
	return fmt.Sprintf(`(
		SELECT order_id, currency, %s, %s AS firsts
		FROM (SELECT order_id, currency, %s FROM (%s) GROUP BY order_id, currency) ARRAY JOIN %s)`,
		strings.Join(append(others, store.OrderedOnce...), ", "), strings.Join(bits, " + "),
		strings.Join(gathered, ", "), lines, strings.Join(spread, ", "))
}
