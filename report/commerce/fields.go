package commerce

import (
	"slices"

	"footfall/report"
)

func textField(name, label string) report.Field {
	return report.Field{Name: name, Label: label, Type: report.Text, SQL: name}
}

var (
	currencyField = textField("currency", "Currency")
	statusField   = textField("status", "Status")
	buyerField    = report.Field{Name: "buyer", Label: "Buyer", Type: report.Text, SQL: "buyer_id"}
	orderField    = report.Field{Name: "order", Label: "Order id", Type: report.Text, SQL: "order_id"}
	skuField      = textField("sku", "SKU")
	skuIDField    = textField("sku_id", "SKU id")
	brandField    = textField("brand", "Brand")
	couponField   = textField("coupon", "Coupon")
	couponIDField = textField("coupon_id", "Coupon id")
	activityField = textField("activity", "Activity")
	ruleField     = textField("rule", "Rule")
	provinceField = textField("province", "Province")
)

// orderFields describe an order, and so also its lines, payments and refunds.
var orderFields = report.FieldSet{Source: "order_facts", Segments: report.SegmentsByReport, Listed: slices.Concat([]report.Field{
	provinceField, statusField,
	{Name: "stage", Label: "Stage", Type: report.Text, SQL: `transform(status, ['1001', '1002', '1003', '1004', '1005', '1006'],
		['placed', 'paid', 'cancelled', 'finished', 'refund_requested', 'refunded'], status)`},
	textField("payment_way", "Payment method"), textField("gender", "Gender"), textField("user_level", "User level"),
	currencyField, buyerField, orderField,
}, dimensions())}

// productFields differ between the lines of one order.
var productFields = []report.Field{
	brandField, textField("spu", "Product"), skuField, skuIDField,
	textField("category1", "Category 1"), textField("category2", "Category 2"), textField("category3", "Category 3"),
	textField("source_type", "Source"), activityField, ruleField, couponField,
}

var (
	lineFields   = report.FieldSet{Source: "line_facts", Segments: report.SegmentsByReport, Listed: slices.Concat(productFields, orderFields.Listed)}
	couponFields = report.FieldSet{Source: "coupon_facts", Segments: report.SegmentsByReport, Listed: []report.Field{couponField, couponIDField}}
)

func dimensions() []report.Field {
	return slices.DeleteFunc(slices.Clone(report.EventFields.Listed), func(f report.Field) bool { return !f.Dimension })
}

// productFieldsInUse names the fields of the breakdown and the filters that differ within an order.
func (q *query) productFieldsInUse() (names []string) {
	fields := slices.Clone(q.By)
	for _, filter := range q.Filters {
		fields = append(fields, filter.Field)
	}
	for _, field := range fields {
		if slices.Contains(productFields, field) && !slices.Contains(names, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
}

func breakDownBy(usual string) report.Param {
	param := report.BreakDown
	param.Default = usual
	return param
}

func withRange(own ...report.Param) []report.Param { return slices.Concat(report.RangeParams, own) }
