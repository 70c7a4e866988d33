package shoptest

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Sizes of a generated catalogue.
const (
	skus      = 2000
	brands    = 40
	provinces = 30
)

var headers = map[string]string{
	"order_info":            "id,total_amount,order_status,user_id,create_time,operate_time,expire_time,province_id,activity_reduce_amount,coupon_reduce_amount,original_total_amount",
	"order_detail":          "id,order_id,sku_id,order_price,sku_num,create_time,split_total_amount,split_activity_amount,split_coupon_amount",
	"order_status_log":      "id,order_id,order_status,operate_time",
	"order_detail_activity": "id,order_id,order_detail_id,activity_id,activity_rule_id",
	"order_detail_coupon":   "id,order_id,order_detail_id,coupon_id",
	"payment_info":          "id,order_id,user_id,total_amount,create_time,callback_time",
	"refund_payment":        "id,order_id,sku_id,total_amount,create_time,callback_time",
	"coupon_use":            "id,coupon_id,user_id,order_id,get_time,using_time,used_time,expire_time",
	"comment_info":          "id,user_id,sku_id,order_id,appraise,create_time",
	"user_info":             "id,gender,user_level",
	"sku_info":              "id,sku_name,spu_id,tm_id,category3_id",
	"spu_info":              "id,spu_name",
	"base_trademark":        "id,tm_name",
	"base_category1":        "id,name",
	"base_category2":        "id,name,category1_id",
	"base_category3":        "id,name,category2_id",
	"base_province":         "id,name,area_code",
	"activity_info":         "id,activity_name",
	"coupon_info":           "id,coupon_name",
}

type generator struct {
	*rand.Rand
	files map[string]*bufio.Writer
	rows  map[string]int
}

// Generate writes a shop whose orders are spread over the days before 2025-06-15, and returns its folder.
// There is a user for every five orders, and an order has two lines on average.
func Generate(t testing.TB, orders, days int) string {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, Write(folder, orders, days))
	return folder
}

// Write is Generate for a given folder.
func Write(folder string, orders, days int) (err error) {
	g := generator{Rand: rand.New(rand.NewPCG(1, 2)), files: map[string]*bufio.Writer{}, rows: map[string]int{}}
	for name, header := range headers {
		file, err := os.Create(filepath.Join(folder, name+".csv"))
		if err != nil {
			return err
		}
		defer file.Close()
		g.files[name] = bufio.NewWriter(file)
		fmt.Fprintln(g.files[name], header)
	}
	users := orders/5 + 1
	g.catalogue(users)
	first := time.Date(2025, 6, 15-days, 0, 0, 0, 0, time.UTC)
	for n := range orders {
		g.order(n+1, 1+g.IntN(users), first.Add(time.Duration(n*days*86400/orders)*time.Second))
	}
	for _, file := range g.files {
		err = errors.Join(err, file.Flush())
	}
	return err
}

// add writes a row under the table's next id.
func (g generator) add(table string, cells ...any) {
	g.rows[table]++
	fmt.Fprint(g.files[table], g.rows[table])
	for _, cell := range cells {
		if moment, isTime := cell.(time.Time); isTime {
			cell = moment.Format(time.DateTime)
		}
		fmt.Fprint(g.files[table], ",", cell)
	}
	fmt.Fprintln(g.files[table])
}

func (g generator) catalogue(users int) {
	repeat := func(table string, count int, row func(n int) []any) {
		for n := range count {
			g.add(table, row(n+1)...)
		}
	}
	named := func(name string) func(int) []any { return func(n int) []any { return []any{fmt.Sprint(name, " ", n)} } }
	repeat("user_info", users, func(n int) []any { return []any{[]string{"F", "M"}[n%2], 1 + n%3} })
	repeat("sku_info", skus, func(n int) []any { return append(named("Item")(n), 1+n/4, 1+n/4%brands, 1+n/4%100) })
	repeat("spu_info", 1+skus/4, named("Product"))
	repeat("base_trademark", brands, named("Brand"))
	repeat("base_category1", 5, named("Department"))
	repeat("base_category2", 20, func(n int) []any { return append(named("Aisle")(n), 1+n%5) })
	repeat("base_category3", 100, func(n int) []any { return append(named("Shelf")(n), 1+n%20) })
	repeat("base_province", provinces, func(n int) []any { return append(named("Province")(n), n*10000) })
	repeat("activity_info", 3, named("Sale"))
	repeat("coupon_info", 6, named("Coupon"))
}

func (g generator) order(id, user int, placed time.Time) {
	var original, off, couponOff, sku int
	coupon := g.IntN(40) + 1
	for range 1 + g.IntN(3) {
		sku = 1 + g.IntN(1+g.IntN(skus))
		price, units, lineOff, lineCouponOff := 10+sku%90, 1+g.IntN(2), 0, 0
		if sku%10 == 0 {
			lineOff = 3
			g.add("order_detail_activity", id, g.rows["order_detail"]+1, 1+sku%3, 1+sku%6)
		}
		if coupon <= 6 {
			lineCouponOff = 2
			g.add("order_detail_coupon", id, g.rows["order_detail"]+1, coupon)
		}
		g.add("order_detail", id, sku, price, units, placed, price*units-lineOff-lineCouponOff, lineOff, lineCouponOff)
		original, off, couponOff = original+price*units, off+lineOff, couponOff+lineCouponOff
	}
	amount := original - off - couponOff
	status, changed := g.fate(id, user, sku, amount, placed)
	g.add("order_info", amount, status, user, placed, changed, placed.Add(30*time.Minute), 1+g.IntN(1+g.IntN(provinces)), off, couponOff, original)
	if claimed := placed.Add(-time.Hour); coupon <= 6 {
		g.add("coupon_use", coupon, user, id, claimed, placed, placed, "")
	} else if coupon <= 12 {
		g.add("coupon_use", coupon-6, user, "", claimed, "", "", placed.AddDate(0, 0, 3))
	}
}

// fate takes an order through its milestones, and returns the last.
func (g generator) fate(id, user, sku, amount int, placed time.Time) (status int, at time.Time) {
	at = placed
	reach := func(next int, within time.Duration) {
		status, at = next, at.Add(time.Duration(g.Int64N(int64(within))))
		g.add("order_status_log", id, status, at)
	}
	reach(1001, 1)
	luck := g.IntN(20)
	if luck < 2 {
		reach(1003, 20*time.Minute)
	}
	if luck < 4 {
		return status, at
	}
	reach(1002, 10*time.Minute)
	g.add("payment_info", id, user, amount, placed, at)
	reach(1004, 72*time.Hour)
	if luck < 6 {
		reach(1005, 48*time.Hour)
		reach(1006, 24*time.Hour)
		g.add("refund_payment", id, sku, amount, at, at)
	} else if luck < 10 {
		g.add("comment_info", user, sku, id, 1201+g.IntN(4), at)
	}
	return status, at
}
