package demo

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// tableColumns lists each business table's columns after id.
var tableColumns = map[string]string{
	"order_info":            "total_amount,order_status,user_id,create_time,operate_time,expire_time,province_id,activity_reduce_amount,coupon_reduce_amount,original_total_amount,feight_fee",
	"order_detail":          "order_id,sku_id,sku_name,order_price,sku_num,create_time,split_total_amount,split_activity_amount,split_coupon_amount",
	"order_status_log":      "order_id,order_status,operate_time",
	"order_detail_activity": "order_id,order_detail_id,activity_id,activity_rule_id,sku_id,create_time",
	"order_detail_coupon":   "order_id,order_detail_id,coupon_id,coupon_use_id,sku_id,create_time",
	"payment_info":          "order_id,user_id,payment_type,total_amount,create_time,callback_time",
	"refund_payment":        "order_id,sku_id,payment_type,total_amount,refund_status,create_time,callback_time",
	"order_refund_info":     "user_id,order_id,sku_id,refund_num,refund_amount,create_time",
	"coupon_use":            "coupon_id,user_id,order_id,coupon_status,get_time,using_time,used_time,expire_time",
	"cart_info":             "user_id,sku_id,cart_price,sku_num,sku_name,create_time",
	"comment_info":          "user_id,sku_id,spu_id,order_id,appraise,create_time",
	"favor_info":            "user_id,sku_id,is_cancel,create_time",
	"user_info":             "user_level,create_time",
	"sku_info":              "spu_id,price,sku_name,tm_id,category3_id",
	"spu_info":              "spu_name,category3_id,tm_id",
	"base_trademark":        "tm_name",
	"base_category1":        "name",
	"base_category2":        "name,category1_id",
	"base_category3":        "name,category2_id",
	"base_province":         "name,area_code",
	"activity_info":         "activity_name,start_time,end_time",
	"activity_rule":         "activity_id,benefit_discount",
	"coupon_info":           "coupon_name,condition_amount,benefit_amount",
}

// tables are the shop's rows. A row's id is its position, from 1.
type tables map[string][]row

type row struct {
	// since is when the row comes to exist. One that is still to come is not written.
	since time.Time
	cells []any
}

func (t tables) add(table string, since time.Time, cells ...any) (id int) {
	t[table] = append(t[table], row{since, cells})
	return len(t[table])
}

// idOf finds or adds the row of a lookup table that starts with a name.
func (t tables) idOf(table string, cells ...any) int {
	if i := slices.IndexFunc(t[table], func(r row) bool { return r.cells[0] == cells[0] }); i >= 0 {
		return i + 1
	}
	return t.add(table, time.Time{}, cells...)
}

func catalogue() tables {
	t := tables{}
	for _, choice := range products {
		p := choice.value
		brand := t.idOf("base_trademark", p.brand)
		department := t.idOf("base_category2", p.department, t.idOf("base_category1", "Outdoors"))
		shelf := t.idOf("base_category3", p.shelf, department)
		t.add("sku_info", time.Time{}, t.idOf("spu_info", p.name, shelf, brand), money(p.cents), p.name, brand, shelf)
	}
	for _, offer := range coupons {
		t.idOf("coupon_info", offer.name, money(offer.minimum), money(offer.cents))
	}
	return t
}

func skuOf(p product) int {
	return 1 + slices.IndexFunc(products, func(choice weighted[product]) bool { return choice.value == p })
}

func money(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func (t tables) write(folder string, now time.Time) error {
	for table, columns := range tableColumns {
		records := [][]string{strings.Split("id,"+columns, ",")}
		for i, r := range t[table] {
			if r.since.Before(now) {
				records = append(records, formatRow(i+1, r.cells))
			}
		}
		file, err := os.Create(filepath.Join(folder, table+".csv"))
		if err != nil {
			return err
		}
		if err := errors.Join(csv.NewWriter(file).WriteAll(records), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func formatRow(id int, cells []any) []string {
	record := []string{fmt.Sprint(id)}
	for _, cell := range cells {
		if at, isTime := cell.(time.Time); isTime {
			cell = at.Format(time.DateTime)
		} else if cell == nil {
			cell = "NULL"
		}
		record = append(record, fmt.Sprint(cell))
	}
	return record
}
