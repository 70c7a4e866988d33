package privacy_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/etl"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/derive"
	"footfall/store/privacy"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// tablesNaming looks for ids and their keys in every column of every table, hidden rows included.
func tablesNaming(t *testing.T, project *store.Project, ids ...string) (names []string) {
	t.Helper()
	needles := ""
	for _, id := range ids {
		needles += fmt.Sprintf("'%s', '%d', ", id, schema.Key(id))
	}
	tables, err := project.DB.Tables(t.Context())
	require.NoError(t, err)
	for _, table := range tables {
		var found uint64
		require.NoError(t, project.DB.Scan(t.Context(), fmt.Sprintf(
			"SELECT count() FROM %s WHERE multiSearchAny(toString(tuple(*)), [%s'no such text']) SETTINGS apply_deleted_mask = 0",
			table.Name, needles), nil, &found))
		if found > 0 {
			names = append(names, table.Name)
		}
	}
	return names
}

func TestErasureLeavesNoTraceAndLasts(t *testing.T) {
	ctx, project := t.Context(), storetest.Project(t, "UTC")
	ann := []string{"ann@example.com", "phone-7f3", "acct-41", "tablet-9", "ord-ann"}
	identify := func() {
		block := project.NewBlock()
		block.Identify(&schema.Event{Time: storetest.At("2025-03-02 09:00:00"), User: ann[0]}, []schema.Prop{{Name: "plan", Value: "pro"}})
		require.NoError(t, project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
			_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}, Attach: func(ctx context.Context, stored store.Stored) error {
				return w.AddKnownUsers(ctx, stored, []uint64{schema.Key(ann[0])})
			}})
			return err
		}))
	}
	load := sample.Events(t, project)
	sample.Shop(t, project)
	identify()
	require.Subset(t, tablesNaming(t, project, ann...), []string{
		"events", "user_days", "session_rows", "known_users", "links", "owners", "traits", "rejects", "shop_order_detail", "payment_facts",
	})

	found, err := privacy.Erase(ctx, project, "acct-41")
	require.NoError(t, err)
	assert.Equal(t, []uint64{3, 6, 1}, []uint64{found.Users, found.Events, found.Orders})
	assert.ElementsMatch(t, ann[:4], found.IDs)
	check := func() {
		t.Helper()
		assert.Equal(t, []string{"erased"}, tablesNaming(t, project, ann...))
		assert.Equal(t, "('bob',2) ('kiosk-2',1)", sample.Text(t, project, "SELECT user_id, count() FROM events GROUP BY user_id"))
		assert.Equal(t, "('2025-03-01') ('2025-03-03')", sample.Text(t, project, "SELECT day FROM first_events FINAL"))
		assert.Equal(t, "(3,3)", sample.Text(t, project, "SELECT count(), sum(length(events)) FROM sessions"))
		assert.Equal(t, "('ord-bob')", sample.Text(t, project, "SELECT order_id FROM line_facts"))
		assert.Equal(t, "(2,1)", sample.Text(t, project, "SELECT count(), countIf(text LIKE '%bob%') FROM rejects"))
	}
	check()

	_, err = etl.Unload(ctx, project, load.Number)
	require.NoError(t, err)
	load = sample.Events(t, project)
	assert.Equal(t, []int64{3, 6}, []int64{load.Events, load.Withheld})
	sample.Shop(t, project)
	identify()
	check()

	_, err = privacy.Erase(ctx, project, "null")
	require.ErrorIs(t, err, privacy.ErrNobody)
}

func TestAnInterruptedErasureIsFinishedByTheNextDerivations(t *testing.T) {
	ctx, project := t.Context(), storetest.Project(t, "UTC")
	sample.Events(t, project)
	require.NoError(t, catalog.RecordsOf[store.ProjectInfo](project.Store.Catalog, "project").Update(ctx, project.Name, func(info *store.ProjectInfo) error {
		info.Privacy = store.Privacy{HasErasures: true, Pending: true}
		return project.DB.Exec(ctx, "INSERT INTO erased SELECT 'person', xxh3('bob')")
	}))
	require.NoError(t, derive.RunDerivations(ctx, project))
	assert.Equal(t, []string{"erased"}, tablesNaming(t, project, "bob"))
	assert.Equal(t, "('e-2')", sample.Text(t, project, "SELECT order_id FROM order_facts"))
}

func TestExpiredUsersNeverBecomeNew(t *testing.T) {
	ctx, project := t.Context(), storetest.Project(t, "UTC")
	old, recent := storetest.At("2025-02-01 12:00:00"), storetest.At("2025-03-10 12:00:00")
	sinceMarch := calendar.DayOf(time.Now()) - calendar.DayOf(storetest.At("2025-03-01 00:00:00"))
	newcomers := func() []string {
		return reporttest.Rows(t, reporttest.Run(t, project, "active", "from=2025-03-10", "to=2025-03-10"), "new_users")
	}
	storetest.Insert(t, project, schema.Event{Time: old, User: "a", Name: "x"}, schema.Event{Time: old, Anonymous: "v", Name: "x"},
		schema.Event{Time: recent, User: "a", Name: "x"}, schema.Event{Time: recent, User: "new", Name: "x"})
	require.NoError(t, privacy.SetRules(ctx, project, int(sinceMarch), false))
	assert.Equal(t, "(2)", sample.Text(t, project, "SELECT count() FROM events SETTINGS apply_deleted_mask = 0"))
	assert.Equal(t, "(2)", sample.Text(t, project, "SELECT count() FROM sessions"))
	assert.Equal(t, []string{"1"}, newcomers())

	stored := storetest.Insert(t, project, schema.Event{Time: old, User: "b", Name: "x"}, schema.Event{Time: recent, User: "b", Name: "x"},
		schema.Event{Time: recent, User: "c", Anonymous: "v", Name: "x"}, schema.Event{Time: recent, User: "a", Name: "y"})
	assert.Equal(t, []int{3, 1}, []int{stored.Events, stored.Withheld})
	assert.Equal(t, []string{"1"}, newcomers())
	require.NoError(t, project.Write(ctx, func(ctx context.Context, w *store.Writer) error { return w.Undo(ctx, []uint64{stored.Number}) }))
	assert.Equal(t, []string{"1"}, newcomers())
}

func TestStoredAndNewAddressesAreTruncatedAlike(t *testing.T) {
	before, after := storetest.Project(t, "UTC"), storetest.Project(t, "UTC")
	sample.Events(t, before)
	require.NoError(t, privacy.SetRules(t.Context(), before, 0, true))
	require.NoError(t, privacy.SetRules(t.Context(), after, 0, true))
	sample.Events(t, after)
	for _, project := range []*store.Project{before, after} {
		assert.Equal(t, "('') ('198.51.100.0') ('2001:db8:1::') ('203.0.113.0')", sample.Text(t, project, "SELECT DISTINCT ip FROM events"))
		assert.Equal(t, "(2,1)", sample.Text(t, project, "SELECT count(), countIf(text LIKE '%198.51.100.0%') FROM open_rejects"))
	}
}
