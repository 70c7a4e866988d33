package commerce_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/etl/shop"
	"footfall/store/storetest"
)

func TestMixpanelHasOneSourceOfRevenue(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	event := func(name, at, more string) string {
		return fmt.Sprintf(`{"event":%q,"properties":{"distinct_id":"ann","time":%d,%s}}`+"\n",
			name, storetest.At(at).Unix(), more)
	}
	const columns = "orders,amount,refunded_amount"
	storetest.Insert(t, p, sale("2025-03-03 10:00:00", "bob", "purchase", 1000))
	loadOrders(t, p, event("$ae_iap", "2025-03-01 09:00:00", `"$ae_iap_price":7`))
	expect(t, p, "orders", columns, "2,1007.00,null")
	loadOrders(t, p, event("Purchase", "2025-03-01 23:59:59", `"amount":20`)+
		event("Purchase", "2025-03-02 10:00:00", `"amount":30`)+event("Refund", "2025-03-02 18:00:00", `"amount":3`))
	expect(t, p, "orders", columns, "3,1050.00,3.00")

	charges := loadOrders(t, p, `{"$distinct_id":"ann","$properties":{"$transactions":[`+
		`{"$amount":20,"$time":"2025-03-02T00:00:01"},{"$amount":30,"$time":"2025-03-02T14:00:00"},`+
		`{"$amount":5,"$time":"2025-03-02T10:00:10"},{"$amount":5,"$time":"2025-03-02T10:00:10"},`+
		`{"$amount":-4,"$time":"2025-03-02T19:00:00"}]}}`+"\n")
	assert.Contains(t, fmt.Sprint(expect(t, p, "orders", columns, "5,1060.00,4.00").Meta.Notes), "Mixpanel")

	require.NoError(t, shop.SetOrderEvents(t.Context(), p, []string{"purchase"}))
	assert.NotContains(t, fmt.Sprint(expect(t, p, "orders", columns, "3,1050.00,3.00").Meta.Notes), "Mixpanel")
	require.NoError(t, shop.SetOrderEvents(t.Context(), p, nil))
	_, err := etl.Unload(t.Context(), p, charges.Number)
	require.NoError(t, err)
	expect(t, p, "orders", columns, "3,1050.00,3.00")
}

func TestAmplitudesRevenueCountsOnAnyEvent(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	event := func(name, more string) string {
		return fmt.Sprintf(`{"event_type":%q,"user_id":"ann","amplitude_id":1,"event_time":"2025-03-01 10:00:00",%s}`+"\n",
			name, more)
	}
	storetest.Insert(t, p, sale("2025-03-03 10:00:00", "bob", "purchase", 1000))
	loadOrders(t, p, event("Plan Renewed", `"event_properties":{"$revenue":10}`)+
		event("Plan Renewed", `"event_properties":{"$revenue":-2}`)+
		event("Plan Renewed", `"event_properties":{"trial":true}`)+
		event("Tip", `"price":1.5,"quantity":2`)+
		event("Product Viewed", `"event_properties":{"price":99}`)+
		event("Purchase", `"event_properties":{"price":100}`)+
		event("revenue_amount", `"event_properties":{"$price":100}`)+
		event("unverified_revenue", `"event_properties":{"$price":100}`))
	const columns, want = "orders,amount,refunded_amount", "4,1113.00,2.00"
	expect(t, p, "orders", columns, want)

	state, err := p.Shop(t.Context())
	require.NoError(t, err)
	require.NoError(t, shop.SetOrderEvents(t.Context(), p, shop.OrderEvents(state))) // as saving the settings does
	expect(t, p, "orders", columns, want)
}
