package report_test

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestAStreamThatWaitsHoldsUpNoWriter(t *testing.T) {
	t.Parallel()
	project, padding := storetest.Project(t, "UTC"), strings.Repeat("p", 1000)
	orders := func(from, to int) (events []schema.Event) {
		for n := from; n < to; n++ {
			events = append(events, schema.Event{
				Time: storetest.At("2025-06-10 10:00:00"), User: "ann", Name: "purchase", Value: 1e6, HasValue: true,
				Props: props(fmt.Sprint("order_id=", n, padding)),
			})
		}
		return events
	}
	const count = 40_000 // more than the connection holds
	storetest.Insert(t, project, orders(0, count)...)
	request := report.Request{Project: project, Values: url.Values{}, Now: reporttest.Now}
	next, stop := iter.Pull2(reports.Find("order-flow").Stream(t.Context(), request))
	defer stop()
	table, err, _ := next()
	require.NoError(t, err)

	storetest.Insert(t, project, orders(count, count+1)...)
	require.Equal(t, []string{"40001"}, reporttest.Rows(t, reporttest.Run(t, project, "orders", "interval=none"), "orders"))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.NoError(t, project.Delete(ctx))

	rows := 0
	for more := true; more; table, err, more = next() {
		require.NoError(t, err)
		rows += len(table.Rows)
	}
	require.Equal(t, count, rows)
}
