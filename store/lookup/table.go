// Package lookup keeps lookup tables, whose columns become fields of the events that have their keys. A table comes
// from a file, or from the traits that SDKs give to groups.
package lookup

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"footfall/query"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property/datatype"
)

// Table describes a lookup table. It holds no cell, so erasure need not look at it.
type Table struct {
	Name string `json:"name"`
	// On names the field whose values are the keys, and Key the column that held them.
	On      string   `json:"on"`
	Key     string   `json:"key"`
	Columns []Column `json:"columns"`
	// Rows is the number that was loaded.
	Rows int `json:"rows"`
	// Load numbers the file's cells. It is 0 for the traits of groups.
	Load uint64 `json:"load"`
}

// Column is a column other than the key.
type Column struct {
	Name string     `json:"name"`
	Type query.Type `json:"type"`
}

// New describes a table that is yet to be stored. The header begins with the key.
func New(name, on string, header []string) Table {
	t := Table{Name: name, On: on, Key: header[0]}
	for _, column := range header[1:] {
		t.Columns = append(t.Columns, Column{Name: column})
	}
	return t
}

// FromGroups reports whether SDKs fill the table.
func (t Table) FromGroups() bool { return t.Load == 0 }

// Loaded is when the table's file was loaded.
func (t Table) Loaded() time.Time { return time.UnixMicro(int64(t.Load)) }

// FieldName is what filters and breakdowns call a column.
func (t Table) FieldName(c Column) string { return t.Name + "." + c.Name }

// Position counts the columns from 1, and is 0 for a name that none has.
func (t Table) Position(column string) int {
	return 1 + slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == column })
}

// reserved names begin other fields, or would be mistaken for them.
var reserved = []string{
	"prop", "props", "property", "properties", "user", "computed", "event", "segment", "metric", "group", "lookup", "unit",
}

var namePattern = regexp.MustCompile(`^\pL[\pL\d_-]{0,39}$`)

// CheckName says, as a query.Problem, why a table cannot have a name.
func CheckName(name string) error {
	switch {
	case !namePattern.MatchString(name):
		return query.Problemf("a lookup table's name is a letter and then up to 39 letters, digits, _ or -")
	case slices.Contains(reserved, strings.ToLower(name)):
		return query.Problemf("the name %q is reserved for other fields: choose another", name)
	}
	return nil
}

// Loaded lists the tables that came from files, by name. Callers must not change them.
func Loaded(ctx context.Context, p *store.Project) ([]Table, error) {
	return clickhouse.CachedIn(&p.DB.PropertyCache, "lookup tables", func() (tables []Table, err error) {
		const sql = "SELECT argMax(description, load) FROM lookup_tables GROUP BY name ORDER BY name"
		err = p.DB.Each(ctx, sql, nil, func(row clickhouse.Row) error {
			var description string
			if err := row.Scan(&description); err != nil {
				return err
			}
			tables = append(tables, Table{})
			return json.Unmarshal([]byte(description), &tables[len(tables)-1])
		})
		return tables, err
	})
}

// All lists the tables from files, and then those of groups. A name may stand in both.
func All(ctx context.Context, p *store.Project) ([]Table, error) {
	loaded, err := Loaded(ctx, p)
	if err != nil {
		return nil, err
	}
	groups, err := ofGroups(ctx, p, "")
	return slices.Concat(loaded, groups), err
}

// Find returns the table that has a name and a column. A file's column hides a group's trait of the same name.
func Find(ctx context.Context, p *store.Project, name, column string) (_ Table, found bool, err error) {
	fits := func(t Table) bool { return t.Name == name && t.Position(column) > 0 }
	tables, err := Loaded(ctx, p)
	if err == nil && name != "" && !slices.ContainsFunc(tables, fits) {
		tables, err = ofGroups(ctx, p, name)
	}
	if i := slices.IndexFunc(tables, fits); i >= 0 {
		return tables[i], true, err
	}
	return Table{}, false, err
}

// columnCounts is what a column's type is judged from.
type columnCounts struct {
	Table  string `ch:"lookup"`
	Column string `ch:"name"`
	datatype.Counts
}

// countValues takes SQL for rows with lookup, name and value.
func countValues(ctx context.Context, db *clickhouse.Database, cells string, args ...any) ([]columnCounts, error) {
	return clickhouse.Select[columnCounts](ctx, db, fmt.Sprintf(`
		WITH %s AS kind SELECT toString(lookup) AS lookup, toString(name) AS name, %s
		FROM (SELECT lookup, name, value, count() AS given FROM (%s) GROUP BY lookup, name, value)
		GROUP BY lookup, name ORDER BY lookup, name`,
		datatype.KindSQL("value"), datatype.CountsSQL("kind", "given"), cells), args...)
}
