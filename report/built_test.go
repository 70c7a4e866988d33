package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/report/reporttest"
	"footfall/store/derive"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// One day changes and is not built again.
func TestBuiltAndChangedDaysAddUp(t *testing.T) {
	j := newJourneys(t, 5)
	events := randomWalks(j.random, j.project.Location, 130)
	isLate := func(e schema.Event) bool { return j.day(e) == journeysFrom+1 && e.Seq%2 == 0 }
	late := slices.DeleteFunc(slices.Clone(events), func(e schema.Event) bool { return !isLate(e) })
	j.insert(t, slices.DeleteFunc(events, isLate))
	j.batches[storetest.Write(t, j.project, late...).Number] = late
	j.gather()

	for _, name := range []string{"a", "b", "c", "install", "page_view"} {
		users, counts := distinct{}, distinct{}
		for _, e := range j.events {
			if e.Name == name && j.inRange(e) {
				counts.add(j.day(e).String()+","+e.Page, e.Seq)
				if e.User != "" {
					users.add(j.day(e).String(), e.User)
				}
			}
		}
		active := slices.DeleteFunc(j.rows(t, "active", "period,active_users", "filter=event:eq:"+name), func(row string) bool { return strings.HasSuffix(row, ",0") })
		require.ElementsMatch(t, users.rows(), active, name)
		require.ElementsMatch(t, counts.rows(), j.rows(t, "trends", "period,page,value", "event="+name, "by=page"), name)
		j.checkHourly(t, "filter=event:eq:"+name+" kpi=active_users")
	}
	j.checkHourly(t, "kpi=active_users", "filter=os:eq:ios kpi=active_users")
	j.checkUpgrades(t)

	manifest, err := derive.PublishedSessions(t.Context(), j.project)
	require.NoError(t, err)
	require.Equal(t, []calendar.Day{journeysFrom + 1}, manifest.Changed)
}

func TestFunnelOrdersEqualTimesAcrossBatches(t *testing.T) {
	project, at := storetest.Project(t, "UTC"), reporttest.Now.Add(-1e9)
	require.NoError(t, project.DB.Alter(t.Context(), "events", "ALTER TABLE events MODIFY SETTING max_bytes_to_merge_at_max_space_in_pool = 1"))
	for _, batch := range [][]schema.Event{
		{{User: "in order", Name: "a", Seq: 1}, {User: "reversed", Name: "a", Seq: 4}, {User: "together", Name: "a", Seq: 5}, {User: "together", Name: "b", Seq: 6}},
		{{User: "in order", Name: "b", Seq: 2}, {User: "reversed", Name: "b", Seq: 3}},
	} {
		for i := range batch {
			batch[i].Time, batch[i].OS = at, batch[i].User
		}
		storetest.Insert(t, project, batch...)
	}
	require.Equal(t, []string{"in order,1", "in order,1", "reversed,1", "reversed,0", "together,1", "together,1"},
		reporttest.Rows(t, reporttest.Run(t, project, "funnel", "step=a", "step=b", "by=os"), "os,users"))
}
