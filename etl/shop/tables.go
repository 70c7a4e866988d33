// Package shop loads a shop's business tables from folders and from databases, and builds the facts that the
// commerce reports read, from those tables or else from order events.
//
// Every reading of a row is kept with the number of its load. Which readings replace others, and how the rest merge,
// is decided when facts are built, so any load can be undone.
package shop

import (
	"regexp"
	"slices"
	"strings"

	"footfall/store/schema"
)

// kind says how a column is read and whether it is kept.
type kind int

const (
	// ignored columns only hold a place in Sqoop's order. Personal data is among them, and is never read.
	ignored kind = iota
	text
	number
	// happened is the time of something that has taken place, so it tells which version of a row is newer.
	happened
	// planned is a time that may lie ahead, and says nothing about a version.
	planned
	// touched dates a version like happened, but is not kept, so that a change to it alone rebuilds nothing.
	touched
)

func (k kind) stored() bool { return k >= text && k <= planned }

type column struct {
	name     string
	aliases  []string
	kind     kind
	required bool
	// code marks text that other rows or the reports refer to.
	code bool
	// statuses, if set, are the values whose meaning is known.
	statuses *schema.Statuses
}

var statusColumns = map[string]*schema.Statuses{
	"order_status": &schema.OrderStages, "payment_status": &schema.MoneyStatuses,
	"refund_status": &schema.MoneyStatuses,
}

var codeName = regexp.MustCompile(`(^id|_id|_status|_code|appraise)$`)

// table describes a business table. Its columns stand in Sqoop's order, and the first is the id.
type table struct {
	name    string
	columns []column
}

// describe reads columns written as name[/alias...][:kind][!], where ! marks one that a source must have.
func describe(name, columns string) *table {
	kinds := map[string]kind{
		"": ignored, "text": text, "number": number, "happened": happened, "planned": planned, "touched": touched,
	}
	t := &table{name: name}
	for spec := range strings.FieldsSeq("id:text! " + columns) {
		spec, required := strings.CutSuffix(spec, "!")
		names, kindName, _ := strings.Cut(spec, ":")
		all := strings.Split(names, "/")
		t.columns = append(t.columns, column{
			name: all[0], aliases: all[1:], kind: kinds[kindName], required: required,
			code: codeName.MatchString(all[0]), statuses: statusColumns[all[0]],
		})
	}
	return t
}

// tables starts with the orders, whose latest time dates an export that names no day.
var tables = []*table{
	describe("order_info", `total_amount/final_amount/final_total_amount:number! order_status:text user_id:text
		payment_way:text delivery_address out_trade_no create_time:happened! operate_time:happened expire_time:planned
		tracking_no province_id:text activity_reduce_amount/benefit_reduce_amount:number coupon_reduce_amount:number
		original_total_amount/original_amount:number feight_fee feight_fee_reduce`),
	describe("order_detail", `order_id:text! sku_id:text! sku_name:text order_price:number sku_num:number
		create_time:happened source_type:text source_id split_total_amount/split_final_amount:number
		split_activity_amount:number split_coupon_amount:number`),
	describe("order_status_log", `order_id:text! order_status:text! operate_time:happened!`),
	describe("order_detail_activity", `order_id:text! order_detail_id:text! activity_id:text! activity_rule_id:text
		sku_id create_time:touched`),
	describe("order_detail_coupon", `order_id:text! order_detail_id:text! coupon_id:text! coupon_use_id
		sku_id create_time:touched`),
	describe("payment_info", `out_trade_no order_id:text! user_id:text payment_type:text trade_no
		total_amount/payment_amount:number! subject payment_status:text create_time:happened callback_time:happened!`),
	describe("refund_payment", `out_trade_no order_id:text! sku_id:text payment_type:text trade_no
		total_amount/refund_amount:number! subject refund_status:text create_time:happened callback_time:happened!`),
	describe("order_refund_info", `user_id:text order_id:text sku_id:text refund_type refund_num:number
		refund_amount:number refund_reason_type:text refund_status create_time:happened!`),
	describe("coupon_use", `coupon_id:text! user_id:text order_id:text coupon_status:text
		get_time:happened! using_time:happened used_time:happened expire_time:planned`),
	describe("cart_info", `user_id:text sku_id:text cart_price:number sku_num:number sku_name
		create_time:happened! operate_time:touched is_ordered order_time:happened source_type:text source_id`),
	describe("comment_info", `user_id:text sku_id:text spu_id order_id:text appraise:text create_time:happened!`),
	describe("favor_info", `user_id:text sku_id:text spu_id is_cancel create_time:happened! cancel_time:happened`),
	describe("user_info", `login_name nick_name name phone_num email user_level:text birthday gender:text
		create_time:touched operate_time:touched`),
	describe("sku_info", `spu_id:text price sku_name:text sku_desc weight tm_id:text category3_id:text
		is_sale create_time:touched`),
	describe("spu_info", `spu_name:text category3_id:text tm_id:text`),
	describe("base_trademark", `tm_name:text!`),
	describe("base_category1", `name:text!`),
	describe("base_category2", `name:text! category1_id:text`),
	describe("base_category3", `name:text! category2_id:text`),
	describe("base_province", `name:text! region_id area_code:text iso_code iso_3166_2`),
	describe("activity_info", `activity_name:text activity_type start_time end_time create_time:touched`),
	describe("activity_rule", `activity_id:text activity_type condition_amount condition_num benefit_amount
		benefit_discount benefit_level`),
	describe("coupon_info", `coupon_name:text coupon_type condition_amount condition_num activity_id benefit_amount
		benefit_discount create_time:touched range_type limit_num taken_count start_time end_time
		operate_time:touched expire_time`),
}

func tableNamed(name string) *table {
	if i := slices.IndexFunc(tables, func(t *table) bool { return t.name == name }); i >= 0 {
		return tables[i]
	}
	return nil
}

// raw names the ClickHouse table that holds the readings of the rows.
func (t *table) raw() string { return "shop_" + t.name }

// stored lists the columns that are kept, after the id.
func (t *table) stored() []column {
	return slices.DeleteFunc(slices.Clone(t.columns[1:]), func(c column) bool { return !c.kind.stored() })
}
