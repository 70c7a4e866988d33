package report_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/privacy"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestUnitsFollowSignInsAndErasures(t *testing.T) {
	project := workspaces(t)
	check := func(members, funnel, timeline string) {
		t.Helper()
		for question, want := range map[string]string{
			"people unit,members unit=prop.workspace sort=unit":              members,
			"funnel users step=trial step=pay window=7d unit=prop.workspace": funnel,
			"unit user field=prop.workspace id=w2 sort=time":                 timeline,
		} {
			args := strings.Fields(question)
			got := reporttest.Rows(t, reporttest.Run(t, project, args[0], args[2:]...), args[1])
			assert.Equal(t, want, strings.Join(got, " "), question)
		}
	}
	visit := schema.Event{
		User: "phone", Anonymous: "phone", Name: "pay", Time: storetest.At("2025-03-02 16:00:00"),
		Props: []schema.Prop{{Name: "workspace", Value: "w2"}},
	}
	storetest.Insert(t, project, visit)
	check("w1,2 w2,3 w3,1", "2 2", "cy di di phone")

	block := project.NewBlock()
	block.Identify(&schema.Event{User: "cy", Anonymous: "phone", Time: storetest.At("2025-03-02 17:00:00")}, nil)
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
	require.NoError(t, derive.RunDerivations(t.Context(), project))
	check("w1,2 w2,2 w3,1", "2 2", "cy di di cy")

	_, err := privacy.Erase(t.Context(), project, "ann")
	require.NoError(t, err)
	check("w1,1 w2,2", "1 1", "cy di di cy")
}
