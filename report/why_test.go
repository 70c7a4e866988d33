package report_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/reporttest"
	"footfall/report/why"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// steadyShop has 40 newcomers a day from 1 to 15 June, half of them on Android. Half come back to pay
// 26 hours later, unless they have version 2 on Android. From 9 June, three in five have version 2.
func steadyShop(t *testing.T) *store.Project {
	var events []schema.Event
	for day := range 15 {
		for n := range 40 {
			e := schema.Event{
				Time: storetest.At("2025-06-01 09:00:00").AddDate(0, 0, day), User: fmt.Sprint(day, "-", n), Name: "view",
				OS: []string{"ios", "android"}[n%2], Version: "1",
			}
			if day >= 8 && n < 24 {
				e.Version = "2"
			}
			events = append(events, e)
			e.Time, e.Name = e.Time.Add(26*time.Hour), "pay"
			if n/2%2 == 0 && (e.OS != "android" || e.Version != "2") && e.Time.Before(reporttest.Now) {
				events = append(events, e)
			}
		}
	}
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, events...)
	return project
}

func TestWhy(t *testing.T) {
	project := steadyShop(t)
	ask := func(args ...string) (*report.Table, why.Totals) {
		table := reporttest.Run(t, project, "why", args...)
		return table, table.Meta.Extra["totals"].(why.Totals)
	}
	funnel := []string{"step=view", "step=pay", "window=3d", "days=7"}

	t.Run("counts are those of the active report", func(t *testing.T) {
		active := reporttest.Run(t, project, "active", "days=7", "interval=none", "compare=previous", "filter=os:eq:android")
		for metric, column := range map[string]int{"active": 1, "new": 2} {
			_, totals := ask("days=7", "filter=os:eq:android", "metric="+metric)
			assert.Equal(t, []any{active.Previous.Rows[0][column], active.Rows[0][column]}, []any{totals.Before, totals.Now}, metric)
		}
	})
	t.Run("an upgrade explains no count", func(t *testing.T) {
		table, _ := ask("days=7", "metric=new")
		assert.Equal(t, []string{"rest,280,280,0,null"}, reporttest.Rows(t, table, "cause,before,now,effect,share"))
	})
	t.Run("retention leaves out running cohorts", func(t *testing.T) {
		table, totals := ask("days=7", "metric=retention")
		assert.Equal(t, []any{0.5, 0.35, int64(200)}, []any{totals.Before, totals.Now, totals.UsersNow})
		assert.Equal(t, []string{"android,2,release,null,0,60,0.5", "null,null,rest,0.5,0.5,140,null"},
			reporttest.Rows(t, table, "os,version,cause,before,now,users_now,peers"))
		assert.InDelta(t, -0.15, table.Rows[0][table.Index("effect")], 1e-9)
	})
	t.Run("conversion is that of the funnel report", func(t *testing.T) {
		steps := reporttest.Run(t, project, "funnel", append(funnel, "compare=previous")...)
		table, totals := ask(append(funnel, "metric=funnel")...)
		rate := steps.Index("rate_from_first")
		assert.Equal(t, []any{steps.Previous.Rows[1][rate], steps.Rows[1][rate]}, []any{totals.Before, totals.Now})
		assert.Equal(t, []string{"android,2,release", "null,null,rest"}, reporttest.Rows(t, table, "os,version,cause"))
	})
	t.Run("each group opens its users", func(t *testing.T) {
		for _, args := range [][]string{append(funnel, "metric=funnel"), {"days=7", "metric=retention"}} {
			table, _ := ask(args...)
			assert.Equal(t, map[string]int{"users_before": 1, "users_now": 2}, checkCounts(t, project, table, rand.New(rand.NewPCG(1, 0)), 5))
		}
	})
	t.Run("independent steps count as in the funnel report", func(t *testing.T) {
		args := []string{"step=view", "step=pay", "days=7", "order=independent"}
		steps := reporttest.Run(t, project, "funnel", args...)
		_, totals := ask(append(args, "metric=funnel")...)
		assert.Equal(t, steps.Rows[1][steps.Index("rate_from_first")], totals.Now)
	})
	t.Run("open attempts are no drop", func(t *testing.T) {
		// By noon on the 15th, those who came on the 14th have had 27 hours, and those of the 15th three.
		table, _ := ask(append(funnel, "metric=funnel", "filter=os:eq:ios", "baseline=2025-06-01")...)
		assert.Equal(t, []string{"rest,0"}, reporttest.Rows(t, table, "cause,effect"))

		late := storetest.Project(t, "UTC")
		storetest.Insert(t, late,
			schema.Event{Time: storetest.At("2025-06-13 20:00:00"), User: "ann", Name: "view"},
			schema.Event{Time: storetest.At("2025-06-14 15:00:00"), User: "ann", Name: "pay"},
			schema.Event{Time: storetest.At("2025-06-14 20:00:00"), User: "bob", Name: "view"},
			schema.Event{Time: storetest.At("2025-06-15 09:00:00"), User: "cy", Name: "view"})
		table = reporttest.Run(t, late, "why", "metric=funnel", "step=view", "step=pay", "days=1", "to=2025-06-14")
		assert.Equal(t, []string{"open,-1", "rest,0"}, reporttest.Rows(t, table, "cause,effect"))
	})
	t.Run("a baseline before the data has no rows", func(t *testing.T) {
		table, totals := ask("days=7", "baseline=2025-05-01")
		assert.Empty(t, table.Rows)
		assert.Equal(t, "2025-05-07", totals.BaselineTo.String())
	})
	t.Run("bad parameters are named", func(t *testing.T) {
		for arg, want := range map[string]string{
			"baseline=2025-06-03": "baseline: must be 2025-06-02 or earlier", "dims=value": "dims: value is a measurement",
			"dims=none": "dims: needs at least one", "step=pay": "step: needs metric=funnel", "metric=funnel": "step: a funnel needs",
		} {
			_, err := reporttest.Try(t, project, "why", "days=7", arg)
			require.ErrorContains(t, err, want)
		}
	})
}
