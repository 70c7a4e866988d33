package commerce_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"footfall/etl/shop/shoptest"
	"footfall/report/reporttest"
	"footfall/store/storetest"
)

var benchmarkOrders = flag.Int("orders", 200_000, "the number of orders that BenchmarkShop generates")

// BenchmarkShop loads two years of orders, and then times a small load and a page of every report over all of them.
func BenchmarkShop(b *testing.B) {
	project, folder := storetest.Project(b, "Asia/Shanghai"), shoptest.Generate(b, *benchmarkOrders, 730)
	started := time.Now()
	rows, _ := shoptest.Load(b, project, folder).Totals()
	fmt.Printf("first load of %d orders, %d rows in all: %.1f s\n", *benchmarkOrders, rows, time.Since(started).Seconds())

	b.Run("load unchanged", func(b *testing.B) {
		for b.Loop() {
			shoptest.Load(b, project, folder)
		}
	})
	added := 0
	b.Run("load one order", func(b *testing.B) {
		for b.Loop() {
			added++
			order := fmt.Sprintf("id,total_amount,user_id,create_time\nnew%d,5,1,2025-06-14 12:00:00\n", added)
			shoptest.Load(b, project, shoptest.Folder(b, shoptest.Files{"order_info.csv": order}))
		}
	})
	for _, question := range []string{
		"orders", "orders by=province", "orders interval=day", "order-flow", "order-flow flow=true", "products", "products by=sku",
		"repurchase", "repurchase count=days", "repurchase by=sku", "repurchase by=none", "shop-funnel", "coupons", "activities", "customers", "revenue",
		"summary subject=user", "summary subject=sku", "summary subject=coupon", "summary subject=activity", "summary subject=area",
		"rows of=order_lines", "rows of=payments",
	} {
		words := append(strings.Fields(question), "days=730", "limit=50")
		b.Run(question, func(b *testing.B) {
			for b.Loop() {
				reporttest.Run(b, project, words[0], words[1:]...)
			}
		})
	}
}
