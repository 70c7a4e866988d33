package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestEarlierCohortsGetNoMoreTimeToReturnThanLaterOnesHaveHad(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		first, slowReturn string
		want              []string
	}{
		"data that ends early": {"2025-06-09", "2025-06-05 10:00:00", []string{"0,2,true", "1,1,true"}},
		"a day still running":  {"2025-06-14", "2025-06-08 13:00:00", []string{"0,2,true", "1,1,false"}},
	} {
		t.Run(name, func(t *testing.T) {
			project, start := storetest.Project(t, "UTC"), storetest.At(test.first+" 10:00:00")
			event := func(user string, days int) schema.Event {
				return schema.Event{User: user, Name: "open", Time: start.AddDate(0, 0, days)}
			}
			storetest.Insert(t, project,
				event("earlier quick", -7), event("earlier quick", -6), event("earlier slow", -7),
				schema.Event{User: "earlier slow", Name: "open", Time: storetest.At(test.slowReturn)},
				event("quick", 0), event("quick", 1), event("slow", 0))
			for _, args := range [][]string{{"days=2"}, {"days=2", "return=open"}, {"days=1", "to=" + test.first}} {
				table := reporttest.Run(t, project, "retention",
					append(args, "mode=on_or_after", "compare=previous", "against=weekdays")...)
				require.Equal(t, test.want, reporttest.Rows(t, table, "period,retained,complete"), args)
				require.Equal(t, test.want, reporttest.Rows(t, table.Previous, "period,retained,complete"), args)
			}
		})
	}
}

func TestThePeopleOfAComparisonAreFollowedAsFarAsItsNumbers(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	event := func(user, name, at string) schema.Event {
		return schema.Event{User: user, Name: name, OS: "ios", Time: storetest.At("2025-06-" + at + ":00:00")}
	}
	// The data ends with 10 June, so a week earlier nothing counts after 3 June.
	storetest.Insert(t, project,
		event("quick", "open", "02 10"), event("quick", "buy", "03 10"),
		event("slow", "open", "02 10"), event("slow", "buy", "04 10"),
		event("later", "open", "09 10"), event("later", "open", "10 10"))
	for name, test := range map[string]struct {
		column string
		args   []string
	}{
		"funnel":    {"users", []string{"step=open", "step=buy", "window=7d"}},
		"retention": {"retained", []string{"mode=on_or_after", "periods=1"}},
	} {
		for _, by := range []string{"by=", "by=os"} {
			before := reporttest.Run(t, project, name,
				append(test.args, by, "from=2025-06-09", "to=2025-06-09", "compare=previous", "against=weekdays")...).Previous
			require.Equal(t, []string{"2", "1"}, reporttest.Rows(t, before, test.column), name)
			people, err := reports.Find("people").Answer(t.Context(), report.Request{
				Project: project, Values: reporttest.PeopleOf(before, test.column, before.Rows[1]), Now: reporttest.Now,
			})
			require.NoError(t, err)
			require.Equal(t, []string{"quick"}, reporttest.Rows(t, people, "user"), name)
		}
	}
}
