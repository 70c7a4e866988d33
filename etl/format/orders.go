package format

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/etl/sheet"
	"footfall/etl/value"
	"footfall/store"
	"footfall/store/schema"
)

// The formats that a table or JSON lines turn out to have if they hold orders.
const (
	// Orders has a line of an order in each row.
	Orders = "orders"
	// OrderExport gives each order whole, as of the export, so that a later one updates it.
	OrderExport = "order-export"
)

var (
	orderTable  = &Format{Name: Orders, Export: true, parse: parseTable}
	orderExport = &Format{Name: OrderExport, Export: true, parse: parseOrderExport}
	orderRuns   = &Format{Name: Orders, Export: true, parse: parseOrderRows}
	orderJSON   = &Format{Name: Orders, Export: true, parse: parseJSONL}
)

type orderPlan struct {
	columns orderColumns
	// keepsEmail says that an option asks for the address, which otherwise only stands in for a missing id.
	keepsEmail bool
	// totalOnce says that only the first of an order's rows has its total.
	totalOnce bool
	// places has the column of each role, and shared the sharedRoles of each order of a table whose rows lie apart.
	places map[string]int
	shared map[uint64][len(sharedRoles)]string
}

func isPurchase(event string) bool {
	return strings.EqualFold(event, "purchase") || strings.EqualFold(event, "order") ||
		strings.EqualFold(event, "Order Completed")
}

func isSale(event string) bool {
	return isPurchase(event) || strings.EqualFold(event, "refund") || strings.EqualFold(event, "payment")
}

// findOrders takes a file for orders if it names no events, and has order ids, or amounts and an option that makes
// its rows purchases.
func (plan *Plan) findOrders(names []string) *orderPlan {
	event := slices.IndexFunc(plan.constants, func(c constant) bool { return c.field == eventField })
	namesEvents := func(name string) bool {
		f := plan.bind(name).field
		return f == eventField || f == pageField && event < 0
	}
	if event >= 0 && !isPurchase(plan.constants[event].text) || slices.ContainsFunc(names, namesEvents) {
		return nil
	}
	found := &orderPlan{columns: plan.findOrderColumns(names), keepsEmail: plan.decided(buyerEmail)}
	if !found.columns.has(orderID) && (event < 0 || !found.priced()) {
		return nil
	}
	return found
}

func (o *orderPlan) priced() bool { return o.columns.has("value", unitPrice, orderTotal) }

// finishExported ends a row of a table or a line of JSON.
func (p *Parser) finishExported() error {
	e := p.row.event
	if p.orders != nil {
		e.Name = "purchase"
	}
	err := p.finishRow()
	e.User, e.Anonymous, e.Account = WholeID(e.User), WholeID(e.Anonymous), WholeID(e.Account)
	if !isSale(e.Name) || err != nil && !errors.Is(err, ErrNoUser) {
		return err
	}
	if p.orders != nil {
		return p.finishOrder(e)
	}
	id := e.propLike(orderID)
	if id != nil {
		id.Value = WholeID(id.Value)
		err = p.row.conflict // a guest's order has no user
	}
	if units := e.propLike(quantity); units != nil && e.HasValue && p.row.slots[valueField].perUnit && err == nil {
		if count, unread := plainNumber(units.Value); unread == nil {
			e.prop(p.row.slots[valueField].name, decimalText(e.Value))
			e.Value, err = multiply(e.Value, count)
		}
	}
	return err
}

var (
	orderNumbers = []string{quantity, unitPrice, lineDiscount, orderTotal, refunded, "outstanding_balance"}
	orderTimes   = []string{"paid_at", "cancelled_at", refundedAt}
	guests       = []string{"-", "n/a", "na", "#n/a", "unknown", "(guest)"}
)

func isOrderNumber(name string) bool { return slices.Contains(orderNumbers, name) }

// finishOrder writes the properties of an order as programs do, and works out the line's amount.
func (p *Parser) finishOrder(e *Event) (err error) {
	if store.IsPlaceholder(e.User) || slices.Contains(guests, strings.ToLower(e.User)) {
		e.User = e.propText(buyerEmail)
	}
	if err := p.unpackLists(e); err != nil {
		return err
	}
	var numbers [6]int64 // as in orderNumbers
	var known [len(numbers)]bool
	for i := range e.Props {
		prop := &e.Props[i]
		switch n := slices.Index(orderNumbers, prop.Name); {
		case n >= 0 && hasDigit(prop.Value):
			if numbers[n], err = p.Numbers.Scaled(prop.Value, schema.ValueScale); err != nil {
				return fault(err, prop.Name, prop.Value)
			}
			prop.Value, known[n] = decimalText(numbers[n]), true
		case slices.Contains(orderTimes, prop.Name) && strings.ContainsAny(prop.Value, "123456789"):
			at, err := p.time(prop.Name, prop.Value)
			if err != nil {
				return err
			}
			prop.Value = at.UTC().Format(time.RFC3339)
		case prop.Name == orderID && IsRounded(prop.Value):
			return fault(errRounded, prop.Name, prop.Value)
		case prop.Name == orderID:
			prop.Value = WholeID(prop.Value)
		case prop.Name == orderStatus:
			prop.Value = strings.TrimPrefix(prop.Value, "wc-")
		}
	}
	e.Item = cmp.Or(WholeID(e.Item), e.propText(productName))
	units, price, discount, total := numbers[0], numbers[1], numbers[2], numbers[3]
	if !known[0] {
		units = one
	}
	switch {
	case e.HasValue:
	case known[1]:
		e.Value, err = multiply(price, units)
		e.Value, e.HasValue = e.Value-discount, true
	case known[3] && !p.orders.hasLines():
		e.Value, e.HasValue = total, true
	}
	isReturn := slices.ContainsFunc(e.Props, marksReturn)
	if units < 0 || e.Value < 0 || isReturn {
		e.Name, e.Value = "refund", -max(e.Value, -e.Value)
	}
	if isReturn && total > 0 {
		e.propLike(orderTotal).Value = decimalText(-total)
	}
	return err
}

var (
	returnWords = []string{"refund", "return", "credit note", "credit memo"}
	kindColumns = []string{"type", "kind", "transactiontype", "ordertype", "rowtype", "linetype", "documenttype"}
)

// marksReturn recognises the cell by which a table tells its refunds, whose numbers may then be positive.
func marksReturn(prop schema.Prop) bool {
	return slices.ContainsFunc(returnWords, func(word string) bool { return strings.EqualFold(prop.Value, word) }) &&
		slices.Contains(kindColumns, sheet.Key(prop.Name))
}

var errTransactions = errors.New("the file lists a shop's transactions, such as authorisations and captures, and not " +
	"its orders: load the export of orders, which has their payments and refunds too")

// listsTransactions recognises Shopify's other export, in which one sale has several rows.
func listsTransactions(names []string) bool {
	has := func(key string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return sheet.Key(name) == key })
	}
	return has("kind") && has("gateway")
}

func (o *orderPlan) hasLines() bool { return o.columns.has("item", productName) }

// one is 1 in the units of an event's value.
const one = 1_000_000

// multiply rounds the product of two values.
func multiply(a, b int64) (int64, error) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	if high >= one {
		return 0, value.ErrTooLarge
	}
	product, rest := bits.Div64(high, low, one)
	if product >= 1e18-1 {
		return 0, value.ErrTooLarge
	}
	if product += 2 * rest / one; (a < 0) != (b < 0) {
		return -int64(product), nil
	}
	return int64(product), nil
}

func decimalText(scaled int64) string {
	if scaled < 0 {
		return "-" + decimalText(-scaled)
	} else if scaled%one == 0 {
		return strconv.FormatInt(scaled/one, 10)
	}
	return strconv.FormatInt(scaled/one, 10) + "." + strings.TrimRight(strconv.FormatInt(one+scaled%one, 10)[1:], "0")
}

// WholeID undoes what spreadsheets and data frames make of a column of numbers with gaps.
func WholeID(id string) string {
	end := len(id) - 2
	if end > 0 && (id[end:] == ".0" || id[end:] == ",0") && strings.Trim(id[:end], "0123456789") == "" {
		return id[:end]
	}
	return id
}

func (e *Event) propText(name string) string {
	for _, prop := range e.Props {
		if prop.Name == name {
			return prop.Value
		}
	}
	return ""
}

// propLike finds a property by any spelling of its name.
func (e *Event) propLike(name string) *schema.Prop {
	for i := range e.Props {
		if own := e.Props[i].Name; own == name || max(len(own)-len(name), len(name)-len(own)) < 2 &&
			sheet.Key(own) == sheet.Key(name) {
			return &e.Props[i]
		}
	}
	return nil
}
