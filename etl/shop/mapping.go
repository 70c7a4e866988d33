package shop

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"footfall/config"
)

// Mapping says what a shop calls the tables, columns and statuses that Footfall does not know by their names.
type Mapping struct {
	// Tables gives the shop's name for a business table.
	Tables map[string]string `toml:"tables"`
	// Columns gives, by business table, the shop's name for a column.
	Columns map[string]map[string]string `toml:"columns"`
	// Statuses gives, by column, a known status for each of the shop's own.
	Statuses map[string]map[string]string `toml:"statuses"`
}

// ReadMapping reads a TOML file. Without a path, nothing is mapped.
func ReadMapping(path string) (m Mapping, err error) {
	if path == "" {
		return m, nil
	}
	if err = config.ReadTOML(path, &m); err == nil {
		err = m.check()
	}
	if err != nil {
		return m, fmt.Errorf("the mapping %s: %w", path, err)
	}
	for column, statuses := range m.Statuses {
		m.Statuses[column] = map[string]string{}
		for own, known := range statuses {
			m.Statuses[column][strings.ToLower(own)] = known
		}
	}
	return m, nil
}

func (m Mapping) check() error {
	for _, name := range slices.Concat(sortedKeys(m.Tables), sortedKeys(m.Columns)) {
		t := tableNamed(name)
		if t == nil {
			return fmt.Errorf(`%q is no business table: put Footfall's name first, as in order_info = "orders"`, name)
		}
		var known []string
		for _, c := range t.columns {
			known = append(known, c.name)
		}
		for _, column := range sortedKeys(m.Columns[name]) {
			if !slices.Contains(known, column) {
				return fmt.Errorf("%s has no column %q: put one of %s first", name, column, strings.Join(known, ", "))
			}
		}
	}
	for _, column := range sortedKeys(m.Statuses) {
		statuses := statusColumns[column]
		if statuses == nil {
			return fmt.Errorf("%q holds no statuses: use %s", column, strings.Join(sortedKeys(statusColumns), ", "))
		}
		for _, own := range sortedKeys(m.Statuses[column]) {
			if known := m.Statuses[column][own]; !statuses.Knows(known) {
				return fmt.Errorf(`%q is no known %s: put the shop's status first, as in 20 = "paid"`, known, column)
			}
		}
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// tableNames lists what a source may call a table, the likeliest first.
func (m Mapping) tableNames(t *table) []string {
	if name := m.Tables[t.name]; name != "" {
		return []string{name}
	}
	return []string{t.name, "ods_" + t.name}
}

// columnNames lists what a source may call a column, the likeliest first.
func (m Mapping) columnNames(t *table, c column) (names []string, mapped bool) {
	if name := m.Columns[t.name][c.name]; name != "" {
		return []string{name}, true
	}
	return append([]string{c.name}, c.aliases...), false
}

// fingerprint changes with all that decides how a table's rows are read. It is empty if nothing of them is mapped.
func (m Mapping) fingerprint(t *table) (text string) {
	for _, c := range t.columns {
		if name, statuses := m.Columns[t.name][c.name], m.Statuses[c.name]; name != "" || len(statuses) > 0 {
			text += fmt.Sprintf(" %s %q %q", c.name, name, statuses)
		}
	}
	return text
}
