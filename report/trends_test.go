package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestTrendMeasures(t *testing.T) {
	project := storetest.Project(t, "UTC")
	buy := func(user, at, os string, millionths int64) schema.Event {
		return schema.Event{
			Time: storetest.At(at), User: user, Name: "buy", OS: os, Value: millionths, HasValue: true,
			DurationMS: 1500, HasDuration: true, Props: []schema.Prop{{Name: "units", Value: "2.5"}},
		}
	}
	storetest.Insert(t, project,
		buy("a", "2025-03-01 10:00:00", "ios", 100_000), buy("b", "2025-03-01 11:00:00", "web", 200_000),
		buy("a", "2025-03-03 10:00:00", "ios", 4_000_000), buy("", "2025-03-03 10:00:00", "", 1_000_000),
		schema.Event{Time: storetest.At("2025-03-03 12:00:00"), User: "c", Name: "open", OS: "ios"})
	for _, test := range []struct{ args, want []string }{
		{[]string{}, []string{"2", "0", "3"}},
		{[]string{"event=buy", "cumulative=true"}, []string{"2", "2", "4"}},
		{[]string{"measure=users"}, []string{"2", "0", "2"}},
		{[]string{"measure=users", "cumulative=true"}, []string{"2", "2", "3"}},
		{[]string{"measure=users", "cumulative=true", "by=os"}, []string{"1", "1", "1", "1", "2", "1"}},
		{[]string{"measure=sum"}, []string{"0.3", "0", "5"}},
		{[]string{"measure=sum", "cumulative=true"}, []string{"0.3", "0.3", "5.3"}},
		{[]string{"measure=sum", "field=prop.units"}, []string{"5", "0", "5"}},
		{[]string{"measure=sum", "field=duration"}, []string{"3", "0", "3"}},
		{[]string{"measure=avg"}, []string{"0.15", "null", "2.5"}},
		{[]string{"measure=p90"}, []string{"0.19", "null", "3.7"}},
		{[]string{"by=value", "interval=none"}, []string{"1", "1", "1", "1", "1"}},
	} {
		table := reporttest.Run(t, project, "trends", append(test.args, "days=3")...)
		require.Equal(t, test.want, reporttest.Rows(t, table, "value"), "%q", test.args)
	}
}
