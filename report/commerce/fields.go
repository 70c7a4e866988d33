package commerce

import (
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/schema"
)

func textField(name, label string) query.Field {
	return query.Field{Name: name, Label: label, Type: query.Text, Source: name}
}

var (
	currencyField = textField("currency", "Currency")
	statusField   = textField("status", "Status")
	buyerField    = query.Field{Name: "buyer", Label: "Buyer", Type: query.Text, Source: "buyer_id"}
	orderField    = query.Field{Name: "order", Label: "Order id", Type: query.Text, Source: "order_id"}
	skuField      = textField("sku", "SKU")
	skuIDField    = textField("sku_id", "SKU id")
	brandField    = textField("brand", "Brand")
	couponField   = textField("coupon", "Coupon")
	couponIDField = textField("coupon_id", "Coupon id")
	activityField = textField("activity", "Activity")
	ruleField     = textField("rule", "Rule")
	// pricedField describes the fact itself, be it an order, a line or a payment.
	pricedField = query.Field{
		Name: "has_amount", Label: "Has an amount", Type: query.Text, Source: "if(unpriced, 'no', 'yes')",
	}
	provinceField = textField("province", "Province")
)

// orderFields describe an order, and so also its lines, payments and refunds.
var orderFields = plan.FieldSet{Source: plan.Orders, Properties: true, Segments: true,
	Listed: slices.Concat(query.Fields{
		provinceField, statusField,
		{Name: "stage", Label: "Stage", Type: query.Text, Source: schema.OrderStages.SQL("status", "status")},
		textField("payment_way", "Payment method"), textField("gender", "Gender"), textField("user_level",
			"User level"),
		currencyField, buyerField, orderField, pricedField,
	}, query.EventFields.Dimensions())}

// productFields differ between the lines of one order.
var productFields = query.Fields{
	brandField, textField("spu", "Product"), skuField, skuIDField,
	textField("category1", "Category 1"), textField("category2", "Category 2"), textField("category3", "Category 3"),
	textField("source_type", "Source"), activityField, ruleField, couponField,
}

var (
	lineFields = plan.FieldSet{Source: plan.OrderLines, Properties: true, Segments: true,
		Listed: slices.Concat(productFields, orderFields.Listed)}
	couponFields = plan.FieldSet{Source: plan.Coupons, Segments: true, Listed: query.Fields{couponField, couponIDField}}
)

// productFieldsInUse names the fields of the breakdown and the filters that differ within an order.
func (q *shopQuery) productFieldsInUse() (names []string) {
	for _, field := range q.Plan.Fields().Inputs() {
		if differsWithinOrder(field) && !slices.Contains(names, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
}

func differsWithinOrder(field query.Field) bool {
	if field.On != nil {
		return differsWithinOrder(*field.On)
	}
	return field.IsProperty() || field == pricedField || slices.Contains(productFields, field)
}

func breakDownBy(usual string) report.Param {
	param := report.BreakDown
	param.Default = usual
	return param
}

func withRange(own ...report.Param) []report.Param { return slices.Concat(report.RangeParams, own) }
