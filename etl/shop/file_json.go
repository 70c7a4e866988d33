package shop

import (
	"slices"
	"strings"

	"footfall/etl/input"
	"footfall/etl/jsontree"
	"footfall/etl/sheet"
)

// objects reads JSON lines as rows, with a cell for each key that a table has a use for.
type objects struct {
	parser jsontree.Parser
	keys   []string
}

// findObjectLayout reads the whole file, since JSON may leave out a key wherever its value is null.
func (f *file) findObjectLayout(t *table, mapping Mapping, known map[string]bool) (err error) {
	o, seen := &objects{}, map[string]bool{}
	for record, err := range f.Records(input.Lines{}, 0) {
		if err != nil {
			return err
		}
		object, _ := o.parser.Parse(record) // a malformed line is rejected when it is read
		for member := range object.All() {
			if key := member[0].Key; !seen[key] && known[sheet.Key(key)] {
				key = strings.Clone(key)
				seen[key], o.keys = true, append(o.keys, key)
			}
		}
		if f.Uniform {
			break
		}
	}
	f.split = o.cells
	f.layout, err = newLayout(t, mapping, func(name string) int { return indexOfName(o.keys, name) })
	return err
}

func (o *objects) cells(cells []string, record string) ([]string, error) {
	if cells = cells[:0]; strings.TrimSpace(record) == "" {
		return cells, nil
	}
	object, err := o.parser.Parse(record)
	if err != nil {
		return cells, err
	}
	cells = append(cells, make([]string, len(o.keys))...)
	for member := range object.All() {
		if at := slices.Index(o.keys, member[0].Key); at >= 0 {
			cells[at] = strings.TrimSpace(member[0].Text)
		}
	}
	return cells, nil
}
