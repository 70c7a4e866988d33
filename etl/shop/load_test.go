package shop_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/config"
	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func rows(t *testing.T, project *store.Project, question, columns string) []string {
	t.Helper()
	words := append(strings.Fields(question), "from=2020-01-01", "to=2025-12-31")
	return reporttest.Rows(t, reporttest.Run(t, project, words[0], words[1:]...), columns)
}

func sqoopOrder(id, amount, status, province string) string {
	return strings.Join([]string{
		id, amount, status, "7", `\N`, `"12 Secret Street`, "x", "2025-03-01 10:00:00.0", "null", `\N`, `\N`, province, "0", "0", amount, "0", "0",
	}, "\t") + "\n"
}

func TestSqoopFoldersByDay(t *testing.T) {
	p := storetest.Project(t, "UTC")
	folder := shoptest.Folder(t, shoptest.Files{
		"ods_order_info/dt=2025-03-02/part-m-00000": sqoopOrder("1", "1.500", "1002", `\N`) + "2\t5\n" + sqoopOrder("3", "lots", "1001", "1"),
		"ods_order_info/2025-03-01/part-m-00000":    sqoopOrder("1", "9", "1001", "1"),
		"ods_order_info/2025-03-01/_SUCCESS":        "x",
		"Base Province.csv":                         "Provinces\n\nID;Name\n1;North\n",
		"notes.txt":                                 "x",
	})
	summary, err := shop.Load(t.Context(), p, folder, shop.Options{})
	require.NoError(t, err)
	part := filepath.Join(folder, "ods_order_info/dt=2025-03-02/part-m-00000")
	assert.Equal(t, []shop.Rejection{
		{Place: part + ":2", Reason: "the row has 2 columns, where a Sqoop export of order_info has 17"},
		{Place: part + ":3", Reason: "total_amount: the number is unreadable"},
	}, summary.Rejections)
	assert.Equal(t, []string{"notes.txt"}, summary.Ignored)
	assert.Subset(t, summary.Missing, []string{"payment_info", "base_province.area_code"})
	assert.Equal(t, []string{"North,1002,1.50"}, rows(t, p, "orders by=province,status", "province,status,amount"))

	var stored string
	require.NoError(t, p.DB.Scan(t.Context(), "SELECT toString(groupArray(tuple(*))) FROM shop_order_info", nil, &stored))
	assert.NotContains(t, stored, "Secret")
}

func TestWhatSpreadsheetsDoToCodesAndDates(t *testing.T) {
	p := storetest.Project(t, "UTC")
	summary, err := shop.Load(t.Context(), p, shoptest.Folder(t, shoptest.Files{"order_info.csv": `id,total_amount,order_status,create_time
12.0,5,"1,002",2025-03-01
1.33488E+18,5,1002,2025-03-01
13,5,1002,45717.5
`}), shop.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"12,paid"}, rows(t, p, "orders by=order,stage", "order,stage"))
	require.Len(t, summary.Rejections, 2)
	assert.Contains(t, summary.Rejections[0].Reason, "rounded the id")
	assert.Contains(t, summary.Rejections[1].Reason, "create_time")
}

func TestUnreadableSourcesNameTheCause(t *testing.T) {
	p := storetest.Project(t, "UTC")
	for cause, files := range map[string]shoptest.Files{
		"table order_info has no column total_amount or final_amount": {"order_info.csv": "id,create_time\n1,2025-03-01\n"},
		"holds no business table":                                     {"orders.csv": "id\n1\n"},
		"neither a header":                                            {"order_info.csv": "1,2,3\n"},
		"--date-order":                                                {"order_info.csv": "id,total_amount,create_time\n1,5,03/04/2025\n"},
	} {
		_, err := shop.Load(t.Context(), p, shoptest.Folder(t, files), shop.Options{})
		assert.ErrorContains(t, err, cause)
	}
	for _, address := range []string{"oracle://ann:hunter2@db/shop", "mysql://ann:hunter2", "ann:hunter2@db/shop", "mysql://ann@db/shop?password=hunter2"} {
		_, err := shop.Load(t.Context(), p, address, shop.Options{})
		require.ErrorContains(t, err, "a MySQL address looks like")
		assert.NotContains(t, err.Error(), "hunter2")
	}
	for _, address := range []string{
		"postgres://ann:hunter2", "postgresql://ann@db/shop?password=hunter2", "host=db password=hunter2",
		"postgres://ann@db/shop?password=hunter2@x/y",
	} {
		_, err := shop.Load(t.Context(), p, address, shop.Options{})
		require.ErrorContains(t, err, "a PostgreSQL address looks like")
		assert.NotContains(t, err.Error(), "hunter2")
	}
	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{"order_info.csv": "id;total_amount;create_time\n1;1.234;03/04/2025\n2;0,5;13/04/2025\n"}))
	assert.Equal(t, []string{"2025-04-03T00:00:00Z,1234.00", "2025-04-13T00:00:00Z,0.50"}, rows(t, p, "order-flow", "placed,amount"))
}

// Each export holds a later version of some orders, with gaps. Whatever their order, the newest known values must win.
func TestVersionsMergeInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	amounts, provinces, months := map[int]int{}, map[int]string{}, map[int]int{}
	var folders []string
	for day := range 5 {
		file := "id,total_amount,create_time,operate_time,province_id\n"
		for id := range 30 {
			if day > 0 && random.IntN(2) == 0 {
				continue
			}
			amount, province := "", ""
			if day == 0 || random.IntN(2) == 0 {
				amounts[id], provinces[id] = random.IntN(100), fmt.Sprint("p", random.IntN(3))
				amount, province = fmt.Sprint(amounts[id]), provinces[id]
			}
			months[id] = 1 + random.IntN(3)
			file += fmt.Sprintf("%d,%s,2025-0%d-01,2025-04-0%d,%s\n", id, amount, months[id], 1+day/2, province)
		}
		folders = append(folders, shoptest.Folder(t, shoptest.Files{fmt.Sprintf("order_info/2025-04-1%d/orders.csv", day): file}))
	}
	var want []string
	for id := range 30 {
		want = append(want, fmt.Sprintf("2025-0%d-01,%d,%s,%d.00", months[id], id, provinces[id], amounts[id]))
	}
	for range 2 {
		p := storetest.Project(t, "UTC")
		for _, i := range append(random.Perm(len(folders)), 0) {
			shoptest.Load(t, p, folders[i])
		}
		assert.ElementsMatch(t, want, rows(t, p, "orders interval=month by=order,province", "period,order,province,amount"))
	}
}

func facts(t *testing.T, p *store.Project) (digests []string) {
	for _, table := range []string{"order_facts", "line_facts", "payment_facts", "coupon_facts", "action_facts", "orphan_facts"} {
		var digest string
		require.NoError(t, p.DB.Scan(t.Context(), "SELECT toString((count(), sum(xxh3(toString(tuple(* EXCEPT firsts)))))) FROM "+table, nil, &digest))
		digests = append(digests, table+digest)
	}
	return digests
}

func TestBuildsAgreeWhetherWholeSlicedOrTableByTable(t *testing.T) {
	folder := shoptest.Generate(t, 300, 70)
	whole, sliced, piecemeal := storetest.Project(t, "Europe/Berlin"), storetest.Project(t, "Europe/Berlin"), storetest.Project(t, "Europe/Berlin")
	shoptest.Load(t, whole, folder)
	again := shoptest.Load(t, whole, folder)
	read, _ := again.Totals()
	assert.Zero(t, read)

	late := t.TempDir()
	for _, name := range []string{"order_info", "base_trademark", "coupon_info", "payment_info", "user_info"} {
		require.NoError(t, os.Rename(filepath.Join(folder, name+".csv"), filepath.Join(late, name+".csv")))
	}
	assert.NotZero(t, shoptest.Load(t, piecemeal, folder).Orphans["order_detail"])
	for _, name := range []string{"order_info", "base_trademark", "coupon_info", "payment_info", "user_info"} {
		shoptest.Load(t, piecemeal, filepath.Join(late, name+".csv"))
		require.NoError(t, os.Rename(filepath.Join(late, name+".csv"), filepath.Join(folder, name+".csv")))
	}
	assert.Equal(t, facts(t, whole), facts(t, piecemeal))

	shop.SetSliceSize(t, 130)
	shoptest.Load(t, sliced, folder)
	assert.Equal(t, facts(t, whole), facts(t, sliced))
}

func TestAnInterruptedLoadIsFinishedLater(t *testing.T) {
	p := storetest.Project(t, "UTC")
	orders := func(row string) string {
		return shoptest.Folder(t, shoptest.Files{"order_info.csv": "id,total_amount,create_time\n" + row})
	}
	shoptest.Load(t, p, orders("1,5,2025-03-01\n"))
	require.NoError(t, p.DB.Exec(t.Context(), "RENAME TABLE shop_user_info TO away"))
	_, err := shop.Load(t.Context(), p, orders("2,6,2025-03-01\n"), shop.Options{})
	require.ErrorContains(t, err, "building order_facts")
	assert.Equal(t, []string{"5.00"}, rows(t, p, "orders", "amount"))

	require.NoError(t, p.DB.Exec(t.Context(), "RENAME TABLE away TO shop_user_info"))
	require.NoError(t, derive.RunDerivations(t.Context(), p))
	assert.Equal(t, []string{"11.00"}, rows(t, p, "orders", "amount"))
}

func TestScheduledLoads(t *testing.T) {
	p := storetest.Project(t, "UTC")
	folder := shoptest.Folder(t, shoptest.Files{"order_info/a.csv": "id,total_amount,create_time\n1,5,2025-03-01\n"})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	opened := 0
	open := func(context.Context, string) (*store.Project, error) {
		switch opened++; opened { // once to check the configuration, and then before each load
		case 3:
			return p, os.WriteFile(filepath.Join(folder, "order_info/b.csv"), []byte("id,total_amount,create_time\n2,6,2025-03-01\n"), 0o600)
		case 4:
			stop()
		}
		return p, nil
	}
	require.ErrorContains(t, shop.KeepLoading(ctx, []config.Shop{{Source: folder, Schedule: "often"}}, open), "shop 1: the schedule")
	require.NoError(t, shop.KeepLoading(ctx, []config.Shop{{Source: folder, Schedule: "@every 1s"}}, open))
	assert.Equal(t, []string{"11.00"}, rows(t, p, "orders", "amount"))
}

func TestLocalDaysAgreeWithGo(t *testing.T) {
	p := storetest.Project(t, "UTC")
	for _, zone := range []string{"UTC", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"} {
		p.Location, _ = time.LoadLocation(zone)
		var days []uint16
		const first, step, count = 1_300_000_000, 9_973, 100_000
		require.NoError(t, p.DB.Scan(t.Context(), fmt.Sprintf("SELECT groupArray(toUInt16(%s)) FROM numbers(%d)",
			p.LocalDaySQL(fmt.Sprintf("toDateTime64(%d + number * %d, 3, 'UTC')", first, step)), count), nil, &days))
		require.Len(t, days, count)
		for n, day := range days {
			require.Equal(t, calendar.DayOf(time.Unix(int64(first+n*step), 0).In(p.Location)), calendar.Day(day), zone)
		}
	}
}
