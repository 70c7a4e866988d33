package report_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestAMillionRowsCanBePaged(t *testing.T) {
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for i := range 3000 {
		events = append(events, schema.Event{Time: storetest.At("2023-01-01 12:00:00"), Seq: uint64(i), User: fmt.Sprintf("u%04d", i), Name: "open"})
	}
	storetest.Insert(t, project, events...)
	table := reporttest.Run(t, project, "active", "from=2023-01-01", "to=2023-12-31", "window=366", "by=user", "offset=1094998")
	require.Equal(t, []string{"2023-12-31,u2998,1", "2023-12-31,u2999,1"}, reporttest.Rows(t, table, "period,user,active_users"))
}

func TestOnlyWhatMustBeHeldCountsTowardsTheBound(t *testing.T) {
	project, start := storetest.Project(t, "UTC"), storetest.At("2023-01-01 12:00:00")
	var events []schema.Event
	for i := range 200 {
		events = append(events, schema.Event{Time: start.AddDate(0, 0, i/10), Seq: uint64(i), User: fmt.Sprint("u", i%10), Name: "open", Version: "1"})
	}
	events[199].Version = "2"
	storetest.Insert(t, project, events...)
	ask := func(name string, args ...string) (*report.Table, error) {
		return reporttest.Try(t, project, name, append(args, "from=2023-01-01", "to=2023-01-20")...)
	}
	whole, err := ask("cube", "dims=user")
	require.NoError(t, err)
	require.Len(t, whole.Rows, 20*11)

	report.LimitTallies(t, 25)
	later, err := ask("cube", "dims=user", "offset=100", "limit=30")
	require.NoError(t, err)
	require.Equal(t, whole.Rows[100:130], later.Rows)
	largest, err := ask("cube", "dims=user", "sort=users", "offset=200")
	require.NoError(t, err)
	require.Equal(t, slices.Repeat([]string{"0,10"}, 20), reporttest.Rows(t, largest, "mask,users"))
	upgrades, err := ask("upgrades", "by=user")
	require.NoError(t, err)
	require.Equal(t, []string{"2023-01-20,u9,1"}, reporttest.Rows(t, upgrades, "day,user,users"))

	report.LimitTallies(t, 5)
	_, err = ask("active", "window=2", "by=user")
	require.ErrorContains(t, err, "more than 5 rows")
}

func TestPeriodsBefore1970KeepTheirDates(t *testing.T) {
	table := reporttest.Run(t, storetest.Project(t, "UTC"), "active", "to=1980-01-01", "days=3654", "limit=2")
	require.Equal(t, []string{"1969-12-31,0", "1970-01-01,0"}, reporttest.Rows(t, table, "period,active_users"))
}
