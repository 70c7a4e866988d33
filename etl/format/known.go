package format

import (
	"slices"

	"footfall/etl/sheet"
)

// knownUsers is a list of ids, one a line or in a table's user column. Its events have a user and nothing else.
var knownUsers = &Format{Name: "known-users", prepare: prepareKnown, parse: parseKnown}

func prepareKnown(plan *Plan, sample string) error {
	namesUser := func(name string) bool { return plan.bind(name).field == userField }
	layout := sheet.Detect(sample, namesUser)
	if len(plan.Options.Columns) > 0 {
		layout = sheet.Headless(sample, plan.Options.Columns)
	} else if !slices.ContainsFunc(layout.Header, namesUser) && !slices.ContainsFunc(layout.Header, func(name string) bool { return sheet.Key(name) == "id" }) {
		layout.Start = 0
	}
	if layout.Separator == ' ' && layout.Start == 0 && len(plan.Options.Columns) == 0 { // an id may hold a space
		layout.Separator = ','
	}
	for _, name := range layout.Header {
		plan.table.bindings = append(plan.table.bindings, plan.bind(name))
	}
	plan.table.layout, plan.Cutter, plan.Start = layout, layout.Separator, layout.Start
	if rivals := assignFields(plan.table.bindings); rivals != nil {
		return rivals[0]
	}
	return nil
}

func parseKnown(p *Parser, record string) (err error) {
	if p.cells, err = p.table.layout.Separator.Split(p.cells[:0], record); err != nil {
		return err
	}
	column := max(0, slices.IndexFunc(p.table.bindings, func(b binding) bool { return b.field == userField }))
	if column >= len(p.cells) || p.cells[column] == "" {
		return missing("the user")
	}
	p.add(&nothingShared).User = p.cells[column]
	return nil
}
