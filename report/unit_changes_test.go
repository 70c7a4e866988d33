package report_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/query"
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

func TestExpiredUnitsNeverBecomeNew(t *testing.T) {
	project := storetest.Project(t, "UTC")
	require.NoError(t, project.SetUnits(t.Context(), query.UnitNames{{Field: "prop.team"}}, ""))
	event := func(day, user, name, unit string) schema.Event {
		return schema.Event{
			Time: storetest.At("2025-" + day + " 12:00:00"), User: user, Name: name, Account: "a" + unit,
			Props: []schema.Prop{{Name: "team", Value: unit + ".0"}, {Name: "group.company", Value: "c" + unit}},
		}
	}
	// Units 1 and 2 were active before March. Unit 3 only has a passive event then, and an expired user's id.
	storetest.Insert(t, project, event("02-01", "3", "open", "1"), event("02-01", "bob", "$exposure", "3"))
	sinceMarch := calendar.DayOf(time.Now()) - calendar.DayOf(storetest.At("2025-03-01 00:00:00"))
	require.NoError(t, privacy.SetRules(t.Context(), project, int(sinceMarch), false))
	storetest.Insert(t, project, event("02-01", "cy", "open", "2"), event("02-01", "bob", "$exposure", "3"),
		event("03-10", "di", "open", "1"), event("03-10", "ed", "open", "2"), event("03-10", "flo", "open", "3"))

	for _, unit := range []string{"prop.team", "prop.group.company", "account"} {
		for question, want := range map[string]string{
			"active active_users,new_users": "3,1", "active active_users,new_users by=os": "3,1",
			"active new_users window=7": "1", "lifecycle new,resurrected": "1,2", "retention size": "1",
		} {
			args := strings.Fields(question + " from=2025-03-10 to=2025-03-10 unit=" + unit)
			got := reporttest.Rows(t, reporttest.Run(t, project, args[0], args[2:]...), args[1])
			assert.Equal(t, want, got[0], args)
		}
	}
}
