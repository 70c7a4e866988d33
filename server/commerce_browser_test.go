//go:build browser

package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/etl/shop/shoptest"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func shopVisitors() (events []schema.Event) {
	for user := range 900 {
		e := schema.Event{
			Time: storetest.At("2025-05-16 00:00:00").AddDate(0, 0, user%28), User: fmt.Sprint("v", user), Name: schema.PageView, Page: "home",
			Channel: []string{"search", "ads", "search", "<b>mail</b>"}[user/3%4], Region: fmt.Sprint((1 + user%5) * 10000),
		}
		if events = append(events, e); user < 700 {
			e.Page, e.Account = "good_detail", fmt.Sprint(user)
			events = append(events, e)
		}
		if e.Name, e.Item = "cart_add", fmt.Sprint(1+user%50); user < 500 {
			events = append(events, e)
		}
	}
	return events
}

func TestBrowserCommercePages(t *testing.T) {
	s := servertest.Start(t, shopVisitors()...)
	b := s.Browser()
	b.Open("/p/{project}/orders")
	assert.Equal(t, []string{"This project has no orders"}, b.Texts("main h2"))
	assert.NotContains(t, b.Texts("nav a"), "Repurchase")

	shoptest.Load(t, s.Project, shoptest.Generate(t, 2000, 70))
	for page, firstMeasure := range map[string]string{
		"orders": "Paid revenue", "order-flow": "Orders", "products": "Paid revenue", "repurchase": "Buyers", "shop-funnel": "Step",
		"customers": "Orders", "revenue": "Paid revenue", "coupons": "Claimed", "activities": "Orders", "summary": "Paid revenue",
		"summary?subject=area&over=7d": "Paid revenue", "rows?of=payments": "Amount",
		"revenue?by=none": "Paid revenue",
	} {
		b.Open("/p/{project}/" + page)
		assert.Equal(t, firstMeasure, b.Texts("th.number")[0], page)
		b.CheckAccessibility()
		b.Screenshot("commerce-" + strings.NewReplacer("?", "-", "&", "-").Replace(page))
	}
	assert.Contains(t, b.Texts("nav a"), "Repurchase")

	b.Open("/p/{project}/products")
	brand := b.Texts("tbody td a")[0]
	b.Follow("tbody td a")
	assert.Equal(t, []string{brand}, b.Texts("tbody td:first-child"))
}

func TestBrowserKeepsCurrenciesApart(t *testing.T) {
	buy := func(day, currency string, amount int64) schema.Event {
		return schema.Event{
			Time: storetest.At("2025-06-" + day + " 10:00:00"), User: "ann", Name: "purchase", Value: amount * 1e6, HasValue: true,
			Props: []schema.Prop{{Name: "currency", Value: currency}},
		}
	}
	b := servertest.Start(t, buy("01", "EUR", 10), buy("02", "JPY", 3000), buy("03", "EUR", 15)).Browser()
	b.Open("/p/{project}/orders")
	text := strings.Join(b.Texts("main"), "")
	assert.Regexp(t, `(?s)Ordered · JPY.*3,000\.00.*Ordered · EUR.*25\.00`, text)
	assert.NotContains(t, text, "3,025")
	assert.NotContains(t, b.Texts("nav a"), "Coupons")
	b.Screenshot("commerce-currencies")
}

func TestBrowserOrdersWithoutValuesShowNoMoney(t *testing.T) {
	b := servertest.Start(t, schema.Event{Time: storetest.At("2025-06-01 10:00:00"), User: "ann", Name: "purchase"}).Browser()
	for _, page := range []string{"orders", "customers"} {
		b.Open("/p/{project}/" + page)
		assert.Equal(t, []string{"1", "1"}, b.Texts(".figures .value"), page)
	}
}

func TestBrowserOpensBuyersWithoutEventsAndSavesThem(t *testing.T) {
	s := servertest.Start(t)
	shoptest.Load(t, s.Project, shoptest.Folder(t, shoptest.Files{"order_info.csv": "id,total_amount,user_id,create_time\n" +
		"1,5,ann,2025-06-01 12:00:00\n2,20,bob,2025-06-01 13:00:00\n3,100,cy,2025-06-02 12:00:00\n"}))
	b := s.Browser()
	b.Open("/p/{project}/revenue")
	assert.Equal(t, []string{"This report needs events as well as orders"}, b.Texts("main h2"))
	b.Open("/p/{project}/customers?days=1")
	b.Follow("#compare")
	assert.Contains(t, s.Get("/p/{project}/customers?days=1&compare=previous"), "customers.csv?compare=rows")
	b.Follow(".figures .detail a")
	assert.ElementsMatch(t, []string{"ann", "bob"}, b.Texts("tbody td:first-child"))
	b.CheckAccessibility()
	b.Screenshot("commerce-buyers")
	b.Follow(`a[href$="buyer=bob"]`)
	assert.Equal(t, []string{"20.00"}, b.Texts(".timeline .number"))
	b.Screenshot("commerce-buyer")

	postForm(t, s, "/segments", "title", "First buyers", "people", "of=orders&count=buyers&query=to%3D2025-06-01")
	b.Open("/p/{project}/orders?filter=segment:eq:First+buyers")
	assert.Equal(t, "25.00", b.Texts(".figures .value")[0])
}
