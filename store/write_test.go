package store_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var at = storetest.At

func text(t *testing.T, project *store.Project, sql string) (result string) {
	t.Helper()
	require.NoError(t, project.DB.Scan(t.Context(), "SELECT toString(arraySort(groupArray(tuple(*)))) FROM ("+sql+")", nil, &result))
	return result
}

func everything(t *testing.T, project *store.Project) (tables []string) {
	t.Helper()
	for _, from := range []string{"events", "user_days FINAL", "first_events FINAL", "day_masks FINAL", "known_users"} {
		tables = append(tables, text(t, project, "SELECT * FROM "+from))
	}
	return tables
}

func TestEventsKeepEveryField(t *testing.T) {
	project := storetest.Project(t, "Asia/Shanghai")
	storetest.Insert(t, project,
		schema.Event{Time: at("2025-03-01 10:00:00"), User: "a", Name: "open"},
		schema.Event{
			Time: at("2025-03-01 16:30:00").Add(7 * time.Millisecond), User: "b", Name: "buy", OS: "iOS", City: "北京",
			Value: 12_500_000, HasValue: true, DurationMS: 1500, HasDuration: true, Props: []schema.Prop{{Name: "k", Value: "v"}},
		})
	require.Equal(t,
		`[('2025-03-01',18,'2025-03-01 10:00:00.000','a','','',NULL,NULL,{},1),('2025-03-02',0,'2025-03-01 16:30:00.007','b','ios','北京',12.5,1500,{'k':'v'},1)]`,
		text(t, project, "SELECT day, hour, time, user_id, os, city, value, duration_ms, props, user = xxh3(user_id) FROM events"))
	require.Equal(t,
		text(t, project, "SELECT user, time, seq, precedence FROM events"),
		text(t, project, "SELECT user, time, seq, precedence FROM first_events"))
}

func TestAnEventIDCountsOnceWithinADay(t *testing.T) {
	project := storetest.Project(t, "UTC")
	event := func(id, when, tag string) schema.Event {
		return schema.Event{Time: at(when), User: "a", ID: id, Page: tag, Props: []schema.Prop{{Name: "tag", Value: tag}}}
	}
	storetest.Insert(t, project, event("x", "2025-03-01 10:00:00", "first"))
	stored := storetest.Insert(t, project,
		event("x", "2025-03-02 10:00:00", "retry"), event("y", "2025-03-02 10:00:00", "other"),
		event("y", "2025-03-02 10:00:01", "retry"), event("x", "2025-03-02 10:00:01", "later"))
	require.Equal(t, []int{2, 2}, []int{stored.Events, stored.Repeats})
	require.Equal(t, "[('first','first'),('later','later'),('other','other')]", text(t, project, "SELECT page, props['tag'] FROM events"))
}

func TestInterruptedAndUndoneBatchesLeaveNoTrace(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project,
		schema.Event{Time: at("2025-03-01 10:00:00"), User: "a", OS: "ios"},
		schema.Event{Time: at("2025-06-05 10:00:00"), User: "b", OS: "ios"})
	before := everything(t, project)
	mistakes := []schema.Event{
		{Time: at("2025-03-01 09:00:00"), User: "a", OS: "android"},
		{Time: at("2025-03-02 09:00:00"), User: "b", OS: "android"},
		{Time: at("2025-03-02 09:00:00"), User: "c", OS: "android"},
	}

	block := project.NewBlock()
	for _, event := range mistakes {
		block.Append(&event)
	}
	crash := errors.New("crash")
	require.ErrorIs(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}, Attach: func(ctx context.Context, stored store.Stored) error {
			return errors.Join(w.DB.Insert(ctx, "known_users (user, batch)", []any{uint64(1), stored.Number}), crash)
		}})
		return err
	}), crash)
	require.NotEqual(t, before, everything(t, project))
	require.NoError(t, project.Write(t.Context(), func(context.Context, *store.Writer) error { return nil }))
	require.Equal(t, before, everything(t, project))

	stored := storetest.Insert(t, project, mistakes...)
	require.NoError(t, project.DB.Alter(t.Context(), "first_events", "OPTIMIZE TABLE first_events FINAL"))
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		return w.Undo(ctx, []uint64{stored.Number})
	}))
	require.Equal(t, before, everything(t, project))

	changes, err := project.ReadChanges(t.Context(), stored.Number)
	require.NoError(t, err)
	require.Equal(t, []calendar.Day{calendar.DayOf(mistakes[0].Time), calendar.DayOf(mistakes[1].Time)}, changes.Changed)
}
