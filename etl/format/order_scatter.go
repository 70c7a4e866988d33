package format

import (
	"iter"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/etl/input"
)

// sharedRoles are those that an order's later rows may leave blank, and that a line needs when it stands by itself.
var sharedRoles = [...]string{"time", "user", buyerEmail, "currency"}

// orderRow is the cells of a row, with the place of each role.
type orderRow struct {
	cells  []string
	places map[string]int
	// follows says that the row before is of the same order.
	follows bool
	// headers counts those that the file has repeated so far, as joined exports do.
	headers int
}

func (r orderRow) cell(role string) string {
	if i, found := r.places[role]; found {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

func (r orderRow) order() uint64 { return xxh3.HashString(WholeID(r.cell(orderID))) }

// orderRows yields the rows that name an order.
func (plan *Plan) orderRows(records iter.Seq2[string, error]) iter.Seq[orderRow] {
	return func(yield func(orderRow) bool) {
		layout, row := &plan.table.layout, orderRow{places: plan.orders.places}
		for record, err := range records {
			if err != nil {
				return // the load meets it too, and says where
			}
			for row.follows = false; record != ""; row.follows = true {
				text := input.First(layout.Separator, record)
				record = record[len(text):]
				row.cells, err = layout.Cells(row.cells, text)
				if len(row.cells) == 0 && strings.Contains(text, layout.Header[0]) {
					row.headers++
				}
				if err == nil && len(row.cells) > 0 && row.cell(orderID) != "" && !yield(row) {
					return
				}
			}
		}
	}
}

// surveyOrders has a file read row by row if the rows of its orders lie apart, since the later ones would pass for a
// newer state of the order and replace the others. They may lie anywhere, so this reads the whole file.
func (plan *Plan) surveyOrders(records iter.Seq2[string, error]) error {
	o := plan.orders
	o.places = map[string]int{}
	for role, name := range o.columns {
		if i := slices.Index(plan.table.layout.Header, name); i >= 0 && name != "" {
			o.places[role] = i
		}
	}
	if apart, err := o.liesApart(plan.orderRows(records)); err != nil || !apart {
		return err
	}
	plan.Format, o.shared = orderRuns, map[uint64][len(sharedRoles)]string{}
	for row := range plan.orderRows(records) {
		shared := o.shared[row.order()]
		for i, role := range sharedRoles {
			if shared[i] == "" {
				shared[i] = strings.Clone(row.cell(role))
			}
		}
		o.shared[row.order()] = shared
	}
	return nil
}

// fillBlanks gives a row that lies apart from its order what it leaves to the order's other rows.
func (o *orderPlan) fillBlanks(cells []string) {
	if o == nil || o.shared == nil {
		return
	}
	row := orderRow{cells: cells, places: o.places}
	for i, text := range o.shared[row.order()] {
		if text != "" && row.cell(sharedRoles[i]) == "" {
			cells[o.places[sharedRoles[i]]] = text
		}
	}
}
