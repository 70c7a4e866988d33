package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/report/funnel"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// checkPeriods compares each point of a funnel's conversion over time with the reference for that day alone.
func (f naiveFunnel) checkPeriods(t *testing.T, j *journeys) {
	byUser := map[string][]schema.Event{}
	for _, e := range j.events {
		byUser[e.User] = append(byUser[e.User], e)
	}
	delete(byUser, "")
	args := append(f.args(), "from="+journeysFrom.String(), "to="+journeysTo.String())
	periods := reporttest.Run(t, j.project, "funnel", args...).Meta.Extra["over_time"].([]funnel.ConversionPeriod)
	require.Len(t, periods, 4)
	for _, period := range periods {
		from, to := period.Period.Start(j.project.Location), (period.Period + 1).Start(j.project.Location)
		var entered, converted int64
		for _, events := range byUser {
			var first *schema.Event
			depth := 0
			for i, e := range events {
				if e.Time.Before(from) || !e.Time.Before(to) {
					continue
				}
				if depth = max(depth, len(f.attempt(events[i:]))); depth > 0 && first == nil {
					first = &events[i]
				}
			}
			if first != nil && (!f.onlyIOS || first.OS == "ios") {
				entered, converted = entered+1, converted+int64(depth/len(f.steps))
			}
		}
		require.Equal(t, [2]int64{entered, converted}, [2]int64{period.Entered, period.Converted}, "%q on %s", args,
			period.Period)
	}
}

func TestAnEarlierFunnelGetsNoMoreTimeThanTheLaterHasHad(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	event := func(user, name, at string) schema.Event {
		return schema.Event{User: user, Name: name, Time: storetest.At(at)}
	}
	storetest.Insert(t, project,
		event("quick", "a", "2025-06-03 10:00:00"), event("quick", "b", "2025-06-03 11:00:00"),
		event("slow", "a", "2025-06-03 20:00:00"), event("slow", "b", "2025-06-04 08:00:00"),
		event("quick", "a", "2025-06-10 10:00:00"), event("quick", "b", "2025-06-10 11:00:00"),
		event("slow", "a", "2025-06-10 20:00:00"))
	table := reporttest.Run(t, project, "funnel", "step=a", "step=b", "days=1", "compare=previous", "against=weekdays")
	require.Equal(t, []string{"2,0", "1,0"}, reporttest.Rows(t, table, "users,open"))
	require.Equal(t, []string{"2,0", "1,0"}, reporttest.Rows(t, table.Previous, "users,open"))
	require.False(t, table.Meta.Extra["over_time"].([]funnel.ConversionPeriod)[0].Complete)
}
