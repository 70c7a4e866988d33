package format

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footfall/etl/sheet"
	"footfall/etl/value"
)

// table is CSV, TSV, aligned text or a sheet of a workbook.
var table = &Format{
	Name: "table", Export: true, recognises: func(string) bool { return true }, prepare: prepareTable, parse: parseTable,
}

type tablePlan struct {
	layout   sheet.Layout
	bindings []binding
}

// startsWithHeader tells a table from a weblog with the same cells.
func startsWithHeader(lines []string) bool {
	return slices.ContainsFunc(lines[:min(len(lines), 5)], func(line string) bool {
		cells, _ := sheet.Separator(',').Split(nil, line)
		known := slices.DeleteFunc(cells, func(cell string) bool { return !isKnown(sheet.Key(cell)) })
		return len(known) > 1 && !isWeblog(line) && !strings.ContainsAny(line, "{[")
	})
}

func prepareTable(plan *Plan, sample string) error {
	layout := &plan.table.layout
	if len(plan.Options.Columns) > 0 {
		*layout = sheet.Headless(sample, plan.Options.Columns)
	} else {
		*layout = sheet.Detect(sample, func(key string) bool { return plan.mapped[key].name != "" || isKnown(key) })
	}
	plan.Cutter, plan.Start = layout.Separator, layout.Start
	var names []string
	for i, name := range layout.Header {
		names = append(names, cmp.Or(name, fmt.Sprint("column_", i+1)))
	}
	if plan.orders = plan.findOrders(names); plan.orders != nil {
		plan.Format = orderTable
		plan.settleOrders(sample)
	}
	bindings := make([]binding, len(names))
	for i, name := range names {
		if bindings[i] = plan.bind(name); name == NoColumn {
			bindings[i].field = ignored
		}
	}
	rivals := assignFields(bindings)
	plan.table.bindings = bindings
	for i, b := range bindings {
		if names[i] != NoColumn {
			plan.Columns = append(plan.Columns, b.column())
		}
	}
	return plan.checkColumns(names, rivals)
}

func parseTable(p *Parser, record string) (err error) {
	if p.cells, err = p.table.layout.Cells(p.cells, record); err != nil {
		return err
	}
	if len(p.cells) == 0 {
		return Blank
	}
	p.orders.fillBlanks(p.cells)
	p.startRow()
	for i, cell := range p.cells {
		if b := &p.table.bindings[i]; b.field == property && !b.raw {
			cell = value.Plain(cell, p.markIn(cell))
		}
		if !IsNull(cell) {
			p.row.put(&p.table.bindings[i], cell)
		}
	}
	switch err := p.finishExported(); {
	case err == nil && IsRounded(p.row.event.User):
		return fault(errRounded, "user", p.row.event.User)
	case err != nil && emptyCells[err] != nil:
		return emptyCells[err]
	default:
		return err
	}
}

// markIn takes a comma between semicolons for a decimal mark, if nothing else has shown the file's.
func (p *Parser) markIn(cell string) value.DecimalMark {
	if p.Options.Decimal == "" && p.table.layout.Separator == ';' && strings.Contains(cell, ",") {
		return value.Comma
	}
	return p.Options.Decimal
}

// emptyCells words what a row lacks, since the table is known to have the column.
var emptyCells = map[error]error{
	ErrNoUser: missing("the user"), ErrNoTime: missing("the time"), ErrNoEvent: missing("the event name"),
}

var (
	errRounded = errors.New("a spreadsheet has rounded the id, which would merge users or orders: " +
		"export the column again as text")
	rounded = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)
)

// IsRounded reports whether a spreadsheet has rounded an id, as in 1.23457E+18.
func IsRounded(id string) bool { return len(id) > 4 && id[len(id)-3] == '+' && rounded.MatchString(id) }

// IsNull reports whether a cell is a missing value as databases export it.
func IsNull(cell string) bool { return cell == `\N` || cell == "NULL" }
