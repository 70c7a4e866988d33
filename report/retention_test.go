package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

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
