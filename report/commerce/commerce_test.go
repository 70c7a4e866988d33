package commerce_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/etl/shop/shoptest"
	"footfall/report"
	"footfall/report/commerce"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// untidyShop logs a status twice, links a coupon twice, and has a line and a payment of an order that it lacks.
var untidyShop = shoptest.Files{
	"order_info.csv": `id,total_amount,order_status,user_id,create_time,operate_time,expire_time,province_id,activity_reduce_amount,coupon_reduce_amount,original_total_amount
1,90.10,1004,ann,2025-03-01 23:50:00,2025-03-03 09:00:00,2025-03-02 00:20:00,1,10,0,100.10
2,45,1006,ann,2025-03-02 10:00:00,2025-03-05 10:00:00,2025-03-02 10:30:00,2,0,5,50
3,20,1001,bob,2025-03-02 11:00:00,,2025-03-02 11:30:00,1,0,0,20
4,7,1003,cy,2025-03-10 11:00:00,2025-03-10 11:05:00,2025-03-10 11:30:00,1,0,0,7
`,
	"order_detail.csv": `id,order_id,sku_id,order_price,sku_num,create_time,split_total_amount,split_activity_amount,split_coupon_amount
1,1,1,30,2,2025-03-01 23:50:00,50,10,
2,1,2,40.10,1,2025-03-01 23:50:00,40.10,,
3,2,3,50,1,2025-03-02 10:00:00,45,,5
4,3,1,20,1,2025-03-02 11:00:00,20,,
5,4,1,7,1,2025-03-10 11:00:00,7,,
`,
	"order_status_log.csv": `id,order_id,order_status,operate_time
1,1,1002,2025-03-02 00:05:00
2,1,1002,2025-03-02 00:06:00
3,1,1004,2025-03-03 09:00:00
4,2,1002,2025-03-02 10:01:00
5,2,1005,2025-03-04 10:00:00
6,2,1006,2025-03-05 10:00:00
`,
	"payment_info.csv": `id,order_id,user_id,total_amount,create_time,callback_time
1,1,ann,90.10,2025-03-01 23:55:00,2025-03-02 00:05:00
2,2,ann,45,2025-03-02 10:00:30,2025-03-02 10:01:00
3,3,bob,20,2025-03-02 11:01:00,
4,99,dee,1,2025-03-03 11:01:00,2025-03-03 11:02:00
`,
	"refund_payment.csv":        "id,order_id,sku_id,total_amount,create_time,callback_time\n1,2,3,45,2025-03-04 10:00:00,2025-03-05 10:00:00\n",
	"order_detail_activity.csv": "id,order_id,order_detail_id,activity_id,activity_rule_id\n1,1,1,1,7\n",
	"order_detail_coupon.csv":   "id,order_id,order_detail_id,coupon_id\n1,2,3,1\n2,2,3,1\n3,98,50,1\n",
	"coupon_use.csv": `id,coupon_id,user_id,order_id,get_time,using_time,used_time,expire_time
1,1,ann,2,2025-03-01 08:00:00,2025-03-02 10:00:00,2025-03-02 10:01:00,2025-03-08 00:00:00
2,1,bob,,2025-03-01 09:00:00,,,2025-03-08 00:00:00
`,
	"comment_info.csv":   "id,user_id,sku_id,order_id,appraise,create_time\n1,ann,1,1,1201,2025-03-04 08:00:00\n",
	"sku_info.csv":       "id,sku_name,spu_id,tm_id,category3_id\n1,Red pen,1,1,1\n2,Blue pen,1,1,1\n3,Lamp,2,2,1\n",
	"spu_info.csv":       "id,spu_name\n1,Pen\n2,Lamp\n",
	"base_trademark.csv": "id,tm_name\n1,Ink's\n2,Glow\n",
	"base_category3.csv": "id,name,category2_id\n1,Desk,1\n",
	"base_category2.csv": "id,name,category1_id\n1,Office,1\n",
	"base_category1.csv": "id,name\n1,Work\n",
	"base_province.csv":  "id,name,area_code\n1,North,110000\n2,South,440000\n",
	"activity_info.csv":  "id,activity_name\n1,Spring\n",
	"coupon_info.csv":    "id,coupon_name\n1,Five off\n",
}

// expect compares some columns of a report, asked like "orders days=1", with rows.
func expect(t *testing.T, project *store.Project, question, columns string, rows ...string) *report.Table {
	t.Helper()
	words := strings.Fields(question)
	table := reporttest.Run(t, project, words[0], words[1:]...)
	assert.Equal(t, append([]string{}, rows...), reporttest.Rows(t, table, columns), question)
	return table
}

func TestReportsOnBusinessTables(t *testing.T) {
	p := storetest.Project(t, "America/New_York")
	event := func(at, user, account, name, page string) schema.Event {
		return schema.Event{Time: storetest.At(at), User: user, Account: account, Name: name, Page: page, Item: "1", Region: "110000", Channel: "c" + user}
	}
	storetest.Insert(t, p,
		event("2025-03-01 15:00:00", "v1", "", "page_view", "home"), event("2025-03-01 15:01:00", "v1", "ann", "page_view", "good_detail"),
		event("2025-03-01 15:02:00", "v1", "ann", "cart_add", ""), event("2025-03-02 15:00:00", "v2", "", "page_view", "home"),
		event("2025-03-05 15:00:00", "v2", "ann", "favor_add", ""))
	shoptest.Load(t, p, shoptest.Folder(t, untidyShop))

	all := expect(t, p, "orders", "orders,buyers,amount,original_amount,discount,payments,paid_amount,refunds,refunded_amount", "4,3,162.10,177.10,15.00,3,136.10,1,45.00")
	assert.Equal(t, "2025-03-10", all.Meta.Horizon.String())
	assert.Equal(t, []string{"Rows of payment_info that belong to no known order: 1."}, all.Meta.Notes)
	assert.Equal(t, map[string]uint64{"payment_info": 1, "order_detail_coupon": 1}, all.Meta.Extra["orphans"])
	expect(t, p, "orders interval=day to=2025-03-04 days=4", "orders,paid_amount", "1,0.00", "2,135.10", "0,1.00", "0,0.00")
	expect(t, p, "orders by=province", "province,amount,paid_amount,refunds", "North,117.10,90.10,0", "South,45.00,45.00,1", ",0.00,1.00,0")
	expect(t, p, "orders filter=status:ne:1003 filter=stage:ne:placed", "orders", "2")
	compared := expect(t, p, "orders days=8 compare=previous", "orders", "1")
	assert.Equal(t, []string{"3"}, reporttest.Rows(t, compared.Previous, "orders"))

	expect(t, p, "products", "brand,orders,units,amount,paid_amount,buyers", "Ink's,3,5,117.10,90.10,3", "Glow,1,1,45.00,45.00,1")
	expect(t, p, "products by=sku", "sku,orders", "Red pen,3", "Lamp,1", "Blue pen,1")
	expect(t, p, "products by=category1 filter=sku_id:eq:2", "category1,orders,amount", "Work,1,40.10")
	expect(t, p, "products by=spu to=2025-03-01", "spu,amount,paid_amount", "Pen,90.10,0.00")
	expect(t, p, "repurchase", "brand,buyers,repeat_buyers", "Ink's,3,0", "Glow,1,0")
	expect(t, p, "repurchase count=lines", "brand,repeat_buyers", "Ink's,1", "Glow,0")
	expect(t, p, "repurchase by=none count=days", "buyers,repeat_buyers", "3,1")
	expect(t, p, "coupons", "coupon,claimed,ordered,paid,expired,original_amount,discount,discount_rate", "Five off,2,1,1,1,50.00,5.00,0.1")
	expect(t, p, "activities", "activity,rule,orders,original_amount,amount,discount", "Spring,7,1,60.00,50.00,10.00")
	expect(t, p, "shop-funnel", "name,users", "home,2", "good_detail,1", "cart_add,1", "order,3", "payment,2")
	expect(t, p, "customers", "buyer,first_order,last_order,orders,amount,recency,frequency,value",
		"ann,2025-03-01,2025-03-02,2,135.10,1,4,4", "bob,2025-03-02,2025-03-02,1,20.00,1,1,2", "cy,2025-03-10,2025-03-10,1,7.00,4,1,1")
	expect(t, p, "revenue interval=none", "channel,users,buyers,orders,paid_amount,revenue_per_user", "cv1,1,1,2,135.10,135.10", "cv2,1,0,0,0.00,0.00")

	expect(t, p, "order-flow", "order,closed_on", "1,2025-03-10", "2,2025-03-05", "3,2025-03-02", "4,2025-03-10")
	early := expect(t, p, "order-flow to=2025-03-04 flow=true", "order,paid,refunded,closed_on",
		"1,2025-03-02T00:05:00-05:00,null,null", "2,2025-03-02T10:01:00-05:00,null,null", "3,null,null,2025-03-02")
	assert.Equal(t, commerce.Move{From: "placed", To: "paid", Orders: 2, MedianSeconds: 480}, early.Meta.Extra["flow"].(commerce.Flow).Moves[0])
	expect(t, p, "order-flow sort=-placed limit=1 offset=1", "order", "3")
	expect(t, p, "rows of=payments", "id,province,closed_on", "1,North,2025-03-02", "2,South,2025-03-02", "3,North,null", "4,,2025-03-03")
	expect(t, p, "rows of=coupon_uses to=2025-03-07", "id,closed_on", "1,2025-03-02", "2,null")
	expect(t, p, "rows of=order_lines filter=coupon:set", "id,buyer,province,coupon", "3,ann,South,Five off")

	expect(t, p, "summary to=2025-03-05 filter=user:eq:ann",
		"sessions_1d,sessions_all,cart_adds_7d,favourites_1d,orders_1d,orders_7d,refunds_1d,coupons_used_all,good_reviews_all,first_date,last_order",
		"1,2,1,1,0,2,1,1,1,2025-03-01,2025-03-02")
	expect(t, p, "summary to=2025-03-04 limit=1", "user,sessions_all,amount_all", "ann,1,135.10")
	expect(t, p, "summary subject=visitor", "visitor,sessions_all,page_views_all,duration_seconds_all,days_active_7d,days_active_all", "v2,2,1,0,1,2", "v1,1,2,120,0,1")
	expect(t, p, "summary subject=sku", "sku,cart_adds_all,orders_1d,orders_all,units_all,payments_all,refunds_all", "Red pen,1,1,3,4,1,0", "Lamp,0,0,1,1,1,1", "Blue pen,0,0,1,1,1,0")
	expect(t, p, "summary subject=area interval=day to=2025-03-02 days=1", "province,sessions,orders,payments", "South,0,1,1", "North,1,1,1")
	expect(t, p, "summary subject=coupon", "claimed_7d,claimed_30d,expired_7d,discount_rate_all", "0,2,1,0.1")
	expect(t, p, "summary subject=activity", "activity,orders_7d,orders_all", "Spring,0,1")
}

func TestAnItemMayBeTheNameOfASKU(t *testing.T) {
	p := storetest.Project(t, "UTC")
	for _, item := range []string{"3", "Lamp", "Kite"} {
		storetest.Insert(t, p, schema.Event{Time: storetest.At("2025-03-01 10:00:00"), User: "phone", Account: "ann", Name: "cart_add", Item: item})
	}
	shoptest.Load(t, p, shoptest.Folder(t, untidyShop))
	expect(t, p, "summary subject=sku", "sku_id,cart_adds_all", "1,0", "3,2", "2,0", "Kite,1")
}

// askEverything runs every commerce report, subject and kind of row.
func askEverything(t *testing.T, p *store.Project) {
	for _, r := range reports.All() {
		if r.Group == report.Commerce {
			reporttest.Run(t, p, r.Name)
		}
	}
	for name, param := range map[string]string{"summary": "subject", "rows": "of"} {
		declared, _ := reports.Find(name).Param(param)
		for _, choice := range declared.Choices {
			reporttest.Run(t, p, name, param+"="+choice)
		}
	}
}

func TestMissingTablesGiveNulls(t *testing.T) {
	p := storetest.Project(t, "UTC")
	askEverything(t, p)
	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{"order_info.csv": "id,total_amount,create_time\n1,5,2025-03-01\n"}))
	askEverything(t, p)
	table := expect(t, p, "orders", "orders,amount,buyers,discount,paid_amount", "1,5.00,null,null,null")
	assert.Contains(t, table.Meta.Notes, "payment_info has not been loaded, so the figures that need it are empty.")
	assert.Contains(t, table.Meta.Extra["missing"], "order_info.user_id")
	expect(t, p, "repurchase by=none", "buyers,rate", "null,null")
	expect(t, p, "shop-funnel", "users", "0", "0", "0", "null", "null")
}
