package format

import (
	"slices"
	"strings"

	"footfall/etl/jsontree"
)

// jsonl is one JSON object a line.
var jsonl = &Format{Name: "jsonl", Export: true, recognises: isJSON, prepare: prepareJSONL, parse: parseJSONL}

func isJSON(line string) bool {
	return strings.HasPrefix(line, "{") && strings.Contains(line, `"`)
}

// bindKey takes what stands under traits for the user's properties.
func (plan *Plan) bindKey(name string) binding {
	b := plan.bind(name)
	if inner, found := strings.CutPrefix(name, "traits."); found && b.field == property {
		b.name, b.field = inner, trait
	}
	return b
}

func parseJSONL(p *Parser, record string) error {
	p.startRow()
	if err := p.row.flatten(&p.json, record, &p.keys); err != nil {
		return err
	}
	return p.finishExported()
}

// prepareJSONL lists the keys of the first lines.
func prepareJSONL(plan *Plan, sample string) error {
	p := plan.NewParser()
	var names []string
	var visit func(object jsontree.Tree, path string)
	visit = func(object jsontree.Tree, path string) {
		for member := range object.All() {
			name := path + member[0].Key
			switch {
			case len(name) > maxKeyLength || len(names) > MaxProps:
			case member[0].Kind == jsontree.Object:
				visit(member, name+".")
			case !slices.Contains(names, name):
				names = append(names, strings.Clone(name))
			}
		}
	}
	for _, line := range firstLines(sample, 100) {
		object, _ := p.json.Parse(line)
		visit(object, "")
	}
	if found := plan.findOrders(names); found != nil && found.priced() {
		plan.orders, plan.Format = found, orderJSON
	}
	var bindings []binding
	for _, name := range names {
		bindings = append(bindings, plan.bind(name))
	}
	assignFields(bindings) // a conflict rejects only the lines that have it
	for _, b := range bindings {
		plan.Columns = append(plan.Columns, b.column())
	}
	return nil
}
