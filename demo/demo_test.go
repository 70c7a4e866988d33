package demo

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func installed(t *testing.T) *store.Project {
	t.Helper()
	s := storetest.Shared(t)
	require.NoError(t, Install(t.Context(), s, "America/Denver", reporttest.Now, func(string) {}))
	project, err := s.Project(t.Context(), Project)
	require.NoError(t, err)
	return project
}

func TestEveryEventArrivesOnce(t *testing.T) {
	project := installed(t)
	require.NoError(t, Install(t.Context(), project.Store, "", reporttest.Now.Add(time.Hour), func(message string) { t.Error(message) }))
	require.False(t, project.SeenBy(store.Visitors).TotalsOnly(), "visitors see the invented people")
	generated := len(simulate(reporttest.Now.In(project.Location)).events)
	require.Equal(t, []string{strconv.Itoa(generated)},
		reporttest.Rows(t, reporttest.Run(t, project, "trends", "days=90", "interval=none"), "value"))
}

func TestOrdersAgreeWithTheLogs(t *testing.T) {
	project := installed(t)
	purchases := func(measure string) string {
		return reporttest.Rows(t, reporttest.Run(t, project, "trends", "days=90", "interval=none", "event=purchase", "measure="+measure), "value")[0]
	}
	orders := reporttest.Run(t, project, "orders", "days=90", "interval=none")
	require.Equal(t, []string{purchases("events")}, reporttest.Rows(t, orders, "payments"))
	require.JSONEq(t, purchases("sum"), reporttest.Rows(t, orders, "paid_amount")[0])
	require.ElementsMatch(t, []string{"Members' week", "Flash sale"}, reporttest.Rows(t, reporttest.Run(t, project, "activities"), "activity"))
}
