package format

import (
	"regexp"
	"slices"
	"strings"

	"footfall/etl/sheet"
)

// The properties that a file of orders fills, whatever it calls their columns. Package shop reads them.
const (
	orderID      = "order_id"
	orderTotal   = "order_total"
	orderStatus  = "order_status"
	unitPrice    = "price"
	quantity     = "quantity"
	lineDiscount = "line_discount"
	productName  = "product_name"
	productList  = "products"
	refundList   = "refund_items"
	refunded     = "refunded_amount"
	refundedAt   = "refunded_at"
	buyerEmail   = "email"
	orderDate    = "date"
)

// orderRole is a field or a property, with the keys of the columns that may fill it, the likeliest first.
type orderRole struct{ name, keys string }

//nolint:misspell // shops name columns so
var orderRoles = []orderRole{
	{orderID, "orderid ordernumber orderno ordernum order# orderref orderreference ordername ordercode amazonorderid " +
		"salesordernumber invoiceno invoice invoiceid invoicenumber invoice# receiptno receiptnumber receiptid " +
		"billno saleid order transactionid transactionno transactionnumber 订单号 订单编号"},
	{"user", "user userid uid customeruniqueid customerid customerno customernumber customercode customeruser " +
		"clientid buyerid memberid distinctid visitorid 用户id 客户id"},
	{buyerEmail, "email customeremail billingemail email(billing) buyeremail emailaddress"},
	{"time", "time timestamp ts eventtime datetime ordertime orderdatetime ordertimestamp invoicetime " +
		"transactiontime purchasetime 下单时间"},
	{orderDate, "orderdate invoicedate purchasedate transactiondate saledate createdat datecreated createddate " +
		"orderedat placedat createtime created date day 订单日期"},
	{orderTotal, "ordertotal ordertotalamount grandtotal invoicetotal orderamount ordervalue"},
	{"value", "value linetotal lineamount itemtotal amount revenue sales salesamount netsales n.revenue netamount " +
		"purchaseamount transactionamount totalsales totalrevenue totalprice totalamount totalvalue total 金额"},
	{unitPrice, "unitprice lineitemprice itemprice priceeach priceperunit productprice sellingprice price itemcost 单价"},
	{quantity, "quantity qty lineitemquantity itemquantity quantityordered orderquantity orderqty transactionqty " +
		"quantitysold units unitssold quantity(refund) 数量"},
	{lineDiscount, "linediscount lineitemdiscount"},
	{"item", "item itemsku itemid productid skuid sku lineitemsku stockcode productcode itemcode productno articleno"},
	{productName, "productname itemname lineitemname producttitle product productdescription description 商品名称"},
	{productList, "products product(s) lineitems"},
	{"brand", "brand productbrand vendor"},
	{"category", "category productcategory itemcategory productline"},
	{"currency", "currency ordercurrency currencycode"},
	{"payment_method", "paymentmethodtitle paymentmethod paymenttype"},
	{orderStatus, "financialstatus orderstatus status paymentstatus 订单状态"},
	{refunded, "refundedamount amountrefunded orderrefundamount refundedtotal refundamount totalrefunded"},
	{refundList, "refunditems"},
	{"outstanding_balance", "outstandingbalance"},
	{"paid_at", "paidat paiddate datepaid"},
	{"cancelled_at", "cancelledat canceledat"},
	{refundedAt, "refundedat refunddate"},
	{"country", "country billingcountry countrycode(billing) shippingcountry shipcountry"},
	{"region", "region billingprovince billingstate statecode(billing) province"},
	{"city", "city billingcity city(billing) shippingcity shipcity"},
}

// buyerNames stand in for the buyer where a file has neither ids nor e-mail addresses.
const buyerNames = "customer customername client clientname buyer username"

// OrderFields lists what a file of orders most needs beside FieldNames.
var OrderFields = []string{orderID, quantity, unitPrice, orderTotal, orderStatus}

func isOrderRole(name string) bool {
	return slices.ContainsFunc(orderRoles, func(role orderRole) bool { return role.name == name })
}

var (
	currencyInName = regexp.MustCompile(`\((\p{Sc}|[a-z]{3})\)$|\p{Sc}$`)
	numberedLine   = regexp.MustCompile(`^lineitem\d+$`)
	contactDetail  = regexp.MustCompile(`street|address|phone|email|zip|postcode|postalcode|^notes?$|` +
		`(customer|order)notes?$|(first|last|full|billing|shipping|customer)name`)
)

// orderColumns holds the column of each role.
type orderColumns map[string]string

// findOrderColumns gives each role the column that an option names, or else its likeliest.
func (plan *Plan) findOrderColumns(names []string) orderColumns {
	found, free := orderColumns{}, map[string]string{}
	for _, name := range slices.Backward(names) {
		if target, mapped := plan.mapped[sheet.Key(name)]; mapped {
			found[target.name] = name
		} else {
			free[currencyInName.ReplaceAllString(sheet.Key(name), "")] = name
		}
	}
	take := func(role, keys string) {
		for key := range strings.FieldsSeq(keys) {
			if found[role] == "" && free[key] != "" && !plan.decided(role) {
				found[role], free[key] = free[key], ""
			}
		}
	}
	if free["lineitemname"]+free["lineitemprice"]+free["financialstatus"] != "" && free["createdat"] != "" { // Shopify
		take(orderID, "name")
		take(orderTotal, "total")
	}
	if free["item#"] != "" { // WooCommerce's Advanced Order Export
		take(productName, "name")
	}
	// The name of a chosen column still says whether it is the amount of a piece or of an order.
	for _, role := range []string{unitPrice, orderTotal} {
		if isUsualName(found["value"], role) {
			found.standIn(role, "value")
		}
	}
	if free["amazonorderid"] != "" { // whose item price is that of the whole line
		take("value", "itemprice")
	}
	for _, role := range orderRoles {
		isAmount := role.name == orderTotal || role.name == unitPrice && !found.has(orderTotal)
		overruled := isAmount && plan.decided("value") || role.name == "value" && plan.decided(unitPrice) ||
			role.name == buyerEmail && plan.decided("user")
		if !overruled {
			take(role.name, role.keys)
		}
	}
	found.standIn("user", buyerEmail)
	take("user", buyerNames)
	if !plan.decided("time") {
		found.standIn("time", orderDate)
	}
	return found
}

func isUsualName(column, role string) bool {
	keys := orderRoles[slices.IndexFunc(orderRoles, func(r orderRole) bool { return r.name == role })].keys
	return column != "" && strings.Contains(" "+keys+" ", " "+sheet.Key(column)+" ")
}

// standIn gives a role that has no column the column of another.
func (c orderColumns) standIn(role, other string) {
	if c[role] == "" {
		c[role], c[other] = c[other], ""
	}
}

func (c orderColumns) has(roles ...string) bool {
	return slices.ContainsFunc(roles, func(role string) bool { return c[role] != "" })
}

// roleOf returns the role of a column, if it has one.
func (c orderColumns) roleOf(name string) string {
	for role, column := range c {
		if column == name && name != "" {
			return role
		}
	}
	if numberedLine.MatchString(sheet.Key(name)) {
		return productList
	}
	return ""
}

// bindOrderColumn leaves the buyer, the time and the money to the columns that were found for them.
func (plan *Plan) bindOrderColumn(b binding, name string) binding {
	switch role := plan.orders.columns.roleOf(name); {
	case role != "" && fieldNamed(role) != property:
		return binding{name: name, claim: claim{fieldNamed(role), chosen}}
	case role != "":
		return binding{name: role, header: name, claim: claim{field: property}, raw: isOrderNumber(role)}
	case plan.Name == OrderExport && contactDetail.MatchString(sheet.Key(b.name)):
		b.field = ignored
	case b.field >= 0 && isOrderRole(FieldNames[b.field]):
		b.field = property
	}
	return b
}
