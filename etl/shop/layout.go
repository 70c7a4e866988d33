package shop

import (
	"fmt"
	"strings"
)

// layout says where a table's columns stand among the cells of a source's rows.
type layout struct {
	table *table
	// cells has a position for each of the table's columns, and -1 for one that is absent or ignored.
	cells []int
}

// newLayout locates the columns with find, which gives -1 for an unknown name.
func newLayout(t *table, mapping Mapping, find func(name string) int) (layout, error) {
	found := layout{table: t}
	for _, c := range t.columns {
		names, mapped := mapping.columnNames(t, c)
		at := firstFound(names, find)
		if at < 0 && (c.required || mapped) {
			return found, fmt.Errorf("table %s has no column %s", t.name, strings.Join(names, " or "))
		}
		if c.kind == ignored {
			at = -1
		}
		found.cells = append(found.cells, at)
	}
	return found, nil
}

func firstFound(names []string, find func(name string) int) int {
	for _, name := range names {
		if at := find(name); at >= 0 {
			return at
		}
	}
	return -1
}

// names lists the table, and as table.column the columns that the source has.
func (l layout) names() []string {
	names := []string{l.table.name}
	for i, c := range l.table.columns {
		if l.cells[i] >= 0 {
			names = append(names, l.table.name+"."+c.name)
		}
	}
	return names
}
