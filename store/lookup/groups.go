package lookup

import (
	"context"
	"strings"

	"footfall/query"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property/datatype"
	"footfall/store/schema"
)

// ofGroups describes the traits of one type of group, or without a type of all.
func ofGroups(ctx context.Context, p *store.Project, groupType string) ([]Table, error) {
	return clickhouse.Cached(p.DB, "group traits "+groupType, func() (tables []Table, _ error) {
		counts, err := countValues(ctx, p.DB, "SELECT * FROM lookups WHERE @type = '' OR lookup = @type",
			clickhouse.Named("type", groupType))
		for _, c := range counts {
			if strings.Contains(c.Table, ".") || !query.IsLookupName(c.Table+"."+c.Column) {
				continue // no field could name it
			}
			if len(tables) == 0 || tables[len(tables)-1].Name != c.Table {
				tables = append(tables,
					Table{Name: c.Table, On: query.PropertyPrefix + schema.GroupPrefix + c.Table, Key: "key"})
			}
			t := &tables[len(tables)-1]
			t.Columns = append(t.Columns, Column{c.Column, datatype.Judge(c.Column, c.Counts)})
			t.Rows = max(t.Rows, int(c.Values))
		}
		return tables, err
	})
}
