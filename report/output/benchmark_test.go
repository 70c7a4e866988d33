package output_test

import (
	"fmt"
	"io"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/output"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// BenchmarkDownload writes rows of four columns, and raw events with ten properties.
func BenchmarkDownload(b *testing.B) {
	const rows = 300_000
	project, events := storetest.Project(b, "UTC"), make([]schema.Event, rows)
	for n := range events {
		events[n] = schema.Event{
			Time: storetest.At("2025-06-01 00:00:00").Add(time.Duration(n) * time.Second), User: fmt.Sprint("user-", n),
			Name: schema.PageView, Page: fmt.Sprint("/page/", n), OS: "ios",
		}
		for i := range 10 {
			events[n].Props = append(events[n].Props, schema.Prop{Name: fmt.Sprint("p", i), Value: fmt.Sprint("v-", n%(i+2))})
		}
	}
	storetest.Insert(b, project, events...)
	for name, values := range map[string]url.Values{"trends": {"by": {"page"}, "interval": {"none"}}, "rows": nil} {
		for _, format := range []string{"csv", "json", "parquet", "xlsx"} {
			b.Run(name+"."+format, func(b *testing.B) {
				for b.Loop() {
					request := report.Request{Project: project, Values: values, Now: reporttest.Now}
					require.NoError(b, output.Formats[format].Write(io.Discard, output.All(b.Context(), reports.Find(name), request)))
				}
				b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
			})
		}
	}
}
