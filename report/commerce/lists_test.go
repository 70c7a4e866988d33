package commerce_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/etl/shop"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMoneyThatIsSentAgainCountsOnce(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	var events []schema.Event
	for _, order := range []string{"again", "amounts", "at once", "ids", "references", "retried"} {
		events = append(events, sale("2025-03-01 09:00:00", "ann", "purchase", 100, "order_id", order))
	}
	for i, at := range []string{"2025-03-01 10:00:00", "2025-03-02 10:00:20"} {
		withID := sale(at, "", "refund", 10, "order_id", "ids")
		retried := sale(at, "", "refund", 10, "order_id", "retried", "refund_id", "r1")
		withID.ID, retried.ID = at, "retry "+at
		events = append(events, withID, retried,
			sale(at, "", "payment", 100, "order_id", "again", "attempt", at),
			sale(at, "", "refund", int64(10-20*i), "order_id", "again"),
			sale(at, "", "refund", int64(10+i), "order_id", "amounts"),
			sale(at, "", "refund", 10, "order_id", "at once"), sale(at, "", "refund", 10, "order_id", "at once"),
			sale(at, "", "payment", 50, "order_id", "references", "transaction_id", at),
			sale(at, "", "refund", 10, "order_id", "references", "Refund ID", at))
	}
	storetest.Insert(t, p, events...)
	expect(t, p, "orders by=order sort=order", "order,payments,paid_amount,refunds,refunded_amount",
		"again,1,100.00,1,10.00", "amounts,0,0.00,2,21.00", "at once,0,0.00,2,20.00", "ids,0,0.00,2,20.00",
		"references,2,100.00,2,20.00", "retried,0,0.00,1,10.00")
}

func TestEqualPaymentsWeeksApartAreInstalments(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	var events []schema.Event
	for _, at := range []string{"2025-03-01 10:00:00", "2025-03-08 09:00:00", "2025-03-09 09:00:00"} {
		events = append(events, sale(at, "ann", "purchase", 100, "order_id", "A"),
			sale(at, "", "payment", 50, "order_id", "A"), sale(at, "", "payment", 1, "order_id", "A", "payment_id", "p"))
	}
	storetest.Insert(t, p, events...)
	expect(t, p, "orders by=order", "amount,payments,paid_amount", "100.00,3,101.00")
}

func TestEqualPaymentsAreInstalmentsWhileTheirOrderOwesThem(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	var events []schema.Event
	pay := func(order string, value int64, times ...string) {
		events = append(events, sale("2025-03-01 09:00:00", "ann", "purchase", 90, "order_id", order))
		for _, at := range times {
			events = append(events, sale("2025-03-0"+at, "", "payment", value, "order_id", order))
		}
	}
	pay("daily", 30, "1 10:00:00", "2 10:00:00", "3 10:00:00")
	pay("retried", 45, "1 10:00:00", "1 10:00:05", "2 10:00:00", "2 10:00:05")
	pay("too much", 60, "1 10:00:00", "2 10:00:00")
	pay("two cards", 45, "1 10:00:00", "1 10:01:00")
	storetest.Insert(t, p, events...)
	expect(t, p, "orders by=order sort=order", "order,payments,paid_amount",
		"daily,3,90.00", "retried,2,90.00", "too much,1,60.00", "two cards,2,90.00")
	expect(t, p, "orders interval=day days=3 filter=order:eq:retried", "paid_amount", "45.00", "45.00", "0.00")
}

func TestFailedAndPendingMoneyEventsAreNoMoney(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p, sale("2025-03-01 09:00:00", "ann", "purchase", 90, "order_id", "1", "status", "pending"),
		sale("2025-03-01 09:01:00", "ann", "payment", 90, "order_id", "1", "status", "Failed"),
		sale("2025-03-01 09:02:00", "ann", "payment", 40, "order_id", "1", "payment_id", "p", "payment_status", "pending"),
		sale("2025-03-01 09:03:00", "ann", "payment", 40, "order_id", "1", "payment_id", "p", "payment_status", "succeeded"),
		sale("2025-03-01 09:04:00", "ann", "refund", 5, "order_id", "1", "status", "failed"),
		sale("2025-03-01 09:05:00", "ann", "refund", 7, "order_id", "1"))
	expect(t, p, "orders", "orders,payments,paid_amount,refunded_amount", "1,1,40.00,7.00")
	storetest.Insert(t, p, sale("2025-03-01 09:06:00", "ann", "refund", 0, "order_id", "1"))
	expect(t, p, "orders", "refunds,refunded_amount", "2,90.00")
}

func TestAListOfProductsBecomesLines(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	segment := sale("2025-03-01 10:00:00", "ann", "Order Completed", 40, "order_id", "A", "products", `[
		{"product_id":7,"sku":"MUG-1","name":"Mug","price":10.10,"quantity":2,"brand":"Clay","variant":"red"},
		{"product_id":"cap","price":"15","category":"Hats","coupon":null,"tags":["a"]}]`)
	ga4 := sale("2025-03-01 11:00:00", "bob", "purchase", 0, "transaction_id", "T", "items", `[
		{"item_id":"cap","item_name":"Cap","item_brand":"(not set)","item_category":"Hats","price":15,"quantity":"3"},
		{"item_id":"(not set)","item_name":"Pin","price":2,"quantity":4,"item_revenue":7}]`)
	storetest.Insert(t, p, segment, segment, ga4,
		sale("2025-03-01 12:00:00", "cy", "purchase", 0, "transaction_id", "(not set)", "total", "3", "items", "[1]"),
		sale("2025-03-01 13:00:00", "cy", "purchase", 3, "transaction_id", "(not set)", "products", `[{"id":"pen"}]`),
		sale("2025-03-02 10:00:00", "ann", "Order Refunded", 0, "order_id", "A", "products", `[{"id":7,"price":10}]`),
		sale("2025-03-02 11:00:00", "ann", "Order Refunded", 0, "order_id", "A", "products", `[{"id":"cap"}]`),
		sale("2025-03-02 12:00:00", "bob", "refund", 0, "transaction_id", "T"),
		sale("2025-03-02 13:00:00", "cy", "purchase", -1))
	expect(t, p, "orders", "orders,buyers,amount,refunds,refunded_amount", "4,3,98.00,4,63.00")
	expect(t, p, "products by=sku", "sku,orders,units,amount",
		"cap,2,4,60.00", "MUG-1,1,2,20.20", "Pin,1,4,7.00", "pen,2,2,6.00")
	expect(t, p, "products by=spu,brand,category1 filter=order:eq:A", "spu,brand,category1", "Mug,Clay,", "cap,,Hats")
	expect(t, p, "products by=sku_id filter=prop.variant:eq:red", "sku_id,amount", "7,20.20")
	expect(t, p, "products by=brand", "brand,orders", ",4", "Clay,1")
	askEverything(t, p)
}

func TestEventsOfAProjectsOwnKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p,
		sale("2025-03-01 10:00:00", "ann", "booking", 40, "transaction_id", "T"),
		sale("2025-03-01 11:00:00", "ann", "booking", 40, "transaction_id", "T"),
		sale("2025-03-01 12:00:00", "ann", "booking", -5),
		sale("2025-03-01 13:00:00", "ann", "booking", 0, "total", "9"),
		sale("2025-03-01 14:00:00", "ann", "Order Refunded", 10))
	require.NoError(t, shop.SetOrderEvents(t.Context(), p, []string{"booking"}))
	expect(t, p, "orders", "orders,amount,refunded_amount", "4,75.00,null")
}

func TestRevenueThatVendorsKeepInTheirOwnFieldsMakesOrders(t *testing.T) {
	t.Parallel()
	p, folder := storetest.Project(t, "UTC"), t.TempDir()
	const amplitude = `{"event_type":"revenue_amount","user_id":"ann","event_time":"2025-03-01 10:00:00","event_properties":`
	for name, text := range map[string]string{
		"amplitude.json": amplitude + `{"$productId":"pen","$price":2.5,"$quantity":4}}` + "\n" + amplitude + `{"$revenue":-3}}`,
		"profiles.json": `{"$distinct_id":"bob","$properties":{"$transactions":[` +
			`{"$amount":20,"$time":"2025-03-01T11:00:00"},{"$amount":-5,"$time":"2025-03-01T12:00:00"}]}}`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text+"\n"), 0o600))
	}
	_, err := etl.Load(t.Context(), p, []string{folder}, etl.Options{})
	require.NoError(t, err)
	expect(t, p, "orders", "orders,buyers,amount,refunds,refunded_amount", "2,2,30.00,2,8.00")
	expect(t, p, "products by=sku filter=sku:eq:pen", "sku,units,amount", "pen,4,10.00")
}
