package property_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var march = storetest.At("2025-03-01 10:00:00")

// eventsWith makes count events on one day, which take turns at some values of a property.
func eventsWith(count, day int, name string, values ...string) (events []schema.Event) {
	for i := range count {
		events = append(events, schema.Event{
			Time: march.AddDate(0, 0, day), User: fmt.Sprint("u", i%7), Name: "e",
			Props: []schema.Prop{{Name: name, Value: values[i%len(values)]}},
		})
	}
	return events
}

func lookup(t *testing.T, project *store.Project, name string) property.Property {
	t.Helper()
	catalog, err := property.Read(t.Context(), project)
	require.NoError(t, err)
	found, err := catalog.Lookup(t.Context(), name)
	require.NoError(t, err)
	return found
}

func undo(t *testing.T, project *store.Project, batch store.Stored) {
	t.Helper()
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		return w.Undo(ctx, []uint64{batch.Number})
	}))
}

// lines returns the sorted rows of a query with one column of text.
func lines(t *testing.T, project *store.Project, sql string, args ...any) []string {
	t.Helper()
	all := []string{}
	require.NoError(t, project.DB.Each(t.Context(), sql, args, func(row clickhouse.Row) error {
		all = append(all, "")
		return row.Scan(&all[len(all)-1])
	}), sql)
	slices.Sort(all)
	return all
}

// divide shares out all the days that tests use.
func divide(t *testing.T, project *store.Project) (built, changed string) {
	t.Helper()
	m, err := property.Published(t.Context(), project)
	require.NoError(t, err)
	return m.Divide(calendar.DayOf(march), calendar.DayOf(march.Add(100*24*time.Hour)))
}
