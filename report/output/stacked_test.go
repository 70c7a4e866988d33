package output_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/output"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestAComparisonDownloadsAsFurtherRows(t *testing.T) {
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for user, at := range map[string]string{"ann": "14 09", "bob": "14 13", "cy": "15 09", "di": "15 10"} {
		events = append(events, schema.Event{Time: storetest.At("2025-06-" + at + ":00:00"), User: user, Name: "open"})
	}
	storetest.Insert(t, project, events...)
	for compare, want := range map[string]string{
		"previous": "period,active_users,new_users,complete\n2025-06-15,2,2,false\n",
		"rows": "range,range_from,range_to,period,active_users,new_users,complete\n" +
			"current,2025-06-15,2025-06-15,2025-06-15,2,2,false\nprevious,2025-06-14,2025-06-14,2025-06-14,1,1,true\n",
	} {
		var file strings.Builder
		request := report.Request{Project: project, Values: url.Values{"days": {"1"}, "compare": {compare}}, Now: reporttest.Now}
		require.NoError(t, output.Formats["csv"].Write(&file, output.All(t.Context(), reports.Find("active"), request)))
		require.Equal(t, want, file.String())
	}
}
