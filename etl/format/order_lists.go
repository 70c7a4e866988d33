package format

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"footfall/etl/sheet"
	"footfall/etl/value"
	"footfall/store/schema"
)

// product is an element of the property products.
type product map[string]string

var lineProps = []string{productName, quantity, unitPrice, lineDiscount, "brand", "category"}

func isLineProp(prop schema.Prop) bool {
	return slices.Contains(lineProps, prop.Name) || strings.HasPrefix(prop.Name, "Lineitem ")
}

// gatherLines turns the first of an order's rows into the order, whose value is the sum of all.
func gatherLines(rows []Event) error {
	var products []product
	var sum int64
	priced := false
	for i := range rows {
		row := &rows[i]
		for _, prop := range row.Props { // the order's own fields may stand on any of its rows
			if i > 0 && isOrderRole(prop.Name) && !isLineProp(prop) {
				rows[0].fillProp(prop.Name, prop.Value)
			}
		}
		fill(&rows[0].User, row.User)
		isLine := row.Item != "" || row.HasValue && (i == 0 || row.propText(unitPrice)+row.propText(quantity) != "")
		if !isLine { // a row of totals, or an order without lines
			continue
		}
		line := product{"sku": row.Item}
		for _, prop := range row.Props {
			if isLineProp(prop) {
				line[prop.Name] = prop.Value
			}
		}
		if row.HasValue {
			line["line_total"], sum, priced = decimalText(row.Value), sum+row.Value, true
		}
		if products = append(products, line); max(sum, -sum) >= 1e18 {
			return value.ErrTooLarge
		}
	}
	order := &rows[0]
	order.Props = slices.DeleteFunc(order.Props, isLineProp)
	if order.Item, order.Value, order.HasValue, order.Name = "", sum, priced, "purchase"; sum < 0 {
		order.Name = "refund"
	}
	order.addProducts(products)
	return nil
}

func (e *Event) addProducts(products []product) {
	if len(products) > 0 {
		list, _ := json.Marshal(products)
		e.prop(productList, string(list))
	}
}

// unpackLists reads the cells in which WooCommerce's exports pack an order's products and refunds.
func (p *Parser) unpackLists(e *Event) error {
	var products, refunds []product
	e.Props = slices.DeleteFunc(e.Props, func(prop schema.Prop) bool {
		if prop.Name != productList && prop.Name != refundList {
			return false
		}
		unpacked := unpack(prop.Value)
		if prop.Name == productList {
			products = append(products, unpacked...)
		} else {
			refunds = append(refunds, unpacked...)
		}
		return len(unpacked) > 0
	})
	if e.addProducts(products); len(refunds) == 0 || e.propText(refunded) != "" {
		return nil
	}
	var sum int64
	for _, refund := range refunds {
		amount, err := plainNumber(refund["amount"])
		if err != nil {
			return fault(err, refundList, refund["amount"])
		}
		sum += amount
	}
	e.prop(refunded, decimalText(sum))
	e.prop(refundedAt, refunds[0]["date"])
	return nil
}

var (
	packedStart    = regexp.MustCompile(`(?:^|;)(?:id|name|amount):`)
	countedProduct = regexp.MustCompile(`(?:^|, )(-?\d+)× `)
)

// unpack reads "name:Mug|quantity:2|total:20;name:Cap|…" and "2× Mug, 1× Cap".
func unpack(cell string) (all []product) {
	if starts := countedProduct.FindAllStringSubmatchIndex(cell, -1); starts != nil && starts[0][0] == 0 {
		for i, at := range starts {
			all = append(all, product{quantity: cell[at[2]:at[3]], "name": cell[at[1]:endOf(starts, i, cell)]})
		}
		return all
	}
	starts := packedStart.FindAllStringIndex(cell, -1)
	for i, at := range starts {
		item := product{}
		for pair := range strings.SplitSeq(strings.TrimPrefix(cell[at[0]:endOf(starts, i, cell)], ";"), "|") {
			if key, text, found := strings.Cut(pair, ":"); found && text != "" && sheet.Key(key) != "id" {
				item[key] = text
			}
		}
		all = append(all, item)
	}
	return all
}

func endOf(starts [][]int, i int, text string) int {
	if i+1 < len(starts) {
		return starts[i+1][0]
	}
	return len(text)
}
