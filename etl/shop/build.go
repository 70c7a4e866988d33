package shop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/store"
	"footfall/store/clickhouse"
)

// family is a set of fact tables that are built together, for all of their keys or for a few.
type family struct {
	// key is the column by which facts are replaced.
	key    string
	tables []string
	facts  []fact
	// keys is SQL for the keys, as id, by which a full build is cut into slices.
	keys string
	// stale gives, for a source, SQL for the keys that its due ids, $due, bear on.
	stale map[string]string
	// rows is SQL for the merged rows of a business table that the keys in a scope need.
	rows func(store.Shop, *table, scope) string
}

// everything is the source in shop_due that asks for a full build.
const everything = "*"

// sliceSize is the number of keys that are built at once, which bounds a build's memory.
var sliceSize = 250_000

// builder fills a twin of each fact table, NAME_next, and then swaps it in.
// It can be repeated from any point, since nothing leaves shop_due until all is published.
type builder struct {
	*store.Project
	*family
	shop store.Shop
}

func (b builder) build(ctx context.Context, due []string) error {
	stale, err := b.findStale(ctx, due)
	if err != nil || stale == 0 {
		return err
	}
	if err := b.forEachTable(ctx, "CREATE OR REPLACE TABLE %s_next AS %[1]s"); err != nil {
		return err
	}
	if stale > sliceSize {
		err = b.buildAll(ctx)
	} else {
		err = b.buildStale(ctx)
	}
	if err != nil {
		return err
	}
	return b.DB.DropTables(ctx, strings.Fields(joinOver(b.tables, "%s_next", " "))...)
}

// findStale fills shop_stale with the keys to build, and counts them. Past sliceSize it stops, as all is built then.
func (b builder) findStale(ctx context.Context, due []string) (int, error) {
	if slices.Contains(due, everything) {
		return sliceSize + 1, nil
	}
	var queries []string
	for _, source := range due {
		if sql, bears := b.stale[source]; bears {
			queries = append(queries, strings.ReplaceAll(sql, "$due",
				"(SELECT id FROM shop_due WHERE source = '"+source+"')"))
		}
	}
	if queries == nil {
		return 0, nil
	}
	err := b.DB.Exec(ctx, fmt.Sprintf(`
		CREATE OR REPLACE TABLE shop_stale (id String) ENGINE = MergeTree ORDER BY id
		AS SELECT DISTINCT id FROM (SELECT '' AS id WHERE 0 UNION ALL %s) LIMIT %d`, strings.Join(queries,
		" UNION ALL "), sliceSize+1))
	if err != nil {
		return 0, err
	}
	var count uint64
	err = b.DB.Scan(ctx, "SELECT count() FROM shop_stale", nil, &count)
	return int(count), err
}

func (b builder) buildAll(ctx context.Context) error {
	var bounds []string
	err := b.DB.Scan(ctx, fmt.Sprintf(`
		SELECT arraySort(groupUniqArray(hex(id))) FROM (SELECT id, row_number() OVER (ORDER BY id) AS n FROM (%s))
			WHERE n %% %d = 0`,
		b.keys, sliceSize), nil, &bounds)
	if err != nil {
		return err
	}
	for i, from := range append([]string{""}, bounds...) {
		err := b.fill(ctx, func(key string) string {
			if i == len(bounds) {
				return fmt.Sprintf("%s >= unhex('%s')", key, from)
			}
			return fmt.Sprintf("%s >= unhex('%s') AND %[1]s < unhex('%[3]s')", key, from, bounds[i])
		})
		if err != nil {
			return err
		}
	}
	return b.forEachTable(ctx, "EXCHANGE TABLES %s_next AND %[1]s")
}

func (b builder) buildStale(ctx context.Context) error {
	isStale := func(key string) string { return key + " IN (SELECT id FROM shop_stale)" }
	if err := b.fill(ctx, isStale); err != nil {
		return err
	}
	for _, name := range b.tables {
		if err := b.replaceMonths(ctx, name, isStale(b.key)); err != nil {
			return err
		}
	}
	return nil
}

// replaceMonths completes the months in which stale facts lay or now lie, links the other months' files, and
// publishes the twin. Replacing partitions in the table itself is not atomic: a crash can leave both old and new rows.
func (b builder) replaceMonths(ctx context.Context, name, isStale string) error {
	var months []string
	err := b.DB.Scan(ctx, fmt.Sprintf(`
		SELECT groupUniqArray(toString(toYYYYMM(day))) FROM (SELECT day FROM %s_next UNION ALL SELECT day FROM %[1]s
			WHERE %s)`, name, isStale), nil, &months)
	if err != nil || len(months) == 0 {
		return err
	}
	err = b.DB.Exec(ctx, fmt.Sprintf("INSERT INTO %s_next SELECT * FROM %[1]s WHERE toYYYYMM(day) IN (%s) AND NOT %s",
		name, strings.Join(months, ", "), isStale))
	if err != nil {
		return err
	}
	var others []string
	err = b.DB.Scan(ctx,
		fmt.Sprintf("SELECT groupUniqArray(toString(toYYYYMM(day))) FROM %s WHERE toYYYYMM(day) NOT IN (%s)",
			name, strings.Join(months, ", ")), nil, &others)
	if err == nil && len(others) > 0 {
		err = b.DB.Exec(ctx, "ALTER TABLE "+name+"_next "+joinOver(others, "ATTACH PARTITION %s FROM "+name, ", "))
	}
	if err != nil {
		return err
	}
	return b.DB.Exec(ctx, fmt.Sprintf("EXCHANGE TABLES %s_next AND %[1]s", name))
}

// fill adds the facts of a scope to the twin tables.
func (b builder) fill(ctx context.Context, within scope) error {
	for _, f := range b.facts {
		sql := b.expand(f.sql, within)
		columns, err := b.columnsOf(ctx, sql)
		if err == nil {
			err = b.DB.Exec(ctx, fmt.Sprintf("INSERT INTO %s_next (%s) %s", f.table, strings.Join(columns, ", "), sql))
		}
		if err != nil {
			return fmt.Errorf("building %s: %w", f.table, err)
		}
	}
	return nil
}

// columnsOf names a query's columns, because an insert matches them by position.
func (b builder) columnsOf(ctx context.Context, sql string) (names []string, err error) {
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"describe_compact_output": 1})
	err = b.DB.Each(ctx, "DESCRIBE ("+sql+")", nil, func(row clickhouse.Row) error {
		names = append(names, "")
		return row.Scan(&names[len(names)-1], new(string))
	})
	return names, err
}

func (b builder) forEachTable(ctx context.Context, format string) error {
	for _, name := range b.tables {
		if err := b.DB.Exec(ctx, fmt.Sprintf(format, name)); err != nil {
			return err
		}
	}
	return nil
}

func unionOver(names []string, format string) string { return joinOver(names, format, " UNION ALL ") }

func joinOver(names []string, format, separator string) string {
	var parts []string
	for _, name := range names {
		parts = append(parts, fmt.Sprintf(format, name))
	}
	return strings.Join(parts, separator)
}
