package store_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestTheLatestTraitsOfGroupsCountUntilTheyAreUndone(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	write := func(work func(context.Context, *store.Writer) error) {
		require.NoError(t, project.Write(t.Context(), work))
	}
	set := func(when, name, value string, once bool) (stored store.Stored) {
		block := project.NewBlock()
		block.SetGroupTraits(&schema.Event{Time: at(when), GroupTraits: []schema.GroupTrait{
			{Type: "company", Key: "42", Prop: schema.Prop{Name: name, Value: value}, Once: once},
		}})
		require.False(t, block.Empty())
		write(func(ctx context.Context, w *store.Writer) (err error) {
			stored, err = w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
			return err
		})
		return stored
	}
	cells := func() (cells []string) {
		require.NoError(t, project.DB.Scan(t.Context(),
			"SELECT arraySort(groupArray(concatWithSeparator(' ', lookup, key, name, value))) FROM lookups", nil, &cells))
		return cells
	}
	latest := set("2025-03-02 10:00:00", "plan", "pro", false)
	set("2025-03-01 10:00:00", "plan", "free", false)
	set("2025-03-01 10:00:00", "since", "March", true)
	set("2025-04-01 10:00:00", "since", "April", true)
	set("2025-03-01 10:00:00", "trial", "yes", false)
	set("2025-03-02 10:00:00", "trial", "", false)
	assert.Equal(t, []string{"company 42 plan pro", "company 42 since March"}, cells())

	write(func(ctx context.Context, w *store.Writer) error { return w.Undo(ctx, []uint64{latest.Number}) })
	assert.Equal(t, []string{"company 42 plan free", "company 42 since March"}, cells())

	for _, held := range []string{"1", "0"} {
		write(func(ctx context.Context, w *store.Writer) error {
			return w.HoldIdentities(ctx, func(string) string { return held })
		})
		assert.Equal(t, held == "1", len(cells()) == 0, "held where %s", held)
	}
}
