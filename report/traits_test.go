package report_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func projectWithTraits(t *testing.T) *store.Project {
	project := storetest.Project(t, "UTC")
	block := project.NewBlock()
	identify := func(when, user, visitor, plan string) {
		block.Identify(&schema.Event{Time: storetest.At(when), User: user, Anonymous: visitor}, []schema.Prop{{Name: "it's plan", Value: plan}})
	}
	identify("2025-03-02 10:00:00", "v", "v", "pro")
	identify("2025-03-01 10:00:00", "ann", "v", "free")
	identify("2025-03-01 10:00:00", "bob", "", "free")
	block.SetTraitsOnce(&schema.Event{Time: storetest.At("2025-03-03 10:00:00"), User: "bob"}, []schema.Prop{{Name: "it's plan", Value: "trial"}})
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
	view := func(when, user, visitor string) schema.Event {
		return schema.Event{Time: storetest.At(when), User: user, Anonymous: visitor, Name: schema.PageView, Page: "/"}
	}
	storetest.Insert(t, project, view("2025-03-01 09:00:00", "v", "v"), view("2025-03-02 09:00:00", "ann", ""),
		view("2025-03-02 09:00:00", "bob", ""), view("2025-03-02 09:00:00", "cy", ""))
	return project
}

func TestUserPropertiesTakeTheLatestValueAcrossLinks(t *testing.T) {
	project := projectWithTraits(t)
	rows := func(columns, name string, args ...string) []string {
		return reporttest.Rows(t, reporttest.Run(t, project, name, append(args, "days=2", "interval=none")...), columns)
	}
	require.Equal(t, []string{",1,1", "free,1,1", "pro,1,1"}, rows("user.it's plan,active_users,new_users", "active", "by=user.it's plan"))
	require.Equal(t, []string{"2"}, rows("value", "trends", "filter=user.it's plan:eq:pro"))
	require.Equal(t, []string{"4"}, rows("value", "trends", "filter=user.unheard:unset"))

	fields, err := reports.Find("active").SuggestFields(t.Context(), report.Request{Project: project})
	require.NoError(t, err)
	require.Equal(t, "user.it's plan", fields[len(fields)-1].Name)
}
