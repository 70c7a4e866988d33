package commerce_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/report/commerce"
	"footfall/store"
	"footfall/store/storetest"
)

func TestOnlyMoneyThatMovedCounts(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	summary := shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{
		"order_info.csv": `id,total_amount,order_status,create_time,operate_time,expire_time
1,10,Completed,2025-03-01 10:00:00,2025-03-01 12:00:00,2025-03-01 10:30:00
2,20,PAID,2025-03-01 10:00:00,,2025-03-01 10:30:00
3,70,pending payment,2025-03-01 10:00:00,,2025-03-01 10:30:00
4,,with courier,2025-03-01 10:00:00,,2025-03-01 10:30:00
5,5,canceled,2025-03-01 10:00:00,2025-03-01 10:10:00,2025-03-01 10:30:00
`,
		"payment_info.csv": `id,order_id,total_amount,payment_status,callback_time
1,1,10,SUCCESS,2025-03-01 10:01:00
2,2,20,booked,2025-03-02 00:01:00
3,3,70,Failed,2025-03-01 10:02:00
4,3,70,pending,2025-03-01 10:03:00
5,3,70,payment_failed,2025-03-01 10:04:00
6,3,70,TRADE_CLOSED,2025-03-01 10:05:00
`,
		"refund_payment.csv": `id,order_id,total_amount,refund_status,callback_time
1,1,-3,succeeded,2025-03-04 10:00:00
2,1,4,0707,2025-03-03 10:00:00
3,2,,0705,2025-03-03 10:00:00
4,2,9,refund_pending,2025-03-03 10:00:00
`,
	}))
	assert.Equal(t, map[string]int{"with courier": 1}, summary.Tables[0].UnknownStatuses)
	assert.Equal(t, map[string]int{"booked": 1}, summary.Tables[1].UnknownStatuses)

	all := expect(t, p, "orders", "orders,amount,payments,paid_amount,refunds,refunded_amount",
		"5,105.00,2,30.00,2,3.00")
	assert.Equal(t, "2025-03-04", all.Meta.Horizon.String())
	assert.Contains(t, all.Meta.Notes[len(all.Meta.Notes)-1], "have no amount")
	expect(t, p, "orders interval=day days=3", "amount,refunded_amount", "0.00,0.00", "0.00,null", "0.00,3.00")
	expect(t, p, "orders by=stage", "stage,amount",
		"placed,70.00", "paid,20.00", "finished,10.00", "cancelled,5.00", "with courier,null")
	expect(t, p, "rows of=refunds", "id,amount", "2,4.00", "3,null", "4,9.00", "1,3.00")
	flow := expect(t, p, "order-flow flow=true", "order,paid,amount", "1,2025-03-01T10:01:00Z,10.00",
		"2,2025-03-02T00:01:00Z,20.00", "3,null,70.00", "4,null,null", "5,null,5.00").Meta.Extra["flow"].(commerce.Flow)
	assert.Equal(t, []int64{1, 1, 1},
		[]int64{flow.Reached("expired"), flow.Reached("cancelled"), flow.Reached("finished")})
	askEverything(t, p)
}

func TestALineThatIsSentAgainCountsOnce(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	for _, at := range []string{"2025-03-01 10:00:00", "2025-03-02 10:00:20"} {
		twoPens := sale(at, "bob", "purchase", 40, "order_id", "B")
		storetest.Insert(t, p, sale(at, "ann", "purchase", 50, "order_id", "A"), twoPens, twoPens)
	}
	storetest.Insert(t, p, sale("2025-03-02 11:00:00", "ann", "purchase", 1, "order_id", "A"),
		sale("2025-03-02 12:00:00", "ann", "refund", -30, "order_id", "A"))
	expect(t, p, "orders by=order", "order,amount,refunded_amount", "B,80.00,0.00", "A,51.00,30.00")
	expect(t, p, "products by=sku", "units,amount", "4,131.00")
}

func TestRevenueByAgeDoesNotFallForYoungUsers(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	for _, first := range []int{1, 2, 3} { // each pays 10 on their first day and 4 on their third
		user := fmt.Sprint("u", first)
		storetest.Insert(t, p, sale(fmt.Sprintf("2025-03-0%d 10:00:00", first), user, "purchase", 10, "currency",
			"EUR"))
	}
	storetest.Insert(t, p, sale("2025-03-03 10:00:00", "u1", "purchase", 4))
	expect(t, p, "revenue ages=true interval=none by=none", "currency,age,ordered_per_user",
		",0,0.00", ",1,0.00", ",2,4.00", "EUR,0,10.00", "EUR,1,10.00", "EUR,2,10.00")

	require.NoError(t, shop.Change(t.Context(), p, func(s *store.Shop) { s.Currency = "EUR" }))
	const columns = "age,old_enough,ordered_per_user,revenue_per_user"
	expect(t, p, "revenue ages=true interval=none", columns, "0,3,10.00,null", "1,2,10.00,null", "2,1,14.00,null")
	expect(t, p, "revenue ages=true interval=day", "cohort,age,ordered_per_user", "2025-03-01,0,10.00",
		"2025-03-01,1,10.00", "2025-03-01,2,14.00", "2025-03-02,0,10.00", "2025-03-02,1,10.00", "2025-03-03,0,10.00")

	unseen, err := shop.UnseenEvents(t.Context(), p, []string{"Purchase", "purchsae"})
	require.NoError(t, err)
	assert.Equal(t, []string{"purchsae"}, unseen)
}
