package format

import (
	"fmt"
	"iter"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/store/schema"
)

// orderRun is some rows of one order that stand together. Texts are hashed, and 0 if they are empty.
type orderRun struct {
	total, status uint64
	headers       int
}

// runTally counts what it means where an order comes again.
type runTally struct {
	*orderPlan
	runs map[uint64]orderRun
	// lines holds the products of each order, with the number of the run that first had them.
	lines map[uint64]int
	// versions counts the runs that restate their order, and further those that go on with it.
	versions, further int
	// doubt names an order that surely or perhaps changes within the file.
	doubt string
}

// liesApart reports whether orders mostly come again with more lines, and not as a later version.
func (o *orderPlan) liesApart(rows iter.Seq[orderRow]) (bool, error) {
	t := runTally{orderPlan: o, runs: map[uint64]orderRun{}, lines: map[uint64]int{}}
	number, onlyNew := 0, false
	for row := range rows {
		total := row.cell(orderTotal)
		if strings.Contains(total, "-") || total == "" && strings.Contains(row.cell("value")+row.cell(quantity), "-") {
			continue // a refund may stand anywhere
		}
		if !row.follows {
			number++
			onlyNew = t.begin(row)
		}
		line := t.lineOf(row)
		if first, seen := t.lines[line]; !seen {
			t.lines[line] = number
		} else if first != number && onlyNew {
			t.further, t.versions, onlyNew = t.further-1, t.versions+1, false
		}
	}
	if t.further > t.versions && t.doubt != "" {
		return false, fmt.Errorf("the order %.40q comes again, and its rows there may be more lines or a later version: "+
			"load each export by itself, with the rows of an order together, "+
			"or add --map value=COLUMN if the total is that of a line", t.doubt)
	}
	return t.further > t.versions, nil
}

// begin counts a run by its first row. It reports whether that took it for further lines, which it is not if it turns
// out to repeat a product.
func (t *runTally) begin(row orderRow) (onlyNew bool) {
	run := orderRun{schema.Key(row.cell(orderTotal)), schema.Key(row.cell(orderStatus)), row.headers}
	earlier, seen := t.runs[row.order()]
	if !seen || run.total != 0 {
		t.runs[row.order()] = run
	}
	differ := func(a, b uint64) bool { return a != b && a != 0 && b != 0 }
	switch _, repeats := t.lines[t.lineOf(row)]; {
	case !seen:
	case run.headers != earlier.headers, t.totalOnce && run.total != 0 && earlier.total != 0,
		repeats && differ(run.total, earlier.total):
		t.versions, t.doubt = t.versions+1, strings.Clone(row.cell(orderID))
	case differ(run.status, earlier.status) && !repeats: // a later version, or a line with a status of its own
	default:
		if t.further++; differ(run.total, earlier.total) {
			t.doubt = strings.Clone(row.cell(orderID))
		}
		return !t.totalOnce || run.total != 0
	}
	return false
}

func (t *runTally) lineOf(row orderRow) uint64 {
	roles := []string{"item", productName}
	if !t.hasLines() {
		roles = []string{"value", quantity, unitPrice}
	}
	line := row.order()
	for _, role := range roles {
		line = xxh3.HashStringSeed(row.cell(role), line)
	}
	return line
}
