package commerce_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// sale is an event with a value in whole units, or none for 0, and properties as pairs.
func sale(at, user, name string, value int64, props ...string) schema.Event {
	e := schema.Event{Time: storetest.At(at), User: user, Name: name, Value: value * 1e6, HasValue: value != 0, Item: "pen"}
	for ; len(props) > 0; props = props[2:] {
		e.Props = append(e.Props, schema.Prop{Name: props[0], Value: props[1]})
	}
	return e
}

func TestOrdersFromEvents(t *testing.T) {
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p,
		sale("2025-02-28 23:59:00", "ann", "purchase", 10, "order_id", "A", "brand", "Ink"),
		sale("2025-03-01 00:01:00", "ann", "Order Completed", 5, "Order ID", "A", "brand", "Ink", "quantity", "3"),
		sale("2025-03-01 10:00:00", "bob", "order", 7), sale("2025-03-01 10:00:00", "bob", "order", 7),
		sale("2025-03-01 11:00:00", "cy", "booking", 100))
	expect(t, p, "orders", "orders,buyers,amount,paid_amount", "3,2,29.00,null")
	expect(t, p, "products", "brand,orders,units,amount", "Ink,1,4,15.00", ",2,2,14.00")
	expect(t, p, "repurchase by=none", "buyers,repeat_buyers", "2,1")

	// A server reports the payment twice, without user or value, and a late line moves the order to January.
	late := storetest.Insert(t, p,
		sale("2025-03-02 10:00:00", "", "payment", 0, "order_id", "A"), sale("2025-03-02 10:00:09", "", "payment", 0, "order_id", "A"),
		sale("2025-03-03 10:00:00", "", "refund", 4, "order_id", "A"), sale("2025-01-31 10:00:00", "ann", "purchase", 1, "order_id", "A"))
	expect(t, p, "orders days=40 interval=month", "orders,amount,payments,paid_amount,refunded_amount", "1,16.00,0,0.00,0.00", "0,0.00,0,0.00,0.00", "2,14.00,1,16.00,4.00")
	expect(t, p, "order-flow days=40 filter=order:eq:A", "paid,closed_on", "2025-03-02T10:00:00Z,2025-03-03")
	expect(t, p, "revenue days=40 interval=none", "users,buyers,revenue_per_user,ordered_per_user", "3,2,5.33,10.00")

	require.NoError(t, p.Write(t.Context(), func(ctx context.Context, w *store.Writer) error { return w.Undo(ctx, []uint64{late.Number}) }))
	require.NoError(t, derive.RunDerivations(t.Context(), p))
	expect(t, p, "orders days=90", "orders,amount,payments", "3,29.00,null")

	require.NoError(t, shop.SetOrderEvents(t.Context(), p, []string{"Booking", "it's"}))
	expect(t, p, "orders", "orders,amount", "1,100.00")

	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{"order_info.csv": "id,total_amount,create_time\n1,5,2025-03-01\n"}))
	storetest.Insert(t, p, sale("2025-03-01 12:00:00", "cy", "booking", 100))
	expect(t, p, "orders", "orders,amount", "1,5.00")
}

func TestOrdersWithoutValuesHaveNoAmounts(t *testing.T) {
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p, sale("2025-03-01 10:00:00", "ann", "purchase", 0))
	askEverything(t, p)
	require.Contains(t, expect(t, p, "orders", "orders,amount,discount", "1,null,null").Meta.Notes[0], "No order has a value")
	expect(t, p, "products", "orders,units,amount", "1,1,null")
	expect(t, p, "customers", "orders,amount,frequency,value", "1,null,1,null")
	expect(t, p, "order-flow", "amount", "null")
	expect(t, p, "revenue", "orders,amount,ordered_per_user", "1,null,null")

	storetest.Insert(t, p, sale("2025-03-01 11:00:00", "ann", "purchase", 5))
	expect(t, p, "orders", "orders,amount", "2,5.00")
}

func TestCurrenciesAreNeverAdded(t *testing.T) {
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p,
		sale("2025-03-01 10:00:00", "ann", "purchase", 10, "currency", "eur", "order_id", "A"),
		sale("2025-03-01 11:00:00", "ann", "purchase", 900, "currency", "JPY"), sale("2025-03-01 12:00:00", "", "payment", 10, "order_id", "A"))
	askEverything(t, p)
	expect(t, p, "orders", "currency,amount,paid_amount", "JPY,900.00,0.00", "EUR,10.00,10.00")
	expect(t, p, "products by=sku", "sku,currency,amount", "pen,JPY,900.00", "pen,EUR,10.00")
	expect(t, p, "customers", "buyer,currency,amount", "ann,JPY,900.00", "ann,EUR,10.00")
	expect(t, p, "summary", "user,currency,amount_all,sessions_all", "ann,JPY,900.00,0", "ann,EUR,10.00,0", "ann,,0.00,2")
	expect(t, p, "revenue", "currency,users,ordered_per_user", "EUR,1,10.00", "JPY,1,900.00")
}
