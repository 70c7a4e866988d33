package report_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/report/reporttest"
	"footfall/store/schema"
)

// naiveChoice is a start or return event, with the parameters that stand for it. % is the parameters' prefix.
type naiveChoice struct {
	args  []string
	holds func(schema.Event) bool
}

var retentionChoices = []naiveChoice{
	{nil, func(schema.Event) bool { return true }},
	{[]string{"%s=a", "%s=b"}, func(e schema.Event) bool { return e.Name == "a" || e.Name == "b" }},
	{[]string{"%s=c", "%s_filter=item:eq:x"}, func(e schema.Event) bool { return e.Name == "c" && e.Item == "x" }},
	{[]string{"%s_filter=os:eq:web"}, func(e schema.Event) bool { return e.OS == "web" }},
	{[]string{"%s_filter=item:ne:x", "%s_any=page:eq:/cart", "%s_any=os:eq:web"},
		func(e schema.Event) bool { return e.Item != "x" && (e.Page == "/cart" || e.OS == "web") }},
}

func (c naiveChoice) as(param string) (args []string) {
	for _, arg := range c.args {
		args = append(args, fmt.Sprintf(arg, param))
	}
	return args
}

// retentionRows gives cohort, item, size, period and retained, for periods 0 to 2.
func (j *journeys) retentionRows(start, back func(schema.Event) bool, onlyNew bool) (rows []string) {
	type cohort struct {
		day  calendar.Day
		item string
	}
	members, joined, returns := map[cohort][]string{}, map[string]calendar.Day{}, distinct{}
	for _, e := range j.events {
		if last, seen := joined[e.User]; e.User != "" && start(e) && (!seen || !onlyNew && last != j.day(e)) {
			if joined[e.User] = j.day(e); j.inRange(e) {
				members[cohort{j.day(e), e.Item}] = append(members[cohort{j.day(e), e.Item}], e.User)
			}
		}
		if back(e) {
			returns.add(e.User, j.day(e))
		}
	}
	for c, users := range members {
		for period := range calendar.Day(3) {
			retained := 0
			for _, user := range users {
				if returns[user][c.day+period] {
					retained++
				}
			}
			if c.day+period <= j.day(j.events[len(j.events)-1]) {
				rows = append(rows, fmt.Sprintf("%s,%s,%d,%d,%d", c.day, c.item, len(users), int(period), retained))
			}
		}
	}
	return rows
}

func TestRetentionFiltersItsTwoEventsApart(t *testing.T) {
	t.Parallel()
	j := randomJourneys(t, 5)
	for round := range 20 {
		start, back := retentionChoices[round%5], retentionChoices[j.random.IntN(5)]
		kind := []string{"new", "active"}[round%2]
		args := append(append(start.as("start"), back.as("return")...),
			"kind="+kind, "periods=2", "by=item", "from="+journeysFrom.String(), "to="+journeysTo.String())
		table := reporttest.Run(t, j.project, "retention", args...)
		require.ElementsMatch(t, j.retentionRows(start.holds, back.holds, kind == "new"),
			reporttest.Rows(t, table, "cohort,item,size,period,retained"), "%q", args)
		if round < 5 {
			checkCounts(t, j.project, table, j.random, 1)
		}
	}
}
