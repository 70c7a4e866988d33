package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"footfall/etl/sheet"
)

// shownColumns is how many columns a message lists.
const shownColumns = 60

// Unmapped says all that keeps the columns of a table, or the keys of JSON lines, from being understood.
type Unmapped struct {
	// Missing names the fields that have no column, and Rivals those that have several.
	Missing []string
	Rivals  []Rivals
	// Unknown holds the options, as field=column, that name no column.
	Unknown []string
	Columns []string
	// Orders says that the file seems to hold orders, and Table that it is one.
	Orders, Table bool
}

func (u *Unmapped) Error() string {
	var causes, options []string
	for _, option := range u.Unknown {
		causes = append(causes, "--map "+option+" names no column")
	}
	for _, r := range u.Rivals {
		causes = append(causes, fmt.Sprintf("both %.40q and %.40q could be the %s", r.First, r.Second, r.Field))
		options = append(options, "--map "+r.Field+"=COLUMN")
	}
	if len(u.Missing) > 0 {
		causes = append(causes, "no column was found for: "+strings.Join(u.Missing, ", "))
	}
	for _, name := range u.Missing {
		options = append(options, "--map "+name+"=COLUMN")
	}
	lines := []string{strings.Join(causes, "; "), "The columns are " + u.ListColumns("%.40q")}
	if len(options) > 0 {
		lines = append(lines, "Add "+strings.Join(options, " "))
	}
	switch {
	case slices.Contains(u.Missing, "event"):
		lines = append(lines, "In place of --map event, --set event=NAME names all rows alike, "+
			"and --map order_id=COLUMN --map value=COLUMN makes them orders")
	case slices.Contains(u.Missing, "value"):
		lines = append(lines, "For a unit price, add --map price=COLUMN --map quantity=COLUMN in place of --map value. "+
			"If the rows are no orders, add --map event=COLUMN or --set event=NAME")
	}
	if u.Table && len(u.Missing) > 1 {
		lines = append(lines, "If the file has no header, name its columns with --columns, "+
			"or describe a web server's log with --log-format")
	}
	return strings.Join(lines, "\n")
}

// ListColumns writes the first columns, each with a verb of package fmt.
func (u *Unmapped) ListColumns(verb string) string {
	var names []string
	for _, name := range u.Columns[:min(len(u.Columns), shownColumns)] {
		names = append(names, fmt.Sprintf(verb, name))
	}
	if len(u.Columns) > shownColumns {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

// checkColumns returns an Unmapped unless rows with these columns can be events.
func (plan *Plan) checkColumns(names []string, rivals []Rivals) error {
	if plan.orders != nil && len(plan.Options.Map) == 0 && listsTransactions(names) {
		return errTransactions
	}
	u := &Unmapped{Columns: names, Rivals: rivals, Table: plan.table.bindings != nil}
	for _, target := range slices.Sorted(maps.Keys(plan.Options.Map)) {
		column := plan.Options.Map[target]
		isNamed := func(name string) bool { return sheet.Key(name) == sheet.Key(column) }
		if column != NoColumn && !slices.ContainsFunc(names, isNamed) {
			u.Unknown = append(u.Unknown, target+"="+column)
		}
	}
	has := func(fields ...field) bool {
		return slices.ContainsFunc(fields, plan.constant) ||
			slices.ContainsFunc(names, func(name string) bool { return slices.Contains(fields, plan.bind(name).field) })
	}
	need := func(name string, found bool) {
		if !found {
			u.Missing = append(u.Missing, name)
		}
	}
	ofOrders := plan.findOrderColumns(names)
	if u.Orders = plan.orders != nil || ofOrders.has(orderID) && !has(eventField, pageField); u.Orders {
		need("time", has(timeField) || ofOrders.has("time"))
		need("value", plan.orders != nil && plan.orders.priced() || has(eventField, valueField))
	} else {
		need("user", has(userField, anonymousField) ||
			isSale(plan.Options.Set["event"]) && sheet.Key(ofOrders[orderID]) == sheet.Key(orderID))
		need("time", has(timeField))
		need("event", has(eventField, pageField))
	}
	if len(u.Missing)+len(u.Rivals)+len(u.Unknown) == 0 {
		return nil
	}
	return u
}
