package format

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/etl/input"
	"footfall/store/schema"
)

// ExportedOrder begins the id of an event that is a whole order as a shop has exported it. The id is the same in
// every export, so the order counts once, and package shop lets its latest state be the one that counts.
const ExportedOrder = "exported order "

// sampledOrders holds the first rows of a table by role, in runs that belong to one order.
type sampledOrders [][]map[string]string

func (plan *Plan) sampleOrders(sample string) (runs sampledOrders) {
	layout := &plan.table.layout
	for rest, rows := sample[layout.Start:], 0; rest != "" && rows < 5000; rows++ {
		record := input.First(layout.Separator, rest)
		rest = rest[len(record):]
		cells, err := layout.Cells(nil, record)
		if err != nil || len(cells) == 0 {
			continue
		}
		row := map[string]string{}
		for role, name := range plan.orders.columns {
			if i := slices.Index(layout.Header, name); i >= 0 && name != "" {
				row[role] = cells[i]
			}
		}
		if strings.Contains(row["value"]+row[orderTotal]+row[quantity], "-") {
			continue // a refund may stand anywhere
		}
		if last := len(runs) - 1; last >= 0 && !beginsAgain(runs[last], row) && (row[orderID] == runs[last][0][orderID] ||
			row[orderID]+row["time"] == "") {
			runs[last] = append(runs[last], row)
		} else {
			runs = append(runs, []map[string]string{row})
		}
	}
	return runs
}

// beginsAgain reports whether a row has the total and the status that the run before it has on its first row only.
func beginsAgain(run []map[string]string, row map[string]string) bool {
	last := run[len(run)-1]
	return row[orderTotal] != "" && row[orderStatus] != "" && run[0][orderTotal] != "" &&
		last[orderTotal]+last[orderStatus] == ""
}

// anyLater reports whether some later row of an order passes a test, beside the first.
func (runs sampledOrders) anyLater(test func(first, later map[string]string) bool) bool {
	return slices.ContainsFunc(runs, func(run []map[string]string) bool {
		return run[0][orderID] != "" &&
			slices.ContainsFunc(run[1:], func(later map[string]string) bool { return test(run[0], later) })
	})
}

func (runs sampledOrders) leavesBlank(role string) bool {
	return runs.anyLater(func(first, later map[string]string) bool { return first[role] != "" && later[role] == "" })
}

func (runs sampledOrders) varies(role string) bool {
	return runs.anyLater(func(first, later map[string]string) bool {
		return later[role] != "" && first[role] != "" && later[role] != first[role]
	})
}

// settleOrders learns from the rows whether a total is the line's or the order's, and whether orders may come whole.
func (plan *Plan) settleOrders(sample string) {
	o := plan.orders
	if !o.columns.has(orderID) {
		return
	}
	runs := plan.sampleOrders(sample)
	switch {
	case runs.varies(orderTotal) && !o.columns.has("value"):
		o.columns.standIn("value", orderTotal)
	case runs.varies(orderTotal):
		o.columns[orderTotal] = ""
	case !o.columns.has(orderTotal) && !plan.decided("value") && plan.repeatsTotals(runs):
		o.columns.standIn(orderTotal, "value")
	}
	runs = plan.sampleOrders(sample)
	oneRowEach := !o.hasLines() && !runs.anyLater(func(_, _ map[string]string) bool { return true })
	whole := o.columns.has(orderTotal) || oneRowEach && o.columns.has(orderStatus) ||
		o.hasLines() && (runs.leavesBlank("time") || runs.leavesBlank(orderStatus) || runs.leavesBlank("user"))
	if whole {
		plan.Format, o.totalOnce = orderExport, runs.leavesBlank(orderTotal)
	}
	if layout := &plan.table.layout; whole && o.hasLines() && layout.Separator != ' ' {
		column := func(role string) int { return slices.Index(layout.Header, o.columns[role]) }
		cutter := orderCutter{layout.Separator, column(orderID), column("time"), -1}
		if o.totalOnce && runs.leavesBlank(orderStatus) {
			cutter.total = column(orderTotal)
		}
		plan.Cutter = cutter
	}
}

// repeatsTotals reports whether the column that was taken for the amounts of lines holds those of their orders.
func (plan *Plan) repeatsTotals(runs sampledOrders) bool {
	if !plan.orders.hasLines() || runs.varies("value") {
		return false
	}
	if plan.orders.columns.has(unitPrice) {
		return runs.anyLater(func(first, later map[string]string) bool {
			return !plan.isLineAmount(first) && (later["value"] == "" || !plan.isLineAmount(later))
		})
	}
	totals := map[string]bool{} // of several products each, which chance does not make equal in order after order
	return runs.anyLater(func(first, later map[string]string) bool {
		if first["item"]+first[productName] != later["item"]+later[productName] {
			totals[first["value"]] = true
		}
		return len(totals) > 2
	})
}

// isLineAmount reports whether a row's amount is no more than its price times its quantity.
func (plan *Plan) isLineAmount(row map[string]string) bool {
	number := func(role string) int64 {
		scaled, _ := plan.NewParser().Numbers.Scaled(cmp.Or(row[role], "1"), schema.ValueScale)
		return scaled
	}
	listed, _ := multiply(number(unitPrice), number(quantity))
	return number("value") <= listed+one/100
}

// parseOrderRows makes an event of each of an order's rows. The later ones may leave its fields blank.
func parseOrderRows(p *Parser, record string) error {
	defer func(before time.Time) { p.DefaultTime = before }(p.DefaultTime)
	for rest := record; rest != ""; {
		row := input.First(p.table.layout.Separator, rest)
		if rest = rest[len(row):]; strings.TrimSpace(row) == "" {
			continue
		}
		if err := parseTable(p, row); errors.Is(err, Blank) {
			continue
		} else if err != nil {
			return err
		}
		first, last := &p.events[0], &p.events[len(p.events)-1]
		p.DefaultTime = first.Time
		fill(&last.User, first.User)
		for _, name := range []string{orderID, "currency"} {
			if last.propText(name) == "" {
				last.prop(name, first.propText(name))
			}
		}
		if !p.orders.keepsEmail {
			last.Props = slices.DeleteFunc(last.Props, func(prop schema.Prop) bool { return prop.Name == buyerEmail })
		}
	}
	if len(p.events) == 0 {
		return Blank
	}
	return nil
}

// parseOrderExport makes one event of a whole order, with its lines as a list of products.
func parseOrderExport(p *Parser, record string) error {
	if err := parseOrderRows(p, record); err != nil {
		return err
	}
	order := &p.events[0]
	if p.orders.hasLines() {
		if err := gatherLines(p.events); err != nil {
			return err
		}
	}
	if total := order.propText(orderTotal); isNumber(total) {
		order.Value, _ = plainNumber(total)
		if order.HasValue, order.Name = true, "purchase"; order.Value < 0 {
			order.Name = "refund"
		}
	}
	if id := order.propText(orderID); id != "" && order.Name == "refund" {
		order.ID = "refund " + id + " " + strconv.FormatInt(order.Time.UnixMilli(), 10) + " " + decimalText(order.Value)
	} else if id != "" {
		order.ID = ExportedOrder + id
	}
	p.events = p.events[:1]
	return nil
}
