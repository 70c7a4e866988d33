package store_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store/clickhouse"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

type storedTable struct {
	Name    string   `ch:"name"`
	IsView  bool     `ch:"is_view"`
	Columns []string `ch:"columns"`
}

// everyTable lists what a project has after its orders came from events, and then from business tables.
func everyTable(t *testing.T) map[string]storedTable {
	project, all := storetest.Project(t, "UTC"), map[string]storedTable{}
	list := func() {
		tables, err := clickhouse.Select[storedTable](t.Context(), project.DB, `
			SELECT t.name AS name, toBool(any(engine) LIKE '%View') AS is_view, groupArray(c.name) AS columns
			FROM system.tables AS t JOIN system.columns AS c ON c.database = t.database AND c.table = t.name
			WHERE t.database = currentDatabase() AND t.name != 'schema_migrations' GROUP BY t.name`)
		require.NoError(t, err)
		for _, table := range tables {
			all[table.Name] = table
		}
	}
	sample.Events(t, project)
	list()
	sample.Shop(t, project)
	list()
	return all
}

func TestEveryTableIsDeclaredAsItIs(t *testing.T) {
	tables := everyTable(t)
	require.Contains(t, tables, "order_events")
	require.Contains(t, tables, schema.OrdersTable)
	for name, table := range tables {
		declared, found := schema.Find(name)
		if !assert.True(t, found, "declare %s in schema.Tables", name) {
			continue
		}
		if assert.Equal(t, table.IsView, declared.Is(schema.View), "whether %s is a view", name); !table.IsView {
			checkColumns(t, declared, table.Columns)
		}
	}
}

// checkColumns catches the declarations that are easy to forget, by the names that such columns usually have.
func checkColumns(t *testing.T, table schema.Table, columns []string) {
	var personal []string
	for _, p := range table.Personal {
		personal = append(personal, p.Column)
	}
	assert.Subset(t, columns, personal, "the personal columns of %s", table.Name)
	for _, column := range []string{"user", "visitor", "user_id", "account", "buyer_id", "order_id"} {
		if slices.Contains(columns, column) {
			assert.Contains(t, personal, column, "erasure would miss a column of %s", table.Name)
		}
	}
	batched := slices.Contains(columns, "batch") && table.Name != "events"
	assert.Equal(t, batched, table.Is(schema.Batched), "whether %s is Batched", table.Name)
	built := table.Is(schema.BuiltWithSessions | schema.BuiltWithProperties)
	assert.Equal(t, slices.Contains(columns, "build"), built, "whether %s is built by day", table.Name)
	if slices.Contains(columns, "day") {
		assert.True(t, table.Is(schema.Rebuilt), "%s has days, so it must be Rebuilt", table.Name)
	}
}
