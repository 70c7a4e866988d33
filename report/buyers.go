package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// buyerFacts has a row for everything that the shop knows a buyer to have done.
const buyerFacts = `
	SELECT buyer, buyer_id, toNullable(day) AS ordered_on, amount AS ordered FROM order_facts
	UNION ALL SELECT buyer, buyer_id, NULL, 0 FROM line_facts
	UNION ALL SELECT buyer, buyer_id, NULL, 0 FROM payment_facts
	UNION ALL SELECT buyer, buyer_id, NULL, 0 FROM coupon_facts
	UNION ALL SELECT buyer, buyer_id, NULL, 0 FROM action_facts`

// chosenBuyersSQL describes the buyers in the table chosen. Some have no events, and some nothing else.
func chosenBuyersSQL(ids store.BuyerIDs) string {
	return `
		SELECT buyer, any(buyer_id) AS name, min(ordered_on) AS first_order, max(ordered_on) AS last_order,
			count(ordered_on) AS orders, sum(ordered) AS spent, max(seen_on) AS last_day
		FROM (
			SELECT *, CAST(NULL AS Nullable(Date)) AS seen_on FROM (` + buyerFacts + `) WHERE buyer IN chosen
			UNION ALL SELECT xxh3(` + ids.SQL() + `) AS buyer, any(` + ids.SQL() + `), NULL, 0, max(day) FROM events WHERE buyer IN chosen GROUP BY buyer
		) GROUP BY buyer`
}

func listBuyers(ctx context.Context, q *Query, buyers store.Members) (*Table, error) {
	shop, err := q.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	columns, amount := []Column{
		{Name: "buyer", Label: "Buyer", Type: Text, Key: true},
		{Name: "last_day", Label: "Last seen", Type: Date, Help: "The day of the latest event. Empty for a buyer without events."},
		{Name: "first_order", Label: "First order", Type: Date},
		{Name: "last_order", Label: "Last order", Type: Date},
		{Name: "orders", Label: "Orders", Type: Integer, Help: "Orders placed, over all time."},
	}, ""
	if len(shop.Currencies) <= 1 && !shop.Unpriced {
		columns, amount = append(columns, Column{Name: "amount", Label: "Ordered", Type: Money, Help: "The value of those orders."}), ", spent"
	}
	return q.SelectPage(withChosen(ctx, buyers.Keys), columns,
		"SELECT name, last_day, first_order, last_order, orders"+amount+", buyer FROM ("+chosenBuyersSQL(buyers.Buyers)+")",
		"last_order DESC NULLS LAST, orders DESC, buyer")
}

// matchingBuyers keeps the buyers in the query's segments. Other filters look at the users whose events name them.
func matchingBuyers(ctx context.Context, q *Query, buyers store.Members) (keys []uint64, err error) {
	ids, condition := buyers.Buyers, q.BuyersInSegments(buyers.Buyers)
	if filters := slices.DeleteFunc(slices.Clone(q.Filters), func(f Filter) bool { return f.membership != nil }); len(filters) > 0 {
		condition += " AND buyer IN (" + ids.BuyersSQL(usersPassing(filters)) + ")"
	}
	if q.Given("q") {
		condition += " AND (" + q.holdsTyped("buyer_id") + " OR buyer IN (" + ids.BuyersSQL(q.usersFound()) + "))"
	}
	sql := "SELECT groupArray(buyer) FROM (SELECT buyer, name AS buyer_id FROM (" + chosenBuyersSQL(ids) + ")) WHERE " + condition
	err = q.Project.DB.Scan(withChosen(ctx, buyers.Keys), sql, q.Args(), &keys)
	return keys, err
}

// BuyersInSegments is InSegments for a row with a buyer_id. A buyer is in a segment of users if a member's events name them.
func (q *Query) BuyersInSegments(ids store.BuyerIDs) string {
	conditions := []string{"1"}
	for _, m := range q.memberships {
		var buyers []string
		for i, segment := range m.segments {
			if segment.Buyers != "" {
				buyers = append(buyers, segment.KeysSQL())
			} else {
				buyers = append(buyers, ids.BuyersSQL(m.selections[i]))
			}
		}
		conditions = append(conditions, m.signed("xxh3(buyer_id) IN ("+strings.Join(buyers, " UNION ALL ")+")"))
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}

// savedBuyers returns the members of the first segment of buyers that a filter asks for, if there is one.
func (q *Query) savedBuyers(ctx context.Context) (buyers store.Members, err error) {
	for _, m := range q.memberships {
		if segment := m.segments[0]; !m.negated && len(m.segments) == 1 && segment.Buyers != "" {
			buyers.Buyers = segment.Buyers
			buyers.Keys, err = q.selectUsers(ctx, segment.KeysSQL())
			break
		}
	}
	return buyers, err
}

// readBuyer gathers the events of every user who used the account, except those under another account.
func readBuyer(ctx context.Context, q *Query) (*Person, error) {
	shop, err := q.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	key := schema.Key(q.Text("buyer"))
	p := &Person{ID: q.Text("buyer"), First: map[string]string{}, events: "0", visits: "0", orders: fmt.Sprint("buyer = ", key)}
	p.bought = "user = 0 AND " + p.orders
	var users []uint64
	var days []uint16
	own := fmt.Sprintf("(account = '' OR xxh3(account) = %d)", key)
	err = q.Project.DB.Scan(ctx, fmt.Sprintf("SELECT arraySort(groupUniqArray(user)), arraySort(groupUniqArray(toUInt16(day))) FROM events WHERE user IN (%s) AND %s",
		shop.BuyerIDs().UsersSQL(fmt.Sprintf("SELECT toUInt64(%d)", key)), own), nil, &users, &days)
	if err != nil {
		return nil, err
	}
	if len(users) == 0 {
		return p, p.readOrders(ctx, q)
	}
	p.visits = fmt.Sprintf("user IN %s AND day IN (%s)", clickhouse.NumberList(users), dayList(days))
	p.events = p.visits + " AND " + own
	err = p.readEvents(ctx, q, days)
	p.ID = q.Text("buyer")
	return p, err
}

// readOrders is all that there is to read about a buyer without events.
func (p *Person) readOrders(ctx context.Context, q *Query) error {
	var facts uint64
	err := q.Project.DB.Scan(ctx, "SELECT count(), count(ordered_on) FROM ("+buyerFacts+") WHERE "+p.orders, nil, &facts, &p.Orders)
	if err == nil && facts == 0 {
		return Invalid("buyer", "nobody has the id %q", p.ID)
	}
	return err
}
